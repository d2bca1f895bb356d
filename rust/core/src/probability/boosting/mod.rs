//! Gradient-boosted trees for the chance of an outcome, on features that are already cut into bins.
//!
//! The cases are dealt into folds. Each fold grows trees on the other cases and keeps as many as predict its own best,
//! so the probabilities are as confident as unseen cases justify. The forest is the mean of the folds.

mod growth;

use rand::RngExt;
use rayon::prelude::*;

use crate::{Error, Monitor, Result, random};
use growth::Grower;

/// The bins of a feature. A split is a set of them, one bit each.
pub const BINS: usize = 64;
/// The splits on the way to a leaf.
const DEPTH: usize = 5;
/// The splits of a tree. Node `i` has the children `2i + 1` and `2i + 2`.
pub const SPLITS: usize = (1 << DEPTH) - 1;
/// The splits and leaves of a tree.
pub const NODES: usize = 2 * SPLITS + 1;

const ROWS_AT_ONCE: usize = 64;
const FOLDS: usize = 4;
const MAX_TREES: usize = 400;
/// A fold stops after this many trees that did not predict its cases better.
const PATIENCE: usize = 12;
/// A tree is grown on half of the rows, and on at most this many.
const ROWS_PER_TREE: usize = 1 << 14;

/// Rows of binned features.
#[derive(Debug, Clone, Copy)]
pub struct Binned<'a> {
    /// Row after row.
    pub cells: &'a [u8],
    /// The number of features.
    pub width: usize,
}

impl<'a> Binned<'a> {
    fn row(&self, index: usize) -> &'a [u8] {
        &self.cells[index * self.width..][..self.width]
    }
}

/// A full binary tree. A split with no bins sends every row to the left.
#[derive(Debug, Clone)]
pub struct Tree {
    /// The feature that each split looks at.
    pub features: [u32; SPLITS],
    /// The bins that each split sends to the right.
    pub right: [u64; SPLITS],
    /// The log-odds that each leaf adds, and for a split the mean over the rows that reach it.
    pub values: [f64; NODES],
}

impl Tree {
    #[inline]
    fn child(&self, node: usize, row: &[u8]) -> usize {
        2 * node + 1 + (self.right[node] >> (row[self.features[node] as usize] % BINS as u8) & 1) as usize
    }

    #[inline]
    fn for_each_leaf(&self, rows: Binned, totals: &mut [f64], update: impl Fn(&mut f64, usize)) {
        // Walking several rows down together hides the wait for each step.
        for (totals, cells) in totals.chunks_mut(ROWS_AT_ONCE).zip(rows.cells.chunks(ROWS_AT_ONCE * rows.width)) {
            let (mut nodes, block) = ([0; ROWS_AT_ONCE], Binned { cells, ..rows });
            for _ in 0..DEPTH {
                for (row, node) in nodes[..totals.len()].iter_mut().enumerate() {
                    *node = self.child(*node, block.row(row));
                }
            }
            totals.iter_mut().zip(nodes).for_each(|(total, leaf)| update(total, leaf));
        }
    }
}

/// Log-odds as a constant and a sum of trees.
#[derive(Debug, Clone)]
pub struct Forest {
    /// The log-odds before any tree.
    pub base: f64,
    /// The trees of all folds.
    pub trees: Vec<Tree>,
}

/// What a forest learns from.
#[derive(Debug, Clone, Copy)]
pub struct Examples<'a> {
    /// One row a prefix.
    pub rows: Binned<'a>,
    /// For each feature, whether its bins have no order.
    pub unordered: &'a [bool],
    /// Whether the case of each row came to the outcome.
    pub outcomes: &'a [bool],
    /// The case of each row. The rows of a case are next to each other.
    pub cases: &'a [u32],
}

