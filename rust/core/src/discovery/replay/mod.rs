//! The default objectives: alignment fitness, precision and size.
//!
//! Every candidate is a state machine with nested parallel blocks, so it is sound. The search starts from a spread of
//! simple models, keeps every model that no other beats, and makes each child from one of those: first by the
//! operators, on its causality matrix, then by a short local search that the parent's alignments guide.

mod aim;
mod archive;
mod genome;
mod layout;
mod moves;
mod sample;
mod scoring;
mod seeds;
mod usage;
mod walk;

use std::borrow::Cow;

use rayon::prelude::*;

use super::sublog::Sublog;
use crate::evolution::{Birth, Evolved, Family, Iteration, Problem, Settings, evolve};
use crate::log::Variants;
use crate::model::bits::Bits;
use crate::model::matrix::Matrix;
use crate::model::net::PetriNet;
use crate::random::Random;
use crate::{Error, Monitor, Result};
use aim::Aim;
use genome::Genome;
use layout::{Graph, Layout, Pair};
pub use scoring::{COMMON_SHARE, USUAL_FITNESS};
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
    let sample = sample::of(log, settings.seed);
    let scorer = Scorer::new(sample.as_ref().unwrap_or(log));
    let Evolved { mut front, history } =
        evolve(&ReplayProblem { scorer: &scorer, walks: Walks::new(&scorer) }, settings, monitor)?;
    if sample.is_some() {
        front = sample::rescored(&front, log, monitor)?;
    }
    Ok(Outcome { models: front.par_iter().map(|candidate| scored(candidate, log)).collect(), history })
}

/// The sound model that a causality matrix over the log's activities stands for. It gets the observed start and end
/// arcs, each dead end gets its most frequent way onward, and what cannot be reached or was never seen is dropped.
pub fn model_of_matrix(log: &Variants, matrix: &Matrix, monitor: &Monitor) -> Result<Scored> {
    super::require_events(log)?;
    let (sublog, boundary) = (Sublog::of(log), log.activities().len());
    let keep = |pair: &Pair| pair.from.max(pair.to) == boundary || matrix.get(pair.from, pair.to);
    let candidate = match Graph::new(&sublog, &Layout::default()).machine(&keep) {
        Some(machine) => Scorer::new(log).score_any(machine, monitor)?,
        None => None,
    };
    candidate.map(|found| scored(&found, log)).ok_or_else(|| Error::Limit("the matrix is too large to score".into()))
}

/// The net of the Inductive Miner's model for `log` with some bits of its genome flipped, so that tests can try any
/// genome. Each index wraps around. `None` if no complete run is left, which makes the search drop a child.
pub fn mutant(log: &Variants, flips: &[usize], monitor: &Monitor) -> Result<Option<PetriNet>> {
    let parent = super::inductive::mine(log, 0.0, monitor)?.to_machine();
    let genome = Genome::of(&parent);
    let mut bits = genome.bits_of(&parent);
    flips.iter().filter_map(|index| index.checked_rem(genome.len())).for_each(|index| bits.flip(index));
    Ok(genome.decode(&bits).reduced().map(|machine| machine.net(log.activities())))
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
    type Aim = Aim;

    fn start(&self, _: &Settings, monitor: &Monitor) -> Result<Vec<Candidate>> {
        seeds::candidates(self.scorer, monitor)
    }

    fn bits<'a>(&self, mate: &'a Candidate, parent: &Candidate) -> Cow<'a, Bits> {
        Cow::Owned(Genome::of(&parent.machine).bits_of(&mate.machine))
    }

    fn develop(&self, parent: &Candidate, bits: Bits, birth: &mut Birth<Candidate, Aim>) -> Result<Vec<Candidate>> {
        self.walks.from(parent, bits, birth)
    }

    fn family(&self, members: &[Candidate], random: &mut Random) -> Option<Family<Aim>> {
        Some(aim::family(members, self.scorer.max_arcs, random))
    }

    fn survivors(&self, members: &[Candidate], _: usize) -> Vec<usize> {
        archive::survivors(members, archive::FRONT_SIZE)
    }

    fn objectives(&self, candidate: &Candidate) -> [f64; 3] {
        candidate.point()
    }

    fn reference(&self) -> [f64; 3] {
        [0.0, 0.0, -(self.scorer.max_arcs as f64)]
    }
}
