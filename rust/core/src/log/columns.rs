//! Columns as Arrow arrays, which polars shares without a copy. Unlike its own, these operations answer Ctrl-C.

use std::sync::Arc;

use arrow_array::builder::{PrimitiveBuilder, StringViewBuilder};
use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type, TimestampMicrosecondType, TimestampNanosecondType};
use arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, BooleanArray, LargeListArray, PrimitiveArray, StringViewArray,
    TimestampMicrosecondArray, TimestampNanosecondArray,
};
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer, ScalarBuffer};
use arrow_schema::{DataType, Field, TimeUnit};
use rayon::prelude::*;

use crate::{Error, Monitor, Result};

/// The position that stands for a null.
pub const NO_ROW: u32 = u32::MAX;

/// The microseconds that stand for a null.
pub const NO_TIME: i64 = i64::MIN;

/// The rows between two looks at the monitor. A job of no more than these uses no threads.
pub const STEP: usize = 1 << 16;

/// The pieces of a column as one array. Several must be of a type that [`gather`] takes, other than boolean.
pub fn joined(pieces: &[ArrayRef], monitor: &Monitor) -> Result<ArrayRef> {
    fn numbers<T: ArrowPrimitiveType>(pieces: &[ArrayRef], rows: usize, monitor: &Monitor) -> Result<ArrayRef> {
        let mut all = PrimitiveBuilder::<T>::with_capacity(rows).with_data_type(pieces[0].data_type().clone());
        pieces.iter().try_for_each(|piece| monitor.check().map(|()| all.append_array(piece.as_primitive())))?;
        Ok(Arc::new(all.finish()))
    }
    if let [whole] = pieces {
        return Ok(whole.clone());
    }
    let rows = pieces.iter().map(|piece| piece.len()).sum();
    match pieces[0].data_type() {
        DataType::Utf8View => {
            let mut all = StringViewBuilder::with_capacity(rows);
            pieces.iter().try_for_each(|piece| monitor.check().map(|()| all.append_array(piece.as_string_view())))?;
            Ok(Arc::new(all.finish()))
        }
        DataType::Int64 => numbers::<Int64Type>(pieces, rows, monitor),
        DataType::Float64 => numbers::<Float64Type>(pieces, rows, monitor),
        DataType::Timestamp(TimeUnit::Microsecond, _) => numbers::<TimestampMicrosecondType>(pieces, rows, monitor),
        DataType::Timestamp(TimeUnit::Nanosecond, _) => numbers::<TimestampNanosecondType>(pieces, rows, monitor),
        other => Err(unexpected(other)),
    }
}

/// The texts, integers, floats, booleans or instants at `rows`, with a null for [`NO_ROW`].
pub fn gather(values: &dyn Array, rows: &[u32], monitor: &Monitor) -> Result<ArrayRef> {
    fn numbers<T: ArrowPrimitiveType>(
        values: &dyn Array,
        rows: &[u32],
        nulls: Option<NullBuffer>,
        monitor: &Monitor,
    ) -> Result<ArrayRef> {
        let picked = pick(values.as_primitive::<T>().values(), rows, monitor)?;
        Ok(Arc::new(PrimitiveArray::<T>::new(picked, nulls).with_data_type(values.data_type().clone())))
    }
    let test = |holds: &BooleanBuffer| {
        BooleanBuffer::collect_bool(rows.len(), |at| rows[at] != NO_ROW && holds.value(rows[at] as usize))
    };
    let nulls = match values.nulls() {
        Some(nulls) => Some(test(nulls.inner()).into()),
        None => nulls_at(rows, NO_ROW),
    };
    match values.data_type() {
        DataType::Utf8View => {
            let texts = values.as_string_view();
            let views = pick(texts.views(), rows, monitor)?;
            // SAFETY: each view is that of the empty text or one of a valid array over the same buffers.
            Ok(Arc::new(unsafe { StringViewArray::new_unchecked(views, texts.data_buffers().clone(), nulls) }))
        }
        DataType::Boolean => Ok(Arc::new(BooleanArray::new(test(values.as_boolean().values()), nulls))),
        DataType::Int64 => numbers::<Int64Type>(values, rows, nulls, monitor),
        DataType::Float64 => numbers::<Float64Type>(values, rows, nulls, monitor),
        DataType::Timestamp(TimeUnit::Microsecond, _) => {
            numbers::<TimestampMicrosecondType>(values, rows, nulls, monitor)
        }
        DataType::Timestamp(TimeUnit::Nanosecond, _) => {
            numbers::<TimestampNanosecondType>(values, rows, nulls, monitor)
        }
        other => Err(unexpected(other)),
    }
}