impl Forest {
    /// Grows the trees of every fold.
    pub fn fit(examples: Examples, seed: u64, monitor: &Monitor) -> Result<Self> {
        let Examples { rows, unordered, outcomes, cases } = examples;
        if rows.width != unordered.len()
            || rows.cells.len() != rows.width * cases.len()
            || outcomes.len() != cases.len()
        {
            return Err(Error::Option("the features, outcomes and cases do not match".into()));
        }
        // Dealing the cases of each outcome in rounds gives every fold its share of a rare one.
        let (mut waiting, mut folds) = ([Vec::new(), Vec::new()], Vec::with_capacity(cases.len()));
        let mut dealer = random::stream(seed, FOLDS as u64);
        for case in cases.chunk_by(|a, b| a == b) {
            let waiting = &mut waiting[usize::from(outcomes[folds.len()])];
            if waiting.is_empty() {
                waiting.extend(0..FOLDS);
            }
            let fold = waiting.swap_remove(dealer.random_range(0..waiting.len() as u32) as usize);
            folds.extend(case.iter().map(|_| fold));
        }
        let positive = outcomes.iter().filter(|&&outcome| outcome).count() as f64;
        let base = libm::log((positive + 0.5) / (outcomes.len() as f64 - positive + 0.5));
        monitor.begin(FOLDS as u64);
        let grown = (0..FOLDS).into_par_iter().with_max_len(1).map(|fold| {
            let (own, others): (Vec<_>, Vec<_>) = (0..cases.len()).partition(|&row| folds[row] == fold);
            let trees = boost(examples, base, &others, &own, random::stream(seed, fold as u64), monitor);
            monitor.advance(1);
            trees
        });
        let mut trees = grown.collect::<Result<Vec<_>>>()?.concat();
        trees.iter_mut().flat_map(|tree| &mut tree.values).for_each(|value| *value /= FOLDS as f64);
        Ok(Self { base, trees })
    }

    /// The probability for each row, and what each of its features adds to the log-odds on the way to the leaves.
    /// The second is left empty unless it is asked for.
    pub fn predict(&self, rows: Binned, with_effects: bool, monitor: &Monitor) -> Result<(Vec<f64>, Vec<f64>)> {
        if self.trees.iter().flat_map(|tree| tree.features).any(|feature| feature as usize >= rows.width) {
            return Err(Error::Model("the trees look at a feature that the predictor does not have".into()));
        }
        let blocks = rows.cells.par_chunks(256 * rows.width).map(|block| {
            monitor.check()?;
            let mut scores = vec![self.base; block.len() / rows.width];
            let mut effects = vec![0.0; if with_effects { block.len() } else { 0 }];
            for tree in &self.trees {
                tree.for_each_leaf(Binned { cells: block, ..rows }, &mut scores, |score, leaf| {
                    *score += tree.values[leaf]
                });
                for (effects, row) in effects.chunks_exact_mut(rows.width).zip(block.chunks_exact(rows.width)) {
                    (0..DEPTH).fold(0, |node, _| {
                        let child = tree.child(node, row);
                        effects[tree.features[node] as usize] += tree.values[child] - tree.values[node];
                        child
                    });
                }
            }
            Ok((scores.into_iter().map(|score| 1.0 / (1.0 + libm::exp(-score))).collect::<Vec<_>>(), effects))
        });
        let (chances, effects): (Vec<_>, Vec<_>) = blocks.collect::<Result<_>>()?;
        Ok((chances.concat(), effects.concat()))
    }
}

/// The trees, grown on the rows `training`, that give the least log loss on the rows `held_out`.
fn boost(
    examples: Examples,
    base: f64,
    training: &[usize],
    held_out: &[usize],
    mut random: random::Random,
    monitor: &Monitor,
) -> Result<Vec<Tree>> {
    let Examples { rows, outcomes, .. } = examples;
    // Odds in place of their logarithms spare an exponential for each row and tree.
    let mut odds = vec![libm::exp(base); outcomes.len()];
    let loss = |odds: &[f64]| -> f64 {
        let chance = |&row: &usize| [1.0, odds[row]][usize::from(outcomes[row])] / (1.0 + odds[row]);
        held_out.chunks(16).map(|rows| -libm::log(rows.iter().map(chance).product())).sum()
    };
    let (mut trees, mut best) = (Vec::new(), (loss(&odds), 0));
    let grower = Grower::new(examples);
    let stride = training.len().div_ceil(ROWS_PER_TREE).max(2);
    while trees.len() < MAX_TREES.min(best.1 + PATIENCE) {
        monitor.check()?;
        let sample =
            training.chunks(stride).filter_map(|rows| rows.get(random.random_range(0..stride as u32) as usize));
        let tree = grower.grow(sample.map(|&row| (row, odds[row] / (1.0 + odds[row]))));
        let factors = tree.values.map(libm::exp);
        tree.for_each_leaf(rows, &mut odds, |odds, leaf| *odds *= factors[leaf]);
        trees.push(tree);
        let loss = loss(&odds);
        if loss < best.0 {
            best = (loss, trees.len());
        }
    }
    trees.truncate(best.1);
    Ok(trees)
}
