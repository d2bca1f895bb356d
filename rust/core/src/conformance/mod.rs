//! Holding a log against a model.

mod aligned;
mod aligning;
mod check;
mod explore;
pub mod kernel;
pub mod moves;
mod play;
mod precision;
mod replay;
mod search;
pub mod sequences;
pub mod simulation;
pub mod soundness;
mod tokens;

pub use aligned::{Aligned, Status};
pub use aligning::Method;
pub use check::{Check, Scores, score, simplicity};
pub use tokens::TokenCounts;

use crate::{Error, Monitor};
use explore::{Meter, WORK_PER_STATE};

/// A part of a log may take the work of this many cases that use up their states, and one more for so many events.
const HARD_CASES: usize = 30;
const EVENTS_PER_HARD_CASE: usize = 5000;

/// The cases are taken in at most this many parts, whatever the threads, so that each meets the same caches and limits.
const PARTS: usize = 4;

/// The parts for cases that are only followed. Each part works out the net's behaviour for itself, and that is most
/// of the work, so more than two gain little.
fn parts_to_follow(cases: usize) -> usize {
    if cases < 400 { 1 } else { 2 }
}

/// The bounds on the work for one log and one net.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Budget {
    /// The most pairs of a position and a marking that the search for one case may visit in one direction.
    /// The work for the whole log is bounded in proportion.
    pub states: usize,
    /// The most memory that what is known about the net's markings may take, over all threads.
    pub megabytes: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self { states: 1_000_000, megabytes: 1024 }
    }
}

impl Budget {
    fn bytes(&self) -> usize {
        self.megabytes << 20
    }

    /// The limits of one of `parts` that may run at once, which has so many `events`.
    fn meter<'a>(&self, parts: usize, events: usize, monitor: &'a Monitor) -> Meter<'a> {
        let work = self.states.saturating_mul((HARD_CASES + events / EVENTS_PER_HARD_CASE) * WORK_PER_STATE);
        Meter::new(self.bytes() / parts, work, monitor)
    }

    fn exceeded(&self) -> Error {
        let Self { states, megabytes } = self;
        Error::Limit(format!(
            "aligning the log with the model passes the budget of {states} states a case and {megabytes} MB"
        ))
    }
}

fn no_complete_run() -> Error {
    Error::Model("the model has no complete run: its final marking cannot be reached, so check its markings".into())
}
