//! Exact alignments and precision over the prefix trie of a log.
//!
//! The model is an automaton that reads runs backwards, so each of its states stands for a way to end a run. Each trie
//! node has a row with one cost per state: the cheapest way to explain that prefix so that the run can end in that way.
//! Traces come in depth-first order, so only the rows of the current path are kept.

mod blocks;
mod costs;
mod runs;
#[cfg(target_arch = "x86_64")]
mod shuffles;
mod tables;
#[cfg(test)]
mod tests;
mod traceback;

pub use runs::{ROOT, Run, RunTrie};
pub(super) use traceback::Successors;

use rayon::prelude::*;

use super::moves::{Kind, Move};
use super::sequences::{Sequences, common_prefix};
use crate::log::{Activity, Variants};
use crate::model::automaton::{Automaton, State};
use crate::{Monitor, Result};
use blocks::Cost;
use costs::Forward;
use traceback::Cursor;

/// The most states that an automaton may need to read its runs backwards. The distances between them fill a table.
pub const MAX_STATES: usize = 16_384;

/// Rows times states, below which another thread is not worth waking.
const WORK_PER_TASK: usize = 1 << 21;

/// The optimal alignment of each variant of a log. Its buffers are reused from one automaton to the next.
#[derive(Debug, Clone, Default)]
pub struct Alignments {
    /// For each variant, its log moves plus visible model moves.
    pub costs: Vec<u32>,
    /// For each variant, the complete run that the tie rule aligns it with.
    pub run_of_variant: Vec<Run>,
    /// Those runs and their prefixes.
    pub runs: RunTrie,
    /// The length of the shortest complete run.
    pub shortest_run: u32,
}

impl Alignments {
    /// Aligns every variant of `log` with `automaton`, whose labels are the log's codes.
    /// `backwards` is [`Automaton::backwards`], with at most [`MAX_STATES`] states.
    pub fn compute(
        &mut self,
        log: &Variants,
        automaton: &Automaton,
        backwards: &Automaton,
        monitor: &Monitor,
    ) -> Result<()> {
        self.shortest_run = shortest_run(backwards)?;
        self.costs.clear();
        self.run_of_variant.clear();
        self.runs.clear();
        // Costs saturate, which is exact as long as no optimum can reach the ceiling.
        let longest = log.longest();
        match longest + self.shortest_run as usize {
            ..0xFF => self.trace_runs::<u8>(log, longest, automaton, backwards, monitor),
            0xFF..0xFFFF => self.trace_runs::<u16>(log, longest, automaton, backwards, monitor),
            _ => self.trace_runs::<u32>(log, longest, automaton, backwards, monitor),
        }?;
        self.runs
            .count_cases(self.run_of_variant.iter().copied().zip(log.counts().iter().copied()), automaton.states());
        Ok(())
    }

    /// The mean over cases of 1 − cost / (trace length + shortest run).
    pub fn fitness(&self, log: &Variants) -> f64 {
        let lost = log.iter().zip(&self.costs).map(|((trace, cases), &cost)| {
            cases as f64 * f64::from(cost) / (trace.len() as f64 + f64::from(self.shortest_run)).max(1.0)
        });
        1.0 - lost.sum::<f64>() / log.cases() as f64
    }

