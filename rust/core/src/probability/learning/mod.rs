//! Learning a network from cases: its graph, from the flow of a log or by a search, and then its tables.

mod flow;
mod score;
mod search;
mod tables;
mod width;

use std::sync::Arc;

pub use flow::{activity_order, paper_parents};
pub use score::Score;
pub use tables::{Estimator, Fitted};

use super::inference::circuit::Circuit;
use super::inference::sweep::{Goal, sweep};
use super::{Network, Rows, Shape};
use crate::{Error, Monitor, Result};

/// Learning takes time and memory for each pair of nodes.
const MAX_LEARNED_NODES: usize = 2_000;
/// How often incomplete rows are filled in and the graph is searched again.
const STRUCTURE_ROUNDS: u64 = 6;
/// The rounds of EM between two searches.
const INTERIM_ROUNDS: usize = 3;

/// How a graph is searched for.
#[derive(Debug, Clone)]
pub struct Search {
    /// All nodes. The parents of each are chosen among those before it.
    pub order: Vec<usize>,
    /// What the search maximises.
    pub score: Score,
    /// The most parents that the search gives a node.
    pub max_parents: usize,
}

/// Adds edges to `start`, whose own follow the order of the search, and fits the tables. The result is narrow enough
/// to answer exactly. Incomplete rows are filled in by draws from the network so far (stochastic structural EM).
pub fn learn(
    start: Arc<Shape>,
    rows: &Rows,
    search: &Search,
    estimator: &Estimator,
    monitor: &Monitor,
) -> Result<Fitted> {
    check_nodes(start.nodes())?;
    let best_for = |complete: &Rows| {
        let steps = search::climb_all(&start, complete, search, monitor)?;
        start.with_parents(width::within_budget(&start, steps, monitor)?).map(Arc::new)
    };
    if rows.is_complete() {
        return estimator.fit(best_for(rows)?, rows, monitor);
    }
    let interim = Estimator { smoothing: estimator.smoothing.max(1.0), rounds: INTERIM_ROUNDS, ..estimator.clone() };
    let mut shape = start.clone();
    for round in 0..STRUCTURE_ROUNDS {
        let network = interim.fit(shape.clone(), rows, monitor)?.network;
        let found = best_for(&completed(&network, rows, estimator.seed.wrapping_add(round), monitor)?)?;
        if std::mem::replace(&mut shape, found).parents() == shape.parents() {
            break;
        }
    }
    estimator.fit(shape, rows, monitor)
}

fn completed(network: &Network, rows: &Rows, seed: u64, monitor: &Monitor) -> Result<Rows> {
    let (mut complete, incomplete) = rows.by_completeness();
    let circuit = Circuit::record(
        network.shape(),
        network.parameters(),
        &Circuit::plan_whole(network.shape(), monitor)?,
        monitor,
    )?;
    let drawn = sweep(&circuit, network.parameters(), &incomplete, Goal::Completions(seed), &mut [], monitor)?;
    complete
        .append(Rows::merge(network.shape().sizes(), &drawn.completions, Some(&drawn.completion_weights), monitor)?.0);
    Ok(complete)
}

fn check_nodes(nodes: usize) -> Result<()> {
    if nodes <= MAX_LEARNED_NODES {
        return Ok(());
    }
    Err(Error::Limit(format!(
        "a structure is found for at most {MAX_LEARNED_NODES} nodes and there are {nodes}; keep fewer activities"
    )))
}
