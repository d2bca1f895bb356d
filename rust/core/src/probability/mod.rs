//! Bayesian networks, Markov chains, and the boosted trees that predict running cases.

pub mod boosting;
mod chain;
pub mod encoding;
pub mod formats;
pub mod inference;
pub mod learning;
mod network;
mod rows;

pub use chain::Chain;
pub use network::{Network, Shape};
pub use rows::{Rows, State, UNOBSERVED};
