//! The paper's four measures of a causality matrix.

use super::penalty::Penalty;
use crate::Result;
use crate::discovery::dependency::{Pair, observed_pairs};
use crate::discovery::require_events;
use crate::log::Variants;
use crate::model::bits::Bits;
use crate::model::matrix::Matrix;

/// The four measures. Each is 1 at best.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scores {
    /// The share of events that start a case or follow an arc.
    pub completeness: f64,
    /// How often the activities that run at all are run.
    pub generalization: f64,
    /// The share of observed pairs that are arcs, weighted by how often their source occurs.
    pub preciseness: f64,
    /// How near the number of arcs is to the number of observed pairs.
    pub simplicity: f64,
}

/// What the measures need to know of a log.
pub struct Measures<'a> {
    pairs: Vec<Pair>,
    starts: Vec<u64>,
    occurrences: Vec<u64>,
    events: u64,
    penalty: Option<Penalty<'a>>,
}

impl<'a> Measures<'a> {
    /// Counts `log`. With `penalty`, completeness is lowered for missing and extra tokens.
    pub fn new(log: &'a Variants, penalty: bool) -> Result<Self> {
        require_events(log)?;
        let (mut starts, mut occurrences) = (vec![0; log.activities().len()], vec![0; log.activities().len()]);
        for (trace, cases) in log.iter() {
            trace.iter().take(1).for_each(|&first| starts[first as usize] += cases);
            trace.iter().for_each(|&activity| occurrences[activity as usize] += cases);
        }
        let mut pairs = observed_pairs(log);
        pairs.retain(|pair| pair.from.max(pair.to) < starts.len());
        let penalty = penalty.then(|| Penalty::new(log, &pairs));
        Ok(Self { pairs, starts, occurrences, events: log.events(), penalty })
    }

    /// The observed pairs, ascending. A genome has one bit for each: no other arc can start at 1 or ever become it.
    pub fn pairs(&self) -> &[Pair] {
        &self.pairs
    }

    /// The matrix that a genome stands for.
    pub fn matrix(&self, genome: &Bits) -> Matrix {
        Matrix::from_arcs(self.starts.len(), genome.ones().map(|pair| (self.pairs[pair].from, self.pairs[pair].to)))
    }

    /// The completeness and the generalization of a genome.
    pub fn objectives(&self, genome: &Bits) -> [f64; 2] {
        let penalty = self.penalty.as_ref().map_or(0.0, |penalty| penalty.of(&self.matrix(genome)));
        self.completeness_and_generalization(genome, penalty)
    }

    /// All four measures of any matrix over the log's activities.
    pub fn scores(&self, matrix: &Matrix) -> Scores {
        let genome = Bits::from_fn(self.pairs.len(), |pair| matrix.get(self.pairs[pair].from, self.pairs[pair].to));
        let penalty = self.penalty.as_ref().map_or(0.0, |penalty| penalty.of(matrix));
        let [completeness, generalization] = self.completeness_and_generalization(&genome, penalty);

        let visits = |pair: usize| self.occurrences[self.pairs[pair].from] as f64;
        let (arcs, observed) = (matrix.count_arcs(), self.pairs.len());
        let preciseness = match observed {
            0 => 1.0,
            _ => genome.ones().map(visits).fold(0.0, |sum, v| sum + v) / (0..observed).map(visits).sum::<f64>(),
        };
        let simplicity = match (arcs, observed) {
            (0, _) | (_, 0) => f64::from(arcs == observed),
            _ => 1.0 / (1.0 + (0.5 / arcs as f64 - 0.5 / observed as f64).abs()),
        };
        Scores { completeness, generalization, preciseness, simplicity }
    }

    fn completeness_and_generalization(&self, genome: &Bits, penalty: f64) -> [f64; 2] {
        let mut executions = self.starts.clone();
        genome.ones().for_each(|pair| executions[self.pairs[pair].to] += self.pairs[pair].count);
        // Adding in sorted order makes matrices with the same executions tie exactly, whichever activity has which.
        executions.sort_unstable();
        let rarity: f64 = executions.iter().filter(|&&count| count > 0).map(|&count| 1.0 / (count as f64).sqrt()).sum();
        let parsed = executions.iter().sum::<u64>() as f64;
        [(parsed - penalty) / self.events as f64, 1.0 - rarity / executions.len() as f64]
    }
}
