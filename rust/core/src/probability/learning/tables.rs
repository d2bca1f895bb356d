//! The tables of a given graph: by counting, and by expectation maximisation (EM) where rows are incomplete.

use std::sync::Arc;

use rand::RngExt;

use crate::probability::inference::circuit::{Circuit, UNSETTLED};
use crate::probability::inference::sweep::{Goal, sweep};
use crate::probability::{Network, Rows, Shape, State, UNOBSERVED};
use crate::{Error, Monitor, Result, random};

const PRESENT: State = 1;

/// How tables are estimated.
#[derive(Debug, Clone)]
pub struct Estimator {
    /// The imaginary cases that are spread evenly over each table. Zero gives maximum likelihood.
    pub smoothing: f64,
    /// For each node, whether it is an activity. A table row without cases makes one absent, and others uniform.
    pub activities: Vec<bool>,
    /// Pairs of activities, joined by an edge, that stay impossible together unless a row holds both.
    pub exclusive: Vec<(usize, usize)>,
    /// The most rounds of EM.
    pub rounds: usize,
    /// EM stops when a round raises the log-likelihood of a case by less than this.
    pub tolerance: f64,
    /// Breaks the symmetry among the states of a node that is never observed.
    pub seed: u64,
}

/// A network with the mean log-likelihood of a case before the first round of EM and after each.
/// Complete rows take no round, and give one figure.
#[derive(Debug)]
pub struct Fitted {
    /// The result.
    pub network: Network,
    /// It never falls.
    pub history: Vec<f64>,
}

impl Estimator {
    /// Fits the tables. EM starts from the rows in which a whole family is observed.
    pub fn fit(&self, shape: Arc<Shape>, rows: &Rows, monitor: &Monitor) -> Result<Fitted> {
        let (counts, allowed) = (count(&shape, rows, monitor)?, self.allowed_entries(&shape, rows));
        if rows.is_complete() {
            let parameters = self.estimate(&shape, &counts, &allowed, self.smoothing);
            let history = vec![log_likelihood(&counts, &parameters) / rows.total_weight()];
            return Ok(Fitted { network: Network::new(shape, parameters)?, history });
        }
        let (mut counts, observed, mut random) = (counts, rows.observed_nodes().0, random::stream(self.seed, 0));
        for node in (0..shape.nodes()).filter(|&node| shape.family(node).any(|member| !observed[member])) {
            shape.table(node).filter(|&entry| allowed[entry]).for_each(|entry| counts[entry] = random.random());
        }
        let start = self.estimate(&shape, &counts, &allowed, self.smoothing.max(1.0));
        self.maximise(shape, start, &allowed, rows, monitor)
    }

    /// Fits the tables of `network` again. EM starts from those that it has.
    pub fn refit(&self, network: &Network, rows: &Rows, monitor: &Monitor) -> Result<Fitted> {
        let shape = network.shape().clone();
        if rows.is_complete() {
            return self.fit(shape, rows, monitor);
        }
        let allowed = self.allowed_entries(&shape, rows);
        self.maximise(shape, network.parameters().to_vec(), &allowed, rows, monitor)
    }

    fn maximise(
        &self,
        shape: Arc<Shape>,
        mut parameters: Vec<f64>,
        allowed: &[bool],
        rows: &Rows,
        monitor: &Monitor,
    ) -> Result<Fitted> {
        let (complete, incomplete) = rows.by_completeness();
        let known = count(&shape, &complete, monitor)?;
        // A circuit leaves out the parameters that are 0 or 1, and EM needs the counts of all.
        let circuit = Circuit::record(
            &shape,
            &vec![UNSETTLED; parameters.len()],
            &Circuit::plan_whole(&shape, monitor)?,
            monitor,
        )?;
        let expect = |parameters: &[f64]| -> Result<(f64, Vec<f64>)> {
            let mut swept = sweep(&circuit, parameters, &incomplete, Goal::Counts, &mut [], monitor)?;
            swept.counts.iter_mut().zip(&known).for_each(|(count, known)| *count += known);
            let partial: f64 = swept.log_evidence.iter().zip(incomplete.weights()).map(|(log, n)| log * n).sum();
            Ok(((partial + log_likelihood(&known, parameters)) / rows.total_weight(), swept.counts))
        };

        let (mut likelihood, mut counts) = expect(&parameters)?;
        if likelihood == f64::NEG_INFINITY {
            return Err(Error::ImpossibleEvidence(
                "a case is impossible under the tables that EM starts from; fit a new network with these edges".into(),
            ));
        }
        let mut history = vec![likelihood];
        monitor.begin(self.rounds as u64);
        for _ in 0..self.rounds {
            let next = self.estimate(&shape, &counts, allowed, self.smoothing);
            let before = likelihood;
            (likelihood, counts) = expect(&next)?;
            // Near the optimum, smoothing or rounding can trade a little likelihood away.
            if likelihood >= before {
                parameters = next;
                history.push(likelihood);
            }
            if likelihood - before < self.tolerance {
                break;
            }
            monitor.advance(1);
        }
        Ok(Fitted { network: Network::new(shape, parameters)?, history })
    }

    /// For each parameter, whether smoothing may make it possible.
    fn allowed_entries(&self, shape: &Shape, rows: &Rows) -> Vec<bool> {
        let mut allowed = vec![true; shape.parameters()];
        let is_unrefuted = |&&(a, b): &&(usize, usize)| !rows.iter().any(|(row, _)| [row[a], row[b]] == [PRESENT; 2]);
        for &(a, b) in self.exclusive.iter().filter(is_unrefuted) {
            for (parent, child) in [(a, b), (b, a)] {
                let Some((_, stride)) = shape.strides(child).find(|&(axis, _)| axis == parent) else { continue };
                for (index, entry) in allowed[shape.table(child)].iter_mut().enumerate() {
                    *entry &= [index / stride % 2, index % 2] != [usize::from(PRESENT); 2];
                }
            }
        }
        allowed
    }

    fn estimate(&self, shape: &Shape, counts: &[f64], allowed: &[bool], smoothing: f64) -> Vec<f64> {
        let mut parameters = Vec::with_capacity(counts.len());
        for (node, &size) in shape.sizes().iter().enumerate() {
            let (table, prior) = (shape.table(node), smoothing / shape.table(node).len() as f64);
            parameters.extend(table.clone().map(|entry| counts[entry] + if allowed[entry] { prior } else { 0.0 }));
            for row in parameters[table].chunks_exact_mut(size) {
                let total: f64 = row.iter().sum();
                if total > 0.0 {
                    row.iter_mut().for_each(|entry| *entry /= total);
                } else if self.activities[node] {
                    row[0] = 1.0;
                } else {
                    row.fill(1.0 / size as f64);
                }
            }
        }
        parameters
    }
}

/// The cases of each parameter, among the rows that observe its whole family.
fn count(shape: &Shape, rows: &Rows, monitor: &Monitor) -> Result<Vec<f64>> {
    let mut counts = vec![0.0; shape.parameters()];
    for (row, weight) in rows.iter() {
        monitor.check()?;
        for (node, &state) in row.iter().enumerate().filter(|(_, state)| **state != UNOBSERVED) {
            if let Some(first) = shape.table_row(node, row) {
                counts[first + usize::from(state)] += weight;
            }
        }
    }
    Ok(counts)
}

fn log_likelihood(counts: &[f64], parameters: &[f64]) -> f64 {
    counts.iter().zip(parameters).filter(|(count, _)| **count > 0.0).map(|(count, &p)| count * libm::log(p)).sum()
}
