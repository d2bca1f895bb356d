//! Finite automata: the language of a model, in the form that alignments need.

mod incoming;
mod nfa;
mod subsets;

pub use incoming::Incoming;
pub use nfa::Nfa;
pub use subsets::Subsets;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::log::Activity;
use crate::{Monitor, Result};

/// A state of an automaton. State 0 is the start.
pub type State = u32;

/// A deterministic automaton without silent edges.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Automaton {
    ends: Vec<u32>,
    edges: Vec<(Activity, State)>,
    accepting: Vec<bool>,
}

impl Automaton {
    /// Adds the next state, with its outgoing edges in ascending order of activity.
    pub fn push_state(&mut self, accepting: bool, edges: impl IntoIterator<Item = (Activity, State)>) {
        self.edges.extend(edges);
        self.ends.push(self.edges.len() as u32);
        self.accepting.push(accepting);
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        self.accepting.len()
    }

    /// Whether a run may end in `state`.
    #[inline]
    pub fn accepts(&self, state: State) -> bool {
        self.accepting[state as usize]
    }

    /// The edges that leave `state`, sorted by activity.
    #[inline]
    pub fn edges(&self, state: State) -> &[(Activity, State)] {
        &self.edges[span(&self.ends, state)]
    }

    /// Every edge as source, activity and target.
    pub fn all_edges(&self) -> impl Iterator<Item = (State, Activity, State)> {
        (0..self.states() as State).flat_map(|from| self.edges(from).iter().map(move |&(label, to)| (from, label, to)))
    }

    /// Where `activity` leads from `state`.
    #[inline]
    pub fn step(&self, state: State, activity: Activity) -> Option<State> {
        let edges = self.edges(state);
        edges.binary_search_by_key(&activity, |edge| edge.0).ok().map(|index| edges[index].1)
    }

    /// The number of moves that `state` allows, ending included.
    #[inline]
    pub fn enabled(&self, state: State) -> u32 {
        self.edges(state).len() as u32 + u32::from(self.accepts(state))
    }

    /// The smallest automaton with the same runs and the same moves enabled along them (Moore's refinement).
    pub fn minimal(&self) -> Self {
        let mut class: Vec<State> = vec![0; self.states()];
        let mut classes = 0;
        loop {
            let edges: Vec<_> = self.edges.iter().map(|&(label, to)| (label, class[to as usize])).collect();
            let mut quotient = Self::default();
            let mut known = FxHashMap::with_capacity_and_hasher(self.states(), FxBuildHasher);
            for (state, class) in (0..).zip(&mut class) {
                let (accepting, edges) = (self.accepts(state), &edges[span(&self.ends, state)]);
                *class = *known.entry((accepting, edges)).or_insert_with(|| {
                    quotient.push_state(accepting, edges.iter().copied());
                    quotient.states() as State - 1
                });
            }
            if std::mem::replace(&mut classes, quotient.states()) == classes {
                return quotient;
            }
        }
    }

    /// The smallest automaton of the complete runs read backwards, or `None` if it has more than `max_states`.
    pub fn backwards(&self, max_states: usize, monitor: &Monitor) -> Result<Option<Self>> {
        Incoming::new(self.states(), self.all_edges().collect()).read_backwards(&self.accepting, max_states, monitor)
    }
}

#[inline]
fn span(ends: &[u32], state: State) -> std::ops::Range<usize> {
    let start = state.checked_sub(1).map_or(0, |before| ends[before as usize]);
    start as usize..ends[state as usize] as usize
}
