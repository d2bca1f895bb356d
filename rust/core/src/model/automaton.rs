//! Finite automata: the language of a model, in the form that alignments need.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::log::Activity;
use crate::{Monitor, Result};

/// A state of an automaton. State 0 is the start.
pub type State = u32;

/// An automaton that may have silent edges, and several edges of one label from a state. Built state by state.
#[derive(Debug, Clone, Default)]
pub struct Nfa {
    ends: Vec<u32>,
    edges: Vec<(Option<Activity>, State)>,
    accepting: Vec<bool>,
}

/// For each state of a determinised automaton, the sorted states of the [`Nfa`] that it stands for.
pub type Subsets = IndexSet<Box<[State]>, FxBuildHasher>;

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

    /// The edges that leave `state`, in the order in which they were given.
    pub fn edges(&self, state: State) -> &[(Option<Activity>, State)] {
        &self.edges[span(&self.ends, state)]
    }

    /// The subset construction, or `None` if it needs more than `max_states`.
    pub fn determinise(&self, max_states: usize) -> Option<(Automaton, Subsets)> {
        let mut subsets = Subsets::default();
        let mut reached = vec![false; self.states()];
        let mut close = |subsets: &mut Subsets, members: &mut Vec<State>| {
            members.iter().for_each(|&state| reached[state as usize] = true);
            let mut next = 0;
            while let Some(&state) = members.get(next) {
                for &(label, target) in self.edges(state) {
                    if label.is_none() && !std::mem::replace(&mut reached[target as usize], true) {
                        members.push(target);
                    }
                }
                next += 1;
            }
            members.iter().for_each(|&state| reached[state as usize] = false);
            members.sort_unstable();
            subsets.get_index_of(&members[..]).unwrap_or_else(|| subsets.insert_full(members[..].into()).0) as State
        };
        let mut members = vec![0];
        close(&mut subsets, &mut members);

        // Most moves lead to a single state, whose closure is then worked out only once.
        let mut closure_of = vec![None; self.states()];
        let (mut automaton, mut moves) = (Automaton::default(), Vec::new());
        while let Some(subset) = subsets.get_index(automaton.states()) {
            if subsets.len() > max_states {
                return None;
            }
            let accepting = subset.iter().any(|&state| self.accepts(state));
            moves.clear();
            for &state in subset {
                moves.extend(self.edges(state).iter().filter_map(|&(label, target)| Some((label?, target))));
            }
            moves.sort_unstable();
            moves.dedup();
            let edges = moves.chunk_by(|a, b| a.0 == b.0).map(|group| {
                let mut subset_of_targets = || {
                    members.clear();
                    members.extend(group.iter().map(|&(_, target)| target));
                    close(&mut subsets, &mut members)
                };
                match group {
                    &[(label, only)] => (label, *closure_of[only as usize].get_or_insert_with(subset_of_targets)),
                    _ => (group[0].0, subset_of_targets()),
                }
            });
            automaton.push_state(accepting, edges);
        }
        Some((automaton, subsets))
    }
}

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
        let mut subsets = IndexSet::<SmallVec<[u64; 2]>, FxBuildHasher>::default();
        subsets.insert(accepting.chunks(64).map(pack).collect());
        let words = accepting.len().div_ceil(64);
        let activities = self.edges.iter().map(|edge| edge.1 as usize + 1).max().unwrap_or(0);
        let (mut sources, mut used) = (vec![0u64; activities * words], vec![0u64; activities.div_ceil(64)]);
        let mut backwards = Automaton::default();
        while let Some(subset) = subsets.get_index(backwards.states()) {
            if subsets.len() > max_states {
                return Ok(None);
            }
            monitor.check()?;
            for &(source, activity, _) in ones(subset).flat_map(|state| &self.edges[span(&self.ends, state as State)]) {
                sources[activity as usize * words + source as usize / 64] |= 1 << (source % 64);
                used[activity as usize / 64] |= 1 << (activity % 64);
            }
            let holds_start = subset[0] & 1 == 1;
            let edges = ones(&used).map(|activity| {
                let sources = &mut sources[activity * words..][..words];
                let known = subsets.get_index_of(&*sources);
                let target = known.unwrap_or_else(|| subsets.insert_full(SmallVec::from_slice(sources)).0);
                sources.fill(0);
                (activity as Activity, target as State)
            });
            backwards.push_state(holds_start, edges);
            used.fill(0);
        }
        Ok(Some(backwards))
    }
}

/// The positions of the bits that are set, ascending.
#[inline]
pub(crate) fn ones(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(index, &word)| {
        let rests = std::iter::successors((word != 0).then_some(word), |&w| Some(w & (w - 1)).filter(|&w| w != 0));
        rests.map(move |rest| index * 64 + rest.trailing_zeros() as usize)
    })
}

#[inline]
fn span(ends: &[u32], state: State) -> std::ops::Range<usize> {
    let start = state.checked_sub(1).map_or(0, |before| ends[before as usize]);
    start as usize..ends[state as usize] as usize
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
        assert!(nfa.determinise(3).is_none());
        let minimal = nfa.determinise(4).unwrap().0.minimal();
        assert_eq!(minimal.all_edges().collect::<Vec<_>>(), [(0, 0, 1), (1, 1, 2), (1, 2, 2)]);
        assert!(minimal.accepts(2) && !minimal.accepts(1));
    }
}
