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

/// For each state of a determinised automaton, a bit for each of the states that it stands for.
pub type Subsets = IndexSet<SmallVec<[u64; 2]>, FxBuildHasher>;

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
        let words = self.states().div_ceil(64);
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
                    if let Some(targets) = label.map(|label| successors.by(label)).filter(|set| !holds(set, target)) {
                        if is_closed[target as usize] {
                            insert(targets, target);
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
                if holds(closure, state) {
                    continue;
                }
                if let Some(later) = (state as usize).checked_sub(first + 1) {
                    unite(closure, &finished[later * words..][..words]);
                } else {
                    insert(closure, state);
                    pending.extend(self.edges(state).iter().filter(|edge| edge.0.is_none()).map(|edge| edge.1));
                }
            }
        }
        closures
    }
}

/// The subsets that the activities lead to from one subset.
struct Successors {
    words: usize,
    subsets: Vec<u64>,
    activities: Vec<u64>,
}

impl Successors {
    #[inline]
    fn by(&mut self, activity: Activity) -> &mut [u64] {
        insert(&mut self.activities, State::from(activity));
        &mut self.subsets[activity as usize * self.words..][..self.words]
    }
}

/// The subset construction from `start`. `expand` fills in the successors of a subset, and says whether it accepts.
#[inline]
fn construct(
    start: &[u64],
    activities: usize,
    max_states: usize,
    monitor: &Monitor,
    expand: impl Fn(&[u64], &mut Successors) -> bool,
) -> Result<Option<(Automaton, Subsets)>> {
    let words = start.len();
    let mut next =
        Successors { words, subsets: vec![0; activities * words], activities: vec![0; activities.div_ceil(64)] };
    let (mut automaton, mut subsets) = (Automaton::default(), Subsets::from_iter([start.into()]));
    while let Some(subset) = subsets.get_index(automaton.states()) {
        if subsets.len() > max_states {
            return Ok(None);
        }
        monitor.check()?;
        let accepting = expand(subset, &mut next);
        let edges = ones(&next.activities).map(|activity| {
            let subset = &mut next.subsets[activity * words..][..words];
            let known = subsets.get_index_of(&*subset);
            let target = known.unwrap_or_else(|| subsets.insert_full(SmallVec::from_slice(subset)).0);
            subset.fill(0);
            (activity as Activity, target as State)
        });
        automaton.push_state(accepting, edges);
        next.activities.fill(0);
    }
    Ok(Some((automaton, subsets)))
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
        let start: Vec<u64> = accepting.chunks(64).map(pack).collect();
        let activities = self.edges.iter().map(|edge| edge.1 as usize + 1).max().unwrap_or(0);
        let built = construct(&start, activities, max_states, monitor, |subset, successors| {
            for &(source, activity, _) in ones(subset).flat_map(|state| &self.edges[span(&self.ends, state as State)]) {
                insert(successors.by(activity), source);
            }
            holds(subset, 0)
        })?;
        Ok(built.map(|(backwards, _)| backwards))
    }
}

#[inline]
fn holds(words: &[u64], bit: u32) -> bool {
    words[bit as usize / 64] >> (bit % 64) & 1 == 1
}

#[inline]
fn insert(words: &mut [u64], bit: u32) {
    words[bit as usize / 64] |= 1 << (bit % 64);
}

#[inline]
fn unite(words: &mut [u64], others: &[u64]) {
    words.iter_mut().zip(others).for_each(|(word, other)| *word |= other);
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
        assert!(nfa.determinise(3, &Monitor::default()).unwrap().is_none());
        let minimal = nfa.determinise(4, &Monitor::default()).unwrap().unwrap().0.minimal();
        assert_eq!(minimal.all_edges().collect::<Vec<_>>(), [(0, 0, 1), (1, 1, 2), (1, 2, 2)]);
        assert!(minimal.accepts(2) && !minimal.accepts(1));
    }
}
