//! Which part of the front a child works on, and which models the front keeps.

use std::ops::Range;

use rand::RngExt;

use crate::evolution::Family;
use crate::evolution::operators::any_index;
use crate::evolution::sorting::front;
use crate::random::Random;

/// The most models on the front.
pub const FRONT_SIZE: usize = 1000;
/// The share of children that may not lose a single case.
const PERFECT_SHARE: f64 = 0.2;
/// A price of fitness that nothing else outweighs.
const PRICELESS: f64 = 1e9;
/// For the other children, the precision that all of fitness is worth, and that the largest net costs.
const FITNESS_PRICES: Range<f64> = 0.5..200.0;
const SIZE_PRICES: Range<f64> = 0.1..5.0;
/// How thoroughly the front is searched for a parent.
const DRAWS_PER_MEMBER: Range<f64> = 0.05..3.0;

/// What fitness and one arc are worth, in units of precision.
#[derive(Debug, Clone, Copy)]
pub struct Aim {
    pub fitness: f64,
    pub arc: f64,
}

impl Aim {
    pub fn new([fitness, _, arc]: [f64; 3]) -> Self {
        Self { fitness, arc }
    }

    pub fn value(&self, &[fitness, precision, minus_arcs]: &[f64; 3]) -> f64 {
        self.fitness * (fitness - 1.0) + precision + self.arc * minus_arcs
    }
}

/// A number in the range whose logarithm is uniform.
pub fn log_uniform(Range { start, end }: Range<f64>, random: &mut Random) -> f64 {
    start * libm::pow(end / start, random.random())
}

/// Draws an aim, and takes the best three of a random part of the front. So mates are near their parent, the knees of
/// the front breed most, and every model has a chance.
pub fn family(points: &[[f64; 3]], max_arcs: usize, random: &mut Random) -> Family<3> {
    let fitness = if random.random_bool(PERFECT_SHARE) { PRICELESS } else { log_uniform(FITNESS_PRICES, random) };
    let aim = Aim { fitness, arc: log_uniform(SIZE_PRICES, random) / max_arcs as f64 };
    let draws = log_uniform(DRAWS_PER_MEMBER, random) * points.len() as f64;
    let mut best = [(f64::NEG_INFINITY, any_index(points.len(), random)); 3];
    for _ in 0..=draws as usize {
        let member = any_index(points.len(), random);
        let entry = (aim.value(&points[member]), member);
        if entry.0 > best[2].0 && !best.contains(&entry) {
            best[2] = entry;
            best.sort_by(|a, b| b.0.total_cmp(&a.0));
        }
    }
    Family { parent: best[0].1, mates: [best[1].1, best[2].1], aim: [aim.fitness, 1.0, aim.arc] }
}

/// The ascending indices of at most `size` non-dominated points. Those go first that another point nearly covers.
pub fn archive(points: &[[f64; 3]], size: usize) -> Vec<usize> {
    let mut members = front(points);
    while members.len() > size {
        // Going a little further than needed spares the next iterations this quadratic step.
        let excess = members.len() - size + size / 20;
        let stand_ins = stand_ins(&members.iter().map(|&member| perceived(&points[member])).collect::<Vec<_>>());
        let mut order: Vec<usize> = (0..members.len()).collect();
        order.sort_by(|&a, &b| stand_ins[a].0.total_cmp(&stand_ins[b].0));
        let (mut dropped, mut needed) = (vec![false; members.len()], vec![false; members.len()]);
        for &index in &order[..excess] {
            let stand_in = stand_ins[index].1;
            if !needed[index] && !dropped[stand_in] {
                (dropped[index], needed[stand_in]) = (true, true);
            }
        }
        let mut dropped = dropped.into_iter();
        members.retain(|_| dropped.next() == Some(false));
    }
    members.sort_unstable();
    members
}

/// Scores on scales where equal steps matter about equally: halving the misfit counts wherever it happens.
fn perceived(&[fitness, precision, minus_arcs]: &[f64; 3]) -> [f32; 3] {
    let fitness = if fitness == 1.0 { 100.0 } else { -libm::log(1.001 - fitness) / 3.0 };
    [fitness, -libm::log(1.05 - precision), -libm::log(-minus_arcs) / 2.0].map(|value| value as f32)
}

/// For each point, the other that comes nearest to covering it, and by how much that falls short.
fn stand_ins(points: &[[f32; 3]]) -> Vec<(f32, usize)> {
    let [xs, ys, zs] = [0, 1, 2].map(|axis| points.iter().map(|point| point[axis]).collect::<Vec<_>>());
    let mut gaps = vec![0_u32; points.len()];
    let nearest = |(index, &[x, y, z]): (usize, &[f32; 3])| {
        for (gap, ((a, b), c)) in gaps.iter_mut().zip(xs.iter().zip(&ys).zip(&zs)) {
            // Floats that are not negative sort as their bits do, and integers have a vector minimum.
            *gap = ((x - a).max(0.0) + (y - b).max(0.0) + (z - c).max(0.0)).to_bits();
        }
        gaps[index] = u32::MAX;
        let least = gaps.iter().copied().min().unwrap_or(0);
        (f32::from_bits(least), gaps.iter().position(|&gap| gap == least).unwrap_or(0))
    };
    points.iter().enumerate().map(nearest).collect()
}
