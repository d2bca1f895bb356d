//! How often one activity directly follows another.

use super::{Activity, Variants};

/// Directly-follows counts over cases. Index [`Follows::boundary`] is the start as a source and the end as a target.
#[derive(Debug, Clone)]
pub struct Follows {
    boundary: usize,
    counts: Vec<u64>,
}

impl Follows {
    /// Counts the pairs of `log`.
    pub fn new(log: &Variants) -> Self {
        Self::of(log.activities().len(), log.iter())
    }

    /// Counts the pairs of counted traces whose codes are below `boundary`.
    pub fn of<'a>(boundary: usize, traces: impl Iterator<Item = (&'a [Activity], u64)>) -> Self {
        let mut counts = vec![0; (boundary + 1).pow(2)];
        for (trace, cases) in traces {
            let mut before = boundary;
            for after in trace.iter().map(|&activity| activity as usize).chain([boundary]) {
                counts[before * (boundary + 1) + after] += cases;
                before = after;
            }
        }
        Self { boundary, counts }
    }

    /// The index of the virtual start and end, which is the number of activities.
    pub fn boundary(&self) -> usize {
        self.boundary
    }

    /// How often `after` directly follows `before`.
    #[inline]
    pub fn count(&self, before: usize, after: usize) -> u64 {
        self.row(before)[after]
    }

    /// How often each activity, and last the end, directly follows `before`.
    #[inline]
    pub fn row(&self, before: usize) -> &[u64] {
        &self.counts[before * (self.boundary + 1)..][..=self.boundary]
    }
}
