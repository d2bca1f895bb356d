//! Keeps a learned graph narrow enough for exact inference, which a limit on parents alone does not.

use super::search::Step;
use crate::probability::Shape;
use crate::probability::inference::ordering::Graph;
use crate::{Monitor, Result};

/// The table entries that eliminating every node may take. All marginals then cost about a millisecond.
const BUDGET: f64 = (1 << 18) as f64;
/// What a circuit and its passes take for an entry, with room for a query whose order turns out worse.
const BYTES_PER_ENTRY: f64 = 2048.0;

/// The parents after as many of `steps` as the budget allows, those with the largest gains first.
pub fn within_budget(start: &Shape, steps: Vec<Step>, monitor: &Monitor) -> Result<Vec<Vec<usize>>> {
    let budget = BUDGET.min(start.memory_limit() as f64 / BYTES_PER_ENTRY);
    let (nodes, sizes): (Vec<usize>, _) = ((0..start.nodes()).collect(), start.sizes());
    let after = |count: usize| {
        let mut parents = start.parents().to_vec();
        steps[..count].iter().for_each(|step| parents[step.node].clone_from(&step.parents));
        parents
    };
    let eliminate = |parents: &[Vec<usize>], bound| moral_graph(parents).elimination(&nodes, sizes, 0, bound, monitor);
    let all = after(steps.len());
    if eliminate(&all, budget)?.entries <= budget {
        return Ok(all);
    }

    // Bisection finds a long run of steps that surely fits, which saves trying them one by one.
    let (mut fitting, mut failing) = (0, steps.len());
    while failing - fitting > 1 {
        let middle = fitting.midpoint(failing);
        let fits = eliminate(&after(middle), budget / 4.0)?.entries.is_finite();
        *(if fits { &mut fitting } else { &mut failing }) = middle;
    }
    let mut parents = after(fitting);
    let mut order = eliminate(&parents, f64::INFINITY)?.order;
    let mut stopped = vec![false; nodes.len()];
    for step in &steps[fitting..] {
        monitor.check()?;
        if stopped[step.node] {
            continue;
        }
        let before = std::mem::replace(&mut parents[step.node], step.parents.clone());
        if moral_graph(&parents).entries_along(&order, sizes) > budget {
            match eliminate(&parents, budget)? {
                better if better.entries.is_finite() => order = better.order,
                _ => (parents[step.node], stopped[step.node]) = (before, true),
            }
        }
    }
    // A query is not told this order, so it must be able to find a good one by itself.
    let is_findable = moral_graph(&parents).best_elimination(&nodes, sizes, monitor)?.entries <= 4.0 * budget;
    Ok(if is_findable { parents } else { after(fitting) })
}

fn moral_graph(parents: &[Vec<usize>]) -> Graph {
    let mut graph = Graph::new(parents.len());
    parents.iter().enumerate().for_each(|(node, parents)| graph.connect(parents.iter().copied().chain([node])));
    graph
}
