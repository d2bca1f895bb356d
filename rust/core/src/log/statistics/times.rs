//! The durations of activities and cases, and the waits between events.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::{ArrayRef, DurationMicrosecondArray, DurationMillisecondArray};
use arrow_buffer::ScalarBuffer;

use super::counts::Pairs;
use crate::log::Variants;
use crate::log::columns::NO_TIME;
use crate::{Monitor, Result};

/// The microseconds of a log's events, case by case, with [`NO_TIME`] where one has none.
pub struct Times<'a> {
    /// The variant of each case, which says what its events are.
    pub variant_of_case: &'a [u32],
    /// When each event ended.
    pub ends: ScalarBuffer<i64>,
    /// When each event began, if the log says so.
    pub starts: Option<ScalarBuffer<i64>>,
}

/// Of some lengths of time. The total is in milliseconds because the microseconds of a large log overflow.
#[derive(Clone, Copy)]
pub struct Summary {
    pub total_millis: i64,
    mean: i64,
    median: i64,
    max: i64,
}

type Summaries = Vec<Option<Summary>>;

impl Times<'_> {
    /// The variant and the events of each case.
    pub(super) fn cases(&self, log: &Variants) -> impl Iterator<Item = (usize, Range<usize>)> {
        self.variant_of_case.iter().scan(0, |end, &variant| {
            let first = std::mem::replace(end, *end + log.trace(variant as usize).len());
            Some((variant as usize, first..*end))
        })
    }

    /// The earliest and the latest time of these events.
    pub(super) fn span(&self, events: Range<usize>) -> (i64, i64) {
        let starts = self.starts.as_ref().map_or(&[][..], |starts| &starts[events.clone()]);
        // Less one, the gap wraps round to the greatest time.
        let widen = |(first, last): (i64, i64), &time: &i64| (first.min(time.wrapping_sub(1)), last.max(time));
        let (before, last) = self.ends[events].iter().chain(starts).fold((i64::MAX, NO_TIME), widen);
        (before.wrapping_add(1), last)
    }

    /// By activity code, given the number of events of each.
    pub(super) fn durations(
        &self,
        log: &Variants,
        events: impl Iterator<Item = u64>,
        monitor: &Monitor,
    ) -> Result<Summaries> {
        let Some(starts) = &self.starts else { return Ok(vec![None; log.activities().len()]) };
        let mut groups = Groups::new(events);
        for (variant, events) in self.cases(log) {
            monitor.check()?;
            for (&activity, event) in log.trace(variant).iter().zip(events) {
                groups.add(activity as usize, between(starts[event], self.ends[event]));
            }
        }
        groups.summaries(monitor)
    }

    /// By pair: from the end of an event to the start of the next, or failing that to its end, and at least zero.
    pub(super) fn waits(&self, log: &Variants, pairs: &Pairs, monitor: &Monitor) -> Result<Summaries> {
        let mut groups = Groups::new(pairs.all.iter().map(|pair| pair.count));
        let (starts, ends) = (&self.starts.as_ref().unwrap_or(&self.ends)[..], &self.ends[..]);
        for (variant, events) in self.cases(log) {
            monitor.check()?;
            for (&pair, event) in pairs.in_variant(variant).iter().zip(events) {
                let next = if starts[event + 1] == NO_TIME { ends[event + 1] } else { starts[event + 1] };
                groups.add(pair as usize, between(ends[event], next).map(|wait| wait.max(0)));
            }
        }
        groups.summaries(monitor)
    }
}

#[inline]
fn between(earlier: i64, later: i64) -> Option<i64> {
    (earlier != NO_TIME && later != NO_TIME).then(|| later.saturating_sub(earlier))
}

/// Lengths of time, laid out group by group.
struct Groups {
    values: Vec<i64>,
    filled: Vec<Range<usize>>,
}

impl Groups {
    fn new(sizes: impl Iterator<Item = u64>) -> Self {
        let mut end = 0;
        let empty = |size| {
            let first = end;
            end += size as usize;
            first..first
        };
        let filled = sizes.map(empty).collect();
        Self { values: vec![0; end], filled }
    }

    #[inline]
    fn add(&mut self, group: usize, value: Option<i64>) {
        if let Some(value) = value {
            self.values[self.filled[group].end] = value;
            self.filled[group].end += 1;
        }
    }

    fn summaries(mut self, monitor: &Monitor) -> Result<Summaries> {
        self.filled.into_iter().map(|group| monitor.check().map(|()| summary(&mut self.values[group]))).collect()
    }
}

fn summary(values: &mut [i64]) -> Option<Summary> {
    let (count, max) = (values.len(), *values.iter().max()?);
    let total: i128 = values.iter().map(|&value| i128::from(value)).sum();
    let (below, &mut upper, _) = values.select_nth_unstable(count / 2);
    let lower = if count % 2 == 0 { *below.iter().max()? } else { upper };
    let (total_millis, mean) = (total.div_euclid(1000) as i64, total.div_euclid(count as i128) as i64);
    Some(Summary { total_millis, mean, median: lower.midpoint(upper), max })
}

/// The total, mean, median and greatest of these rows.
pub fn summary_columns(summaries: &[Option<Summary>], rows: &[usize]) -> [ArrayRef; 4] {
    let values = |field: fn(Summary) -> i64| rows.iter().map(move |&row| summaries[row].map(field));
    let micros = |field| Arc::new(DurationMicrosecondArray::from_iter(values(field)));
    let totals = Arc::new(DurationMillisecondArray::from_iter(values(|summary| summary.total_millis)));
    [totals, micros(|summary| summary.mean), micros(|summary| summary.median), micros(|summary| summary.max)]
}
