//! Which activities run in parallel with which: a division into nested blocks and their branches.
//!
//! Sequence, choice and loop are arcs of a state machine, so the layout is all the structure that must be found.
//! Statistics [`guess`] one, and it is then [`refined`] by how briefly it describes the log.

mod graph;
mod guess;
mod refine;
mod rounds;

pub use graph::{Graph, Pair};
pub use guess::{Evidence, guess};
pub use refine::refined;

use crate::log::Activity;

/// A branch: its activities, and the blocks that some of them are in.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Layout {
    /// All activities of the branch, those of its blocks included, sorted.
    pub activities: Vec<Activity>,
    /// Each block is a list of at least two branches.
    pub blocks: Vec<Vec<Layout>>,
}

impl AsRef<[Activity]> for Layout {
    fn as_ref(&self) -> &[Activity] {
        &self.activities
    }
}

impl Layout {
    pub fn flat(mut activities: Vec<Activity>) -> Self {
        activities.sort_unstable();
        Self { activities, blocks: Vec::new() }
    }

    /// A branch that is one block.
    fn of_block(mut branches: Vec<Self>) -> Self {
        branches.sort_unstable();
        let activities = branches.iter().flat_map(|branch| &branch.activities).copied().collect();
        Self { blocks: vec![branches], ..Self::flat(activities) }
    }

    /// Takes in the activities and blocks of `other`.
    fn absorb(&mut self, other: &Self) {
        self.activities.extend(&other.activities);
        self.activities.sort_unstable();
        self.activities.dedup();
        self.blocks.extend(other.blocks.iter().cloned());
        self.blocks.sort_unstable();
    }

    /// The layout without some sorted activities. A block that is left with one branch opens.
    pub fn without(&self, gone: &[Activity]) -> Self {
        let mut rest = Self::flat(self.activities.iter().copied().filter(|a| gone.binary_search(a).is_err()).collect());
        for branches in &self.blocks {
            let mut branches: Vec<Self> = branches.iter().map(|branch| branch.without(gone)).collect();
            branches.retain(|branch| !branch.activities.is_empty());
            branches.sort_unstable();
            match &mut branches[..] {
                [] => {}
                [only] => rest.blocks.append(&mut only.blocks),
                _ => rest.blocks.push(branches),
            }
        }
        rest.blocks.sort_unstable();
        rest
    }
}
