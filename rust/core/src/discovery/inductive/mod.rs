//! The Inductive Miner with a noise threshold (Leemans, Fahland and van der Aalst, 2013 and 2014).
//!
//! It finds the operator at the top of the log's directly-follows graph, divides the log among that operator's
//! children, and mines each of those in turn. Where the graph shows no operator, it looks again without the rare
//! pairs, and then falls through to ever more general models.

mod cuts;
mod graph;

use std::cmp::Reverse;

use super::sublog::Sublog;
use cuts::{Cut, Operator};
use graph::Graph;
use rayon::prelude::*;

use crate::log::Variants;
use crate::model::tree::ProcessTree;
use crate::{Monitor, Result};

/// Activities that are nested deeper than this are allowed in any order, so that no log overflows the stack.
const MAX_DEPTH: usize = 700;
/// Children are mined on several threads only above this depth, as stolen work piles up on the stack.
const THREADED_DEPTH: usize = 12;
/// The fewest events that are worth sharing among threads.
const THREADED_EVENTS: usize = 4_000;
/// The fewest activities whose trial removal is worth handing to another thread.
const TRIALS_PER_TASK: usize = 32;

/// Mines a process tree. At `noise` 0 every case of `log` fits it; higher values, up to 1, ignore more rare behaviour.
pub fn mine(log: &Variants, noise: f64, monitor: &Monitor) -> Result<ProcessTree> {
    Miner { noise, monitor }.tree(Sublog::of(log), 0)
}

/// How a sublog is explained.
enum Plan {
    Split(Cut),
    /// A loop with a silent way back, over these rounds.
    Repeat(Sublog),
    /// Every activity in any order and number.
    Flower,
}

struct Miner<'a> {
    noise: f64,
    monitor: &'a Monitor,
}

impl Miner<'_> {
    fn tree(&self, log: Sublog, depth: usize) -> Result<ProcessTree> {
        self.monitor.check()?;
        let (cases, empty_cases) = (log.cases(), log.empty_cases);
        let tree = match log.activities[..] {
            [] => ProcessTree::Silent,
            [only] if self.is_noise(log.occurrences()[0] - cases, cases) => ProcessTree::Activity(only),
            [_] => flower(&log),
            _ if depth >= MAX_DEPTH => flower(&log),
            _ => self.operator(log, depth)?,
        };
        Ok(if self.is_noise(empty_cases, cases + empty_cases) {
            tree
        } else {
            ProcessTree::choice(vec![tree, ProcessTree::Silent])
        })
    }

    fn is_noise(&self, count: u64, among: u64) -> bool {
        count as f64 <= self.noise * among as f64
    }

    /// The tree for the non-empty traces of a log with several activities.
    fn operator(&self, log: Sublog, depth: usize) -> Result<ProcessTree> {
        let Cut { operator, part_of } = match self.plan(&log)? {
            Plan::Split(cut) => cut,
            Plan::Repeat(rounds) => {
                drop(log);
                return Ok(ProcessTree::looped(self.tree(rounds, depth + 1)?, ProcessTree::Silent));
            }
            Plan::Flower => return Ok(flower(&log)),
        };
        let mut parts = match operator {
            Operator::Choice => log.split_choice(&part_of),
            Operator::Sequence => log.split_sequence(&part_of),
            Operator::Parallel => log.split_parallel(&part_of),
            Operator::Loop => log.split_loop(&part_of),
        };
        drop(log);
        if operator == Operator::Choice {
            parts.retain(|part| part.size() > 0); // an option that no trace chose is not a way to skip
        }
        let mut children = self.trees(parts, depth + 1)?;
        Ok(match operator {
            Operator::Choice => ProcessTree::choice(children),
            Operator::Sequence => ProcessTree::sequence(children),
            Operator::Parallel => ProcessTree::parallel(children),
            Operator::Loop => ProcessTree::looped(children.remove(0), ProcessTree::choice(children)),
        })
    }

    fn trees(&self, parts: Vec<Sublog>, depth: usize) -> Result<Vec<ProcessTree>> {
        if depth < THREADED_DEPTH && parts.iter().filter(|part| part.size() >= THREADED_EVENTS).count() > 1 {
            return self.trees_on_threads(parts, depth);
        }
        let mut trees = Vec::with_capacity(parts.len());
        for part in parts {
            trees.push(self.tree(part, depth)?);
        }
        Ok(trees)
    }

    #[inline(never)] // keeps the frames of the recursion small
    fn trees_on_threads(&self, parts: Vec<Sublog>, depth: usize) -> Result<Vec<ProcessTree>> {
        parts.into_par_iter().map(|part| self.tree(part, depth)).collect()
    }

    #[inline(never)] // keeps the frames of the recursion small
    fn plan(&self, log: &Sublog) -> Result<Plan> {
        let graph = Graph::of(log);
        let filtered = || (self.noise > 0.0).then(|| cuts::find(&Graph::filtered(log, self.noise))).flatten();
        if let Some(cut) = cuts::find(&graph).or_else(filtered) {
            return Ok(Plan::Split(cut));
        }
        let occurrences = log.occurrences();
        let aside = once_per_trace(log, &occurrences).or_else(|| self.in_the_way(log, &graph, &occurrences));
        self.monitor.check()?;
        if let Some(aside) = aside {
            let part_of = (0..occurrences.len()).map(|activity| usize::from(activity != aside)).collect();
            return Ok(Plan::Split(Cut { operator: Operator::Parallel, part_of }));
        }
        let rounds = log
            .split_rounds(|before, after| graph.ends.get(before) && graph.starts.get(after))
            .or_else(|| log.split_rounds(|_, after| graph.starts.get(after)));
        Ok(rounds.map_or(Plan::Flower, Plan::Repeat))
    }

    /// The most frequent activity without which the log has a cut.
    fn in_the_way(&self, log: &Sublog, graph: &Graph, occurrences: &[u64]) -> Option<usize> {
        let bypasses = graph::bypasses(log, graph);
        let mut candidates: Vec<usize> = (0..occurrences.len()).collect();
        candidates.sort_by_key(|&activity| Reverse(occurrences[activity]));
        candidates.into_par_iter().with_min_len(TRIALS_PER_TASK).find_first(|&activity| {
            self.monitor.check().is_err() || cuts::find(&graph.without(activity, &bypasses[activity])).is_some()
        })
    }
}

/// An activity that every trace holds exactly once.
fn once_per_trace(log: &Sublog, occurrences: &[u64]) -> Option<usize> {
    let cases = log.cases();
    let in_every_trace = |activity: usize| log.iter().all(|(trace, _)| trace.contains(&(activity as _)));
    (0..occurrences.len()).find(|&activity| occurrences[activity] == cases && in_every_trace(activity))
}

/// Any of the activities, at least once.
fn flower(log: &Sublog) -> ProcessTree {
    let petals = log.activities.iter().map(|&activity| ProcessTree::Activity(activity));
    ProcessTree::looped(ProcessTree::choice(petals.collect()), ProcessTree::Silent)
}

#[cfg(test)]
mod tests;
