//! From logs and columns to rows with one cell a node.

use arrow_array::cast::AsArray;
use arrow_array::types::{UInt8Type, UInt16Type, UInt32Type};
use arrow_array::{Array, ArrayRef};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::rows::CELLS_PER_THREAD;
use super::{State, UNOBSERVED};
use crate::log::Variants;
use crate::{Monitor, Result};

/// The rows that are filled together. They stay in the cache while one column after the other is written.
const BLOCK_ROWS: usize = 128;

/// The values of one node in each row.
#[derive(Debug)]
pub struct Column<'a> {
    /// Text, categories or truth values.
    pub pieces: &'a [ArrayRef],
    /// The node.
    pub node: usize,
    /// The names of its states.
    pub states: &'a [String],
    /// Its states for false and for true, or [`UNOBSERVED`].
    pub truths: [State; 2],
}

impl Column<'_> {
    /// The state in each row, unless some value stands for none.
    fn encoded(&self, monitor: &Monitor) -> Option<Vec<State>> {
        let named: FxHashMap<&str, State> = self.states.iter().map(String::as_str).zip(0..).collect();
        let state_of = |name: &str| named.get(name).copied().unwrap_or(UNOBSERVED);
        let mut states = Vec::with_capacity(self.pieces.iter().map(|piece| piece.len()).sum());
        for piece in self.pieces {
            monitor.check().ok()?;
            if let Some(texts) = piece.as_string_view_opt() {
                extend(&mut states, piece, |row| state_of(texts.value(row)))?;
            } else if let Some(truths) = piece.as_boolean_opt() {
                extend(&mut states, piece, |row| self.truths[usize::from(truths.value(row))])?;
            } else {
                let categories = piece.as_any_dictionary_opt()?;
                let names = categories.values().as_string_view_opt()?.iter();
                let (known, keys): (Vec<State>, _) =
                    (names.map(|name| name.map_or(UNOBSERVED, state_of)).collect(), categories.keys());
                if let Some(keys) = keys.as_primitive_opt::<UInt8Type>() {
                    extend(&mut states, piece, |row| known[usize::from(keys.value(row))])?;
                } else if let Some(keys) = keys.as_primitive_opt::<UInt16Type>() {
                    extend(&mut states, piece, |row| known[usize::from(keys.value(row))])?;
                } else {
                    let keys = keys.as_primitive_opt::<UInt32Type>()?;
                    extend(&mut states, piece, |row| known[keys.value(row) as usize])?;
                }
            }
        }
        Some(states)
    }
}

/// Appends the state of each row of `piece`, where a null is unobserved. Fails if any other row is.
fn extend(states: &mut Vec<State>, piece: &ArrayRef, state_in: impl Fn(usize) -> State) -> Option<()> {
    let start = states.len();
    match piece.nulls() {
        None => states.extend((0..piece.len()).map(state_in)),
        Some(nulls) => {
            states.resize(start + piece.len(), UNOBSERVED);
            nulls.valid_indices().for_each(|row| states[start + row] = state_in(row));
        }
    }
    (states[start..].iter().filter(|&&state| state == UNOBSERVED).count() == piece.null_count()).then_some(())
}

/// Fills `cells`, which are rows of `width` states, from the `columns` in which every value stands for a state.
/// Returns their nodes. All others are unobserved.
pub fn fill_rows(cells: &mut [State], width: usize, columns: &[Column], monitor: &Monitor) -> Result<Vec<usize>> {
    let columns = columns.par_iter().with_min_len(CELLS_PER_THREAD / (cells.len() / width).max(1));
    let encoded: Vec<_> = columns.filter_map(|column| Some((column.node, column.encoded(monitor)?))).collect();
    let blocks = cells.par_chunks_mut(BLOCK_ROWS * width).with_min_len(CELLS_PER_THREAD / (BLOCK_ROWS * width));
    blocks.enumerate().try_for_each(|(block, cells)| {
        cells.fill(UNOBSERVED);
        for (node, states) in &encoded {
            cells
                .chunks_exact_mut(width)
                .zip(&states[block * BLOCK_ROWS..])
                .for_each(|(row, &state)| row[*node] = state);
        }
        monitor.check()
    })?;
    Ok(encoded.into_iter().map(|(node, _)| node).collect())
}

/// Variant after variant, whether each of `activities` occurs in it. The names are distinct, and `None` never occurs.
pub fn presence(log: &Variants, activities: &[Option<String>]) -> Vec<bool> {
    let mut columns = vec![None; log.activities().len()];
    for (column, name) in activities.iter().enumerate() {
        if let Some(code) = name.as_ref().and_then(|name| log.code(name)) {
            columns[usize::from(code)] = Some(column);
        }
    }
    let mut occurs = vec![false; log.len() * activities.len()];
    for (row, (trace, _)) in occurs.chunks_exact_mut(activities.len().max(1)).zip(log.iter()) {
        trace.iter().filter_map(|&code| columns[usize::from(code)]).for_each(|column| row[column] = true);
    }
    occurs
}
