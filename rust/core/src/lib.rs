//! The algorithms of procmine. Each module imports only from those listed before it.

mod error;
mod monitor;
pub mod random;
pub mod vectors;

pub mod log;

pub mod model;

pub mod formats;

pub mod conformance;

pub mod evolution;

pub mod discovery;

pub mod probability;

pub use error::{Error, Result};
pub use monitor::Monitor;