    fn trace_runs<C: Cost>(
        &mut self,
        log: &Variants,
        longest: usize,
        forwards: &Automaton,
        backwards: &Automaton,
        monitor: &Monitor,
    ) -> Result<()> {
        let activities = log.activities().len();
        let forward = Forward::<C>::new(backwards, activities, monitor)?;
        let (earlier, later) = (Successors::new(backwards, activities), Successors::new(forwards, activities));
        let mut rows = forward.rows(longest);
        // For each depth of the current trace, the state in which a trace-back last arrived there, and the run up to it.
        // A later one that arrives in the same state would go on in the same way, so it stops.
        let mut arrivals = vec![(State::MAX, ROOT); longest + 1];
        // The visible moves are written from the end. `path[i]` is the run that precedes `moves[i]`.
        let end = 2 * longest + self.shortest_run as usize;
        let (mut moves, mut path) = (vec![0; end], vec![ROOT; end + 1]);
        for (variant, (trace, _)) in log.iter().enumerate() {
            let shared = log.shared_prefix(variant);
            forward.fill(&mut rows, trace, shared, monitor)?;
            let mut cursor = Cursor::at_end(&rows, forward.width(), &earlier, trace);
            self.costs.push(cursor.cost.into());
            let mut first = end;
            let (known, first_new_depth) = loop {
                let (depth, arrival) = (cursor.depth, &mut arrivals[cursor.depth]);
                if depth <= shared && arrival.0 == cursor.state {
                    break (arrival.1, depth + 1);
                }
                *arrival = (cursor.state, first as Run);
                let more = cursor.step_back(|taken| {
                    if taken.kind != Kind::Log {
                        first -= 1;
                        moves[first] = taken.activity;
                    }
                });
                if !more {
                    break (ROOT, 0);
                }
            };
            path[first] = known;
            self.runs.extend_all(known, &moves[first..], &mut path[first + 1..], |from, via| later.of(from, via));
            arrivals[first_new_depth..=trace.len()].iter_mut().for_each(|arrival| arrival.1 = path[arrival.1 as usize]);
            self.run_of_variant.push(path[end]);
        }
        Ok(())
    }
}

/// The moves and the costs of some traces in a row.
type Stretch = (Sequences<Move>, Vec<u32>);

/// The alignment of each of the sorted `traces`, whose codes are below `activities`.
pub(super) fn align(
    traces: &[&[Activity]],
    backwards: &Automaton,
    activities: usize,
    monitor: &Monitor,
) -> Result<Vec<Stretch>> {
    let longest = traces.iter().map(|trace| trace.len()).max().unwrap_or(0);
    match longest + shortest_run(backwards)? as usize {
        ..0xFF => trace_moves::<u8>(traces, backwards, activities, longest, monitor),
        0xFF..0xFFFF => trace_moves::<u16>(traces, backwards, activities, longest, monitor),
        _ => trace_moves::<u32>(traces, backwards, activities, longest, monitor),
    }
}

fn trace_moves<C: Cost>(
    traces: &[&[Activity]],
    backwards: &Automaton,
    activities: usize,
    longest: usize,
    monitor: &Monitor,
) -> Result<Vec<Stretch>> {
    let (forward, earlier) =
        (Forward::<C>::new(backwards, activities, monitor)?, Successors::new(backwards, activities));
    let work = traces.iter().map(|trace| trace.len()).sum::<usize>() * backwards.states().max(64);
    let tasks = (work / WORK_PER_TASK).clamp(1, 16 * rayon::current_num_threads());
    let parts = traces.par_chunks(traces.len().div_ceil(tasks).max(1)).map(|traces| {
        let (mut rows, mut previous) = (forward.rows(longest), &[][..]);
        let (mut alignments, mut costs, mut moves) = (Sequences::default(), Vec::new(), Vec::new());
        for &trace in traces {
            forward.fill(&mut rows, trace, common_prefix(std::mem::replace(&mut previous, trace), trace), monitor)?;
            let mut cursor = Cursor::at_end(&rows, forward.width(), &earlier, trace);
            costs.push(cursor.cost.into());
            while cursor.step_back(|taken| moves.push(taken)) {}
            alignments.push(moves.drain(..).rev());
        }
        monitor.advance(traces.len() as u64);
        Ok((alignments, costs))
    });
    parts.collect()
}

/// The length of the shortest complete run.
pub(super) fn shortest_run(automaton: &Automaton) -> Result<u32> {
    let mut seen = vec![false; automaton.states()];
    let mut queue = std::collections::VecDeque::<(State, u32)>::from([(0, 0)]);
    while let Some((state, length)) = queue.pop_front() {
        if automaton.accepts(state) {
            return Ok(length);
        }
        let fresh = automaton.edges(state).iter().filter(|edge| !std::mem::replace(&mut seen[edge.1 as usize], true));
        queue.extend(fresh.map(|edge| (edge.1, length + 1)));
    }
    Err(super::no_complete_run())
}