fn pick<T: arrow_buffer::ArrowNativeType>(values: &[T], rows: &[u32], monitor: &Monitor) -> Result<ScalarBuffer<T>> {
    let value = |&row: &u32| values.get(row as usize).copied().unwrap_or_default();
    if rows.len() <= STEP {
        return Ok(rows.iter().map(value).collect::<Vec<_>>().into());
    }
    let mut picked = Vec::with_capacity(rows.len());
    for rows in rows.chunks(16 * STEP) {
        monitor.check()?;
        picked.par_extend(rows.par_iter().with_min_len(STEP / 4).map(value));
    }
    Ok(picked.into())
}

/// Nulls wherever `values` has `gap`.
pub(super) fn nulls_at<T: PartialEq>(values: &[T], gap: T) -> Option<NullBuffer> {
    values.contains(&gap).then(|| BooleanBuffer::collect_bool(values.len(), |at| values[at] != gap).into())
}

/// Lists of `items`, the one of row i from `offsets[i]` to `offsets[i + 1]`.
pub(super) fn lists(items: ArrayRef, offsets: Vec<i64>, nulls: Option<NullBuffer>) -> ArrayRef {
    let item = Field::new_list_field(items.data_type().clone(), true);
    Arc::new(LargeListArray::new(item.into(), OffsetBuffer::new(offsets.into()), items, nulls))
}

/// Instants in UTC: in microseconds, or in nanoseconds if some have `nanos` beyond them and all fit.
pub(super) fn instants(mut micros: Vec<i64>, nanos: &[u16]) -> ArrayRef {
    let nulls = nulls_at(&micros, NO_TIME);
    let fits = |&micros: &i64| micros == NO_TIME || micros.abs() < i64::MAX / 1000;
    if nanos.iter().all(|&nanos| nanos == 0) || !micros.iter().all(fits) {
        return Arc::new(TimestampMicrosecondArray::new(micros.into(), nulls).with_timezone("UTC"));
    }
    micros.iter_mut().zip(nanos).for_each(|(time, &nanos)| *time = time.wrapping_mul(1000) + i64::from(nanos));
    Arc::new(TimestampNanosecondArray::new(micros.into(), nulls).with_timezone("UTC"))
}

/// Instants as numbers since 1970, with [`NO_TIME`] for a null. They keep their unit, unless asked for `in_micros`.
pub fn ticks_or_gaps(instants: &dyn Array, in_micros: bool, monitor: &Monitor) -> Result<ScalarBuffer<i64>> {
    let (ticks, are_nanos) = ticks(instants)?;
    let is_too_fine = are_nanos && in_micros;
    let nulls = instants.nulls().filter(|nulls| nulls.null_count() > 0);
    if !is_too_fine && nulls.is_none() {
        return Ok(ticks.clone());
    }
    let mut numbers = Vec::with_capacity(ticks.len());
    for first in (0..ticks.len()).step_by(STEP) {
        monitor.check()?;
        numbers.extend((first..ticks.len().min(first + STEP)).map(|row| match nulls {
            Some(nulls) if nulls.is_null(row) => NO_TIME,
            _ if is_too_fine => ticks[row].div_euclid(1000),
            _ => ticks[row],
        }));
    }
    Ok(numbers.into())
}

/// Instants as numbers since 1970, and whether those count nanoseconds and not microseconds.
pub(super) fn ticks(instants: &dyn Array) -> Result<(&ScalarBuffer<i64>, bool)> {
    let micros = instants.as_primitive_opt::<TimestampMicrosecondType>().map(|micros| (micros.values(), false));
    let nanos = instants.as_primitive_opt::<TimestampNanosecondType>().map(|nanos| (nanos.values(), true));
    micros.or(nanos).ok_or_else(|| unexpected(instants.data_type()))
}

fn unexpected(kind: &DataType) -> Error {
    Error::Log(format!("a column has the unexpected type {kind}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_are_gathered_from_pieces_with_their_nulls() {
        let long = "a text that does not fit in its view";
        let piece = |texts: Vec<Option<&str>>| Arc::new(StringViewArray::from(texts)) as ArrayRef;
        let pieces = [piece(vec![Some("x"), Some("a"), None]).slice(1, 2), piece(vec![Some(long)])];
        let rows = [2, NO_ROW, 1, 0].repeat(STEP);
        let gathered = gather(&joined(&pieces, &Monitor::default()).unwrap(), &rows, &Monitor::default()).unwrap();
        assert!(gathered == piece([Some(long), None, None, Some("a")].repeat(STEP)));
    }
}
