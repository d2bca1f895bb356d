//! The penalty for missing and extra tokens in the paper's Algorithm 1.

use crate::discovery::dependency::Pair;
use crate::log::Variants;
use crate::model::bits::Bits;
use crate::model::matrix::Matrix;

/// Where an observed pair occurs.
struct Sightings {
    from: usize,
    to: usize,
    /// Each variant that holds the pair, and the position just after its first occurrence there.
    places: Vec<(usize, usize)>,
    /// Every activity that comes after the pair in some trace.
    later: Bits,
}

/// An index of a log, so that a matrix costs only as much as the pairs that it lacks.
pub struct Penalty<'a> {
    log: &'a Variants,
    pairs: Vec<Sightings>,
}

impl<'a> Penalty<'a> {
    pub fn new(log: &'a Variants, observed: &[Pair]) -> Self {
        let none = Bits::zeros(log.activities().len());
        let unseen = |pair: &Pair| Sightings { from: pair.from, to: pair.to, places: Vec::new(), later: none.clone() };
        let mut pairs: Vec<Sightings> = observed.iter().map(unseen).collect();
        for (variant, (trace, _)) in log.iter().enumerate() {
            let mut later = none.clone();
            for (position, step) in trace.windows(2).enumerate().rev() {
                let index = observed.partition_point(|pair| (pair.from, pair.to) < (step[0].into(), step[1].into()));
                let pair = &mut pairs[index];
                pair.places.pop_if(|(seen_in, _)| *seen_in == variant);
                pair.places.push((variant, position + 2));
                pair.later.union_with(&later);
                later.set(step[1].into(), true);
            }
        }
        Self { log, pairs }
    }

    /// The penalty, in events.
    pub fn of(&self, matrix: &Matrix) -> f64 {
        let (mut missing, mut extra) = (0, full_columns(matrix));
        let (mut with_missing, mut with_extra) = (Bits::zeros(self.log.len()), Bits::zeros(self.log.len()));
        for pair in self.pairs.iter().filter(|pair| !matrix.get(pair.from, pair.to)) {
            let words = pair.later.words().iter().zip(matrix.row_words(pair.from)).zip(matrix.row_words(pair.to));
            let fed_twice = Bits::from_words(matrix.size(), words.map(|((later, a), b)| later & a & b).collect());
            let surplus = fed_twice.count_ones();
            (missing, extra) = (missing + 1, extra + surplus);
            for &(variant, after) in &pair.places {
                with_missing.set(variant, true);
                if surplus > 0 && !with_extra.get(variant) {
                    with_extra.set(variant, self.log.trace(variant)[after..].iter().any(|&z| fed_twice.get(z.into())));
                }
            }
        }
        let spread = |tokens: usize, variants: &Bits| {
            let affected: u64 = variants.ones().map(|variant| self.log.counts()[variant]).sum();
            tokens as f64 / (self.log.cases() - affected + 1) as f64
        };
        spread(missing, &with_missing) + spread(extra, &with_extra)
    }
}

/// The columns that are 1 in every row that is not empty, or 0 if all rows are.
fn full_columns(matrix: &Matrix) -> usize {
    let mut rows = (0..matrix.size()).map(|row| matrix.row_words(row)).filter(|row| row.iter().any(|&word| word != 0));
    let mut common = rows.next().unwrap_or_default().to_vec();
    rows.for_each(|row| common.iter_mut().zip(row).for_each(|(common, word)| *common &= word));
    Bits::from_words(matrix.size(), common).count_ones()
}
