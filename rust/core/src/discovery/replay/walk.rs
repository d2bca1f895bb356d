//! The local search that each child gets.

use std::hash::BuildHasher;
use std::sync::Mutex;

use rand::RngExt;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::aim::Aim;
use super::moves::Editor;
use super::scoring::{Candidate, Scorer};
use crate::Result;
use crate::evolution::Birth;
use crate::evolution::sorting::dominates;
use crate::model::bits::Bits;
use crate::model::machine::Machine;

/// The work for one child, on a log where scoring a typical model takes this much work.
const SMALL_LOG_BUDGET: f64 = 55_000.0;
const SMALL_LOG_WORK: f64 = 20_000.0;
const SHARDS: usize = 64;

pub struct Walks<'a> {
    scorer: &'a Scorer<'a>,
    /// The work for one child.
    budget: f64,
    /// For each machine scored, by its hash, the first iteration that did so.
    /// Only earlier iterations count as seen, so the order in which threads get here does not matter.
    seen: [Mutex<FxHashMap<u64, u64>>; SHARDS],
}

impl<'a> Walks<'a> {
    pub fn new(scorer: &'a Scorer<'a>) -> Self {
        // A costlier log gets more time, but fewer steps.
        let budget = SMALL_LOG_BUDGET * libm::pow(scorer.typical_work() / SMALL_LOG_WORK, 0.6);
        Self { scorer, budget, seen: std::array::from_fn(|_| Mutex::default()) }
    }

    /// Tries the child that has these bits, then edits the better of it and its parent, and so on.
    /// Gives the models met that extend the front.
    pub fn from(&self, parent: &Candidate, bits: Bits, birth: &mut Birth<Candidate, Aim>) -> Result<Vec<Candidate>> {
        birth.evaluations = 0;
        let (aim, monitor) = (birth.aim, birth.monitor);
        let mut walk = Walk { walks: self, aim, left: self.budget, tried: Vec::new(), found: Vec::new(), birth };
        let (mut current, mut bits) = (parent.clone(), Some(bits));
        while let Some(usage) = self.scorer.usage(&current, monitor)? {
            let (editor, bar) = (Editor::new(&current, usage, self.scorer.log, aim), aim.value(&current));
            let mut next = walk.attempt(bits.take().and_then(|bits| editor.recombined(bits)), bar)?;
            while next.is_none() && walk.left > 0.0 {
                next = match editor.edit(&mut walk.birth.random) {
                    (edited, false) => walk.attempt(edited, bar)?,
                    (grown, true) => walk.attempt_pruned(grown, bar)?,
                };
            }
            let Some(next) = next else { break };
            current = next;
        }
        Ok(walk.found)
    }
}

struct Walk<'a, 'b> {
    walks: &'a Walks<'a>,
    aim: Aim,
    /// The work that may still be done.
    left: f64,
    tried: Vec<u64>,
    found: Vec<Candidate>,
    birth: &'a mut Birth<'b, Candidate, Aim>,
}

impl Walk<'_, '_> {
    /// Scores a machine to learn which of its edges are used, and then tries it without the others.
    fn attempt_pruned(&mut self, machine: Option<Machine>, bar: f64) -> Result<Option<Candidate>> {
        let Some(grown) = self.attempt(machine, f64::NEG_INFINITY)? else { return Ok(None) };
        let scorer = self.walks.scorer;
        let usage = scorer.usage(&grown, self.birth.monitor)?;
        let pruned = usage.and_then(|usage| Editor::new(&grown, usage, scorer.log, self.aim).pruned());
        Ok(self.attempt(pruned, bar)?.or(Some(grown).filter(|grown| self.aim.value(grown) >= bar)))
    }

    /// Scores a machine, if it is new and affordable. Gives it back if its value reaches `bar` and the walk goes on.
    fn attempt(&mut self, machine: Option<Machine>, bar: f64) -> Result<Option<Candidate>> {
        let (scorer, always) = (self.walks.scorer, bar == f64::NEG_INFINITY);
        let before = self.left;
        self.left -= machine.as_ref().map_or(1000.0, |machine| 2000.0 + 150.0 * machine.edges.len() as f64);
        let Some(machine) = machine.and_then(Machine::reduced) else { return Ok(None) };
        let hash = FxBuildHasher.hash_one(&machine);
        let shard = &self.walks.seen[(hash >> 32) as usize % SHARDS];
        let seen = || shard.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let is_old = self.tried.contains(&hash) || seen().get(&hash).is_some_and(|&first| first < self.birth.iteration);
        if is_old || !always && machine.arcs() > scorer.max_arcs {
            return Ok(None);
        }
        self.tried.push(hash);
        let Some(prepared) = scorer.prepare(&machine, self.birth.monitor)? else {
            self.left = 0.0;
            return Ok(None);
        };
        // What costs more than is left gets a chance in proportion, so that on average the budget holds.
        let work = prepared.work;
        self.left -= work;
        if before > 0.0 && self.left < 0.0 && self.birth.random.random::<f64>() * work > before {
            return Ok(None);
        }
        seen().entry(hash).or_insert(self.birth.iteration);
        self.birth.evaluations += 1;
        let goes_on = |candidate: &Candidate| always || self.left > 0.0 && self.aim.value(candidate) >= bar;
        let candidate = scorer.score(machine, &prepared, goes_on, self.birth.monitor)?;
        let (point, goes_on) = (candidate.point(), goes_on(&candidate));
        let beats = |other: &Candidate| (other.is_whole || !candidate.is_whole) && dominates(&other.point(), &point);
        let beaten = self.birth.members.iter().chain(&self.found).any(beats);
        if !beaten && candidate.arcs <= scorer.max_arcs {
            self.found.push(candidate.clone());
        }
        self.left -= if goes_on { work / 2.0 } else { 0.0 };
        Ok(goes_on.then_some(candidate))
    }
}
