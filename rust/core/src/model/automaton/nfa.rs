//! Automata that are not deterministic.

use super::subsets::{Subsets, construct};
use super::{Automaton, Incoming, State, span};
use crate::log::Activity;
use crate::model::words::{WORD, holds, insert, ones, unite};
use crate::{Monitor, Result};

/// An automaton that may have silent edges, and several edges of one label from a state. Built state by state.
#[derive(Debug, Clone, Default)]
pub struct Nfa {
    ends: Vec<u32>,
    edges: Vec<(Option<Activity>, State)>,
    accepting: Vec<bool>,
}

impl Nfa {
    /// Adds the next state, with its outgoing edges. They may lead to states that are still to come.
    pub fn push_state(&mut self, accepting: bool, edges: impl IntoIterator<Item = (Option<Activity>, State)>) {
        self.edges.extend(edges);
        self.ends.push(self.edges.len() as u32);
        self.accepting.push(accepting);
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        self.accepting.len()
    }

    /// Whether a run may end in `state`.
    pub fn accepts(&self, state: State) -> bool {
        self.accepting[state as usize]
    }

    /// For each state, whether a run may end there.
    pub fn accepting(&self) -> &[bool] {
        &self.accepting
    }

    /// The edges that are not silent, by their target.
    pub fn incoming(&self) -> Incoming {
        let labelled = |from| self.edges(from).iter().filter_map(move |&(label, to)| Some((from, label?, to)));
        Incoming::new(self.states(), (0..self.states() as State).flat_map(labelled).collect())
    }

    /// The edges that leave `state`, in the order in which they were given.
    pub fn edges(&self, state: State) -> &[(Option<Activity>, State)] {
        &self.edges[span(&self.ends, state)]
    }

    /// The subset construction, or `None` if it needs more than `max_states`.
    pub fn determinise(&self, max_states: usize, monitor: &Monitor) -> Result<Option<(Automaton, Subsets)>> {
        let words = self.states().div_ceil(WORD);
        let closures = self.silent_closures(words);
        let is_closed: Vec<bool> =
            (0..self.states() as State).map(|state| self.edges(state).iter().all(|edge| edge.0.is_some())).collect();
        let activities = self.edges.iter().filter_map(|edge| edge.0).max().map_or(0, |last| last as usize + 1);
        construct(&closures[..words], activities, max_states, monitor, |subset, successors| {
            let mut accepting = false;
            for state in ones(subset) {
                accepting |= self.accepting[state];
                for &(label, target) in self.edges(state as State) {
                    // A set that is closed, and holds a state, already holds that state's closure.
                    if let Some(targets) =
                        label.map(|label| successors.by(label)).filter(|set| !holds(set, target as usize))
                    {
                        if is_closed[target as usize] {
                            insert(targets, target as usize);
                        } else {
                            unite(targets, &closures[target as usize * words..][..words]);
                        }
                    }
                }
            }
            accepting
        })
    }

    /// For each state, `words` with the bits of the states that silent edges lead to, and its own.
    fn silent_closures(&self, words: usize) -> Vec<u64> {
        let (mut closures, mut pending) = (vec![0; self.states() * words], Vec::new());
        for first in (0..self.states()).rev() {
            let (closure, finished) = closures[first * words..].split_at_mut(words);
            pending.push(first as State);
            while let Some(state) = pending.pop() {
                if holds(closure, state as usize) {
                    continue;
                }
                if let Some(later) = (state as usize).checked_sub(first + 1) {
                    unite(closure, &finished[later * words..][..words]);
                } else {
                    insert(closure, state as usize);
                    pending.extend(self.edges(state).iter().filter(|edge| edge.0.is_none()).map(|edge| edge.1));
                }
            }
        }
        closures
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn silent_and_repeated_edges_reduce_to_the_minimal_automaton() {
        // a(b|c), with one branch for each second letter.
        let mut nfa = Nfa::default();
        nfa.push_state(false, [(Some(0), 1), (None, 2)]);
        nfa.push_state(false, [(Some(1), 4)]);
        nfa.push_state(false, [(Some(0), 3)]);
        nfa.push_state(false, [(Some(2), 5)]);
        nfa.push_state(true, []);
        nfa.push_state(true, []);
        assert!(nfa.determinise(3, &Monitor::default()).unwrap().is_none());
        let minimal = nfa.determinise(4, &Monitor::default()).unwrap().unwrap().0.minimal();
        assert_eq!(minimal.all_edges().collect::<Vec<_>>(), [(0, 0, 1), (1, 1, 2), (1, 2, 2)]);
        assert!(minimal.accepts(2) && !minimal.accepts(1));
    }
}
