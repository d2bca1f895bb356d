//! What an event does to a row of costs, worked out once for each activity.
//!
//! An event is a log move, or a synchronous move followed by any model moves. So each new cost is the least of a few
//! old ones, each plus a toll. A pass supplies one such old cost and toll to every state.

use super::blocks::{Block, Cost, LANES, cheaper, relax};
use crate::model::automaton::{Automaton, Incoming, State};
use crate::vectors::vectorised;
use crate::{Monitor, Result};

/// Where a pass finds the old costs.
#[derive(Clone, Copy)]
pub enum Sources {
    /// In one state, for all states alike.
    One(State),
    /// In a state for each lane, listed from here on in [`Tables::sources`].
    Each(u32),
}

#[derive(Clone, Copy)]
pub struct Pass {
    pub sources: Sources,
    /// Where its row starts in [`Tables::tolls`].
    pub tolls: u32,
}

pub struct Tables<C> {
    /// The blocks of a row. A row has a lane to spare, whose cost stays infinite.
    pub blocks: usize,
    /// The row of the empty prefix.
    pub start: Vec<Block<C>>,
    /// For each state, a row of the fewest model moves from it to every state. Other rows of tolls follow.
    pub tolls: Vec<Block<C>>,
    pub sources: Vec<Block<u16>>,
    passes: Vec<Pass>,
    first_pass: Vec<u32>,
}

/// The edges of one activity, each as the state before the move and the state after it, sorted.
type Moves = [(State, State)];

impl<C: Cost> Tables<C> {
    /// `backwards` reads runs backwards. An activity gets a pass for each state that it can start in if those are
    /// `few`, and otherwise passes that differ by lane.
    pub fn new(backwards: &Automaton, activities: usize, blocks: usize, few: usize, monitor: &Monitor) -> Result<Self> {
        let mut moves = vec![Vec::new(); activities];
        for (after, activity, before) in backwards.all_edges().filter(|edge| (edge.1 as usize) < activities) {
            moves[activity as usize].push((before, after));
        }
        let mut later = None;
        vectorised(
            #[inline(always)]
            || {
                let tolls = all_distances(backwards, blocks, monitor)?;
                let mut start = vec![[C::INFINITE; LANES]; blocks];
                for state in (0..backwards.states()).filter(|&state| backwards.accepts(state as State)) {
                    relax(&mut start, &tolls[state * blocks..], C::from(0));
                }
                let mut tables =
                    Self { blocks, start, tolls, sources: Vec::new(), passes: Vec::new(), first_pass: vec![0] };
                for moves in &mut moves {
                    monitor.check()?;
                    moves.sort_unstable();
                    let by_source = moves.chunk_by(|a, b| a.0 == b.0);
                    if by_source.clone().count() <= few {
                        for moves in by_source {
                            tables.add_pass_from_one(moves);
                        }
                    } else {
                        let incoming = || Incoming::new(backwards.states(), backwards.all_edges().collect());
                        tables.add_passes_by_lane(moves, later.get_or_insert_with(incoming));
                    }
                    if tables.passes.len() as u32 == tables.first_pass[tables.first_pass.len() - 1] {
                        tables.passes.push(Pass { sources: Sources::One(backwards.states() as State), tolls: 0 });
                    }
                    tables.first_pass.push(tables.passes.len() as u32);
                }
                Ok(tables)
            },
        )
    }

    #[cfg(target_arch = "x86_64")] // only shuffles ask
    pub fn activities(&self) -> usize {
        self.first_pass.len() - 1
    }

    /// There is at least one.
    #[inline(always)]
    pub fn passes(&self, activity: usize) -> &[Pass] {
        &self.passes[self.first_pass[activity] as usize..self.first_pass[activity + 1] as usize]
    }

    #[inline(always)]
    fn add_pass_from_one(&mut self, moves: &Moves) {
        let mut row = moves[0].1 as usize * self.blocks;
        if moves.len() > 1 {
            self.tolls.extend_from_within(row..row + self.blocks);
            row = self.tolls.len() - self.blocks;
            let (distances, merged) = self.tolls.split_at_mut(row);
            for &(_, after) in &moves[1..] {
                relax(merged, &distances[after as usize * self.blocks..], C::from(0));
            }
        }
        self.passes.push(Pass { sources: Sources::One(moves[0].0), tolls: row as u32 });
    }

    /// Spreads each synchronous move along model moves, nearest first. It stops at a state that has a way which is
    /// never dearer: one whose old cost is at most a few model moves above, and whose toll is less by as many.
    /// Among concurrent activities that is so almost everywhere, and one or two passes do for hundreds of moves.
    fn add_passes_by_lane(&mut self, moves: &Moves, later: &Incoming) {
        let (width, first_source, first_toll) = (self.blocks * LANES, self.sources.len(), self.tolls.len());
        let mut ways = vec![0_u16; width];
        let mut queue: Vec<(State, State, C)> =
            moves.iter().map(|&(before, after)| (before, after, C::from(0))).collect();
        let (mut next, mut passes) = (0, 0);
        while let Some(&(source, state, toll)) = queue.get(next) {
            next += 1;
            let (tolls, sources) = (self.tolls.as_flattened(), self.sources.as_flattened());
            let from_source = &tolls[source as usize * width..][..width];
            let lane = |first: usize, way: usize| first * LANES + way * width + state as usize;
            let by = |way| from_source[sources[lane(first_source, way)] as usize].plus(tolls[lane(first_toll, way)]);
            let known = ways[state as usize] as usize;
            if from_source[state as usize].plus(C::from(1)) <= toll || (0..known).any(|way| by(way) <= toll) {
                continue;
            }
            if known == passes {
                self.passes
                    .push(Pass { sources: Sources::Each(self.sources.len() as u32), tolls: self.tolls.len() as u32 });
                self.sources.resize(self.sources.len() + self.blocks, [0; LANES]);
                self.tolls.resize(self.tolls.len() + self.blocks, [C::INFINITE; LANES]);
                passes += 1;
            }
            self.sources.as_flattened_mut()[lane(first_source, known)] = source as u16;
            self.tolls.as_flattened_mut()[lane(first_toll, known)] = toll;
            ways[state as usize] += 1;
            queue.extend(later.sources(state).map(|after| (source, after, toll.plus(C::from(1)))));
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
                for block in 0..blocks {
                    let (known, via) = (earlier as usize * blocks + block, distances[state * blocks + block]);
                    let lowered = cheaper(distances[known], C::from(0), via, C::from(1));
                    stale[earlier as usize] |= std::mem::replace(&mut distances[known], lowered) != lowered;
                }
            }
        }
        upwards = !upwards;
    }
    Ok(distances)
}
