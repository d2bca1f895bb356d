//! Alignments with a net that has too many markings to list.
//!
//! A search finds the least cost of a trace, trying concurrent transitions in one order only. The tie rule then picks
//! each move by asking whether that cost can still be met after it. The rule reads from the end, so all this happens
//! in the reversed net. Where that proves too hard, the net is searched as it stands and the rule reads from the start.

mod cheapest;
mod components;
mod equation;
mod estimate;

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use rayon::prelude::*;

use super::explore::{IndexedNet, Markings, Meter, Routes, within_limit};
use super::moves::{Kind, Move};
use super::{Budget, PARTS};
use crate::log::Activity;
use crate::{Error, Monitor, Result};
use cheapest::Cheapest;
use components::Components;
use estimate::NEVER;

/// The turns in which each part searches its cases.
const TURNS: usize = 16;

/// What became of one trace.
pub enum Outcome {
    /// An optimal alignment, and whether it is the one that the tie rule picks.
    Aligned(Vec<Move>, bool),
    /// The search ran out of budget, having shown that the trace costs at least this much.
    OverBudget(u32),
}

impl Outcome {
    pub fn moves(&self) -> &[Move] {
        if let Self::Aligned(moves, _) = self { moves } else { &[] }
    }
}

/// A net in one direction, with what the search looks up in it.
struct Oriented {
    net: IndexedNet,
    silent_routes: Routes,
    any_routes: Routes,
    components: Components,
}

impl Oriented {
    fn new(net: IndexedNet, monitor: &Monitor) -> Result<Self> {
        let components = Components::find(&net, monitor)?;
        Ok(Self { silent_routes: Routes::silent(&net), any_routes: Routes::any(&net), components, net })
    }
}

pub struct Search<'a> {
    forwards: Oriented,
    backwards: Oriented,
    budget: &'a Budget,
    monitor: &'a Monitor,
}

impl<'a> Search<'a> {
    pub fn new(net: &IndexedNet, budget: &'a Budget, monitor: &'a Monitor) -> Result<Self> {
        let (forwards, backwards) = (Oriented::new(net.clone(), monitor)?, Oriented::new(net.reversed(), monitor)?);
        Ok(Self { forwards, backwards, budget, monitor })
    }

    /// The length of the shortest complete run.
    pub fn shortest_run(&self) -> Result<u32> {
        let length = |oriented| {
            let meter = &self.budget.meter(PARTS, 0, self.monitor);
            let mut cheapest = Cheapest::new(oriented, self.budget.states, meter);
            cheapest.start(&[], false)?;
            cheapest.cost(0, &mut vec![Markings::INITIAL], 0, NEVER)?.ok_or_else(super::no_complete_run)
        };
        match length(&self.forwards) {
            Err(Error::Limit(cause)) => within_limit(length(&self.backwards))?
                .ok_or_else(|| Error::Limit(format!("no complete run was found, and there may be none: {cause}"))),
            outcome => outcome,
        }
    }

    /// Aligns each trace. With `must_finish`, a trace that is over budget is an error.
    pub fn align(&self, traces: &[&[Activity]], running: bool, must_finish: bool) -> Result<Vec<Outcome>> {
        // Neighbours are about equally hard, so the traces are dealt out like cards.
        let hand = |first: usize| traces[first..].iter().step_by(PARTS);
        let meter = |first| self.budget.meter(PARTS, hand(first).map(|trace| trace.len()).sum(), self.monitor);
        let meters: Vec<Meter> = (0..PARTS.min(traces.len())).map(meter).collect();
        let part = |meter| Part { search: self, meter, cheapest: None, backwards: !running, running };
        // Parts take turns on the threads, so that all end at about the same time.
        let waiting = Mutex::new(meters.iter().map(part).zip(0..).collect::<VecDeque<_>>());
        let waiting = || waiting.lock().expect("no search panics");
        let next = || waiting().pop_front();
        let turn = PARTS * traces.len().div_ceil(PARTS * TURNS);
        let (outcomes, failed) = (Vec::from_iter(traces.iter().map(|_| OnceLock::new())), AtomicBool::new(false));
        (0..meters.len()).into_par_iter().try_for_each(|_| {
            while let Some((mut part, first)) = next() {
                for index in (first..traces.len().min(first + turn)).step_by(PARTS) {
                    if failed.load(Relaxed) {
                        return Ok(());
                    }
                    let outcome = part.align(traces[index])?;
                    if must_finish && matches!(outcome, Outcome::OverBudget(_)) {
                        failed.store(true, Relaxed);
                        return Err(self.budget.exceeded());
                    }
                    outcomes[index].get_or_init(|| outcome);
                    self.monitor.advance(1);
                }
                if first + turn < traces.len() {
                    waiting().push_back((part, first + turn));
                }
            }
            Ok(())
        })?;
        Ok(outcomes.into_iter().filter_map(OnceLock::into_inner).collect())
    }
}

