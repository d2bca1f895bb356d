//! The dependency matrix: how strongly the log suggests that one activity causes another.

use rustc_hash::FxHashMap;

use crate::log::{Activity, Variants};

/// Two activities of which the second directly follows the first somewhere in the log. The code after the last
/// activity's stands for the start as `from`, and for the end as `to`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Pair {
    /// The first.
    pub from: usize,
    /// The second.
    pub to: usize,
    /// How often it happens.
    pub count: u64,
    /// How often the first directly follows the second, if they are two different activities.
    pub back: u64,
    /// How often the first comes straight back, as in a, b, a, if they differ.
    pub returns: u64,
    /// How often the second does, as in b, a, b.
    pub returns_back: u64,
}

impl Pair {
    /// The measure of the MoD-ProM paper, from 0 to 1.
    pub fn dependency(&self) -> f64 {
        if self.returns > 0 { self.short_loop() } else { self.count as f64 / (self.count + self.back + 1) as f64 }
    }

    /// From −1 to 1: how much more often this order occurs than the other.
    pub fn one_sidedness(&self) -> f64 {
        (self.count as f64 - self.back as f64) / (self.count + self.back + 1) as f64
    }

    /// From 0 to 1: how sure it is that the two form a loop of length two.
    pub fn short_loop(&self) -> f64 {
        let loops = self.returns + self.returns_back;
        loops as f64 / (loops + 1) as f64
    }
}

/// Every observed pair, those with the start and the end included, ascending.
pub fn observed_pairs(log: &Variants) -> Vec<Pair> {
    let boundary = log.activities().len();
    let mut counts = FxHashMap::<(u32, u32), [u64; 2]>::default();
    for (trace, cases) in log.iter() {
        let mut from = boundary as u32;
        for position in 0..=trace.len() {
            let code = |at: usize| trace.get(at).map(|&activity: &Activity| u32::from(activity));
            let to = code(position).unwrap_or(boundary as u32);
            let [count, returns] = counts.entry((from, to)).or_default();
            *count += cases;
            *returns += cases * u64::from(from != to && code(position + 1) == Some(from));
            from = to;
        }
    }
    let pair = |(&(from, to), &[count, returns]): (&(u32, u32), &[u64; 2])| {
        let reverse = counts.get(&(to, from)).filter(|_| from != to && (from.max(to) as usize) < boundary);
        let [back, returns_back] = reverse.copied().unwrap_or_default();
        Pair { from: from as usize, to: to as usize, count, back, returns, returns_back }
    };
    let mut pairs: Vec<Pair> = counts.iter().map(pair).collect();
    pairs.sort_unstable_by_key(|pair| (pair.from, pair.to));
    pairs
}
