//! State machines with nested parallel blocks: the models that the search edits.
//!
//! A token moves along edges from place to place. A block edge starts one token in each of its branches, and goes on
//! when all of them stand at their exits. Each branch is a state machine with places of its own. So once
//! [`Machine::reduced`] has dropped whatever is not on a path from an entry to its exit, the model is sound.

mod language;
mod net;
mod reduce;

pub use language::Language;

use std::ops::Range;

use super::matrix::Matrix;
use crate::log::Activity;

/// A place of a [`Machine`].
pub type Place = u32;

/// What happens along an edge.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    /// Nothing.
    Silent,
    /// One activity.
    Activity(Activity),
    /// The branches of one of [`Machine::blocks`], in parallel. No two edges have the same block.
    Block(u16),
}

/// A step between two places of the same branch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge {
    /// Where the token stands before.
    pub from: Place,
    /// What happens.
    pub step: Step,
    /// Where it stands after.
    pub to: Place,
}

/// Where one token starts, and where it may stop. Both may lie on loops, and they may be the same place.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Branch {
    /// Where the token starts.
    pub entry: Place,
    /// Where it may stop.
    pub exit: Place,
}

/// A state machine with nested parallel blocks.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Machine {
    /// The number of places.
    pub places: usize,
    /// The whole process.
    pub root: Branch,
    /// The edges of all branches. They are sorted once the machine is reduced.
    pub edges: Vec<Edge>,
    /// The branches of each block.
    pub blocks: Vec<Vec<Branch>>,
}

impl Default for Machine {
    /// An entry and an exit, with no way between them yet.
    fn default() -> Self {
        Self { places: 2, root: Branch { entry: 0, exit: 1 }, edges: Vec::new(), blocks: Vec::new() }
    }
}

impl Machine {
    /// A new place, with no edges.
    pub fn add_place(&mut self) -> Place {
        self.places += 1;
        self.places as Place - 1
    }

    /// Adds an edge.
    pub fn connect(&mut self, from: Place, step: Step, to: Place) {
        self.edges.push(Edge { from, step, to });
    }

    /// Adds a block of `branches` new branches, and gives the step that runs it.
    pub fn add_block(&mut self, branches: usize) -> (Step, Vec<Branch>) {
        let block: Vec<Branch> =
            (0..branches).map(|_| Branch { entry: self.add_place(), exit: self.add_place() }).collect();
        self.blocks.push(block.clone());
        (Step::Block(self.blocks.len() as u16 - 1), block)
    }

    /// Lets `from` take the step of edge `index` too. A block is not copied: both reach it through a silent edge.
    pub fn share_edge(&mut self, index: usize, from: Place) {
        let edge = self.edges[index];
        if let Step::Block(_) = edge.step {
            let door = self.add_place();
            self.edges[index].from = door;
            self.connect(edge.from, Step::Silent, door);
            self.connect(from, Step::Silent, door);
        } else {
            self.connect(from, edge.step, edge.to);
        }
    }

    /// Gives every place the number that `renamed` says. Places that get the same number are merged.
    pub fn rename(&mut self, renamed: impl Fn(Place) -> Place) {
        for edge in &mut self.edges {
            (edge.from, edge.to) = (renamed(edge.from), renamed(edge.to));
        }
        for branch in self.blocks.iter_mut().flatten().chain([&mut self.root]) {
            *branch = Branch { entry: renamed(branch.entry), exit: renamed(branch.exit) };
        }
    }

    /// The root, then the branches of each block.
    pub fn branches(&self) -> impl Iterator<Item = Branch> {
        [self.root].into_iter().chain(self.blocks.iter().flatten().copied())
    }

    /// Where each place's edges lie among the sorted edges.
    pub fn outgoing(&self) -> Outgoing {
        let mut starts = vec![0; self.places + 1];
        self.edges.iter().for_each(|edge| starts[edge.from as usize + 1] += 1);
        (0..self.places).for_each(|place| starts[place + 1] += starts[place]);
        Outgoing(starts)
    }

    /// For each place, where silent edges alone can take its token, itself included.
    pub fn silent_reach(&self, outgoing: &Outgoing) -> Matrix {
        let (mut reach, mut pending) = (Matrix::zeros(self.places), Vec::new());
        for place in 0..self.places {
            pending.push(place as Place);
            while let Some(next) = pending.pop() {
                if !reach.get(place, next as usize) {
                    reach.set(place, next as usize, true);
                    let silent = self.edges[outgoing.of(next)].iter().take_while(|edge| edge.step == Step::Silent);
                    pending.extend(silent.map(|edge| edge.to));
                }
            }
        }
        reach
    }

    /// For each place of a reduced machine, the position of its branch in [`Machine::branches`].
    pub fn branch_of_place(&self) -> Vec<usize> {
        let mut branch_of = vec![0; self.places];
        self.branches().enumerate().for_each(|(index, branch)| branch_of[branch.entry as usize] = index);
        // Places are numbered breadth first, so each is entered from an earlier one.
        self.edges.iter().for_each(|edge| branch_of[edge.to as usize] = branch_of[edge.from as usize]);
        branch_of
    }
}

/// The edges of a machine by the place that they leave.
#[derive(Debug, Clone)]
pub struct Outgoing(Vec<u32>);

impl Outgoing {
    /// The indices of the edges that leave `place`.
    #[inline]
    pub fn of(&self, place: Place) -> Range<usize> {
        self.0[place as usize] as usize..self.0[place as usize + 1] as usize
    }
}

#[cfg(test)]
mod tests;
