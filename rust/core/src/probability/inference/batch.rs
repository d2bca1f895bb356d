//! The marginals of many rows of evidence.

use std::sync::Arc;

use rayon::prelude::*;

use super::circuit::Circuit;
use super::plan::Plan;
use super::query::{Joint, check_targets};
use super::sweep::{Goal, Swept, sweep};
use crate::probability::{Network, Rows, State, UNOBSERVED};
use crate::{Error, Monitor, Result};

/// About what planning one query costs for each node of the network, in terms of a circuit.
const PLANNING_TERMS_PER_NODE: f64 = 100.0;
/// The columns that are filled together: a cache line of each row.
const COLUMN_GROUP: usize = 8;

/// The answers for some rows of evidence.
#[derive(Debug)]
pub struct Posteriors {
    /// The natural logarithm of the probability of each row. Minus infinity marks an impossible one.
    pub log_evidence: Vec<f64>,
    /// For each state of each target, its posterior in each row. It is zero in an impossible row.
    pub marginals: Vec<f64>,
}

/// Answers each row of `cells`, which has one column a node.
pub fn posteriors(network: &Network, cells: &[State], targets: &[usize], monitor: &Monitor) -> Result<Posteriors> {
    check_targets(network, targets)?;
    let shape = network.shape();
    let (rows, positions) = Rows::merge(shape.sizes(), cells, None)?;
    let mut involved = rows.observed_nodes();
    targets.iter().for_each(|&node| involved[node] = true);
    let swept = match circuit_for(network, shape.with_ancestors(involved), &rows, targets, monitor)? {
        Some(circuit) => sweep(&circuit, network.parameters(), &rows, Goal::Marginals(targets), monitor)?,
        None => one_by_one(network, &rows, targets, monitor)?,
    };

    let width: usize = targets.iter().map(|&node| shape.sizes()[node]).sum();
    let mut marginals = vec![0.0; width * positions.len()];
    let groups = marginals.par_chunks_mut((COLUMN_GROUP * positions.len()).max(1)).enumerate();
    groups.with_min_len(100_000 / (COLUMN_GROUP * positions.len()).max(1)).try_for_each(|(group, columns)| {
        let count = columns.len() / positions.len();
        for (row, &position) in positions.iter().enumerate() {
            let answers = &swept.marginals[position as usize * width + group * COLUMN_GROUP..][..count];
            answers.iter().enumerate().for_each(|(column, &answer)| columns[column * positions.len() + row] = answer);
        }
        monitor.check()
    })?;
    let log_evidence = positions.iter().map(|&position| swept.log_evidence[position as usize]).collect();
    Ok(Posteriors { log_evidence, marginals })
}

/// The circuit over the `included` nodes, unless it is too large or separate queries cost less.
fn circuit_for(
    network: &Network,
    included: Vec<bool>,
    rows: &Rows,
    targets: &[usize],
    monitor: &Monitor,
) -> Result<Option<Arc<Circuit>>> {
    if let Some(circuit) = network.cache.get(&included) {
        return Ok(Some(circuit));
    }
    let shape = network.shape();
    let plan = match Circuit::plan(shape, &included, &vec![UNOBSERVED; shape.nodes()], monitor) {
        Err(Error::Limit(_)) => return Ok(None),
        planned => planned?,
    };
    if separate_queries_cost_less(network, &plan, rows, targets, monitor) {
        return Ok(None);
    }
    let circuit = Arc::new(Circuit::record(network, &plan, monitor)?);
    network.cache.set(included, circuit.clone());
    Ok(Some(circuit))
}

fn separate_queries_cost_less(
    network: &Network,
    plan: &Plan,
    rows: &Rows,
    targets: &[usize],
    monitor: &Monitor,
) -> bool {
    let planning = (rows.len() * (targets.len() + 1) * network.shape().nodes()) as f64 * PLANNING_TERMS_PER_NODE;
    let mut work = planning;
    let mut queries =
        rows.iter().flat_map(|(row, _)| [&[][..]].into_iter().chain(targets.chunks(1)).map(move |t| (row, t)));
    work < plan.terms
        && queries.all(|(row, target)| {
            work += Joint::plan(network, target, row, monitor).map_or(f64::INFINITY, |joint| joint.work());
            work < plan.terms
        })
}

/// A query of its own for each row and target, which needs only their ancestors.
/// Each may take all the memory that is allowed, so they run one after the other.
fn one_by_one(network: &Network, rows: &Rows, targets: &[usize], monitor: &Monitor) -> Result<Swept> {
    let mut swept = Swept::default();
    for (row, _) in rows.iter() {
        let evidence = Joint::plan(network, &[], row, monitor)?.evidence(monitor)?;
        swept.log_evidence.push(evidence.ln().min(0.0));
        for &target in targets {
            swept.marginals.extend(if evidence.is_zero() {
                vec![0.0; network.shape().sizes()[target]]
            } else {
                Joint::plan(network, &[target], row, monitor)?.answer(monitor)?
            });
        }
    }
    Ok(swept)
}
