//! The optimal alignments of a log with any net, by the quickest way that the net allows.

use std::ops::Range;

use super::check::Check;
use super::explore::{Language, within_limit};
use super::kernel;
use super::moves::{self, Kind, Move};
use super::search::{Outcome, Search};
use super::sequences::Sequences;
use crate::log::Activity;
use crate::model::automaton::Automaton;
use crate::{Monitor, Result};

/// The most states of an automaton for which a row of costs is quicker than a search.
const MOST_STATES: usize = 4096;

/// The memory that listing a net's markings may take before a search is preferred: a base, and more for each event.
const GRAPH_BYTES: (usize, usize) = (2 << 20, 256);

/// How alignments are found. Every way gives the same costs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// Replay the traces that fit. For the others, build the net's automaton if it is small, or else search.
    Auto,
    /// Search for every trace.
    Search,
}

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
#[derive(Debug, Clone, Default)]
pub struct Aligned {
    /// The visible moves.
    pub moves: Sequences<Move>,
    /// The log moves plus the visible model moves.
    pub costs: Vec<u32>,
    /// The cost of leaving out every event and taking the shortest run, which a running case need not take.
    pub worst_costs: Vec<u32>,
    /// How far each can be trusted.
    pub status: Vec<Status>,
}

impl Check {
    /// Aligns every row. One that passes the budget is marked.
    pub fn align(&self, method: Method, monitor: &Monitor) -> Result<Aligned> {
        monitor.begin(self.cases.len() as u64);
        self.align_rows(method, false, monitor)
    }

    pub(super) fn align_rows(&self, method: Method, must_finish: bool, monitor: &Monitor) -> Result<Aligned> {
        let mut aligned = Aligned::default();
        for rows in [0..self.first_running, self.first_running..self.cases.len()] {
            if !rows.is_empty() {
                self.align_alike(rows, method, must_finish, &mut aligned, monitor)?;
            }
        }
        Ok(aligned)
    }

    /// Aligns rows that are all finished or all running.
    fn align_alike(
        &self,
        rows: Range<usize>,
        method: Method,
        must_finish: bool,
        aligned: &mut Aligned,
        monitor: &Monitor,
    ) -> Result<()> {
        let running = self.is_running(rows.start);
        let traces: Vec<&[Activity]> = rows.map(|row| self.traces.get(row)).collect();
        let meter = &self.meter(4, monitor);
        let mut language = self.language(meter);
        let mut fits = vec![false; traces.len()];
        if method == Method::Auto && !running {
            within_limit(replay(&mut language, &traces, &mut fits))?;
        }
        let misfits: Vec<&[Activity]> = traces.iter().zip(&fits).filter(|row| !row.1).map(|row| *row.0).collect();
        monitor.advance((traces.len() - misfits.len()) as u64);

        let automaton = match method {
            Method::Auto if !misfits.is_empty() => self.small_automaton(language, &misfits, running)?,
            _ => None,
        };
        let (shortest_run, moves, outcomes) = if let Some(backwards) = automaton {
            let moves = kernel::align(&misfits, &backwards, self.activities().len(), monitor)?;
            (kernel::shortest_run(&backwards)?, moves, Vec::new())
        } else {
            let search = Search::new(&self.net, &self.budget, monitor)?;
            let shortest_run = search.shortest_run()? * u32::from(!running);
            (shortest_run, Sequences::default(), search.align(&misfits, running, must_finish)?)
        };

        let (mut moves, mut outcomes) = (moves.iter(), outcomes.iter());
        for (trace, fits) in traces.iter().zip(fits) {
            aligned.worst_costs.push(trace.len() as u32 + shortest_run);
            if fits {
                aligned.push(trace.iter().map(|&activity| Move { kind: Kind::Sync, activity }), 0, Status::Exact);
                continue;
            }
            let (moves, status) = match outcomes.next() {
                None => (moves.next().unwrap_or_default(), Status::Exact),
                Some(Outcome::Aligned(moves, by_rule)) => {
                    (&moves[..], if *by_rule || moves::cost(moves) == 0 { Status::Exact } else { Status::OtherTies })
                }
                Some(&Outcome::OverBudget(least)) => {
                    aligned.push([], least, Status::OverBudget);
                    continue;
                }
            };
            aligned.push(moves.iter().copied(), moves::cost(moves), status);
        }
        Ok(())
    }

