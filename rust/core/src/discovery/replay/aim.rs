//! Which part of the front a child works on.

use std::ops::Range;

use rand::RngExt;

use super::scoring::Candidate;
use crate::evolution::Family;
use crate::evolution::operators::any_index;
use crate::random::Random;

/// The share of children that work on whole models, from which the default choice is made, and their prices.
const WHOLE_SHARE: f64 = 0.25;
const WHOLE_FITNESS_PRICES: Range<f64> = 2.0..20.0;
const WHOLE_SIZE_PRICES: Range<f64> = 0.15..1.5;
/// The share of children that may not lose a single case.
const PERFECT_SHARE: f64 = 0.17;
/// A price of fitness that nothing else outweighs.
const PRICELESS: f64 = 1e9;
/// For the other children, the precision that all of fitness is worth, and that the largest net costs.
const FITNESS_PRICES: Range<f64> = 0.5..200.0;
const SIZE_PRICES: Range<f64> = 0.1..5.0;
/// However many activities a log has, the highest prices ask for nets well below this size.
const PRICED_ARCS: usize = 900;
/// How thoroughly the front is searched for a parent.
const DRAWS_PER_MEMBER: Range<f64> = 0.05..3.0;

/// What fitness and one arc are worth, in units of precision.
#[derive(Debug, Clone, Copy, Default)]
pub struct Aim {
    pub fitness: f64,
    pub arc: f64,
    /// Whether only whole models count.
    pub whole: bool,
}

impl Aim {
    fn drawn(max_arcs: usize, random: &mut Random) -> Self {
        let (fitness, size, whole) = match random.random::<f64>() {
            draw if draw < WHOLE_SHARE => (WHOLE_FITNESS_PRICES, WHOLE_SIZE_PRICES, true),
            draw if draw < WHOLE_SHARE + PERFECT_SHARE => (PRICELESS..PRICELESS, SIZE_PRICES, false),
            _ => (FITNESS_PRICES, SIZE_PRICES, false),
        };
        let arc = size.start / max_arcs as f64..size.end / max_arcs.min(PRICED_ARCS) as f64;
        Self { fitness: log_uniform(fitness, random), arc: log_uniform(arc, random), whole }
    }

    pub fn value(&self, model: &Candidate) -> f64 {
        let penalty = if self.whole && !model.is_whole { PRICELESS } else { 0.0 };
        self.fitness * (model.fitness - 1.0) + model.precision - self.arc * model.arcs as f64 - penalty
    }
}

/// A number in the range whose logarithm is uniform.
pub fn log_uniform(Range { start, end }: Range<f64>, random: &mut Random) -> f64 {
    start * libm::pow(end / start, random.random())
}

/// Draws an aim, and takes the best three of a random part of the front. So mates are near their parent, the knees of
/// the front breed most, and every model has a chance.
pub fn family(members: &[Candidate], max_arcs: usize, random: &mut Random) -> Family<Aim> {
    let aim = Aim::drawn(max_arcs, random);
    let draws = log_uniform(DRAWS_PER_MEMBER, random) * members.len() as f64;
    let mut best = [(f64::NEG_INFINITY, any_index(members.len(), random)); 3];
    for _ in 0..=draws as usize {
        let member = any_index(members.len(), random);
        let entry = (aim.value(&members[member]), member);
        if entry.0 > best[2].0 && !best.contains(&entry) {
            best[2] = entry;
            best.sort_by(|a, b| b.0.total_cmp(&a.0));
        }
    }
    Family { parent: best[0].1, mates: [best[1].1, best[2].1], aim }
}
