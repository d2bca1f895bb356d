//! Exact alignments and precision over the prefix trie of a log.
//!
//! Each trie node has a row with one cost per state of the automaton: the cheapest way to explain that prefix and
//! stand in that state. Variants come in depth-first order, so only the rows of the current path are kept.

mod costs;
mod runs;
mod traceback;

pub use runs::{ROOT, Run, RunTrie};

use crate::log::Variants;
use crate::model::automaton::{Automaton, State};
use crate::{Error, Monitor, Result};
use costs::{Cost, Rows, Tables};
use traceback::Traceback;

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
    pub fn compute(&mut self, log: &Variants, automaton: &Automaton, monitor: &Monitor) -> Result<()> {
        self.shortest_run =
            shortest_run(automaton).ok_or_else(|| Error::Model("the model has no complete run".into()))?;
        self.costs.clear();
        self.run_of_variant.clear();
        self.runs.clear();
        // Costs saturate, which is exact as long as no optimum can reach the ceiling.
        match log.longest() + self.shortest_run as usize {
            ..0xFF => align::<u8>(log, automaton, self, monitor),
            0xFF..0xFFFF => align::<u16>(log, automaton, self, monitor),
            _ => align::<u32>(log, automaton, self, monitor),
        }?;
        self.runs.count_cases(self.run_of_variant.iter().copied().zip(log.counts().iter().copied()));
        Ok(())
    }

    /// The mean over cases of 1 − cost / (trace length + shortest run).
    pub fn fitness(&self, log: &Variants) -> f64 {
        let lost = log.iter().zip(&self.costs).map(|((trace, cases), &cost)| {
            cases as f64 * f64::from(cost) / (trace.len() as f64 + f64::from(self.shortest_run)).max(1.0)
        });
        1.0 - lost.sum::<f64>() / log.cases() as f64
    }
}

#[multiversion::multiversion(targets = "simd")]
fn align<C: Cost>(log: &Variants, automaton: &Automaton, result: &mut Alignments, monitor: &Monitor) -> Result<()> {
    let tables = Tables::<C>::new(automaton, log.activities().len());
    let mut rows = Rows::new(&tables, log.longest());
    let mut traceback = Traceback::new(automaton, &tables, log.longest());
    for (variant, (trace, _)) in log.iter().enumerate() {
        monitor.check()?;
        let shared = log.shared_prefix(variant);
        for (depth, &activity) in trace.iter().enumerate().skip(shared) {
            rows.advance(&tables, depth, activity);
        }
        let (cost, run) = traceback.follow(trace, shared, &rows, &mut result.runs);
        result.costs.push(cost);
        result.run_of_variant.push(run);
    }
    Ok(())
}

fn shortest_run(automaton: &Automaton) -> Option<u32> {
    let mut seen = vec![false; automaton.states()];
    let mut queue = std::collections::VecDeque::<(State, u32)>::from([(0, 0)]);
    while let Some((state, length)) = queue.pop_front() {
        if automaton.accepts(state) {
            return Some(length);
        }
        let fresh = automaton.edges(state).iter().filter(|edge| !std::mem::replace(&mut seen[edge.1 as usize], true));
        queue.extend(fresh.map(|edge| (edge.1, length + 1)));
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chain(stops_anywhere: bool) -> Automaton {
        let mut automaton = Automaton::default();
        (0..3).for_each(|state| automaton.push_state(stops_anywhere, [(state as u16, state + 1)]));
        automaton.push_state(true, []);
        automaton
    }

    fn aligned(log: &Variants, automaton: &Automaton) -> Alignments {
        let mut alignments = Alignments::default();
        alignments.compute(log, automaton, &Monitor::default()).unwrap();
        alignments
    }

    #[test]
    fn ending_counts_as_a_move() {
        let log = Variants::from_named(&[(vec!["a", "b", "c"], 1)]).unwrap();
        let automaton = chain(true);
        assert_eq!(aligned(&log, &automaton).runs.precision(|state| automaton.enabled(state)), 4.0 / 7.0);
    }

    #[test]
    fn costs_are_exact_in_every_lane_width() {
        for length in [3, 251, 252, 300, 70_000] {
            let log = Variants::from_named(&[(vec!["a", "c"], 1), (vec!["b"; length], 2)]).unwrap();
            let alignments = aligned(&log, &chain(false));
            assert_eq!(alignments.costs, [1, length as u32 + 1]);
            assert_eq!(alignments.runs.activities(alignments.run_of_variant[1]), [0, 1, 2]);
        }
    }
}