    /// The automaton that reads the net's runs backwards, or their prefixes if `running`, unless it is too large.
    fn small_automaton(&self, language: Language, traces: &[&[Activity]], running: bool) -> Result<Option<Automaton>> {
        let (mut steps, lengths) = (language.steps, traces.iter().map(|trace| trace.len()));
        let allowance = steps.markings.bytes() + GRAPH_BYTES.0 + GRAPH_BYTES.1 * lengths.clone().sum::<usize>();
        let meter = steps.markings.meter;
        meter.max_bytes.update(|bytes| bytes.min(allowance));
        let Some((incoming, accepting)) = within_limit(steps.whole_graph())? else { return Ok(None) };
        let accepting = if running { incoming.can_finish(&accepting) } else { accepting };
        let backwards = incoming.read_backwards(&accepting, 4 * MOST_STATES, meter.monitor)?;
        let most_states = MOST_STATES.min(self.budget.bytes() / 8 / (lengths.max().unwrap_or(0) + 1));
        Ok(backwards.map(|automaton| automaton.minimal()).filter(|automaton| automaton.states() <= most_states))
    }

    /// Bounds on the mean over cases of 1 − cost / worst cost. They are equal unless a case is over budget, which the
    /// lower one then counts as fitting not at all.
    pub fn fitness(&self, aligned: &Aligned) -> (f64, f64) {
        let mean = |cost: &dyn Fn(usize) -> u32| {
            let lost = self.cases.iter().zip(&aligned.worst_costs).enumerate();
            let lost =
                lost.map(|(row, (&cases, &worst))| cases as f64 * f64::from(cost(row)) / f64::from(worst.max(1)));
            1.0 - lost.sum::<f64>() / self.cases.iter().sum::<u64>() as f64
        };
        (mean(&|row| aligned.charged(row)), mean(&|row| aligned.costs[row]))
    }

    /// 1 − all costs / all worst costs. A case that is over budget counts as fitting not at all.
    pub fn pooled_fitness(&self, aligned: &Aligned) -> f64 {
        let total = |cost: &dyn Fn(usize) -> u32| -> f64 {
            self.cases.iter().enumerate().map(|(row, &cases)| cases as f64 * f64::from(cost(row))).sum()
        };
        1.0 - total(&|row| aligned.charged(row)) / total(&|row| aligned.worst_costs[row]).max(1.0)
    }

    /// The model's side of each alignment that was found, sorted, each with its row.
    pub(super) fn runs(&self, aligned: &Aligned) -> (Sequences<Activity>, Vec<usize>) {
        let runs: Sequences<Activity> = aligned.moves.iter().map(moves::run).collect();
        let mut rows: Vec<usize> = (0..self.cases.len()).filter(|&r| aligned.status[r] != Status::OverBudget).collect();
        rows.sort_by_key(|&row| runs.get(row));
        (runs, rows)
    }
}

impl Aligned {
    #[inline]
    fn push(&mut self, moves: impl IntoIterator<Item = Move>, cost: u32, status: Status) {
        self.moves.push(moves);
        self.costs.push(cost);
        self.status.push(status);
    }

    fn charged(&self, row: usize) -> u32 {
        if self.status[row] == Status::OverBudget { self.worst_costs[row] } else { self.costs[row] }
    }
}

/// Marks the traces that are complete runs.
fn replay(language: &mut Language, traces: &[&[Activity]], fits: &mut [bool]) -> Result<()> {
    for (trace, fits) in traces.iter().zip(fits) {
        *fits = language.follow(trace)? == trace.len() && language.accepts(language.state_after(trace.len()))?;
    }
    Ok(())
}
