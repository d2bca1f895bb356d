//! Drawing an activity as few times as possible.
//!
//! One task can stand for all the steps from a set of gateways to another set, if the net allows every pairing of the
//! two, silent moves included. The fewest such tasks are a biclique cover, which is NP-hard, so they are found greedily.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::gateways::Graph;
use crate::{Monitor, Result};

/// A task that any of `sources` leads to, and that leads to any of `targets`.
#[derive(Default)]
pub struct Task {
    pub sources: BTreeSet<usize>,
    pub targets: BTreeSet<usize>,
}

/// Tasks for all the `steps` of one activity, which add no behaviour to them.
pub fn fewest_tasks(steps: &[(usize, usize)], graph: &Graph, monitor: &Monitor) -> Result<Vec<Task>> {
    let by_target = grouped(steps, |&(_, target)| target);
    if by_target.len() == 1 {
        return Ok(by_target);
    }
    let by_source = grouped(steps, |&(source, _)| source);
    let direct: FxHashMap<usize, &BTreeSet<usize>> =
        by_source.iter().flat_map(|task| task.sources.iter().map(|&source| (source, &task.targets))).collect();
    let mut allowed = FxHashMap::default();
    for &source in direct.keys() {
        monitor.check()?;
        let before = graph.silently_reached([source]);
        let after = before.iter().filter_map(|gateway| direct.get(gateway)).flat_map(|targets| targets.iter().copied());
        allowed.insert(source, graph.silently_reached(after));
    }
    let (by_target, by_source) = (merged(by_target, &allowed, monitor)?, merged(by_source, &allowed, monitor)?);
    Ok(if by_source.len() < by_target.len() { by_source } else { by_target })
}

fn grouped(steps: &[(usize, usize)], key: fn(&(usize, usize)) -> usize) -> Vec<Task> {
    let mut tasks: BTreeMap<usize, Task> = BTreeMap::new();
    for step in steps {
        let task = tasks.entry(key(step)).or_default();
        task.sources.insert(step.0);
        task.targets.insert(step.1);
    }
    tasks.into_values().collect()
}

/// Puts each task into the first earlier one with which it forms only allowed pairings.
fn merged(tasks: Vec<Task>, allowed: &FxHashMap<usize, FxHashSet<usize>>, monitor: &Monitor) -> Result<Vec<Task>> {
    let may_cross = |from: &Task, to: &Task| {
        from.sources.iter().all(|source| to.targets.iter().all(|target| allowed[source].contains(target)))
    };
    let mut kept: Vec<Task> = Vec::new();
    for task in tasks {
        monitor.check()?;
        match kept.iter_mut().find(|host| may_cross(host, &task) && may_cross(&task, host)) {
            Some(host) => {
                host.sources.extend(task.sources);
                host.targets.extend(task.targets);
            }
            None => kept.push(task),
        }
    }
    Ok(kept)
}
