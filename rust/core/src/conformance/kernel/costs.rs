//! The forward pass: one row of costs for each prefix.

use crate::log::Activity;
use crate::model::automaton::{Automaton, State};
use crate::vectors::vectorised;
use crate::{Monitor, Result};

/// Costs in one block of a row. Loops over a block become vector instructions.
const LANES: usize = 32;

type Block<C> = [C; LANES];

/// An unsigned cost that saturates.
pub trait Cost: Copy + Ord + Into<u32> + From<u8> + std::ops::Sub<Output = Self> + Send + Sync {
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

/// The edges that read one activity backwards into one state: a synchronous move costs what `before` did.
#[derive(Clone, Copy)]
struct Entry {
    before: State,
    /// Where the row of the fewest model moves after it starts in [`Tables::distances`].
    distances: u32,
    /// Its part of [`Tables::reached`].
    reached: (u32, u32),
}

/// What the forward pass looks up in an automaton that reads backwards.
pub struct Tables<C> {
    /// The blocks of a row. A row has a lane to spare, whose cost stays infinite.
    blocks: usize,
    /// For each state, a row of the fewest model moves from it to every state. Rows for sets of states follow.
    distances: Vec<Block<C>>,
    /// The row of the empty prefix.
    start: Vec<Block<C>>,
    /// For each activity, one entry and the range of its others. Most have only one, which then takes no branch.
    by_activity: Vec<(Entry, u32, u32)>,
    entries: Vec<Entry>,
    reached: Vec<State>,
}

impl<C: Cost> Tables<C> {
    pub fn new(backwards: &Automaton, activities: usize, monitor: &Monitor) -> Result<Self> {
        vectorised(
            #[inline(always)]
            || Self::build(backwards, activities, monitor),
        )
    }

    #[inline(always)]
    fn build(backwards: &Automaton, activities: usize, monitor: &Monitor) -> Result<Self> {
        let (states, blocks) = (backwards.states(), (backwards.states() + 1).div_ceil(LANES));
        let mut distances = all_distances(backwards, blocks, monitor)?;
        let mut start = vec![[C::INFINITE; LANES]; blocks];
        for state in (0..states).filter(|&state| backwards.accepts(state as State)) {
            relax_row(&mut start, &distances[state * blocks..], C::from(0));
        }
        // States early in a run come first, as their rows make many of the later entries needless.
        let edges = backwards.all_edges().filter(|edge| (edge.1 as usize) < activities);
        let mut edges: Vec<u64> =
            edges.map(|(from, a, to)| (a as u64) << 48 | (!to as u16 as u64) << 32 | from as u64).collect();
        edges.sort_unstable();
        let absent = Entry { before: states as State, distances: 0, reached: (0, 0) };
        let (mut by_activity, mut entries) = (vec![(absent, 0, 0); activities], Vec::new());
        let mut first = 0;
        for of_activity in edges.chunk_by(|a, b| a >> 48 == b >> 48) {
            let first_entry = entries.len();
            for group in of_activity.chunk_by(|a, b| a >> 32 == b >> 32) {
                let mut row = group[0] as State as usize * blocks;
                if group.len() > 1 {
                    distances.extend_from_within(row..row + blocks);
                    row = distances.len() - blocks;
                    let (known, merged) = distances.split_at_mut(row);
                    for &edge in &group[1..] {
                        relax_row(merged, &known[edge as State as usize * blocks..], C::from(0));
                    }
                }
                let reached = (first, first + group.len() as u32);
                entries.push(Entry { before: State::from(!(group[0] >> 32) as u16), distances: row as u32, reached });
                first = reached.1;
            }
            let others = (entries[first_entry], first_entry as u32 + 1, entries.len() as u32);
            by_activity[(of_activity[0] >> 48) as usize] = others;
        }
        let reached = edges.into_iter().map(|edge| edge as State).collect();
        Ok(Self { blocks, distances, start, by_activity, entries, reached })
    }

