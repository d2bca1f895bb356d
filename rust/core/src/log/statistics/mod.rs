//! The statistics of a log, as tables. Counts come from its variants, and times from its events.

mod counts;
mod times;

use std::cmp::Reverse;
use std::sync::Arc;

use arrow_array::{ArrayRef, DurationMicrosecondArray, Float64Array, Int64Array, StringViewArray};

use counts::{ActivityCounts, Pairs};
pub use times::Times;
use times::{Summary, summary_columns};

use super::columns::{NO_TIME, gather, instants, lists, nulls_at};
use super::{Activity, Variants};
use crate::{Monitor, Result};

/// Named columns of equal length.
pub type Table = Vec<(&'static str, ArrayRef)>;

/// The variants from the most frequent to the least, with ties in alphabetical order.
pub fn by_frequency(log: &Variants) -> Vec<usize> {
    ranked(0..log.len(), |variant| log.counts()[variant])
}

/// The activities and the cases of each variant, the most frequent first.
pub fn variants(log: &Variants, monitor: &Monitor) -> Result<Table> {
    let order = by_frequency(log);
    let (mut codes, mut offsets) = (Vec::with_capacity(log.steps()), vec![0]);
    for &variant in &order {
        monitor.check()?;
        codes.extend(log.trace(variant).iter().map(|&activity| u32::from(activity)));
        offsets.push(codes.len() as i64);
    }
    let traces = lists(gather(&StringViewArray::from_iter_values(log.activities()), &codes, monitor)?, offsets, None);
    Ok(vec![("variant", traces), ("cases", integers(&order, |variant| log.counts()[variant]))])
}

/// How often each activity occurs, starts and ends a case, and how long it takes, the most frequent first.
pub fn activities(log: &Variants, times: Option<&Times>, monitor: &Monitor) -> Result<Table> {
    let counts = ActivityCounts::of(log, monitor)?;
    let durations = match times {
        Some(times) => times.durations(log, counts.iter().map(|counts| counts.events), monitor)?,
        None => vec![None; counts.len()],
    };
    let order = ranked(0..counts.len(), |code| counts[code].events);
    let mut table = vec![
        ("activity", names(log, &order, |code| code as Activity)),
        ("events", integers(&order, |code| counts[code].events)),
        ("cases", integers(&order, |code| counts[code].cases)),
        ("starts", integers(&order, |code| counts[code].starts)),
        ("ends", integers(&order, |code| counts[code].ends)),
    ];
    let titles = ["total_duration", "mean_duration", "median_duration", "max_duration"];
    table.extend(titles.into_iter().zip(summary_columns(&durations, &order)));
    Ok(table)
}

/// The activities that recur within a case, the most repeated first.
pub fn rework(log: &Variants, monitor: &Monitor) -> Result<Table> {
    let counts = ActivityCounts::of(log, monitor)?;
    let repeats = |code: usize| counts[code].events - counts[code].cases;
    let order = ranked((0..counts.len()).filter(|&code| repeats(code) > 0), repeats);
    Ok(vec![
        ("activity", names(log, &order, |code| code as Activity)),
        ("cases", integers(&order, |code| counts[code].repeating_cases)),
        ("share", floats(&order, |code| counts[code].repeating_cases as f64 / counts[code].cases as f64)),
        ("repeats", integers(&order, repeats)),
        ("immediate_repeats", integers(&order, |code| counts[code].immediate_repeats)),
    ])
}

/// The directly-follows graph with its waits, the most frequent pair first.
/// If `by_wait`, only the pairs with a wait, the longest in total first, and with their share of all waiting.
pub fn directly_follows(log: &Variants, times: Option<&Times>, by_wait: bool, monitor: &Monitor) -> Result<Table> {
    let pairs = Pairs::of(log, monitor)?;
    let waits = times.map_or_else(|| Ok(vec![None; pairs.all.len()]), |times| times.waits(log, &pairs, monitor))?;
    let total = |pair: usize| waits[pair].map(|wait: Summary| wait.total_millis);
    let mut order = ranked(0..pairs.all.len(), |pair| (pairs.all[pair].count, Reverse(pairs.all[pair].activities)));
    if by_wait {
        order = ranked(order.into_iter().filter(|&pair| total(pair).is_some()), total);
    }
    let mut table = vec![
        ("source", names(log, &order, |pair| pairs.all[pair].activities[0])),
        ("target", names(log, &order, |pair| pairs.all[pair].activities[1])),
        ("count", integers(&order, |pair| pairs.all[pair].count)),
        ("cases", integers(&order, |pair| pairs.all[pair].cases)),
    ];
    table.extend(
        ["total_wait", "mean_wait", "median_wait", "max_wait"].into_iter().zip(summary_columns(&waits, &order)),
    );
    if by_wait {
        let millis = |pair| total(pair).unwrap_or(0) as f64;
        let all = order.iter().copied().map(millis).sum::<f64>().max(1.0);
        table.push(("share", floats(&order, |pair| millis(pair) / all)));
    }
    Ok(table)
}

/// The events of each case, its earliest and its latest time, and the time between the two.
pub fn case_durations(log: &Variants, times: &Times, monitor: &Monitor) -> Result<Table> {
    let (mut sizes, mut starts, mut ends, mut durations) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (_, events) in times.cases(log) {
        monitor.check()?;
        sizes.push(events.len() as i64);
        let (start, end) = times.span(events);
        starts.push(start);
        ends.push(end);
        durations.push(end.saturating_sub(start));
    }
    let durations = DurationMicrosecondArray::new(durations.into(), nulls_at(&ends, NO_TIME));
    Ok(vec![
        ("events", Arc::new(Int64Array::from(sizes))),
        ("start", instants(starts, &[])),
        ("end", instants(ends, &[])),
        ("duration", Arc::new(durations)),
    ])
}

/// The rows with the greatest key first, and ties as they came.
fn ranked<K: Ord>(rows: impl Iterator<Item = usize>, key: impl Fn(usize) -> K) -> Vec<usize> {
    let mut rows: Vec<_> = rows.collect();
    rows.sort_by_key(|&row| Reverse(key(row)));
    rows
}

fn names(log: &Variants, rows: &[usize], code: impl Fn(usize) -> Activity) -> ArrayRef {
    Arc::new(StringViewArray::from_iter_values(rows.iter().map(|&row| &log.activities()[code(row) as usize])))
}

fn integers(rows: &[usize], value: impl Fn(usize) -> u64) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values(rows.iter().map(|&row| value(row) as i64)))
}

fn floats(rows: &[usize], value: impl Fn(usize) -> f64) -> ArrayRef {
    Arc::new(Float64Array::from_iter_values(rows.iter().map(|&row| value(row))))
}
