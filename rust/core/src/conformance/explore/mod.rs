//! The behaviour of a net, worked out only as far as it is asked for.
//!
//! Each layer stands on the one before: [`Markings`] is the reachability graph, [`Steps`] hides its silent moves,
//! and [`Language`] makes that deterministic.

mod graph;
mod indexed;
mod language;
mod markings;
mod meter;
mod routes;
mod steps;
mod stubborn;

pub use graph::{Allowance, whole_graph};
pub use indexed::{Alphabet, IndexedNet, TransitionIndex};
pub use language::Language;
pub use markings::{Edge, Marking, Markings};
pub use meter::{Meter, WORK_PER_STATE};
pub use routes::{Goal, Routes};
pub use steps::{Step, Steps};

use crate::model::net::Place;
use crate::{Error, Result};

/// Turns a passed limit into `None`, for callers that have another way to go on.
pub fn within_limit<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(Error::Limit(_)) => Ok(None),
        other => other.map(Some),
    }
}

/// Does `job` for each of `items` with one `cache`. When that fills its memory, the job is done again with a new one.
/// A job that passes a limit even then gives its error and the others go on.
pub fn with_cache<I, C, T>(
    items: &[I],
    cache: impl Fn() -> C,
    job: impl Fn(&mut C, &I) -> Result<T>,
) -> impl Iterator<Item = Result<T>> {
    let mut used = None;
    items.iter().map(move |item| {
        if let Some(outcome) = used.as_mut().and_then(|used| within_limit(job(used, item)).transpose()) {
            return outcome;
        }
        job(used.insert(cache()), item).inspect_err(|_| used = None)
    })
}

/// The number of tokens in a marking or on one side of a transition.
#[inline]
pub fn total(tokens: &[(Place, u32)]) -> u64 {
    tokens.iter().map(|&(_, count)| u64::from(count)).sum()
}
