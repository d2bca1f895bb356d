//! The distinct activity sequences of a log, with their case counts.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{Error, Result};

/// An index into [`Variants::activities`]. Codes sort as their names do, by code point.
pub type Activity = u16;

/// The most distinct activities that a log may have.
pub const MAX_ACTIVITIES: usize = 10_000;

/// Distinct traces in lexicographic order. That order is a depth-first walk of their prefix trie:
/// each trace branches off the one before it after [`Variants::shared_prefix`] events.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Variants {
    activities: Arc<[String]>,
    events: Vec<Activity>,
    offsets: Vec<usize>,
    shared_prefixes: Vec<u32>,
    counts: Vec<u64>,
}

impl Variants {
    /// Counts the cases `codes[offsets[i]..offsets[i + 1]]`, whose codes index `names`, each `weights[i]` times
    /// (once without weights). Names that no case uses are dropped. Also returns the variant of each case.
    pub fn from_cases(
        names: &[String],
        codes: &[u32],
        offsets: &[u64],
        weights: Option<&[u64]>,
    ) -> Result<(Self, Vec<u32>)> {
        let cases = offsets.len().saturating_sub(1);
        if !offsets.is_sorted()
            || offsets.last().is_some_and(|&end| end > codes.len() as u64)
            || weights.is_some_and(|weights| weights.len() != cases || weights.contains(&0))
        {
            return Err(Error::Log("the case offsets or counts do not match the events".into()));
        }
        let mut seen = FxHashMap::<&[u32], u32>::default();
        let mut distinct = Vec::<(&[u32], u64)>::new();
        let mut variant_of_case = Vec::with_capacity(cases);
        for (case, span) in offsets.windows(2).enumerate() {
            let trace = &codes[span[0] as usize..span[1] as usize];
            let index = *seen.entry(trace).or_insert_with(|| {
                distinct.push((trace, 0));
                distinct.len() as u32 - 1
            });
            distinct[index as usize].1 += weights.map_or(1, |weights| weights[case]);
            variant_of_case.push(index);
        }

        let (activities, recode) = sorted_names(names, distinct.iter().flat_map(|(trace, _)| *trace))?;
        let traces =
            distinct.iter().map(|(trace, count)| (trace.iter().map(|&c| recode[c as usize]).collect(), *count));
        let (variants, position) = Self::merged(activities.into(), traces.collect());
        variant_of_case.iter_mut().for_each(|index| *index = position[*index as usize]);
        Ok((variants, variant_of_case))
    }

    /// Variants from named traces and their counts.
    pub fn from_named<S: AsRef<str>>(traces: &[(Vec<S>, u64)]) -> Result<Self> {
        let mut names = indexmap::IndexSet::<&str>::new();
        let (mut codes, mut offsets) = (Vec::new(), vec![0]);
        for (trace, _) in traces {
            codes.extend(trace.iter().map(|name| names.insert_full(name.as_ref()).0 as u32));
            offsets.push(codes.len() as u64);
        }
        let names: Vec<String> = names.into_iter().map(str::to_owned).collect();
        let counts: Vec<u64> = traces.iter().map(|(_, count)| *count).collect();
        Ok(Self::from_cases(&names, &codes, &offsets, Some(&counts))?.0)
    }

    /// Other traces over the same activity codes, such as a sample or a projection. Equal ones are merged.
    pub fn with_traces(&self, traces: Vec<(Vec<Activity>, u64)>) -> Self {
        Self::merged(self.activities.clone(), traces).0
    }

    /// Sorts and merges `traces`, and says where each went.
    fn merged(activities: Arc<[String]>, traces: Vec<(Vec<Activity>, u64)>) -> (Self, Vec<u32>) {
        let mut order: Vec<usize> = (0..traces.len()).collect();
        order.par_sort_unstable_by_key(|&index| &traces[index].0);
        let (mut events, mut offsets) = (Vec::new(), vec![0]);
        let (mut shared_prefixes, mut counts) = (Vec::new(), Vec::new());
        let mut position = vec![0; traces.len()];
        let mut previous: Option<&[Activity]> = None;
        for index in order {
            let (trace, count) = &traces[index];
            if previous != Some(trace) {
                let shared = previous.unwrap_or_default().iter().zip(trace).take_while(|(a, b)| a == b).count();
                events.extend_from_slice(trace);
                offsets.push(events.len());
                shared_prefixes.push(shared as u32);
                counts.push(0);
                previous = Some(trace);
            }
            let last = counts.len() - 1;
            counts[last] += count;
            position[index] = last as u32;
        }
        (Self { activities, events, offsets, shared_prefixes, counts }, position)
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
        self.counts.len()
    }

    /// Whether the log has no case.
    pub fn is_empty(&self) -> bool {
        self.counts.is_empty()
    }

    /// The events of one variant.
    #[inline]
    pub fn trace(&self, variant: usize) -> &[Activity] {
        &self.events[self.offsets[variant]..self.offsets[variant + 1]]
    }

    /// The cases of each variant.
    #[inline]
    pub fn counts(&self) -> &[u64] {
        &self.counts
    }

    /// How many leading events a variant has in common with the one before it.
    #[inline]
    pub fn shared_prefix(&self, variant: usize) -> usize {
        self.shared_prefixes[variant] as usize
    }

    /// Each trace with its cases.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[Activity], u64)> + Clone {
        (0..self.len()).map(|variant| (self.trace(variant), self.counts[variant]))
    }

    /// The number of cases.
    pub fn cases(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// The number of events over all cases.
    pub fn events(&self) -> u64 {
        self.iter().map(|(trace, count)| trace.len() as u64 * count).sum()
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

/// The distinct names that `codes` use, sorted, and the new code of each old one.
fn sorted_names<'a>(names: &[String], codes: impl Iterator<Item = &'a u32>) -> Result<(Vec<String>, Vec<Activity>)> {
    let mut used = vec![false; names.len()];
    for &code in codes {
        *used.get_mut(code as usize).ok_or_else(|| Error::Log(format!("activity code {code} has no name")))? = true;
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
        let (log, variant_of_case) = Variants::from_cases(&names, &[0, 2, 0, 0, 2], &[0, 2, 3, 3, 5], None).unwrap();
        assert_eq!(log.activities(), ["a", "b"]);
        assert_eq!(log.iter().collect::<Vec<_>>(), [(&[][..], 1), (&[1][..], 1), (&[1, 0][..], 2)]);
        assert_eq!(variant_of_case, [2, 1, 0, 2]);
        assert_eq!((log.cases(), log.events(), log.prefixes()), (4, 5, 2));
        assert_eq!(log.cases_with_activity(), [2, 3]);
    }
}
