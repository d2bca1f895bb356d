//! The order in which nodes are eliminated, which decides how large the tables of an elimination get.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rand::RngExt;

use crate::model::words::{WORD, holds, insert, ones, take};
use crate::{Monitor, Result, random};

/// A node with more neighbours than this cannot be eliminated yet, so its fill is not worth counting.
const MAX_DEGREE: usize = 48;
/// No memory holds a table with this many entries.
const HOPELESS_ENTRIES: f64 = 1e15;
/// One more order is tried for each time that the best so far costs this many entries a node.
const ENTRIES_PER_ATTEMPT: f64 = 1000.0;
const MAX_ATTEMPTS: u64 = 48;

/// Which nodes share a table, as a row of bits for each node.
#[derive(Debug, Clone)]
pub struct Graph {
    words: usize,
    bits: Vec<u64>,
}

/// An order of elimination, and the entries of all the tables that it sums over.
#[derive(Debug)]
pub struct Elimination {
    pub order: Vec<usize>,
    pub entries: f64,
}

#[derive(Clone, Copy)]
enum Heuristic {
    FewestNewEdges,
    LightestNewEdges,
    SmallestTable,
}

impl Graph {
    pub fn new(nodes: usize) -> Self {
        let words = nodes.div_ceil(WORD);
        Self { words, bits: vec![0; nodes * words] }
    }

    /// Makes the nodes of one table neighbours of each other.
    pub fn connect(&mut self, nodes: impl Iterator<Item = usize> + Clone) {
        for a in nodes.clone() {
            for b in nodes.clone().filter(|&b| b != a) {
                insert(&mut self.bits[a * self.words..], b);
            }
        }
    }

    /// The best of several greedy orders of `nodes`, with effort in proportion to what a better one could save.
    /// Its entries are infinite if none is feasible.
    pub fn best_elimination(&self, nodes: &[usize], sizes: &[usize], monitor: &Monitor) -> Result<Elimination> {
        let mut best = self.elimination(nodes, sizes, 0, f64::INFINITY, monitor)?;
        for attempt in 1..MAX_ATTEMPTS {
            let worthwhile = best.entries > attempt as f64 * ENTRIES_PER_ATTEMPT * (nodes.len() + 1) as f64;
            if !worthwhile || (best.entries.is_infinite() && attempt > 2) {
                break;
            }
            let other = self.elimination(nodes, sizes, attempt, best.entries, monitor)?;
            if other.entries < best.entries {
                best = other;
            }
        }
        Ok(best)
    }

    /// One greedy order, given up with infinite entries once they pass `bound`. The first three attempts are the plain
    /// heuristics, and later ones add noise to them.
    pub fn elimination(
        &self,
        nodes: &[usize],
        sizes: &[usize],
        attempt: u64,
        bound: f64,
        monitor: &Monitor,
    ) -> Result<Elimination> {
        let heuristics = [Heuristic::FewestNewEdges, Heuristic::LightestNewEdges, Heuristic::SmallestTable];
        let heuristic = heuristics[if attempt < 3 { attempt } else { attempt % 2 } as usize];
        let mut noise = random::stream(0, attempt);
        let mut neighbours = Vec::new();
        let mut priority = |graph: &Self, node: usize| {
            let (cost, table) = graph.cost(node, sizes, heuristic, &mut neighbours);
            let factor = if attempt < 3 { 1.0 } else { 1.0 + 0.5 * noise.random::<f64>() };
            ((cost * factor).to_bits(), table.to_bits())
        };

        let mut graph = self.clone();
        let mut current = vec![None; sizes.len()];
        let mut queue = BinaryHeap::with_capacity(2 * nodes.len());
        for &node in nodes {
            queue.push(Reverse((*current[node].insert(priority(&graph, node)), node)));
        }
        let mut found = Elimination { order: Vec::with_capacity(nodes.len()), entries: 0.0 };
        let mut affected = vec![0; self.words];
        while let Some(Reverse((key, node))) = queue.pop() {
            if current[node].take_if(|latest| *latest == key).is_none() {
                continue;
            }
            monitor.check()?;
            found.order.push(node);
            found.entries += f64::from_bits(key.1);
            if found.entries > bound.min(HOPELESS_ENTRIES) {
                found.entries = f64::INFINITY;
                break;
            }
            graph.remove(node, &mut affected);
            for other in ones(&affected) {
                if let Some(latest) = &mut current[other] {
                    *latest = priority(&graph, other);
                    queue.push(Reverse((*latest, other)));
                }
            }
        }
        Ok(found)
    }

    /// The entries of all the tables that eliminating every node in this order sums over.
    pub fn entries_along(mut self, order: &[usize], sizes: &[usize]) -> f64 {
        let mut affected = vec![0; self.words];
        let eliminate = |&node: &usize| {
            let table = ones(self.row(node)).fold(sizes[node] as f64, |entries, other| entries * sizes[other] as f64);
            self.remove(node, &mut affected);
            table
        };
        order.iter().map(eliminate).sum()
    }

    #[inline]
    fn row(&self, node: usize) -> &[u64] {
        &self.bits[node * self.words..][..self.words]
    }

    /// What the heuristic charges for eliminating `node` now, and the entries of the table that this would take.
    fn cost(&self, node: usize, sizes: &[usize], heuristic: Heuristic, neighbours: &mut Vec<usize>) -> (f64, f64) {
        neighbours.clear();
        neighbours.extend(ones(self.row(node)).take(MAX_DEGREE + 1));
        if neighbours.len() > MAX_DEGREE {
            return (f64::INFINITY, f64::INFINITY);
        }
        let table = neighbours.iter().fold(sizes[node] as f64, |entries, &other| entries * sizes[other] as f64);
        let new_edges = |weight: fn(usize, usize) -> usize| {
            let mut total = 0;
            for (index, &a) in neighbours.iter().enumerate() {
                let row = self.row(a);
                for &b in &neighbours[..index] {
                    total += usize::from(!holds(row, b)) * weight(sizes[a], sizes[b]);
                }
            }
            total as f64
        };
        let cost = match heuristic {
            Heuristic::FewestNewEdges => new_edges(|_, _| 1),
            Heuristic::LightestNewEdges => new_edges(|a, b| a * b),
            Heuristic::SmallestTable => table,
        };
        (cost, table)
    }

    /// Takes `node` out and connects its neighbours. Marks in `affected` the nodes whose cost may have changed.
    fn remove(&mut self, node: usize, affected: &mut [u64]) {
        let clique = smallvec::SmallVec::<[u64; 16]>::from_slice(self.row(node));
        let mut beside_one = smallvec::SmallVec::<[u64; 16]>::from_elem(0, self.words);
        affected.copy_from_slice(&clique);
        for other in ones(&clique) {
            let row = &mut self.bits[other * self.words..][..self.words];
            take(row, node);
            insert(row, other);
            if row.iter().zip(&clique).any(|(has, needs)| needs & !has != 0) {
                // A new edge changes the fill of whatever is beside both of its ends.
                for word in 0..self.words {
                    affected[word] |= beside_one[word] & row[word];
                    beside_one[word] |= row[word];
                    row[word] |= clique[word];
                }
            }
            take(row, other);
        }
    }
}
