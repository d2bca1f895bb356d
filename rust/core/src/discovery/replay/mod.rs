//! The default objectives: alignment fitness, precision and size.
//!
//! Every candidate is a [`Machine`], so it is sound. The search starts from a spread of simple models, keeps every
//! model that no other beats, and makes each child from one of those: first by the operators, on its causality
//! matrix, then by a short local search that the parent's alignments guide.

mod aim;
mod blocks;
mod genome;
mod layout;
mod moves;
mod scoring;
mod seeds;
mod usage;
mod walk;

use std::borrow::Cow;

use rayon::prelude::*;

use crate::evolution::{Birth, Family, Iteration, Problem, Settings, evolve};
use crate::log::{Follows, Variants};
use crate::model::bits::Bits;
use crate::model::machine::Machine;
use crate::model::matrix::Matrix;
use crate::model::net::PetriNet;
use crate::random::Random;
use crate::{Error, Monitor, Result};
use genome::Genome;
use scoring::{Candidate, Scorer};
use walk::Walks;

/// A sound net with its exact scores.
#[derive(Debug, Clone)]
pub struct Scored {
    /// The model.
    pub net: PetriNet,
    /// Its alignment fitness on the whole log.
    pub fitness: f64,
    /// Its precision on the whole log.
    pub precision: f64,
}

/// The result of [`search`].
#[derive(Debug, Clone)]
pub struct Outcome {
    /// The front, fittest first.
    pub models: Vec<Scored>,
    /// The front after each iteration, as fitness, precision and minus the arcs.
    pub history: Vec<Iteration<3>>,
}

/// Evolves the front of fitness, precision and size.
pub fn search(log: &Variants, settings: &Settings, monitor: &Monitor) -> Result<Outcome> {
    super::require_events(log)?;
    let scorer = Scorer::new(log);
    let problem = ReplayProblem { scorer: &scorer, walks: Walks::new(&scorer) };
    let evolved = evolve(&problem, settings, monitor)?;
    let models = evolved.front.par_iter().map(|candidate| scored(candidate, log)).collect();
    Ok(Outcome { models, history: evolved.history })
}

/// The sound model that a causality matrix over the log's activities stands for. It gets the observed start and end
/// arcs, each dead end gets its most frequent way onward, and what cannot be reached is dropped.
pub fn model_of_matrix(log: &Variants, matrix: &Matrix, monitor: &Monitor) -> Result<Scored> {
    super::require_events(log)?;
    let follows = Follows::new(log);
    let boundary = follows.boundary();
    let keep = |from: usize, to: usize| {
        if from == boundary || to == boundary { follows.count(from, to) > 0 } else { matrix.get(from, to) }
    };
    let candidate = match layout::flat_machine(&follows, keep) {
        Some(machine) => Scorer::new(log).score_large(machine, monitor)?,
        None => None,
    };
    candidate.map(|found| scored(&found, log)).ok_or_else(|| Error::Limit("the matrix is too large to score".into()))
}

fn scored(candidate: &Candidate, log: &Variants) -> Scored {
    Scored { net: candidate.machine.net(log.activities()), fitness: candidate.fitness, precision: candidate.precision }
}

struct ReplayProblem<'a> {
    scorer: &'a Scorer<'a>,
    walks: Walks<'a>,
}

impl Problem<3> for ReplayProblem<'_> {
    type Individual = Candidate;

    fn start(&self, _: &Settings, monitor: &Monitor) -> Result<Vec<Candidate>> {
        let machines: Vec<Machine> = seeds::machines(self.scorer.log, self.scorer.max_arcs, monitor)?;
        let scored = machines.into_par_iter().with_max_len(1).map(|machine| self.scorer.score_large(machine, monitor));
        scored.filter_map(Result::transpose).collect()
    }

    fn bits<'a>(&self, mate: &'a Candidate, parent: &Candidate) -> Cow<'a, Bits> {
        Cow::Owned(Genome::of(&parent.machine).bits_of(&mate.machine))
    }

    fn develop(&self, parent: &Candidate, bits: Bits, birth: &mut Birth<3>) -> Result<Vec<Candidate>> {
        self.walks.from(parent, Genome::of(&parent.machine).decode(&bits), birth)
    }

    fn family(&self, points: &[[f64; 3]], random: &mut Random) -> Option<Family<3>> {
        Some(aim::family(points, self.scorer, random))
    }

    fn survivors(&self, points: &[[f64; 3]], _: usize) -> Vec<usize> {
        aim::archive(points, aim::FRONT_SIZE)
    }

    fn objectives(&self, candidate: &Candidate) -> [f64; 3] {
        candidate.point()
    }

    fn reference(&self) -> [f64; 3] {
        [0.0, 0.0, -(self.scorer.max_arcs as f64)]
    }
}
