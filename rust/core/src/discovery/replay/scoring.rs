//! The exact scores of a machine, and what they cost.

use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

use super::usage::Usage;
use crate::conformance::kernel::Alignments;
use crate::log::Variants;
use crate::model::machine::{Language, Machine};
use crate::{Monitor, Result};

/// The most markings, and states of the automaton, that the local search works with.
const MAX_STATES: usize = 2500;
/// The front has no net with more arcs than this for each activity, and a few more.
const ARCS_PER_ACTIVITY: usize = 12;

thread_local! {
    static ALIGNMENTS: RefCell<Alignments> = RefCell::default();
}

/// A reduced machine with its scores.
#[derive(Clone)]
pub struct Candidate {
    pub machine: Arc<Machine>,
    pub fitness: f64,
    pub precision: f64,
    pub arcs: usize,
    /// Worked out when the candidate first breeds. `None` if it has too many states for that.
    usage: Arc<OnceLock<Option<Usage>>>,
}

impl Candidate {
    pub fn point(&self) -> [f64; 3] {
        [self.fitness, self.precision, -(self.arcs as f64)]
    }
}

pub struct Scorer<'a> {
    pub log: &'a Variants,
    pub max_arcs: usize,
    prefixes: usize,
}

impl<'a> Scorer<'a> {
    pub fn new(log: &'a Variants) -> Self {
        Self { log, max_arcs: ARCS_PER_ACTIVITY * log.activities().len() + 40, prefixes: log.prefixes() }
    }

    /// Roughly the nanoseconds that scoring takes. It is computed, not measured, so that a seed decides the result.
    pub fn work(&self, states: usize, edges: usize) -> f64 {
        (self.prefixes * (10 + states / 8) + states * states / 4 + 300 * edges + 3000) as f64
    }

    pub fn language(&self, machine: &Machine) -> Option<Language> {
        Language::of(machine, MAX_STATES)
    }

    /// Scores a reduced machine. Its usage comes along, while the alignments are at hand, if `wants_usage` says so.
    pub fn score(
        &self,
        machine: Machine,
        language: &Language,
        wants_usage: impl FnOnce(&Candidate) -> bool,
        monitor: &Monitor,
    ) -> Result<Candidate> {
        ALIGNMENTS.with_borrow_mut(|alignments| {
            alignments.compute(self.log, &language.automaton, monitor)?;
            let candidate = Candidate {
                fitness: alignments.fitness(self.log),
                precision: alignments.runs.precision(|state| language.automaton.enabled(state)),
                arcs: machine.arcs(),
                machine: Arc::new(machine),
                usage: Arc::default(),
            };
            if wants_usage(&candidate) {
                candidate.usage.get_or_init(|| Some(Usage::of(&candidate.machine, language, self.log, alignments)));
            }
            Ok(candidate)
        })
    }

    /// Scores a reduced machine that may have very many states. `None` if even that is beyond the limits.
    pub fn score_large(&self, machine: Machine, monitor: &Monitor) -> Result<Option<Candidate>> {
        self.language(&machine).map(|language| self.score(machine, &language, |_| false, monitor)).transpose()
    }

    /// How the log uses the edges of a candidate.
    pub fn usage<'c>(&self, candidate: &'c Candidate, monitor: &Monitor) -> Result<Option<&'c Usage>> {
        let usage = candidate.usage.get_or_init(|| {
            let language = self.language(&candidate.machine)?;
            ALIGNMENTS.with_borrow_mut(|alignments| {
                alignments.compute(self.log, &language.automaton, monitor).ok()?;
                Some(Usage::of(&candidate.machine, &language, self.log, alignments))
            })
        });
        monitor.check().map(|()| usage.as_ref())
    }
}
