//! Exact inference by variable elimination.
//!
//! A [`plan`] lists the table products of an elimination, and knows their cost before any is made. One query runs its
//! plan on numbers, after the evidence has cut the network down. Many rows of evidence record a plan once as a
//! [`circuit`], and [`sweep`] it with several rows in each vector.

mod batch;
pub(super) mod circuit;
mod explain;
mod number;
pub(super) mod ordering;
mod pass;
mod plan;
mod query;
pub(super) mod sweep;

pub use batch::posteriors;
pub(super) use circuit::CircuitCache;
pub use explain::{most_probable, sample};
pub use query::{Conditional, Joint};

use crate::Error;

fn impossible_evidence() -> Error {
    Error::ImpossibleEvidence("the evidence has probability zero in this network; leave out a part of it".into())
}
