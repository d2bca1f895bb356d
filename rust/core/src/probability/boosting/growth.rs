//! One tree, grown by Newton steps on histograms of the log loss.

use std::ops::{Add, Sub};

use smallvec::SmallVec;

use super::{BINS, Binned, Examples, NODES, SPLITS, Tree};

const LEARNING_RATE: f64 = 0.12;
/// Added to the curvature of every node, which draws the value of a small one towards zero.
const SHRINKAGE: f32 = 10.0;
/// The least curvature on either side of a split. A row has at most a quarter.
const LEAST_CURVATURE: f32 = 1.0;

/// The first and second derivatives of the log-likelihood, summed over some rows.
#[derive(Debug, Clone, Copy, Default)]
#[repr(C, align(8))]
struct Sums {
    slope: f32,
    curvature: f32,
}

impl Sums {
    fn step(self) -> f32 {
        self.slope / (self.curvature + SHRINKAGE)
    }

    fn gain(self) -> f32 {
        self.slope * self.step()
    }
}

impl Add for Sums {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { slope: self.slope + other.slope, curvature: self.curvature + other.curvature }
    }
}

impl Sub for Sums {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { slope: self.slope - other.slope, curvature: self.curvature - other.curvature }
    }
}

/// The sums of each bin of each feature.
type Histogram = Vec<[Sums; BINS]>;

struct Split {
    gain: f32,
    feature: usize,
    right: u64,
    right_sums: Sums,
}

pub struct Grower<'a> {
    pub examples: Examples<'a>,
    /// The bins that each feature uses.
    bins: Vec<usize>,
}

impl<'a> Grower<'a> {
    pub fn new(examples: Examples<'a>) -> Self {
        let mut highest = vec![0; examples.rows.width];
        for row in examples.rows.cells.chunks_exact(highest.len()) {
            highest.iter_mut().zip(row).for_each(|(highest, &bin)| *highest = bin.max(*highest));
        }
        Self { examples, bins: highest.into_iter().map(|bin| BINS.min(usize::from(bin) + 1)).collect() }
    }

    /// A tree that corrects the probability that each row of `sample` has so far.
    pub fn grow(&self, sample: &[(usize, f64)]) -> Tree {
        let Examples { rows: all, outcomes, .. } = self.examples;
        // A copy of the sample stays in the cache while each level of the tree goes over it.
        let mut cells = Vec::with_capacity(sample.len() * all.width);
        sample.iter().for_each(|&(row, _)| cells.extend_from_slice(all.row(row)));
        let derivatives = |(copy, &(row, chance)): (u32, &(usize, f64))| {
            let slope = f64::from(outcomes[row]) - chance;
            (copy, Sums { slope: slope as f32, curvature: (chance * (1.0 - chance)) as f32 })
        };
        let rows = (0..).zip(sample).map(derivatives).collect();
        let examples = Examples { rows: Binned { cells: &cells, ..all }, ..self.examples };
        Grower { examples, bins: self.bins.clone() }.tree_of(rows)
    }

    fn tree_of(&self, mut rows: Vec<(u32, Sums)>) -> Tree {
        let mut tree = Tree { features: [0; SPLITS], right: [0; SPLITS], values: [0.0; NODES] };
        let histogram = self.histogram(&rows);
        let total = histogram[0].iter().fold(Sums::default(), |total, &sums| total + sums);
        self.branch(&mut tree, 0, &mut rows, total, histogram);
        tree
    }

    /// Fills in `node` and all below it. A leaf needs only its `total`.
    fn branch(&self, tree: &mut Tree, node: usize, rows: &mut [(u32, Sums)], total: Sums, mut histogram: Histogram) {
        let Some(split) = self.best_split(&histogram, total) else {
            let leftmost = std::iter::successors(Some(node), |node| Some(2 * node + 1).filter(|&node| node < NODES));
            leftmost.for_each(|node| tree.values[node] = LEARNING_RATE * f64::from(total.step()));
            return;
        };
        (tree.features[node], tree.right[node]) = (split.feature as u32, split.right);
        let (first_child, totals) = (2 * node + 1, [total - split.right_sums, split.right_sums]);
        let sides = if first_child >= SPLITS {
            Default::default()
        } else {
            let boundary = self.partitioned(rows, &split);
            let (left, right) = rows.split_at_mut(boundary);
            let smaller = self.histogram(if left.len() < right.len() { left } else { right });
            for ((larger, smaller), &bins) in histogram.iter_mut().zip(&smaller).zip(&self.bins) {
                larger[..bins].iter_mut().zip(smaller).for_each(|(larger, smaller)| *larger = *larger - *smaller);
            }
            if left.len() < right.len() {
                [(left, smaller), (right, histogram)]
            } else {
                [(left, histogram), (right, smaller)]
            }
        };
        for ((child, (rows, histogram)), sums) in (first_child..).zip(sides).zip(totals) {
            self.branch(tree, child, rows, sums, histogram);
            tree.values[node] += tree.values[child] * f64::from(sums.curvature / total.curvature);
        }
    }

    /// Moves the rows that go left to the front, in their order, and counts them.
    fn partitioned(&self, rows: &mut [(u32, Sums)], split: &Split) -> usize {
        let (mut others, mut left) = (vec![(0, Sums::default()); rows.len()], 0);
        for index in 0..rows.len() {
            let row = rows[index];
            (rows[left], others[index - left]) = (row, row);
            let bin = self.examples.rows.row(row.0 as usize)[split.feature];
            left += (!split.right >> (bin % BINS as u8) & 1) as usize;
        }
        let right = &mut rows[left..];
        right.copy_from_slice(&others[..right.len()]);
        left
    }

    fn histogram(&self, rows: &[(u32, Sums)]) -> Histogram {
        let mut histogram = vec![[Sums::default(); BINS]; self.bins.len()];
        for &(row, sums) in rows {
            for (feature, &bin) in histogram.iter_mut().zip(self.examples.rows.row(row as usize)) {
                let cell = &mut feature[usize::from(bin) % BINS];
                *cell = *cell + sums;
            }
        }
        histogram
    }

    /// The bins of an unordered feature are tried in the order of their steps, which holds the best subset of them.
    fn best_split(&self, histogram: &Histogram, total: Sums) -> Option<Split> {
        let mut best = Split { gain: total.gain(), feature: 0, right: 0, right_sums: total };
        for (feature, sums) in histogram.iter().enumerate() {
            let mut bins =
                SmallVec::<[u8; BINS]>::from_buf_and_len(std::array::from_fn(|bin| bin as u8), self.bins[feature]);
            if self.examples.unordered[feature] {
                bins.retain(|bin| sums[usize::from(*bin)].curvature >= LEAST_CURVATURE);
                bins.sort_by(|&a, &b| sums[usize::from(a)].step().total_cmp(&sums[usize::from(b)].step()));
            }
            let (mut right, mut mask) = (Sums::default(), 0);
            for &bin in bins.iter().rev() {
                (right, mask) = (right + sums[usize::from(bin)], mask | 1 << bin);
                let left = total - right;
                if left.curvature < LEAST_CURVATURE {
                    break;
                }
                let gain = left.gain() + right.gain();
                if gain > best.gain && right.curvature >= LEAST_CURVATURE {
                    best = Split { gain, feature, right: mask, right_sums: right };
                }
            }
        }
        (best.right != 0).then_some(best)
    }
}
