//! Graphs that follow the flow of a log: the published recipe, and the order that the search respects.

use std::cmp::Reverse;

use super::check_nodes;
use crate::log::{Follows, Variants};
use crate::model::words::{WORD, holds, insert, unite};
use crate::probability::network::topological_order;
use crate::{Monitor, Result};

/// Two activities that share no case are exclusive if independence predicts at least this many shared cases.
const LEAST_EXPECTED_CASES: f64 = 5.0;

/// The parents of each activity: the directly-follows graph without its cycles, and an edge for each exclusive pair.
/// The pairs are found in the log unless they are given.
pub fn paper_parents(
    log: &Variants,
    exclusive: Option<&[(usize, usize)]>,
    monitor: &Monitor,
) -> Result<Vec<Vec<usize>>> {
    let activities = log.activities().len();
    check_nodes(activities)?;
    let follows = Follows::new(log);
    let stronger = pairs(activities).map(|(a, b)| {
        let (forth, back) = (follows.count(a, b), follows.count(b, a));
        if forth >= back { (forth, a, b) } else { (back, b, a) }
    });
    let mut parents = acyclic(activities, stronger, monitor)?;

    let mut places = vec![0; activities];
    topological_order(log.activities(), &parents)?
        .into_iter()
        .enumerate()
        .for_each(|(place, node)| places[node] = place);
    for (a, b) in exclusive.map_or_else(|| exclusive_pairs(log, monitor), |given| Ok(given.to_vec()))? {
        let (parent, child) = if places[a] < places[b] { (a, b) } else { (b, a) };
        parents[child].push(parent);
    }
    for parents in &mut parents {
        parents.sort_unstable();
        parents.dedup();
    }
    Ok(parents)
}

/// The activities by which first occurs before which, the widest majorities deciding first (Tideman's ranked pairs).
pub fn activity_order(log: &Variants, monitor: &Monitor) -> Result<Vec<usize>> {
    let activities = log.activities().len();
    check_nodes(activities)?;
    let earlier = precedence(log, monitor)?;
    let majorities = pairs(activities).map(|(a, b)| {
        let (forth, back) = (earlier[a][b], earlier[b][a]);
        if forth >= back { (forth - back, a, b) } else { (back - forth, b, a) }
    });
    topological_order(log.activities(), &acyclic(activities, majorities, monitor)?)
}

fn exclusive_pairs(log: &Variants, monitor: &Monitor) -> Result<Vec<(usize, usize)>> {
    let (earlier, cases, all) = (precedence(log, monitor)?, log.cases_with_activity(), log.cases() as f64);
    let is_exclusive = |&(a, b): &(usize, usize)| {
        earlier[a][b] + earlier[b][a] == 0 && cases[a] as f64 * cases[b] as f64 >= LEAST_EXPECTED_CASES * all
    };
    Ok(pairs(cases.len()).filter(is_exclusive).collect())
}

fn pairs(nodes: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..nodes).flat_map(move |a| (a + 1..nodes).map(move |b| (a, b)))
}

/// In how many cases the activity of a row first occurs before that of a column does.
fn precedence(log: &Variants, monitor: &Monitor) -> Result<Vec<Vec<u64>>> {
    let activities = log.activities().len();
    let mut earlier = vec![vec![0; activities]; activities];
    let (mut latest_variant, mut firsts) = (vec![usize::MAX; activities], Vec::new());
    for (variant, (trace, cases)) in log.iter().enumerate() {
        monitor.check()?;
        firsts.clear();
        let is_first = |activity: &usize| std::mem::replace(&mut latest_variant[*activity], variant) != variant;
        firsts.extend(trace.iter().map(|&activity| usize::from(activity)).filter(is_first));
        for (index, &before) in firsts.iter().enumerate() {
            let row = &mut earlier[before];
            firsts[index + 1..].iter().for_each(|&after| row[after] += cases);
        }
    }
    Ok(earlier)
}

/// The parents that result from adding `(weight, source, target)` edges by falling weight, but for those without
/// weight and those that would close a cycle.
fn acyclic(
    nodes: usize,
    edges: impl Iterator<Item = (u64, usize, usize)>,
    monitor: &Monitor,
) -> Result<Vec<Vec<usize>>> {
    let mut edges: Vec<_> = edges.filter(|&(weight, ..)| weight > 0).collect();
    edges.sort_unstable_by_key(|&(weight, source, target)| (Reverse(weight), source, target));
    let mut reaches = vec![vec![0u64; nodes.div_ceil(WORD)]; nodes];
    (0..nodes).for_each(|node| insert(&mut reaches[node], node));
    let mut parents = vec![Vec::new(); nodes];
    for (_, source, target) in edges {
        if holds(&reaches[target], source) {
            continue;
        }
        parents[target].push(source);
        if !holds(&reaches[source], target) {
            monitor.check()?;
            let gained = reaches[target].clone();
            for set in reaches.iter_mut().filter(|set| holds(set, source)) {
                unite(set, &gained);
            }
        }
    }
    Ok(parents)
}
