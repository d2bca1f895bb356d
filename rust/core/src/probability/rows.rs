//! Observations of a network's nodes, one row a case or a query, with equal rows merged.

use rustc_hash::FxHashMap;

use crate::{Error, Result};

/// An index into the states of a node.
pub type State = u16;

/// Stands for a node whose state is not known.
pub const UNOBSERVED: State = State::MAX;

/// Distinct rows, each with the number of cases that it stands for.
#[derive(Debug, Clone)]
pub struct Rows {
    width: usize,
    cells: Vec<State>,
    weights: Vec<f64>,
}

impl Rows {
    /// Merges the rows of `cells`, whose columns have `sizes` states. Also returns where each row went.
    pub fn merge(sizes: &[usize], cells: &[State], weights: Option<&[f64]>) -> Result<(Self, Vec<u32>)> {
        let width = sizes.len();
        if width == 0 || !cells.len().is_multiple_of(width) || weights.is_some_and(|w| w.len() * width != cells.len()) {
            return Err(Error::Option("the rows do not have one column for each node".into()));
        }
        let mut rows = Self { width, cells: Vec::new(), weights: Vec::new() };
        let mut seen = FxHashMap::<&[State], u32>::default();
        let mut positions = Vec::with_capacity(cells.len() / width);
        for (index, row) in cells.chunks_exact(width).enumerate() {
            let position = *seen.entry(row).or_insert(rows.len() as u32);
            if position as usize == rows.len() {
                check_states(sizes, row)?;
                rows.cells.extend_from_slice(row);
                rows.weights.push(0.0);
            }
            rows.weights[position as usize] += weights.map_or(1.0, |weights| weights[index]);
            positions.push(position);
        }
        Ok((rows, positions))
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

    /// For each node, whether some row observes it.
    pub fn observed_nodes(&self) -> Vec<bool> {
        (0..self.width).map(|node| self.iter().any(|(row, _)| row[node] != UNOBSERVED)).collect()
    }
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
