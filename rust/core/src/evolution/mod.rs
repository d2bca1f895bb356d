//! Multi-objective evolution of bit strings. Knows nothing of processes. Every objective is maximised.

pub mod crowding;
pub mod engine;
pub mod hypervolume;
pub mod operators;
pub mod sorting;
mod staircase;

pub use engine::{Birth, Evolved, Family, Iteration, Operators, Problem, Settings, evolve};
