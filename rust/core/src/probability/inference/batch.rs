//! The marginals of many rows of evidence.

use std::sync::Arc;

use rayon::prelude::*;

use super::circuit::Circuit;
use super::plan::Plan;
use super::query::{Joint, check_targets};
use super::sweep::{Goal, sweep};
use crate::probability::{Network, Rows, State};
use crate::{Error, Monitor, Result};

/// About what planning one query costs for each node of the network, in terms of a circuit.
const PLANNING_TERMS_PER_NODE: f64 = 100.0;
/// With fewer distinct rows than this, a circuit for the nodes that they all observe is not worth recording.
const LEAST_ROWS_FOR_GIVEN: usize = 16;
/// Such a circuit fetches its parameters for each row and keeps their zeros, so it must be this many times smaller.
const LEAST_GAIN_FOR_GIVEN: f64 = 4.0;
/// If rows come this often on average, the answers for the distinct ones are kept apart from the result.
const MANY_REPEATS: usize = 8;
/// The answers in the smallest page of memory, and in a huge one. Less than that is not worth a thread.
const PAGE: usize = 1 << 9;
const HUGE_PAGE: usize = 1 << 18;

/// Answers each row of `cells`, which has one column a node, and returns the natural logarithm of its probability.
/// `marginals` holds zeros, and gets for each state of each target its posterior in each row that is possible.
pub fn posteriors(
    network: &Network,
    cells: &[State],
    targets: &[usize],
    marginals: &mut [f64],
    monitor: &Monitor,
) -> Result<Vec<f64>> {
    check_targets(network, targets)?;
    let (rows, positions) = Rows::merge(network.shape().sizes(), cells, None, monitor)?;
    if rows.is_empty() {
        return Ok(Vec::new());
    }
    let answer = |columns: &mut [f64], height: usize| {
        let mut columns: Vec<_> = columns.chunks_exact_mut(height).collect();
        let Some(circuit) = circuit_for(network, &rows, targets, monitor)? else {
            return one_by_one(network, &rows, targets, &mut columns, monitor);
        };
        Ok(sweep(&circuit, network.parameters(), &rows, Goal::Marginals(targets), &mut columns, monitor)?.log_evidence)
    };
    let height = positions.len();
    let log_evidence = if rows.len() * MANY_REPEATS <= height {
        // Each page of the result is written once, while it is still in the cache from being cleared.
        let mut distinct = vec![0.0; marginals.len() / height * rows.len()];
        let log_evidence = answer(&mut distinct, rows.len())?;
        let columns = marginals.par_chunks_mut(height).zip(distinct.par_chunks(rows.len()));
        columns.with_min_len(HUGE_PAGE / height).try_for_each(|(column, distinct)| {
            column.iter_mut().zip(&positions).for_each(|(answer, &position)| *answer = distinct[position as usize]);
            monitor.check()
        })?;
        log_evidence
    } else {
        // All threads write to all columns, so they would otherwise each wait for the system to clear the same page.
        marginals.par_chunks_mut(HUGE_PAGE).try_for_each(|part| {
            part.iter_mut().step_by(PAGE).for_each(|answer| *answer = 0.0);
            monitor.check()
        })?;
        let log_evidence = answer(marginals, height)?;
        if rows.len() < height {
            // No row lies before its position, so going backwards overwrites nothing that is still needed.
            marginals.par_chunks_mut(height).with_min_len(HUGE_PAGE / height).try_for_each(|column| {
                positions.iter().enumerate().rev().for_each(|(row, &position)| column[row] = column[position as usize]);
                monitor.check()
            })?;
        }
        log_evidence
    };
    Ok(positions.iter().map(|&position| log_evidence[position as usize]).collect())
}

/// The circuit for these rows and targets, unless it is too large or separate queries cost less.
fn circuit_for(network: &Network, rows: &Rows, targets: &[usize], monitor: &Monitor) -> Result<Option<Arc<Circuit>>> {
    let (shape, (mut involved, always)) = (network.shape(), rows.observed_nodes());
    targets.iter().for_each(|&node| involved[node] = true);
    let none = vec![false; shape.nodes()];
    let roles = [shape.with_ancestors(involved), if rows.len() < LEAST_ROWS_FOR_GIVEN { none.clone() } else { always }];
    if let Some(circuit) = network.cache.get(&roles) {
        return Ok(Some(circuit));
    }
    let [included, always] = &roles;
    let mut best = None::<(f64, Plan, &[bool])>;
    for (given, weight) in [(&none, 1.0)].into_iter().chain((*always != none).then_some((always, LEAST_GAIN_FOR_GIVEN)))
    {
        let plan = match Circuit::plan_given(shape, included, given, monitor) {
            Err(Error::Limit(_)) => continue,
            planned => planned?,
        };
        if best.as_ref().is_none_or(|(cost, ..)| weight * plan.terms < *cost) {
            best = Some((weight * plan.terms, plan, given));
        }
    }
    let is_worthwhile =
        |(_, plan, _): &(_, Plan, _)| !separate_queries_cost_less(network, plan, rows, targets, monitor);
    let Some((_, plan, given)) = best.filter(is_worthwhile) else { return Ok(None) };
    let circuit = Arc::new(Circuit::record_given(network, &plan, given, monitor)?);
    network.cache.set(roles, circuit.clone());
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
fn one_by_one(
    network: &Network,
    rows: &Rows,
    targets: &[usize],
    columns: &mut [&mut [f64]],
    monitor: &Monitor,
) -> Result<Vec<f64>> {
    let answer = |(index, (row, _)): (usize, _)| {
        let evidence = Joint::plan(network, &[], row, monitor)?.evidence(monitor)?;
        let mut columns = columns.iter_mut();
        for &target in targets.iter().filter(|_| !evidence.is_zero()) {
            let posteriors = Joint::plan(network, &[target], row, monitor)?.answer(monitor)?;
            posteriors.into_iter().zip(&mut columns).for_each(|(posterior, column)| column[index] = posterior);
        }
        Ok(evidence.ln().min(0.0))
    };
    rows.iter().enumerate().map(answer).collect()
}
