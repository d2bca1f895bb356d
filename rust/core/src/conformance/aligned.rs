//! The optimal alignments of a log with a net, and their fitness.

use rayon::prelude::*;

use super::check::Check;
use super::moves::{self, Kind, Move};
use super::sequences::Sequences;
use crate::log::Activity;
use crate::model::automaton::Nfa;

/// How far the alignment of a row can be trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// It is optimal, and the one that the tie rule picks.
    Exact,
    /// It is optimal, with ties broken from the start of the case.
    OtherTies,
    /// None was found within the budget. The row has no moves, and its cost is a lower bound.
    OverBudget,
}

/// The alignment of each row of a [`Check`].
#[derive(Debug, Clone)]
pub struct Aligned {
    /// The log moves plus the visible model moves.
    pub costs: Vec<u32>,
    /// The cost of leaving out every event and taking the shortest run, which a running case need not take.
    pub worst_costs: Vec<u32>,
    /// How far each can be trusted.
    pub status: Vec<Status>,
    /// Whether each was found to fit without being aligned.
    replayed: Vec<bool>,
    /// The moves of the other rows, in the stretches in which they were found.
    moves: Vec<Sequences<Move>>,
    /// The net's visible steps, if they were all listed on the way.
    pub(super) graph: Option<Nfa>,
}

impl Check {
    /// Bounds on the mean over cases of 1 − cost / worst cost. They are equal unless a case is over budget, which the
    /// lower one then counts as fitting not at all.
    pub fn fitness(&self, aligned: &Aligned) -> (f64, f64) {
        let mean = |cost: &dyn Fn(usize) -> u32| {
            let lost = self.cases.iter().zip(&aligned.worst_costs).enumerate();
            let lost =
                lost.map(|(row, (&cases, &worst))| cases as f64 * f64::from(cost(row)) / f64::from(worst.max(1)));
            1.0 - lost.sum::<f64>() / self.cases.iter().sum::<u64>() as f64
        };
        let most = mean(&|row| aligned.costs[row]);
        (if aligned.status.contains(&Status::OverBudget) { mean(&|row| aligned.charged(row)) } else { most }, most)
    }

    /// 1 − all costs / all worst costs. A case that is over budget counts as fitting not at all.
    pub fn pooled_fitness(&self, aligned: &Aligned) -> f64 {
        let total = |cost: &dyn Fn(usize) -> u32| -> f64 {
            self.cases.iter().enumerate().map(|(row, &cases)| cases as f64 * f64::from(cost(row))).sum()
        };
        1.0 - total(&|row| aligned.charged(row)) / total(&|row| aligned.worst_costs[row]).max(1.0)
    }

    /// The visible moves of each row.
    pub fn moves(&self, aligned: &Aligned) -> Sequences<Move> {
        let mut all = Sequences::default();
        for (row, moves) in aligned.found_moves().enumerate() {
            match moves {
                Some(moves) => all.push(moves.iter().copied()),
                None => all.push(self.trace(row).iter().map(|&activity| Move { kind: Kind::Sync, activity })),
            }
        }
        all
    }

    /// The model's side of each alignment that was found, sorted, each with its row.
    pub(super) fn runs(&self, aligned: &Aligned) -> (Sequences<Activity>, Vec<usize>) {
        let mut runs = Sequences::default();
        for (row, moves) in aligned.found_moves().enumerate() {
            match moves {
                Some(moves) => runs.push(moves::run(moves)),
                None => runs.push(self.trace(row).iter().copied()),
            }
        }
        let mut rows: Vec<usize> = (0..self.cases.len()).filter(|&r| aligned.status[r] != Status::OverBudget).collect();
        rows.par_sort_by_key(|&row| runs.get(row));
        (runs, rows)
    }
}

impl Aligned {
    pub(super) fn with_capacity(rows: usize) -> Self {
        let (costs, worst_costs, status) = (Vec::with_capacity(rows), Vec::with_capacity(rows), Vec::new());
        Self { costs, worst_costs, status, replayed: Vec::new(), moves: Vec::new(), graph: None }
    }

    /// Adds a row for each of `fits`. Those that do not fit take the next of the `verdicts` and of the `moves`.
    pub(super) fn extend(
        &mut self,
        fits: &[bool],
        verdicts: impl Iterator<Item = (u32, Status)>,
        moves: Vec<Sequences<Move>>,
    ) {
        let first = self.costs.len();
        self.costs.resize(first + fits.len(), 0);
        self.status.resize(first + fits.len(), Status::Exact);
        for ((row, _), verdict) in (first..).zip(fits).filter(|row| !row.1).zip(verdicts) {
            (self.costs[row], self.status[row]) = verdict;
        }
        self.replayed.extend_from_slice(fits);
        self.moves.extend(moves);
    }

    /// The moves of each row, or `None` where they are the row's own events.
    fn found_moves(&self) -> impl Iterator<Item = Option<&[Move]>> {
        let mut moves = self.moves.iter().flat_map(Sequences::iter);
        self.replayed.iter().map(move |&replayed| if replayed { None } else { moves.next() })
    }

    fn charged(&self, row: usize) -> u32 {
        if self.status[row] == Status::OverBudget { self.worst_costs[row] } else { self.costs[row] }
    }
}
