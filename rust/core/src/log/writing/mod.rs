//! The text of XES and CSV files, a block of rows at a time. Numbers and booleans come as text already.

pub mod csv;
pub mod xes;

use std::io::Write;

use arrow_array::cast::AsArray;
use arrow_array::{Array, LargeListArray, StringViewArray};
use chrono::{DateTime, Datelike, Timelike};

use super::columns::ticks;
use crate::{Error, Result};

/// The values of a column, whatever its nulls.
enum Cells<'a> {
    Texts(&'a StringViewArray),
    Lists(&'a LargeListArray),
    Instants { ticks: &'a [i64], are_nanos: bool },
}

impl<'a> Cells<'a> {
    fn of(column: &'a dyn Array) -> Result<Self> {
        match column.as_string_view_opt().map(Self::Texts).or(column.as_list_opt().map(Self::Lists)) {
            Some(cells) => Ok(cells),
            None => ticks(column).map(|(ticks, are_nanos)| Self::Instants { ticks, are_nanos }),
        }
    }
}

/// An instant in ISO 8601, with as many threes of decimals as it needs and at least `least_decimals`.
fn write_instant(out: &mut Vec<u8>, ticks: i64, are_nanos: bool, least_decimals: usize) -> Result<()> {
    let time =
        if are_nanos { Some(DateTime::from_timestamp_nanos(ticks)) } else { DateTime::from_timestamp_micros(ticks) };
    let time = time.ok_or_else(|| Error::Log("a time is too far from today to be written".into()))?.naive_utc();
    match u32::try_from(time.year()) {
        Ok(year @ ..10_000) => out.extend(digits::<4>(year)),
        _ => drop(write!(out, "{:+05}", time.year())),
    }
    let fields = [time.month(), time.day(), time.hour(), time.minute(), time.second()];
    for (&mark, [tens, ones]) in b"--T::".iter().zip(fields.map(digits)) {
        out.extend([mark, tens, ones]);
    }
    let needed = [1_000_000_000, 1_000_000, 1000].iter().take_while(|&unit| time.nanosecond() % unit != 0).count();
    if let decimals @ 1.. = least_decimals.max(3 * needed) {
        out.push(b'.');
        out.extend(&digits::<9>(time.nanosecond())[..decimals]);
    }
    out.extend(b"+00:00");
    Ok(())
}

#[inline]
fn digits<const N: usize>(mut number: u32) -> [u8; N] {
    let mut digits = [0; N];
    for digit in digits.iter_mut().rev() {
        (*digit, number) = (b'0' + (number % 10) as u8, number / 10);
    }
    digits
}

/// Whether any byte is `wanted`. With no early exit, the loop is vectorised.
#[inline]
fn any_byte(text: &str, wanted: impl Fn(u8) -> bool) -> bool {
    text.bytes().fold(false, |found, byte| found | wanted(byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn instants_get_the_decimals_that_they_need() {
        for (ticks, are_nanos, least, text) in [
            (1_706_709_900_000_000, false, 0, "2024-01-31T14:05:00+00:00"),
            (1_706_709_900_000_000, false, 3, "2024-01-31T14:05:00.000+00:00"),
            (-100, false, 3, "1969-12-31T23:59:59.999900+00:00"),
            (1, true, 0, "1970-01-01T00:00:00.000000001+00:00"),
        ] {
            let mut out = Vec::new();
            write_instant(&mut out, ticks, are_nanos, least).unwrap();
            assert_eq!(out, text.as_bytes());
        }
    }
}
