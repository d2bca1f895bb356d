//! The observed pairs of a log, as the arcs from which a causal net may choose.

use std::collections::BinaryHeap;

use crate::Result;
use crate::discovery::dependency::{Pair, observed_pairs};
use crate::discovery::require_events;
use crate::log::Variants;
use crate::model::bits::Bits;

/// The side of a node on which its arcs leave.
pub const SPLIT: usize = 0;
/// The side on which they arrive.
pub const JOIN: usize = 1;

/// The nodes are the activities and one more, which is the start on its split side and the end on its join side.
pub struct Graph {
    pub pairs: Vec<Pair>,
    /// For each node and side, its pairs, the most frequent first.
    pub around: Vec<[Vec<usize>; 2]>,
    /// How often each node occurs.
    pub occurrences: Vec<u64>,
}

impl Graph {
    pub fn of(log: &Variants) -> Result<Self> {
        require_events(log)?;
        let pairs = observed_pairs(log);
        let mut around = vec![[Vec::new(), Vec::new()]; log.activities().len() + 1];
        let mut occurrences = vec![0; around.len()];
        let mut order: Vec<usize> = (0..pairs.len()).collect();
        order.sort_by_key(|&pair| std::cmp::Reverse(pairs[pair].count));
        for pair in order {
            around[pairs[pair].from][SPLIT].push(pair);
            around[pairs[pair].to][JOIN].push(pair);
            occurrences[pairs[pair].from] += pairs[pair].count;
        }
        Ok(Self { pairs, around, occurrences })
    }

    pub fn boundary(&self) -> usize {
        self.around.len() - 1
    }

    /// The node that a pair leads to, seen from this side of its other node.
    pub fn beyond(&self, pair: usize, side: usize) -> usize {
        [self.pairs[pair].to, self.pairs[pair].from][side]
    }

    pub fn find(&self, from: usize, to: usize) -> Option<usize> {
        self.pairs.binary_search_by_key(&(from, to), |pair| (pair.from, pair.to)).ok()
    }

    /// The two directions of each pair of activities that occurs in both orders.
    pub fn two_way(&self) -> impl Iterator<Item = [usize; 2]> {
        let ascending = self.pairs.iter().enumerate().filter(|(_, pair)| pair.from < pair.to && pair.back > 0);
        ascending.filter_map(|(forth, pair)| Some([forth, self.find(pair.to, pair.from)?]))
    }

    /// Adds the most one-sided pairs to `arcs` that put every activity on a way from the start to the end.
    pub fn connect(&self, arcs: &mut Bits) {
        let (mut pending, mut offers) = (Vec::with_capacity(self.around.len()), BinaryHeap::new());
        for side in [SPLIT, JOIN] {
            let mut reached = Bits::from_ones(self.around.len(), [self.boundary()]);
            pending.push(self.boundary());
            loop {
                while let Some(node) = pending.pop() {
                    for &pair in &self.around[node][side] {
                        let next = self.beyond(pair, side);
                        if reached.get(next) {
                            continue;
                        }
                        if arcs.get(pair) {
                            reached.set(next, true);
                            pending.push(next);
                        } else {
                            // Positive floats are in the order of their bits.
                            offers.push(((1.0 + self.pairs[pair].one_sidedness()).to_bits(), pair));
                        }
                    }
                }
                if reached.count_ones() == reached.len() {
                    offers.clear();
                }
                let Some((_, pair)) = offers.pop() else { break };
                let next = self.beyond(pair, side);
                if !reached.get(next) {
                    arcs.set(pair, true);
                    reached.set(next, true);
                    pending.push(next);
                }
            }
        }
    }
}
