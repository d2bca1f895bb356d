//! Escaping-edges precision on any net: of the moves that it allows after a prefix, the share that the log takes.

use rayon::prelude::*;

use super::aligned::Aligned;
use super::check::Check;
use super::explore::{Language, with_cache};
use super::kernel::Successors;
use super::parts_to_follow;
use super::sequences::common_prefix;
use crate::log::Activity;
use crate::model::automaton::Automaton;
use crate::{Monitor, Result};

/// The most states, of a net's listed graph and of the automaton made from it, for which that automaton is built.
const MOST_STATES: usize = 4096;
const RUNS_PER_TASK: usize = 2048;

/// Activities that some cases do, followed by the move of ending if `ends`.
struct Sequence<'a> {
    activities: &'a [Activity],
    ends: bool,
    cases: u64,
}

/// Sums over every move that follows a prefix which the net can play, each weighted by its cases.
#[derive(Default)]
struct Sums {
    moves: u128,
    taken: u128,
    enabled: u128,
}

/// How many activities of a sequence the net can play, and the moves that it enables before each move, summed.
type Followed = (usize, u64);

impl Check {
    /// The precision of the aligned runs, with ending counted as a move. A case that is over budget has no run.
    pub fn precision(&self, aligned: &Aligned, monitor: &Monitor) -> Result<f64> {
        let (runs, rows) = self.runs(aligned);
        let run =
            |&row: &usize| Sequence { activities: runs.get(row), ends: !self.is_running(row), cases: self.cases[row] };
        let runs: Vec<Sequence> = rows.iter().map(run).collect();
        let graph = aligned.graph.as_ref().filter(|graph| graph.states() <= MOST_STATES);
        let followed = match graph.map(|graph| graph.determinise(MOST_STATES, monitor)).transpose()?.flatten() {
            Some((automaton, _)) => {
                let moves = Successors::new(&automaton, self.activities().len());
                runs.par_iter().with_min_len(RUNS_PER_TASK).map(|run| follow_run(&automaton, &moves, run)).collect()
            }
            None => self.follow_all(&runs, true, monitor)?,
        };
        Ok(Sums::of(&runs, followed).precision())
    }

    /// The precision of the proper prefixes that fit, and the share of events that follow such a prefix.
    pub fn prefix_precision(&self, monitor: &Monitor) -> Result<(f64, f64)> {
        let traces = (0..self.cases.len()).map(|row| self.trace(row)).zip(&self.cases);
        let mut traces: Vec<_> =
            traces.map(|(activities, &cases)| Sequence { activities, ends: false, cases }).collect();
        traces.sort_by_key(|trace| trace.activities);
        let sums = Sums::of(&traces, self.follow_all(&traces, false, monitor)?);
        let events: u128 = traces.iter().map(|trace| trace.activities.len() as u128 * u128::from(trace.cases)).sum();
        Ok((sums.precision(), if events == 0 { 1.0 } else { sums.moves as f64 / events as f64 }))
    }

    fn follow_all(&self, sequences: &[Sequence], ending_counts: bool, monitor: &Monitor) -> Result<Vec<Followed>> {
        let count = parts_to_follow(sequences.len());
        let parts = sequences.par_chunks(sequences.len().div_ceil(count).max(1)).map(|part| {
            let meter = &self.meter(count, monitor);
            let language = || self.language(meter);
            with_cache(part, language, |language, sequence| follow(language, sequence, ending_counts)).collect()
        });
        Ok(parts.collect::<Result<Vec<Vec<_>>>>()?.concat())
    }
}

impl Sums {
    fn precision(&self) -> f64 {
        if self.enabled == 0 { 1.0 } else { self.taken as f64 / self.enabled as f64 }
    }

    /// `sequences` are sorted, and of equal ones those that end come first.
    fn of(sequences: &[Sequence], followed: Vec<Followed>) -> Self {
        // For each prefix of the current sequence, the cases that go on from it and their distinct allowed moves.
        let mut branches: Vec<(u128, u128)> = Vec::new();
        let (mut sums, mut previous) = (Sums::default(), None::<&Sequence>);
        for (sequence, (played, enabled)) in sequences.iter().zip(followed) {
            let (length, cases) = (sequence.activities.len(), u128::from(sequence.cases));
            let shared = previous.map_or(0, |previous| common_prefix(previous.activities, sequence.activities));
            let ended_before =
                previous.is_some_and(|previous| previous.ends && previous.activities == sequence.activities);
            sums.taken +=
                branches.drain(branches.len().min(shared + 1)..).map(|(cases, taken)| cases * taken).sum::<u128>();
            let moves = moves_after_fitting_prefixes(sequence, played);
            branches.resize(moves.max(branches.len()), (0, 0));
            for (depth, branch) in branches[..moves].iter_mut().enumerate() {
                let is_new = if depth == length { !ended_before } else { (shared..played).contains(&depth) };
                *branch = (branch.0 + cases, branch.1 + u128::from(is_new));
            }
            sums.moves += cases * moves as u128;
            sums.enabled += cases * u128::from(enabled);
            previous = Some(sequence);
        }
        sums.taken += branches.iter().map(|(cases, taken)| cases * taken).sum::<u128>();
        sums
    }
}

fn follow(language: &mut Language, sequence: &Sequence, ending_counts: bool) -> Result<Followed> {
    let (played, mut enabled) = (language.follow(sequence.activities)?, 0);
    for depth in 0..moves_after_fitting_prefixes(sequence, played) {
        let state = language.state_after(depth);
        enabled +=
            u64::from(language.enabled_activities(state)?) + u64::from(ending_counts && language.accepts(state)?);
    }
    Ok((played, enabled))
}

/// As [`follow`], for an aligned run, which the net can always play.
fn follow_run(automaton: &Automaton, moves: &Successors, run: &Sequence) -> Followed {
    let (mut state, mut enabled) = (0, 0);
    for &activity in run.activities {
        enabled += u64::from(automaton.enabled(state));
        state = moves.of(state, activity);
    }
    (run.activities.len(), enabled + u64::from(run.ends) * u64::from(automaton.enabled(state)))
}

fn moves_after_fitting_prefixes(sequence: &Sequence, played: usize) -> usize {
    (played + 1).min(sequence.activities.len() + usize::from(sequence.ends))
}
