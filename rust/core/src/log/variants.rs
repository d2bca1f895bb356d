//! The distinct activity sequences of a log, with their case counts.

use std::cmp::Ordering;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::{Error, Monitor, Result};

/// An index into [`Variants::activities`]. Codes sort as their names do, by code point.
pub type Activity = u16;

/// The most distinct activities that a log may have.
pub const MAX_ACTIVITIES: usize = 10_000;

/// Distinct traces in lexicographic order. That order is a depth-first walk of their prefix trie:
/// each trace branches off the one before it after [`Variants::shared_prefix`] events.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Variants {
    activities: Arc<[String]>,
    traces: Arc<Traces>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Traces {
    events: Vec<Activity>,
    offsets: Vec<usize>,
    shared_prefixes: Vec<u32>,
    counts: Vec<u64>,
}

impl Traces {
    fn empty() -> Self {
        Self { events: Vec::new(), offsets: vec![0], shared_prefixes: Vec::new(), counts: Vec::new() }
    }

    fn push(&mut self, trace: impl Iterator<Item = Activity>, shared_prefix: usize, count: u64) {
        self.events.extend(trace);
        self.offsets.push(self.events.len());
        self.shared_prefixes.push(shared_prefix as u32);
        self.counts.push(count);
    }
}

impl Variants {
    /// Counts the cases `codes[offsets[i]..offsets[i + 1]]`, whose codes index `names`, each `weights[i]` times
    /// (once without weights). Names that no case uses are dropped. Also returns the variant of each case.
    pub fn from_cases(
        names: &[String],
        codes: &[u32],
        offsets: &[u64],
        weights: Option<&[u64]>,
        monitor: &Monitor,
    ) -> Result<(Self, Vec<u32>)> {
        let cases = offsets.len().saturating_sub(1);
        if !offsets.is_sorted()
            || offsets.last().is_some_and(|&end| end > codes.len() as u64)
            || weights.is_some_and(|weights| weights.len() != cases || weights.contains(&0))
        {
            return Err(Error::Log("the case offsets or counts do not match the events".into()));
        }
        let mut distinct = IndexMap::<&[u32], u64, FxBuildHasher>::default();
        let mut variant_of_case = Vec::with_capacity(cases);
        for (case, span) in offsets.windows(2).enumerate() {
            monitor.check()?;
            let entry = distinct.entry(&codes[span[0] as usize..span[1] as usize]);
            variant_of_case.push(entry.index() as u32);
            *entry.or_default() += weights.map_or(1, |weights| weights[case]);
        }
        let (variants, position) =
            Self::recoded(names, distinct.iter().map(|(&trace, &count)| (trace, count)), monitor)?;
        variant_of_case.iter_mut().for_each(|index| *index = position[*index as usize]);
        Ok((variants, variant_of_case))
    }

    /// The same variants with other `counts`, of which some may be zero, and where each of the others went.
    pub fn recounted(&self, counts: &[u64], monitor: &Monitor) -> Result<(Self, Vec<u32>)> {
        let traces = self.iter().zip(counts).map(|((trace, _), &count)| (if count > 0 { trace } else { &[] }, count));
        let (activities, recode) = sorted_names(&self.activities, traces.clone().map(|(trace, _)| trace))?;
        let (mut fewer, mut position) = (Traces::empty(), Vec::with_capacity(self.len()));
        fewer.events.reserve_exact(traces.clone().map(|(trace, _)| trace.len()).sum());
        // Codes keep their order, and so the traces do.
        let mut shared = 0;
        for (variant, (trace, count)) in traces.enumerate() {
            monitor.check()?;
            position.push(fewer.counts.len() as u32);
            shared = self.shared_prefix(variant).min(shared);
            if count > 0 {
                fewer.push(trace.iter().map(|&code| recode[code as usize]), shared, count);
                shared = usize::MAX;
            }
        }
        Ok((Self { activities, traces: fewer.into() }, position))
    }

    /// The variants with only the activities whose codes are `kept`, and where each went.
    pub fn projected(&self, kept: &[bool], monitor: &Monitor) -> Result<(Self, Vec<u32>)> {
        let (mut events, mut offsets) = (vec![0; self.steps()], vec![0]);
        let mut end = 0;
        for (trace, _) in self.iter() {
            monitor.check()?;
            for &activity in trace {
                events[end] = activity;
                end += usize::from(kept[activity as usize]);
            }
            offsets.push(end);
        }
        let traces =
            offsets.windows(2).zip(&self.traces.counts).map(|(span, &count)| (&events[span[0]..span[1]], count));
        Self::recoded(&self.activities, traces, monitor)
    }

