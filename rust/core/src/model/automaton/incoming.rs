//! Following the edges of an automaton against their direction.

use super::subsets::construct;
use super::{Automaton, State, span};
use crate::log::Activity;
use crate::model::words::{WORD, holds, insert, ones};
use crate::{Monitor, Result};

/// The edges of an automaton without silent edges, deterministic or not, by their target.
pub struct Incoming {
    ends: Vec<u32>,
    edges: Vec<(State, Activity, State)>,
}

impl Incoming {
    /// Each edge is a source, an activity and a target.
    pub fn new(states: usize, mut edges: Vec<(State, Activity, State)>) -> Self {
        edges.sort_unstable_by_key(|edge| edge.2);
        let ends = (0..states as State).map(|state| edges.partition_point(|edge| edge.2 <= state) as u32).collect();
        Self { ends, edges }
    }

    /// The source of each edge into `state`.
    #[inline]
    pub fn sources(&self, state: State) -> impl Iterator<Item = State> {
        self.edges[span(&self.ends, state)].iter().map(|edge| edge.0)
    }

    /// For each state, whether an `accepting` one can be reached from it.
    pub fn can_finish(&self, accepting: &[bool]) -> Vec<bool> {
        let mut can_finish = accepting.to_vec();
        let mut pending: Vec<State> = (0..accepting.len() as State).filter(|&s| accepting[s as usize]).collect();
        while let Some(state) = pending.pop() {
            pending.extend(
                self.sources(state).filter(|&source| !std::mem::replace(&mut can_finish[source as usize], true)),
            );
        }
        can_finish
    }

    /// An automaton of the runs from state 0 to an `accepting` state, read backwards, if `max_states` are enough.
    /// Each of its states stands for the states from which what has been read so far completes a run.
    pub fn read_backwards(
        &self,
        accepting: &[bool],
        max_states: usize,
        monitor: &Monitor,
    ) -> Result<Option<Automaton>> {
        let pack = |flags: &[bool]| flags.iter().rev().fold(0, |word, &flag| word << 1 | u64::from(flag));
        let start: Vec<u64> = accepting.chunks(WORD).map(pack).collect();
        let activities = self.edges.iter().map(|edge| edge.1 as usize + 1).max().unwrap_or(0);
        let built = construct(&start, activities, max_states, monitor, |subset, successors| {
            for &(source, activity, _) in ones(subset).flat_map(|state| &self.edges[span(&self.ends, state as State)]) {
                insert(successors.by(activity), source as usize);
            }
            holds(subset, 0)
        })?;
        Ok(built.map(|(backwards, _)| backwards))
    }
}
