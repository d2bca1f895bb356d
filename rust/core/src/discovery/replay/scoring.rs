//! The exact scores of a machine, and what they cost.

use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

use super::usage::Usage;
use crate::conformance::kernel::Alignments;
use crate::conformance::{self, Budget, Scores};
use crate::log::{Activity, Variants};
use crate::model::automaton::Automaton;
use crate::model::bits::Bits;
use crate::model::machine::{Language, Machine, Step};
use crate::{Error, Monitor, Result};

/// The most markings, and states of the automaton, that the local search works with.
const MAX_STATES: usize = 2500;
/// The front has no net with more arcs than this for each activity, and a few more.
const ARCS_PER_ACTIVITY: usize = 12;
const SPARE_ARCS: usize = 40;
/// The fitness that the default choice of a model asks for.
pub const USUAL_FITNESS: f64 = 0.95;
/// That choice also keeps each activity that is in this share of the cases.
pub const COMMON_SHARE: f64 = 0.05;
/// For a model with more states, the bound on variants times arcs times the states searched for each variant.
const SEARCH_WORK: usize = 1_000_000_000;
const SEARCH_MEGABYTES: usize = 192;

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
    /// Whether it has the usual fitness and every common activity, as `ParetoFront.best` asks by default.
    pub is_whole: bool,
    /// Worked out when the candidate first breeds. `None` if it has too many states for that.
    usage: Arc<OnceLock<Option<Usage>>>,
}

impl Candidate {
    pub fn point(&self) -> [f64; 3] {
        [self.fitness, self.precision, -(self.arcs as f64)]
    }
}

/// A machine's language, in the forms that alignments and usage need.
pub struct Prepared {
    language: Language,
    backwards: Automaton,
    /// Roughly the nanoseconds that scoring takes. They are computed, not measured, so that a seed decides the result.
    pub work: f64,
}

pub struct Scorer<'a> {
    pub log: &'a Variants,
    pub max_arcs: usize,
    /// The activities that are in [`COMMON_SHARE`] of the cases.
    pub common: Vec<Activity>,
    prefixes: usize,
    /// The bytes of one cost in the kernel.
    lane: usize,
}

impl<'a> Scorer<'a> {
    pub fn new(log: &'a Variants) -> Self {
        let max_arcs = ARCS_PER_ACTIVITY * log.activities().len() + SPARE_ARCS;
        let is_common = |&(_, cases): &(Activity, u64)| cases as f64 >= COMMON_SHARE * log.cases() as f64;
        let common = (0..).zip(log.cases_with_activity()).filter(is_common).map(|(activity, _)| activity).collect();
        Self { log, max_arcs, common, prefixes: log.prefixes(), lane: if log.longest() < 230 { 1 } else { 2 } }
    }

    fn candidate(&self, machine: Machine, Scores { fitness, precision }: Scores) -> Candidate {
        let steps = machine
            .edges
            .iter()
            .filter_map(|edge| if let Step::Activity(a) = edge.step { Some(a as usize) } else { None });
        let present = Bits::from_ones(self.log.activities().len(), steps);
        let is_whole = fitness >= USUAL_FITNESS && self.common.iter().all(|&activity| present.get(activity as usize));
        Candidate {
            fitness,
            precision,
            arcs: machine.arcs(),
            is_whole,
            machine: Arc::new(machine),
            usage: Arc::default(),
        }
    }

    /// The work of scoring a model with about one state for each activity.
    pub fn typical_work(&self) -> f64 {
        self.work(self.max_arcs / ARCS_PER_ACTIVITY, self.max_arcs / 3)
    }

    fn work(&self, states: usize, edges: usize) -> f64 {
        let (blocks, entries) =
            ((states * self.lane / 32 + 1) as f64, edges as f64 / self.log.activities().len() as f64);
        self.prefixes as f64 * (12.0 + blocks * (0.5 + 0.25 * entries)) + edges as f64 * (200.0 + blocks) + 3000.0
    }

    /// `None` if the machine has too many states for the kernel.
    pub fn prepare(&self, machine: &Machine, monitor: &Monitor) -> Result<Option<Prepared>> {
        let Some(language) = Language::of(machine, MAX_STATES, monitor)? else { return Ok(None) };
        let backwards = language.automaton.backwards(MAX_STATES, monitor)?;
        Ok(backwards.map(|backwards| Prepared {
            work: self.work(backwards.states(), backwards.all_edges().count()),
            language,
            backwards,
        }))
    }

    fn aligned<T>(&self, prepared: &Prepared, monitor: &Monitor, read: impl FnOnce(&Alignments) -> T) -> Result<T> {
        ALIGNMENTS.with_borrow_mut(|alignments| {
            alignments.compute(self.log, &prepared.language.automaton, &prepared.backwards, monitor)?;
            Ok(read(alignments))
        })
    }

    /// Scores a reduced machine. Its usage comes along, while the alignments are at hand, if `wants_usage` says so.
    pub fn score(
        &self,
        machine: Machine,
        prepared: &Prepared,
        wants_usage: impl FnOnce(&Candidate) -> bool,
        monitor: &Monitor,
    ) -> Result<Candidate> {
        self.aligned(prepared, monitor, |alignments| {
            let precision = alignments.runs.precision(|state| prepared.language.automaton.enabled(state));
            let candidate = self.candidate(machine, Scores { fitness: alignments.fitness(self.log), precision });
            if wants_usage(&candidate) {
                candidate
                    .usage
                    .get_or_init(|| Some(Usage::of(&candidate.machine, &prepared.language, self.log, alignments)));
            }
            candidate
        })
    }

    /// Scores a reduced machine with the kernel, if that takes at most `work`.
    pub fn score_within(&self, machine: Machine, work: f64, monitor: &Monitor) -> Result<Option<Candidate>> {
        let prepared = self.prepare(&machine, monitor)?.filter(|prepared| prepared.work <= work);
        prepared.map(|prepared| self.score(machine, &prepared, |_| false, monitor)).transpose()
    }

    /// Scores a reduced machine that may have very many states. `None` if that takes too much work.
    pub fn score_any(&self, machine: Machine, monitor: &Monitor) -> Result<Option<Candidate>> {
        if let Some(prepared) = self.prepare(&machine, monitor)? {
            return self.score(machine, &prepared, |_| false, monitor).map(Some);
        }
        let budget =
            Budget { states: SEARCH_WORK / (self.log.len().max(100) * machine.arcs()), megabytes: SEARCH_MEGABYTES };
        // With less, the search would only fail slowly.
        if budget.states < self.log.longest() * machine.places / 4 {
            return Ok(None);
        }
        match conformance::score(self.log, &machine.net(self.log.activities()), budget, monitor) {
            Err(Error::Limit(_)) => Ok(None),
            scores => Ok(Some(self.candidate(machine, scores?))),
        }
    }

    /// How the log uses the edges of a candidate.
    pub fn usage<'c>(&self, candidate: &'c Candidate, monitor: &Monitor) -> Result<Option<&'c Usage>> {
        let usage = candidate.usage.get_or_init(|| {
            let prepared = self.prepare(&candidate.machine, monitor).ok()??;
            let read =
                |alignments: &Alignments| Usage::of(&candidate.machine, &prepared.language, self.log, alignments);
            self.aligned(&prepared, monitor, read).ok()
        });
        // Only an interruption fails above.
        monitor.check().map(|()| usage.as_ref())
    }
}