    /// Sorts and merges traces whose codes index `names`, and says where each went.
    fn recoded<'a, C: Copy + Into<u32> + 'a>(
        names: &[String],
        traces: impl Iterator<Item = (&'a [C], u64)> + Clone,
        monitor: &Monitor,
    ) -> Result<(Self, Vec<u32>)> {
        let (activities, recode) = sorted_names(names, traces.clone().map(|(trace, _)| trace))?;
        let mut events = Vec::new();
        for (trace, _) in traces.clone() {
            monitor.check()?;
            events.extend(trace.iter().map(|&code| recode[code.into() as usize]));
        }
        let mut rest = &events[..];
        let traces = traces.map(|(trace, count)| (rest.split_off(..trace.len()).unwrap_or_default(), count));
        let merged = Self::merged(activities, &traces.collect::<Vec<_>>(), monitor);
        monitor.check().map(|()| merged)
    }

    /// Variants from named traces and their counts.
    pub fn from_named<S: AsRef<str>>(traces: &[(Vec<S>, u64)]) -> Result<Self> {
        let mut names = IndexSet::<&str>::new();
        let (mut codes, mut offsets) = (Vec::new(), vec![0]);
        for (trace, _) in traces {
            codes.extend(trace.iter().map(|name| names.insert_full(name.as_ref()).0 as u32));
            offsets.push(codes.len() as u64);
        }
        let names: Vec<String> = names.into_iter().map(str::to_owned).collect();
        let counts: Vec<u64> = traces.iter().map(|(_, count)| *count).collect();
        Ok(Self::from_cases(&names, &codes, &offsets, Some(&counts), &Monitor::default())?.0)
    }

    /// Other traces over the same activity codes, such as a sample or a projection. Equal ones are merged.
    pub fn with_traces(&self, traces: Vec<(Vec<Activity>, u64)>) -> Self {
        let traces: Vec<_> = traces.iter().map(|(trace, count)| (&trace[..], *count)).collect();
        Self::merged(self.activities.clone(), &traces, &Monitor::default()).0
    }

    /// The same traces in the codes of `activities`, which are sorted and include this log's.
    pub fn over(&self, activities: Vec<String>) -> Self {
        let mut log = Self { activities: activities.into(), traces: self.traces.clone() };
        if !log.activities.starts_with(&self.activities) {
            let recode: Vec<Activity> = self.activities.iter().filter_map(|name| log.code(name)).collect();
            Arc::make_mut(&mut log.traces).events.iter_mut().for_each(|code| *code = recode[*code as usize]);
        }
        log
    }

    /// Sorts and merges `traces`, and says where each went. Once the job is cancelled, the result is of no use.
    fn merged(activities: Arc<[String]>, traces: &[(&[Activity], u64)], monitor: &Monitor) -> (Self, Vec<u32>) {
        let mut order: Vec<usize> = (0..traces.len()).collect();
        order.par_sort_unstable_by(|&a, &b| monitor.check().map_or(Ordering::Equal, |()| traces[a].0.cmp(traces[b].0)));
        let (mut merged, mut position) = (Traces::empty(), vec![0; traces.len()]);
        let mut previous: Option<&[Activity]> = None;
        for index in order.into_iter().take_while(|_| monitor.check().is_ok()) {
            let (trace, count) = traces[index];
            if previous != Some(trace) {
                let shared = previous.unwrap_or_default().iter().zip(trace).take_while(|(a, b)| a == b).count();
                merged.push(trace.iter().copied(), shared, 0);
                previous = Some(trace);
            }
            let last = merged.counts.len() - 1;
            merged.counts[last] += count;
            position[index] = last as u32;
        }
        (Self { activities, traces: merged.into() }, position)
    }

    /// The activity names, sorted by code point.
    pub fn activities(&self) -> &[String] {
        &self.activities
    }

    /// The code of the activity with this name.
    pub fn code(&self, name: &str) -> Option<Activity> {
        self.activities.binary_search_by(|known| known.as_str().cmp(name)).ok().map(|code| code as Activity)
    }

    /// The number of variants.
    pub fn len(&self) -> usize {
        self.traces.counts.len()
    }

    /// Whether the log has no case.
    pub fn is_empty(&self) -> bool {
        self.traces.counts.is_empty()
    }

    /// The events of one variant.
    #[inline]
    pub fn trace(&self, variant: usize) -> &[Activity] {
        &self.traces.events[self.traces.offsets[variant]..self.traces.offsets[variant + 1]]
    }

    /// The cases of each variant.
    #[inline]
    pub fn counts(&self) -> &[u64] {
        &self.traces.counts
    }

    /// How many leading events a variant has in common with the one before it.
    #[inline]
    pub fn shared_prefix(&self, variant: usize) -> usize {
        self.traces.shared_prefixes[variant] as usize
    }

    /// Each trace with its cases.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[Activity], u64)> + Clone {
        (0..self.len()).map(|variant| (self.trace(variant), self.traces.counts[variant]))
    }

