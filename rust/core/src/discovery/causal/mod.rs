//! Miners of causal nets: arcs between activities, whose splits and joins may be AND as well as XOR.
//!
//! Such a net need not be sound. Both miners return one that is, and give up parallelism where it stands in the way.

mod draft;
pub mod genetic;
mod graph;
pub mod heuristics;
mod net;
