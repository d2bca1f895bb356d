//! The forward pass: one row of costs for each prefix.

use crate::log::Activity;
use crate::model::automaton::{Automaton, State};

/// Costs in one block of a row. Loops over a block become vector instructions.
const LANES: usize = 32;

type Block<C> = [C; LANES];

/// An unsigned cost that saturates.
pub trait Cost: Copy + Ord + Into<u32> + From<u8> {
    const INFINITE: Self;
    fn plus(self, other: Self) -> Self;
}

macro_rules! saturating_cost {
    ($($width:ty),*) => {$(
        impl Cost for $width {
            const INFINITE: Self = Self::MAX;
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.saturating_add(other)
            }
        }
    )*};
}
saturating_cost!(u8, u16, u32);

/// The edges of one activity into one state.
#[derive(Clone, Copy)]
pub struct Entry {
    pub activity: Activity,
    pub target: State,
    sources: (u32, u32),
}

/// What the passes look up in an automaton.
pub struct Tables<C> {
    blocks: usize,
    /// For each state, a row of the fewest model moves from it to every state.
    distances: Vec<Block<C>>,
    /// Sorted by activity and then by target.
    entries: Vec<Entry>,
    first_entry: Vec<u32>,
    sources: Vec<State>,
}

impl<C: Cost> Tables<C> {
    #[inline(always)]
    pub fn new(automaton: &Automaton, activities: usize) -> Self {
        let mut edges: Vec<u64> = Vec::new();
        for (from, activity, to) in automaton.all_edges() {
            edges.push(u64::from(activity) << 48 | u64::from(to) << 24 | u64::from(from));
        }
        edges.sort_unstable();
        let state = |bits: u64| bits as State & 0xFF_FFFF;
        let (mut entries, mut start) = (Vec::with_capacity(edges.len()), 0);
        for group in edges.chunk_by(|a, b| a >> 24 == b >> 24) {
            let sources = (start, start + group.len() as u32);
            entries.push(Entry { activity: (group[0] >> 48) as Activity, target: state(group[0] >> 24), sources });
            start = sources.1;
        }
        let first_entry = (0..=activities).map(|a| entries.partition_point(|e| (e.activity as usize) < a) as u32);
        let blocks = automaton.states().div_ceil(LANES);
        Self {
            blocks,
            distances: all_distances(automaton, blocks),
            first_entry: first_entry.collect(),
            entries,
            sources: edges.into_iter().map(state).collect(),
        }
    }

    /// Every entry, sorted by activity.
    pub fn all_entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The entries of an activity of the log, sorted by target.
    #[inline(always)]
    pub fn entries(&self, activity: Activity) -> &[Entry] {
        &self.entries[self.first_entry[activity as usize] as usize..self.first_entry[activity as usize + 1] as usize]
    }

    #[inline(always)]
    pub fn sources(&self, entry: &Entry) -> &[State] {
        &self.sources[entry.sources.0 as usize..entry.sources.1 as usize]
    }

    #[inline(always)]
    fn distances_from(&self, state: State) -> &[Block<C>] {
        &self.distances[state as usize * self.blocks..][..self.blocks]
    }
}

/// Relaxes whole rows against the edges until nothing changes. Later states go first, as most edges lead forward.
#[inline(always)]
fn all_distances<C: Cost>(automaton: &Automaton, blocks: usize) -> Vec<Block<C>> {
    let mut distances = vec![[C::INFINITE; LANES]; automaton.states() * blocks];
    for state in 0..automaton.states() {
        distances[state * blocks + state / LANES][state % LANES] = C::from(0);
    }
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for state in (0..automaton.states()).rev() {
            for block in 0..blocks {
                let before = distances[state * blocks + block];
                let mut after = before;
                for &(_, target) in automaton.edges(state as State) {
                    relax(&mut after, &distances[target as usize * blocks + block], C::from(1));
                }
                changed |= after != before;
                distances[state * blocks + block] = after;
            }
        }
    }
    distances
}

#[inline(always)]
fn relax<C: Cost>(costs: &mut Block<C>, via: &Block<C>, toll: C) {
    let (known, via) = (*costs, *via);
    *costs = std::array::from_fn(|lane| known[lane].min(via[lane].plus(toll)));
}

/// The rows of the prefixes of the current trace, by length.
pub struct Rows<C> {
    blocks: usize,
    costs: Vec<Block<C>>,
}

impl<C: Cost> Rows<C> {
    pub fn new(tables: &Tables<C>, longest: usize) -> Self {
        let mut costs = tables.distances_from(0).to_vec();
        costs.resize((longest + 1) * tables.blocks, [C::INFINITE; LANES]);
        Self { blocks: tables.blocks, costs }
    }

    #[inline(always)]
    pub fn row(&self, depth: usize) -> &[C] {
        self.costs[depth * self.blocks..][..self.blocks].as_flattened()
    }

    /// Fills row `depth + 1`: the event is a log move, or a synchronous move followed by any model moves.
    #[inline(always)]
    pub fn advance(&mut self, tables: &Tables<C>, depth: usize, activity: Activity) {
        let (before, after) = self.costs[depth * self.blocks..][..2 * self.blocks].split_at_mut(self.blocks);
        for (after, before) in after.iter_mut().zip(&*before) {
            *after = before.map(|cost| cost.plus(C::from(1)));
        }
        let before = before.as_flattened();
        for entry in tables.entries(activity) {
            let cost = tables.sources(entry).iter().fold(C::INFINITE, |least, &s| least.min(before[s as usize]));
            if self.blocks <= 2 || cost < after.as_flattened()[entry.target as usize] {
                for (after, distances) in after.iter_mut().zip(tables.distances_from(entry.target)) {
                    relax(after, distances, cost);
                }
            }
        }
    }
}
