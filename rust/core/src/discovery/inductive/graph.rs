//! The directly-follows graph of a sublog as bit matrices, searched a word at a time.

use rustc_hash::FxHashMap;

use crate::discovery::sublog::Sublog;
use crate::log::Activity;
use crate::model::bits::Bits;
use crate::model::matrix::Matrix;
use crate::model::words::WORD;
use crate::model::words::take;

/// Stands for the start as a source and for the end as a target.
pub const BOUNDARY: Activity = Activity::MAX;

/// A source and a target, either of which may be [`BOUNDARY`].
pub type Pair = (Activity, Activity);

#[derive(Clone)]
pub struct Graph {
    /// The activities that count. Arcs at the others are ignored.
    pub nodes: Bits,
    pub starts: Bits,
    pub ends: Bits,
    pub forward: Matrix,
    pub backward: Matrix,
}

impl Graph {
    /// Every pair of `log`.
    pub fn of(log: &Sublog) -> Self {
        let mut graph = Self::unconnected(log.activities.len());
        for (trace, _) in log.iter() {
            for pair in pairs(trace) {
                if pair.0 == BOUNDARY || pair.1 == BOUNDARY || !graph.forward.get(pair.0.into(), pair.1.into()) {
                    graph.add(pair);
                }
            }
        }
        graph
    }

    /// The pairs of `log` that are more than `noise` times as frequent as the strongest pair from the same source.
    pub fn filtered(log: &Sublog, noise: f64) -> Self {
        let mut counts = FxHashMap::<Pair, u64>::default();
        for (trace, cases) in log.iter() {
            pairs(trace).for_each(|pair| *counts.entry(pair).or_default() += cases);
        }
        let size = log.activities.len();
        let row = |source: Activity| size.min(source.into());
        let mut strongest = vec![0; size + 1];
        for (&(source, _), &count) in &counts {
            strongest[row(source)] = count.max(strongest[row(source)]);
        }
        let mut graph = Self::unconnected(size);
        for (pair, count) in counts {
            let strongest = strongest[row(pair.0)];
            // Rare ends stay: each round of a busy loop would otherwise outvote the only way out of it.
            if count == strongest || count as f64 > noise * strongest as f64 || pair.1 == BOUNDARY {
                graph.add(pair);
            }
        }
        graph
    }

    /// The graph of the log without `activity`, given the pairs that its removal brings together.
    pub fn without(&self, activity: usize, bypasses: &[Pair]) -> Self {
        let mut graph = self.clone();
        for set in [&mut graph.nodes, &mut graph.starts, &mut graph.ends] {
            set.set(activity, false);
        }
        bypasses.iter().for_each(|&pair| graph.add(pair));
        graph
    }

    fn unconnected(size: usize) -> Self {
        let (none, arcs) = (Bits::zeros(size), Matrix::zeros(size));
        let nodes = Bits::from_fn(size, |_| true);
        Self { nodes, starts: none.clone(), ends: none, forward: arcs.clone(), backward: arcs }
    }

    fn add(&mut self, pair: Pair) {
        match pair {
            (BOUNDARY, BOUNDARY) => {}
            (BOUNDARY, first) => self.starts.set(first.into(), true),
            (last, BOUNDARY) => self.ends.set(last.into(), true),
            (before, after) => {
                self.forward.set(before.into(), after.into(), true);
                self.backward.set(after.into(), before.into(), true);
            }
        }
    }

    /// The groups of `nodes` that hang together. `linked` takes a word of successors and one of predecessors, and
    /// gives the neighbours. Each group grows from the first of `seeds` that is still free.
    pub fn groups(
        &self,
        nodes: &Bits,
        seeds: impl Iterator<Item = usize>,
        linked: impl Fn(u64, u64) -> u64,
    ) -> Vec<Vec<usize>> {
        let (mut free, mut left, mut groups) = (nodes.words().to_vec(), nodes.count_ones(), Vec::new());
        for seed in seeds {
            if !take(&mut free, seed) {
                continue;
            }
            let (mut group, mut visited) = (vec![seed], 0);
            while visited < group.len() && group.len() < left {
                let rows = self.forward.row_words(group[visited]).iter().zip(self.backward.row_words(group[visited]));
                for (position, (free, (&successors, &predecessors))) in free.iter_mut().zip(rows).enumerate() {
                    let mut found = *free & linked(successors, predecessors);
                    *free ^= found;
                    while found != 0 {
                        group.push(position * WORD + found.trailing_zeros() as usize);
                        found &= found - 1;
                    }
                }
                visited += 1;
            }
            left -= group.len();
            groups.push(group);
        }
        groups
    }

    /// The strongly connected components, each before those that it reaches. (Kosaraju's algorithm.)
    pub fn strong_components(&self) -> Vec<Vec<usize>> {
        let (mut free, mut path, mut finished) = (self.nodes.words().to_vec(), Vec::new(), Vec::new());
        for root in self.nodes.ones() {
            if take(&mut free, root) {
                path.push(root);
            }
            while let Some(&node) = path.last() {
                let words = free.iter().zip(self.forward.row_words(node)).map(|(free, next)| free & next);
                match words.enumerate().find(|&(_, word)| word != 0) {
                    Some((position, word)) => {
                        let next = position * WORD + word.trailing_zeros() as usize;
                        take(&mut free, next);
                        path.push(next);
                    }
                    None => finished.extend(path.pop()),
                }
            }
        }
        self.groups(&self.nodes, finished.into_iter().rev(), |_, predecessors| predecessors)
    }
}

/// For each activity, the further pairs that would become neighbours if it were left out of `log`.
pub fn bypasses(log: &Sublog, graph: &Graph) -> Vec<Vec<Pair>> {
    let mut bypasses = vec![Vec::new(); log.activities.len()];
    for (trace, _) in log.iter() {
        let (mut before, mut current) = (BOUNDARY, trace[0]);
        for &after in trace[1..].iter().chain([&BOUNDARY]) {
            if after != current {
                if before == BOUNDARY || after == BOUNDARY || !graph.forward.get(before.into(), after.into()) {
                    bypasses[current as usize].push((before, after));
                }
                (before, current) = (current, after);
            }
        }
    }
    bypasses
}

fn pairs(trace: &[Activity]) -> impl Iterator<Item = Pair> {
    let mut before = BOUNDARY;
    trace.iter().copied().chain([BOUNDARY]).map(move |after| (std::mem::replace(&mut before, after), after))
}