/// The search through one part of the traces, which share what it learns about the net.
struct Part<'a> {
    search: &'a Search<'a>,
    meter: &'a Meter<'a>,
    cheapest: Option<Cheapest<'a>>,
    backwards: bool,
    running: bool,
}

impl Part<'_> {
    fn align(&mut self, trace: &[Activity]) -> Result<Outcome> {
        if self.meter.is_spent() {
            return Ok(Outcome::OverBudget(0));
        }
        let first = self.attempt(trace)?;
        let Outcome::OverBudget(least) = first else { return Ok(first) };
        if self.running {
            return Ok(first);
        }
        // Whichever direction succeeds is tried first from now on.
        self.backwards = !self.backwards;
        Ok(match self.attempt(trace)? {
            Outcome::OverBudget(other) => Outcome::OverBudget(least.max(other)),
            aligned => aligned,
        })
    }

    fn attempt(&mut self, trace: &[Activity]) -> Result<Outcome> {
        let (search, is_fresh) = (self.search, self.cheapest.is_none());
        let oriented = if self.backwards { &search.backwards } else { &search.forwards };
        let cheapest = self.cheapest.get_or_insert_with(|| Cheapest::new(oriented, search.budget.states, self.meter));
        let mut events = trace.to_vec();
        if self.backwards {
            events.reverse();
        }
        let mut least = 0;
        match first_cheapest(cheapest, &events, self.running, &mut least) {
            Ok(mut moves) => {
                if self.backwards {
                    moves.reverse();
                }
                Ok(Outcome::Aligned(moves, self.backwards))
            }
            Err(Error::Limit(_)) => {
                let (least, others_took_the_memory) =
                    (least.max(cheapest.least), !is_fresh && !cheapest.is_out_of_states());
                self.cheapest = None;
                if others_took_the_memory { self.attempt(trace) } else { Ok(Outcome::OverBudget(least)) }
            }
            Err(other) => Err(other),
        }
    }
}

/// Of the cheapest alignments, the one that from its start prefers a synchronous move, then a log move, then the model
/// move that sorts first. Its cost goes into `total` as soon as that is known.
fn first_cheapest(cheapest: &mut Cheapest, trace: &[Activity], running: bool, total: &mut u32) -> Result<Vec<Move>> {
    cheapest.start(trace, running)?;
    let (mut markings, mut next, mut candidates) = (vec![Markings::INITIAL], Vec::new(), Vec::new());
    *total = cheapest.cost(0, &mut markings, 0, NEVER)?.ok_or_else(super::no_complete_run)?;
    let (mut moves, mut position, mut to_go) = (Vec::with_capacity(trace.len()), 0, *total);
    while to_go > 0 {
        cheapest.steps.candidates(&markings, &mut candidates);
        let on_event = trace.get(position).into_iter().flat_map(|&event| [(Kind::Sync, event), (Kind::Log, event)]);
        let mut options = on_event.chain(candidates.iter().map(|&activity| (Kind::Model, activity)));
        loop {
            let (kind, activity) = options.next().expect("some move explains an optimal cost");
            match kind {
                Kind::Log => next.clone_from(&markings),
                Kind::Sync | Kind::Model => cheapest.steps.advance(&markings, activity, &mut next)?,
            }
            let (after, rest) = (position + usize::from(kind != Kind::Model), to_go - u32::from(kind != Kind::Sync));
            if cheapest.cost(after, &mut next, rest, rest)?.is_some() {
                moves.push(Move { kind, activity });
                (position, to_go) = (after, rest);
                break;
            }
        }
        std::mem::swap(&mut markings, &mut next);
    }
    moves.extend(trace[position..].iter().map(|&activity| Move { kind: Kind::Sync, activity }));
    Ok(moves)
}
