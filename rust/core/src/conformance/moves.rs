//! The steps of an alignment.

use crate::log::Activity;

/// Who moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    /// The case and the model do the same.
    Sync,
    /// The case has an event that the model does not.
    Log,
    /// The model has a step that the case does not.
    Model,
}

/// A visible step of an alignment.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Move {
    /// Who moves.
    pub kind: Kind,
    /// What is done.
    pub activity: Activity,
}

/// The number of moves that deviate.
pub fn cost(moves: &[Move]) -> u32 {
    moves.iter().map(|step| u32::from(step.kind != Kind::Sync)).sum()
}

/// The model's side of an alignment.
pub fn run(moves: &[Move]) -> impl Iterator<Item = Activity> {
    moves.iter().filter(|step| step.kind != Kind::Log).map(|step| step.activity)
}
