//! Holding a log against a model.

mod aligned;
mod check;
mod explore;
pub mod kernel;
pub mod moves;
mod play;
mod precision;
mod search;
pub mod sequences;
pub mod simulation;
pub mod soundness;
mod tokens;

pub use aligned::{Aligned, Method, Status};
pub use check::{Check, Scores, score, simplicity};
pub use tokens::TokenCounts;

use crate::Error;

/// The bounds on the work for one log and one net.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Budget {
    /// The most pairs of a position and a marking that the search for one case may visit in one direction.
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

    fn exceeded(&self, job: &str) -> Error {
        let Self { states, megabytes } = self;
        Error::Limit(format!("{job} takes more than {states} states or {megabytes} MB; raise max_states or max_memory"))
    }
}

fn no_complete_run() -> Error {
    Error::Model("the model has no complete run: its final marking cannot be reached, so check its markings".into())
}
