//! Aligning a log with any net, by the quickest way that the net allows.

use std::ops::Range;

use rayon::prelude::*;

use super::aligned::{Aligned, Status};
use super::check::Check;
use super::explore::{Allowance, whole_graph};
use super::kernel::{self, MAX_STATES, Successors};
use super::moves;
use super::replay::Replay;
use super::search::{Outcome, Search};
use super::sequences::Sequences;
use super::{PARTS, parts_to_follow};
use crate::model::automaton::{Automaton, Nfa};
use crate::{Monitor, Result};

/// The most states of an automaton for which a row of costs is quicker than a search.
const MOST_STATES: usize = 4096;

/// Listing a net's markings is given up for a search after an allowance, in which it costs a fraction of that search.
/// The allowance grows with the events that misfit, and starts from that for a base of events.
const BASE_EVENTS: usize = 1 << 16;
const EVENTS_PER_STATE: usize = 16;
const WORK_PER_EVENT: usize = 512;

/// If a row of a small sample misfits, one in so many events is taken to.
const EVENTS_PER_MISFIT: usize = 4;

const ROWS_PER_TASK: usize = 2048;

/// How alignments are found. Every way gives the same costs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// Replay the traces that fit. For the others, build the net's automaton if it is small, or else search.
    Auto,
    /// Search for every trace.
    Search,
}

impl Check {
    /// Aligns every row. One that passes the budget is marked.
    pub fn align(&self, method: Method, monitor: &Monitor) -> Result<Aligned> {
        monitor.begin(self.cases.len() as u64);
        self.align_rows(method, false, monitor)
    }

    pub(super) fn align_rows(&self, method: Method, must_finish: bool, monitor: &Monitor) -> Result<Aligned> {
        let mut aligned = Aligned::with_capacity(self.cases.len());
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
        let (fits, automaton) = match method {
            Method::Auto => self.survey(rows.clone(), &mut aligned.graph, monitor)?,
            Method::Search => (vec![false; rows.len()], None),
        };
        let mut misfits = Vec::with_capacity(rows.len());
        misfits.extend(rows.clone().zip(&fits).filter(|row| !row.1).map(|row| self.trace(row.0)));
        monitor.advance((rows.len() - misfits.len()) as u64);

        let shortest_run = if let Some(backwards) = automaton {
            let (moves, costs): (Vec<_>, Vec<_>) =
                kernel::align(&misfits, &backwards, self.activities().len(), monitor)?.into_iter().unzip();
            aligned.extend(&fits, costs.into_iter().flatten().map(|cost| (cost, Status::Exact)), moves);
            kernel::shortest_run(&backwards)?
        } else {
            let search = Search::new(&self.net, &self.budget, monitor)?;
            let shortest_run = search.shortest_run()? * u32::from(!running);
            let outcomes = search.align(&misfits, running, must_finish)?;
            let moves: Sequences<_> = outcomes.iter().map(|outcome| outcome.moves().iter().copied()).collect();
            aligned.extend(&fits, outcomes.iter().map(verdict), vec![moves]);
            shortest_run
        };
        let rows = rows.into_par_iter().with_min_len(8 * ROWS_PER_TASK);
        aligned.worst_costs.par_extend(rows.map(|row| self.trace(row).len() as u32 + shortest_run));
        Ok(())
    }

    /// Which of the `rows` are known to fit, and a small automaton for the others if they are worth one.
    fn survey(
        &self,
        rows: Range<usize>,
        graph: &mut Option<Nfa>,
        monitor: &Monitor,
    ) -> Result<(Vec<bool>, Option<Automaton>)> {
        let events_of = |row| self.trace(row).len() + 1;
        if self.is_running(rows.start) {
            let events = rows.clone().map(events_of).sum();
            return Ok((vec![false; rows.len()], self.small_automaton(graph, &rows, events, monitor)?));
        }
        // Replaying all rows can take as long as listing the net's markings, after which it is next to free.
        let meters: Vec<_> = (0..parts_to_follow(rows.len())).map(|_| self.meter(PARTS, monitor)).collect();
        let mut replay = Replay::new(self, &rows, &meters);
        let guess = if replay.sample_fits()? { 0 } else { self.log.steps() / EVENTS_PER_MISFIT + 1 };
        if let Some(backwards) = self.small_automaton(graph, &rows, guess, monitor)? {
            let earlier = Successors::new(&backwards, self.activities().len());
            let rows = rows.into_par_iter().with_min_len(ROWS_PER_TASK);
            return Ok((rows.map(|row| earlier.accepts_reversed(self.trace(row))).collect(), Some(backwards)));
        }
        let fits = replay.fits()?;
        let events: usize = rows.clone().zip(&fits).filter(|row| !row.1).map(|row| events_of(row.0)).sum();
        let try_again = graph.is_none() && (guess == 0 || events > BASE_EVENTS + 2 * guess);
        Ok((fits, if try_again { self.small_automaton(graph, &rows, events, monitor)? } else { None }))
    }

    /// The automaton that reads the net's runs backwards, or their prefixes if the `rows` are running, unless it is
    /// too large for so many misfitting `events`. It lists the net's `graph` if that is not known yet.
    fn small_automaton(
        &self,
        graph: &mut Option<Nfa>,
        rows: &Range<usize>,
        events: usize,
        monitor: &Monitor,
    ) -> Result<Option<Automaton>> {
        if graph.is_none() && events > 0 {
            let allowance = Allowance {
                states: ((BASE_EVENTS + events) / EVENTS_PER_STATE).min(16 * MOST_STATES),
                work: (BASE_EVENTS + events) * WORK_PER_EVENT,
                bytes: self.budget.bytes() / PARTS,
            };
            *graph = whole_graph(&self.net, &self.routes, allowance, monitor)?;
        }
        let Some(graph) = graph else { return Ok(None) };
        let (incoming, accepting) = (graph.incoming(), graph.accepting());
        let ends = if self.is_running(rows.start) { &incoming.can_finish(accepting) } else { accepting };
        let backwards = incoming.read_backwards(ends, MAX_STATES, monitor)?;
        let most_states = MOST_STATES.min(self.budget.bytes() / 8 / (self.log.longest() + 1));
        Ok(backwards.map(|automaton| automaton.minimal()).filter(|automaton| automaton.states() <= most_states))
    }
}

/// The cost of a searched row, and how far it can be trusted.
fn verdict(outcome: &Outcome) -> (u32, Status) {
    match *outcome {
        Outcome::Aligned(ref moves, by_rule) => {
            let cost = moves::cost(moves);
            (cost, if by_rule || cost == 0 { Status::Exact } else { Status::OtherTies })
        }
        Outcome::OverBudget(least) => (least, Status::OverBudget),
    }
}