    /// The row after an event: it is a log move, or a synchronous move followed by any model moves.
    #[inline(always)]
    fn advance(&self, before: &[Block<C>], after: &mut [Block<C>], activity: Activity) {
        let blocks = after.len();
        let (entry, others, end) = self.by_activity[activity as usize];
        let cost_of = |entry: &Entry| before.as_flattened()[entry.before as usize];
        let distances = |entry: &Entry| &self.distances[entry.distances as usize..][..blocks];
        let cost = cost_of(&entry);
        for ((after, before), distances) in after.iter_mut().zip(before).zip(distances(&entry)) {
            *after = cheaper(*before, C::from(1), *distances, cost);
        }
        for index in others..end {
            let entry = &self.entries[index as usize];
            let cost = cost_of(entry);
            let improves = |&state: &State| cost < after.as_flattened()[state as usize];
            if blocks <= 2 || self.reached[entry.reached.0 as usize..entry.reached.1 as usize].iter().any(improves) {
                relax_row(after, distances(entry), cost);
            }
        }
    }

    /// Fills in all of `rows` but the first, one for each of `events`.
    #[inline(always)]
    fn advance_all(&self, rows: &mut [Block<C>], blocks: usize, events: &[Activity]) {
        let (mut before, rest) = rows.split_at_mut(blocks);
        for (after, &activity) in rest.chunks_exact_mut(blocks).zip(events) {
            self.advance(before, after, activity);
            before = after;
        }
    }
}

/// Relaxes whole rows against the edges until nothing changes, sweeping up and down by turns.
#[inline(always)]
fn all_distances<C: Cost>(backwards: &Automaton, blocks: usize, monitor: &Monitor) -> Result<Vec<Block<C>>> {
    let states = backwards.states();
    let mut distances = vec![[C::INFINITE; LANES]; states * blocks];
    for state in 0..states {
        distances[state * blocks + state / LANES][state % LANES] = C::from(0);
    }
    let (mut stale, mut upwards) = (vec![true; states], true);
    while stale.contains(&true) {
        for state in (0..states).map(|state| if upwards { state } else { states - 1 - state }) {
            if !std::mem::take(&mut stale[state]) {
                continue;
            }
            monitor.check()?;
            for &(_, earlier) in backwards.edges(state as State) {
                let rows = [state, earlier as usize].map(|state| state * blocks..(state + 1) * blocks);
                if let Ok([via, row]) = distances.get_disjoint_mut(rows) {
                    for (block, via) in row.iter_mut().zip(&*via) {
                        let before = *block;
                        relax(block, via, C::from(1));
                        stale[earlier as usize] |= *block != before;
                    }
                }
            }
        }
        upwards = !upwards;
    }
    Ok(distances)
}

#[inline(always)]
fn relax_row<C: Cost>(row: &mut [Block<C>], via: &[Block<C>], toll: C) {
    for (block, via) in row.iter_mut().zip(via) {
        relax(block, via, toll);
    }
}

#[inline(always)]
fn relax<C: Cost>(costs: &mut Block<C>, via: &Block<C>, toll: C) {
    *costs = cheaper(*costs, C::from(0), *via, toll);
}

/// Lane by lane, the less of two blocks with a toll on each.
#[inline(always)]
fn cheaper<C: Cost>(mut first: Block<C>, first_toll: C, second: Block<C>, second_toll: C) -> Block<C> {
    for lane in 0..LANES {
        first[lane] = first[lane].plus(first_toll).min(second[lane].plus(second_toll));
    }
    first
}

/// The rows of the prefixes of the current trace, by length.
pub struct Rows<C> {
    blocks: usize,
    costs: Vec<Block<C>>,
}

impl<C: Cost> Rows<C> {
    pub fn new(tables: &Tables<C>, longest: usize) -> Self {
        let mut costs = tables.start.clone();
        costs.resize((longest + 1) * tables.blocks, [C::INFINITE; LANES]);
        Self { blocks: tables.blocks, costs }
    }

    #[inline(always)]
    pub fn cost(&self, depth: usize, state: State) -> C {
        self.costs.as_flattened()[depth * self.blocks * LANES + state as usize]
    }

    /// Works out the rows of `trace`, which shares its first `shared` events with the trace before it.
    pub fn fill(&mut self, tables: &Tables<C>, trace: &[Activity], shared: usize) {
        let (rows, events) = (&mut self.costs[shared * self.blocks..], &trace[shared..]);
        // With a constant width, the loops over a row are unrolled.
        vectorised(
            #[inline(always)]
            || match tables.blocks {
                1 => tables.advance_all(rows, 1, events),
                2 => tables.advance_all(rows, 2, events),
                blocks => tables.advance_all(rows, blocks, events),
            },
        );
    }
}