    /// The number of cases.
    pub fn cases(&self) -> u64 {
        self.traces.counts.iter().sum()
    }

    /// The number of events over all cases.
    pub fn events(&self) -> u64 {
        self.iter().map(|(trace, count)| trace.len() as u64 * count).sum()
    }

    /// The number of events over all variants, each taken once.
    pub fn steps(&self) -> usize {
        self.traces.events.len()
    }

    /// The number of distinct non-empty prefixes, which the cost of an alignment follows.
    pub fn prefixes(&self) -> usize {
        (0..self.len()).map(|variant| self.trace(variant).len() - self.shared_prefix(variant)).sum()
    }

    /// The length of the longest trace.
    pub fn longest(&self) -> usize {
        self.iter().map(|(trace, _)| trace.len()).max().unwrap_or(0)
    }

    /// For each activity, the cases that hold it.
    pub fn cases_with_activity(&self) -> Vec<u64> {
        let mut cases = vec![0; self.activities.len()];
        let mut last_seen_in = vec![usize::MAX; self.activities.len()];
        for (variant, (trace, count)) in self.iter().enumerate() {
            for &activity in trace {
                if std::mem::replace(&mut last_seen_in[activity as usize], variant) != variant {
                    cases[activity as usize] += count;
                }
            }
        }
        cases
    }
}

/// The distinct names that `traces` use, sorted, and the new code of each old one.
fn sorted_names<'a, C: Copy + Into<u32> + 'a>(
    names: &[String],
    traces: impl Iterator<Item = &'a [C]>,
) -> Result<(Arc<[String]>, Vec<Activity>)> {
    let mut used = vec![false; names.len()];
    for trace in traces {
        for code in trace.iter().map(|&code| code.into()) {
            *used.get_mut(code as usize).ok_or_else(|| Error::Log(format!("activity code {code} has no name")))? = true;
        }
    }
    let mut sorted: Vec<&String> = names.iter().zip(used).filter_map(|(name, used)| used.then_some(name)).collect();
    sorted.sort_unstable();
    sorted.dedup();
    if sorted.len() > MAX_ACTIVITIES {
        return Err(Error::Limit(format!(
            "the log has {} distinct activities and the limit is {MAX_ACTIVITIES}; check which column is the activity",
            sorted.len()
        )));
    }
    let recode = names.iter().map(|name| sorted.binary_search(&name).unwrap_or(0) as Activity).collect();
    Ok((sorted.into_iter().cloned().collect(), recode))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cases_are_merged_sorted_and_traced_to_their_variant() {
        let names = ["b", "unused", "a"].map(String::from);
        let (log, variant_of_case) =
            Variants::from_cases(&names, &[0, 2, 0, 0, 2], &[0, 2, 3, 3, 5], None, &Monitor::default()).unwrap();
        assert_eq!(log.activities(), ["a", "b"]);
        assert_eq!(log.iter().collect::<Vec<_>>(), [(&[][..], 1), (&[1][..], 1), (&[1, 0][..], 2)]);
        assert_eq!(variant_of_case, [2, 1, 0, 2]);
        assert_eq!((log.cases(), log.events(), log.prefixes()), (4, 5, 2));
        assert_eq!(log.cases_with_activity(), [2, 3]);
    }

    #[test]
    fn recounting_gives_what_counting_anew_would() {
        let traces = ["", "aab", "aac", "ab", "abd", "c"].map(|trace| trace.matches(|_| true).collect::<Vec<_>>());
        let with = |counts: &[u64]| {
            let counted = traces.iter().cloned().zip(counts.iter().copied()).filter(|(_, count)| *count > 0);
            Variants::from_named(&counted.collect::<Vec<_>>()).unwrap()
        };
        for subset in 0..64 {
            let counts: Vec<u64> = (0..6).map(|variant| (subset >> variant & 1) * (variant + 1)).collect();
            assert_eq!(with(&[1; 6]).recounted(&counts, &Monitor::default()).unwrap().0, with(&counts));
        }
    }
}
