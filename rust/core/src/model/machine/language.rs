//! The automaton of a machine, with the way back from its moves to the machine's edges.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};

use super::{Edge, Machine, Place, Step};
use crate::log::Activity;
use crate::model::automaton::{Automaton, Nfa, State, Subsets};
use crate::model::words::ones;
use crate::{Monitor, Result};

/// The places that hold a token, sorted.
type Marking = SmallVec<[Place; 6]>;

/// The runs of a machine.
pub struct Language {
    /// Accepts exactly those runs.
    pub automaton: Automaton,
    subsets: Subsets,
    markings: Nfa,
    tokens: IndexSet<Marking, FxBuildHasher>,
    /// For each move of `markings`, in order, the edge that it takes. The join of a block takes none.
    edge_of_move: Vec<Option<u32>>,
    first_move: Vec<u32>,
}

impl Language {
    /// The language of a machine whose edges are sorted, or `None` if that takes more than `max_states` markings or states.
    pub fn of(machine: &Machine, max_states: usize, monitor: &Monitor) -> Result<Option<Self>> {
        let outgoing = machine.outgoing();
        let mut seen = IndexSet::<Marking, FxBuildHasher>::with_capacity_and_hasher(machine.places, FxBuildHasher);
        seen.insert(smallvec![machine.root.entry]);
        let join = |edge: &Edge| {
            if let Step::Block(block) = edge.step { Some((&machine.blocks[block as usize], edge.to)) } else { None }
        };
        let joins: Vec<_> = machine.edges.iter().filter_map(join).collect();
        let (mut markings, mut edge_of_move, mut first_move) = (Nfa::default(), Vec::new(), Vec::new());
        let mut moves = Vec::new();
        while let Some(marking) = seen.get_index(markings.states()).cloned() {
            if seen.len() > max_states {
                return Ok(None);
            }
            first_move.push(edge_of_move.len() as u32);
            let mut fire = |edge, label, consumed: &[Place], produced: &[Place]| {
                let mut after: Marking = marking.iter().filter(|place| !consumed.contains(place)).copied().collect();
                after.extend_from_slice(produced);
                after.sort_unstable();
                moves.push((label, seen.insert_full(after).0 as State));
                edge_of_move.push(edge);
            };
            for index in marking.iter().flat_map(|&place| outgoing.of(place)) {
                let (edge, index) = (machine.edges[index], Some(index as u32));
                match edge.step {
                    Step::Silent => fire(index, None, &[edge.from], &[edge.to]),
                    Step::Activity(activity) => fire(index, Some(activity), &[edge.from], &[edge.to]),
                    Step::Block(block) => {
                        let entries: Marking = machine.blocks[block as usize].iter().map(|b| b.entry).collect();
                        fire(index, None, &[edge.from], &entries);
                    }
                }
            }
            for &(branches, after) in &joins {
                if branches.iter().all(|branch| marking.contains(&branch.exit)) {
                    fire(None, None, &branches.iter().map(|branch| branch.exit).collect::<Marking>(), &[after]);
                }
            }
            markings.push_state(marking[..] == [machine.root.exit], moves.drain(..));
        }
        let built = markings.determinise(max_states, monitor)?;
        Ok(built.map(|(automaton, subsets)| Self {
            automaton,
            subsets,
            markings,
            tokens: seen,
            edge_of_move,
            first_move,
        }))
    }

    /// The markings that a state of the automaton stands for, in order.
    pub fn markings_of(&self, state: State) -> impl Iterator<Item = State> {
        ones(&self.subsets[state as usize]).map(|marking| marking as State)
    }

    /// The number of reachable markings.
    pub fn markings(&self) -> usize {
        self.markings.states()
    }

    /// Whether a run may end in `marking`.
    pub fn is_final(&self, marking: State) -> bool {
        self.markings.accepts(marking)
    }

    /// The moves from a marking: the edge taken, its activity, and the next marking.
    pub fn moves(&self, marking: State) -> impl Iterator<Item = (Option<u32>, Option<Activity>, State)> {
        let edges = &self.edge_of_move[self.first_move[marking as usize] as usize..];
        self.markings.edges(marking).iter().zip(edges).map(|(&(activity, target), &edge)| (edge, activity, target))
    }

    /// The places that hold a token in `marking`.
    pub fn tokens(&self, marking: State) -> &[Place] {
        &self.tokens[marking as usize]
    }

    /// One way to replay the first `length` moves of a run: for each, its edge and the marking just after it.
    pub fn path(&self, run: &[Activity], length: usize) -> Vec<(u32, State)> {
        // Breadth first, a move at a time: the marking, the move before it, and the visible edge between the two.
        let (mut trail, mut layer) = (vec![(0, usize::MAX, None)], 0);
        for &activity in run.iter().take(length) {
            let (mut next, mut moved) = (layer, Vec::new());
            while let Some(&(marking, ..)) = trail.get(next) {
                for (edge, label, target) in self.moves(marking) {
                    if label.is_none() && trail[layer..].iter().all(|step| step.0 != target) {
                        trail.push((target, next, None));
                    } else if label == Some(activity) && moved.iter().all(|step: &(State, _, _)| step.0 != target) {
                        moved.push((target, next, edge));
                    }
                }
                next += 1;
            }
            layer = trail.len();
            trail.extend(moved);
        }
        let steps = std::iter::successors(trail.get(layer), |step| trail.get(step.1));
        let mut path: Vec<_> = steps.filter_map(|&(marking, _, edge)| Some((edge?, marking))).collect();
        path.reverse();
        path
    }
}
