//! What the variants alone say about activities and their pairs.

use rustc_hash::FxHashMap;

use crate::log::{Activity, Variants};
use crate::{Monitor, Result};

#[derive(Clone, Default)]
pub struct ActivityCounts {
    pub events: u64,
    pub cases: u64,
    pub starts: u64,
    pub ends: u64,
    pub repeating_cases: u64,
    pub immediate_repeats: u64,
    /// The last variant that held the activity, and the last that repeated it, counted from one.
    seen_in: [usize; 2],
}

impl ActivityCounts {
    /// By activity code.
    pub fn of(log: &Variants, monitor: &Monitor) -> Result<Vec<Self>> {
        let mut all = vec![Self::default(); log.activities().len()];
        for (variant, (trace, cases)) in (1..).zip(log.iter()) {
            monitor.check()?;
            let (Some(&first), Some(&last)) = (trace.first(), trace.last()) else { continue };
            all[first as usize].starts += cases;
            all[last as usize].ends += cases;
            let mut before = None;
            for &activity in trace {
                let counts = &mut all[activity as usize];
                let [is_held, is_repeated] = counts.seen_in.map(|seen| seen == variant);
                counts.events += cases;
                counts.cases += cases * u64::from(!is_held);
                counts.repeating_cases += cases * u64::from(is_held & !is_repeated);
                counts.immediate_repeats += cases * u64::from(before.replace(activity) == Some(activity));
                counts.seen_in = [variant, variant * usize::from(is_held)];
            }
        }
        Ok(all)
    }
}

pub struct Pair {
    pub activities: [Activity; 2],
    pub count: u64,
    pub cases: u64,
    seen_in: usize,
}

/// The activities that directly follow each other.
pub struct Pairs {
    pub all: Vec<Pair>,
    of_steps: Vec<u32>,
    offsets: Vec<usize>,
}

impl Pairs {
    pub fn of(log: &Variants, monitor: &Monitor) -> Result<Self> {
        let (mut all, mut of_steps, mut offsets) = (Vec::new(), Vec::with_capacity(log.steps()), vec![0]);
        let mut known = FxHashMap::<u32, u32>::default();
        for (variant, (trace, cases)) in log.iter().enumerate() {
            monitor.check()?;
            for step in trace.windows(2) {
                let index = *known.entry(u32::from(step[0]) << 16 | u32::from(step[1])).or_insert_with(|| {
                    all.push(Pair { activities: [step[0], step[1]], count: 0, cases: 0, seen_in: usize::MAX });
                    all.len() as u32 - 1
                });
                let pair = &mut all[index as usize];
                pair.count += cases;
                pair.cases += cases * u64::from(std::mem::replace(&mut pair.seen_in, variant) != variant);
                of_steps.push(index);
            }
            offsets.push(of_steps.len());
        }
        Ok(Self { all, of_steps, offsets })
    }

    /// The position in `all` of the pair that each event of a variant but the last begins.
    pub fn in_variant(&self, variant: usize) -> &[u32] {
        &self.of_steps[self.offsets[variant]..self.offsets[variant + 1]]
    }
}
