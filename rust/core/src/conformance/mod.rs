//! Holding a log against a model.

pub mod kernel;
