//! How well a set of parents explains a node, from the counts of its table.

use std::cell::OnceCell;

/// Counts below this that are whole numbers have their term computed once.
const TABULATED: usize = 64;

/// A score for graphs that is a sum over their nodes.
#[derive(Debug, Clone, Copy)]
pub enum Score {
    /// The marginal likelihood under a uniform Dirichlet prior that is worth one case.
    Bdeu,
    /// The log-likelihood, less half the logarithm of the cases for each free parameter.
    Bic,
}

/// Scores tables with a given number of rows and states.
pub struct Scorer {
    states: usize,
    of_cell: Term,
    of_row: Term,
    /// What a table of this size costs, whatever its counts.
    penalty: f64,
}

impl Scorer {
    pub fn new(score: Score, rows: f64, states: usize, cases: f64) -> Self {
        let (of_cell, of_row) = (Term::new(score, 1.0 / (rows * states as f64)), Term::new(score, 1.0 / rows));
        let penalty = match score {
            Score::Bdeu => 0.0,
            Score::Bic => 0.5 * libm::log(cases) * rows * (states - 1) as f64,
        };
        Self { states, of_cell, of_row, penalty }
    }

    /// The score of a table, whose rows may come in any order.
    pub fn of(&self, counts: &[f64]) -> f64 {
        let row = |row: &[f64]| row.iter().map(|&n| self.of_cell.at(n)).sum::<f64>() - self.of_row.at(row.iter().sum());
        counts.chunks_exact(self.states).map(row).sum::<f64>() - self.penalty
    }
}

/// What one count contributes: both scores are the terms of the cells less those of the row totals.
struct Term {
    score: Score,
    prior: f64,
    of_prior: f64,
    small: [OnceCell<f64>; TABULATED],
}

impl Term {
    fn new(score: Score, prior: f64) -> Self {
        Self { score, prior, of_prior: libm::lgamma(prior), small: [const { OnceCell::new() }; TABULATED] }
    }

    #[inline]
    fn at(&self, count: f64) -> f64 {
        let whole = count as usize;
        if whole < TABULATED && whole as f64 == count {
            *self.small[whole].get_or_init(|| self.computed(count))
        } else {
            self.computed(count)
        }
    }

    fn computed(&self, count: f64) -> f64 {
        match self.score {
            _ if count == 0.0 => 0.0,
            Score::Bdeu => libm::lgamma(self.prior + count) - self.of_prior,
            Score::Bic => count * libm::log(count),
        }
    }
}
