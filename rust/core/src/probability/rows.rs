//! Observations of a network's nodes, one row a case or a query, with equal rows merged.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::{Error, Monitor, Result};

/// An index into the states of a node.
pub type State = u16;

/// Stands for a node whose state is not known.
pub const UNOBSERVED: State = State::MAX;

/// Fewer cells than this are not worth waking another thread for.
pub(super) const CELLS_PER_THREAD: usize = 1 << 17;

/// Distinct rows, each with the number of cases that it stands for.
#[derive(Debug, Clone)]
pub struct Rows {
    width: usize,
    cells: Vec<State>,
    weights: Vec<f64>,
}

impl Rows {
    /// Merges the rows of `cells`, whose columns have `sizes` states. Also returns where each row went.
    /// Distinct rows keep the order in which they first come.
    pub fn merge(
        sizes: &[usize],
        cells: &[State],
        weights: Option<&[f64]>,
        monitor: &Monitor,
    ) -> Result<(Self, Vec<u32>)> {
        let width = sizes.len();
        if width == 0 || !cells.len().is_multiple_of(width) || weights.is_some_and(|w| w.len() * width != cells.len()) {
            return Err(Error::Option("the rows do not have one column for each node".into()));
        }
        let mut positions = first_equals(cells, width, monitor)?;
        let (mut firsts, mut merged_weights) = (Vec::new(), Vec::new());
        for row in 0..positions.len() {
            let first = positions[row] as usize;
            if first == row {
                positions[row] = firsts.len() as u32;
                firsts.push(row);
                merged_weights.push(0.0);
            }
            positions[row] = positions[first];
            merged_weights[positions[row] as usize] += weights.map_or(1.0, |weights| weights[row]);
        }
        let mut distinct = vec![0; firsts.len() * width];
        let copies = distinct.par_chunks_mut(width).zip(firsts).with_min_len(CELLS_PER_THREAD / width);
        copies.try_for_each(|(copy, row)| {
            copy.copy_from_slice(&cells[row * width..][..width]);
            monitor.check().and(check_states(sizes, copy))
        })?;
        Ok((Self { width, cells: distinct, weights: merged_weights }, positions))
    }

    /// The number of distinct rows.
    pub fn len(&self) -> usize {
        self.weights.len()
    }

    /// Whether there is no row.
    pub fn is_empty(&self) -> bool {
        self.weights.is_empty()
    }

    /// The states of one row.
    #[inline]
    pub fn row(&self, index: usize) -> &[State] {
        &self.cells[index * self.width..][..self.width]
    }

    /// The cases of each row.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The cases of all rows.
    pub fn total_weight(&self) -> f64 {
        self.weights.iter().sum()
    }

    /// Each row with its cases.
    pub fn iter(&self) -> impl Iterator<Item = (&[State], f64)> {
        self.cells.chunks_exact(self.width).zip(self.weights.iter().copied())
    }

    /// Whether every node is observed in every row.
    pub fn is_complete(&self) -> bool {
        !self.cells.contains(&UNOBSERVED)
    }

    /// The rows that observe every node, and the others.
    pub fn by_completeness(&self) -> (Self, Self) {
        let [mut complete, mut others] = [(); 2].map(|()| Self { cells: Vec::new(), weights: Vec::new(), ..*self });
        for (row, weight) in self.iter() {
            let part = if row.contains(&UNOBSERVED) { &mut others } else { &mut complete };
            part.cells.extend_from_slice(row);
            part.weights.push(weight);
        }
        (complete, others)
    }

    /// Adds rows of the same nodes, without merging them with those that are here.
    pub fn append(&mut self, other: Self) {
        self.cells.extend(other.cells);
        self.weights.extend(other.weights);
    }

    /// For each node, whether some row observes it, and whether every row does.
    pub fn observed_nodes(&self) -> (Vec<bool>, Vec<bool>) {
        let (mut some, mut every) = (vec![false; self.width], vec![true; self.width]);
        for (row, _) in self.iter() {
            for ((some, every), &state) in some.iter_mut().zip(&mut every).zip(row) {
                *some |= state != UNOBSERVED;
                *every &= state != UNOBSERVED;
            }
        }
        (some, every)
    }
}

/// For each row, the first that equals it. Each thread looks at the rows whose hash falls to it.
fn first_equals(cells: &[State], width: usize, monitor: &Monitor) -> Result<Vec<u32>> {
    let rows = cells.par_chunks(width).with_min_len(CELLS_PER_THREAD / width);
    let hashes: Vec<u64> = rows.map(|row| FxBuildHasher.hash_one(row)).collect();
    let shards = rayon::current_num_threads().min(1 + cells.len() / CELLS_PER_THREAD);
    // The table itself goes by the lowest and the highest bits.
    let shard_of = |hash: u64| (usize::from((hash >> 32) as u16) * shards) >> 16;
    let row = |index: u32| &cells[index as usize * width..][..width];
    let firsts = (0..shards).into_par_iter().map(|shard| {
        let mut own = vec![0; hashes.len()];
        let count = (0..).zip(&hashes).fold(0, |count, (index, &hash)| {
            own[count] = index;
            count + usize::from(shard_of(hash) == shard)
        });
        let mut seen = HashTable::with_capacity(count);
        for index in &mut own[..count] {
            monitor.check()?;
            let (is_equal, hash) = (|&other: &u32| row(other) == row(*index), |&index: &u32| hashes[index as usize]);
            *index = *seen.entry(hash(index), is_equal, hash).or_insert(*index).get();
        }
        Ok(own.into_iter())
    });
    let mut firsts = firsts.collect::<Result<Vec<_>>>()?;
    Ok(hashes.iter().flat_map(|&hash| firsts[shard_of(hash)].next()).collect())
}

/// Fails unless `row` holds a state, or [`UNOBSERVED`], for each of the nodes with these `sizes`.
pub(super) fn check_states(sizes: &[usize], row: &[State]) -> Result<()> {
    let in_range = |(&state, &size): (&State, &usize)| state == UNOBSERVED || usize::from(state) < size;
    if row.len() == sizes.len() && row.iter().zip(sizes).fold(true, |all, cell| all & in_range(cell)) {
        Ok(())
    } else {
        Err(Error::Option("a row names a state that its node does not have".into()))
    }
}
