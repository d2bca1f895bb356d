//! From the sparse columns that the reader collects to a value or a null for every row.

use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, Float64Array, Int64Array, StringViewArray};
use arrow_buffer::BooleanBuffer;

use super::columns::{Column, Columns, Kind};
use crate::log::columns::{NO_ROW, gather, instants, lists, nulls_at};
use crate::{Monitor, Result};

impl Columns {
    /// Takes out the attribute whose key is the word `key`, as an array for each kind of value that it has.
    pub fn take(&mut self, key: u32, words: &StringViewArray, monitor: &Monitor) -> Result<Vec<ArrayRef>> {
        let length = self.rows as usize;
        let mut part = |kind| self.columns.get_mut(&(key, kind)).map(std::mem::take).unwrap_or_default();
        let (nanoseconds, items) = (part(Kind::Nanoseconds), part(Kind::Item));
        let mut arrays = Vec::new();
        for (&(_, kind), column) in self.columns.iter_mut().filter(|((owner, _), _)| *owner == key) {
            let Column { rows, values } = std::mem::take(column);
            let sparse: ArrayRef = match kind {
                Kind::Nanoseconds | Kind::Item => continue,
                Kind::Text => {
                    let words_of_rows = placed(&rows, values.into_iter().map(|word| word as u32), length);
                    arrays.push(gather(words, &words_of_rows, monitor)?);
                    continue;
                }
                Kind::List => {
                    let texts = gather(words, &Vec::from_iter(items.values.iter().map(|&word| word as u32)), monitor)?;
                    let offsets = (0..=self.rows).map(|row| items.rows.partition_point(|&owner| owner < row) as i64);
                    arrays.push(lists(texts, offsets.collect(), nulls_at(&placed(&rows, 0.., length), NO_ROW)));
                    continue;
                }
                Kind::Integer => Arc::new(Int64Array::from(values)),
                Kind::Float => {
                    Arc::new(Float64Array::from_iter_values(values.iter().map(|&bits| f64::from_bits(bits as u64))))
                }
                Kind::Boolean => {
                    Arc::new(BooleanArray::from(BooleanBuffer::from_iter(values.iter().map(|&bit| bit != 0))))
                }
                Kind::Date => instants(values, &nanoseconds_at(&rows, &nanoseconds)),
            };
            let is_dense = rows.len() == length;
            arrays.push(if is_dense { sparse } else { gather(&sparse, &placed(&rows, 0.., length), monitor)? });
        }
        Ok(arrays)
    }
}

/// `length` positions, of which those at `rows` are the given ones and the others stand for nulls.
fn placed(rows: &[u32], positions: impl Iterator<Item = u32>, length: usize) -> Vec<u32> {
    let mut placed = vec![NO_ROW; length];
    rows.iter().zip(positions).for_each(|(&row, position)| placed[row as usize] = position);
    placed
}

fn nanoseconds_at(rows: &[u32], nanoseconds: &Column) -> Vec<u16> {
    let mut given = nanoseconds.rows.iter().zip(&nanoseconds.values).peekable();
    rows.iter().map(|row| given.next_if(|(at, _)| *at == row).map_or(0, |(_, &nanos)| nanos as u16)).collect()
}
