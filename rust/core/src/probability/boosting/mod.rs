//! Gradient-boosted trees for the chance of an outcome, on features that are already cut into bins.
//!
//! The cases are dealt into folds. Each fold grows trees on the other cases and keeps as many as predict its own best,
//! so the probabilities are as confident as unseen cases justify. The forest is the mean of the folds.

mod growth;

use rand::RngExt;
use rayon::prelude::*;

use crate::vectors::vectorised;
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

const ROWS_AT_ONCE: usize = 512;
const FOLDS: usize = 4;
const MAX_TREES: usize = 400;
/// A fold stops after this many trees that did not predict its cases better.
const PATIENCE: usize = 12;
/// A tree is grown on half of the rows, and on at most this many.
const ROWS_PER_TREE: usize = 1 << 14;

/// A byte for each row of a block.
type Lanes = [u8; ROWS_AT_ONCE];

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

    /// For each block of rows, the bins of each feature.
    fn blocks(&self) -> Vec<Lanes> {
        let block = |cells: &'a [u8]| {
            let bin =
                move |row: usize, feature| cells.get(row * self.width + feature).map_or(0, |bin| bin % BINS as u8);
            (0..self.width).map(move |feature| std::array::from_fn(|row| bin(row, feature)))
        };
        self.cells.par_chunks(ROWS_AT_ONCE * self.width).flat_map_iter(block).collect()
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
    /// The leaf of each row of a block, which holds the bins of each feature. Every split looks at all rows, in vectors.
    #[inline(always)]
    fn leaves(&self, block: &[Lanes]) -> Lanes {
        let mut nodes = [0; ROWS_AT_ONCE];
        for (split, (&feature, &right)) in (0..).zip(self.features.iter().zip(&self.right)) {
            let (lowest, count) = (right.trailing_zeros() as u8, right.count_ones() as u8);
            let bins = &block[feature as usize];
            if right == 0 || lowest + count + right.leading_zeros() as u8 == 64 {
                descend(&mut nodes, split, bins, |bin| bin.wrapping_sub(lowest) < count);
            } else {
                descend(&mut nodes, split, bins, |bin| right >> (bin % BINS as u8) & 1 == 1);
            }
        }
        nodes
    }

    /// Updates the total of each row of `blocks`, which have `width` features, with its leaf.
    fn for_each_leaf(
        &self,
        blocks: &[Lanes],
        width: usize,
        totals: &mut [f64],
        mut update: impl FnMut(&mut f64, usize),
    ) {
        vectorised(
            #[inline(always)]
            || {
                for (totals, block) in totals.chunks_mut(ROWS_AT_ONCE).zip(blocks.chunks_exact(width)) {
                    totals.iter_mut().zip(&self.leaves(block)).for_each(|(total, &leaf)| update(total, leaf.into()));
                }
            },
        );
    }
}

/// Moves the rows that are at `split` to one of its children.
#[inline(always)]
fn descend(nodes: &mut Lanes, split: u8, bins: &Lanes, goes_right: impl Fn(u8) -> bool) {
    for (node, &bin) in nodes.iter_mut().zip(bins) {
        *node += u8::from(*node == split) * (split + 1 + u8::from(goes_right(bin)));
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
        let (grower, blocks) = (Grower::new(examples), rows.blocks());
        monitor.begin(FOLDS as u64);
        let grown = (0..FOLDS).into_par_iter().with_max_len(1).map(|fold| {
            let (own, others): (Vec<_>, Vec<_>) = (0..cases.len()).partition(|&row| folds[row] == fold);
            let trees = boost(&grower, &blocks, base, &others, &own, random::stream(seed, fold as u64), monitor);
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
        let parts = rows.cells.par_chunks(ROWS_AT_ONCE * rows.width).map(|cells| {
            monitor.check()?;
            let (blocks, mut scores) = (Binned { cells, ..rows }.blocks(), vec![self.base; cells.len() / rows.width]);
            let mut effects = vec![0.0; if with_effects { cells.len() } else { 0 }];
            for tree in &self.trees {
                let mut rows_of_effects = effects.chunks_exact_mut(rows.width);
                tree.for_each_leaf(&blocks, rows.width, &mut scores, |score, leaf| {
                    *score += tree.values[leaf];
                    if let Some(effects) = rows_of_effects.next() {
                        let on_the_way = |height: usize| ((leaf + 1) >> height) - 1;
                        for (node, child) in (0..DEPTH).rev().map(|height| (on_the_way(height + 1), on_the_way(height)))
                        {
                            effects[tree.features[node] as usize] += tree.values[child] - tree.values[node];
                        }
                    }
                });
            }
            Ok((scores.into_iter().map(|score| 1.0 / (1.0 + libm::exp(-score))).collect::<Vec<_>>(), effects))
        });
        let (chances, effects): (Vec<_>, Vec<_>) = parts.collect::<Result<_>>()?;
        Ok((chances.concat(), effects.concat()))
    }
}

/// The trees, grown on the rows `training`, that give the least log loss on the rows `held_out`.
fn boost(
    grower: &Grower,
    blocks: &[Lanes],
    base: f64,
    training: &[usize],
    held_out: &[usize],
    mut random: random::Random,
    monitor: &Monitor,
) -> Result<Vec<Tree>> {
    let Examples { rows, outcomes, .. } = grower.examples;
    // Odds in place of their logarithms spare an exponential for each row and tree.
    let mut odds = vec![libm::exp(base); outcomes.len()];
    let loss = |odds: &[f64]| -> f64 {
        let chance = |&row: &usize| [1.0, odds[row]][usize::from(outcomes[row])] / (1.0 + odds[row]);
        held_out.chunks(16).map(|rows| -libm::log(rows.iter().map(chance).product())).sum()
    };
    let (mut trees, mut best) = (Vec::new(), (loss(&odds), 0));
    let stride = training.len().div_ceil(ROWS_PER_TREE).max(2);
    while trees.len() < MAX_TREES.min(best.1 + PATIENCE) {
        monitor.check()?;
        let sample =
            training.chunks(stride).filter_map(|rows| rows.get(random.random_range(0..stride as u32) as usize));
        let tree = grower.grow(&sample.map(|&row| (row, odds[row] / (1.0 + odds[row]))).collect::<Vec<_>>());
        let factors = tree.values.map(libm::exp);
        tree.for_each_leaf(blocks, rows.width, &mut odds, |odds, leaf| *odds *= factors[leaf]);
        trees.push(tree);
        let loss = loss(&odds);
        if loss < best.0 {
            best = (loss, trees.len());
        }
    }
    trees.truncate(best.1);
    Ok(trees)
}
