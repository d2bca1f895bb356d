//! The models that the search starts from.

use std::cmp::Reverse;

use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::blocks::{self, Evidence};
use super::layout::{Graph, Layout, Pair};
use crate::discovery::inductive;
use crate::log::{Activity, Variants};
use crate::model::machine::{Machine, Step};
use crate::{Monitor, Result};

const NOISE_LEVELS: [f64; 5] = [0.0, 0.03, 0.1, 0.2, 0.4];
const EVIDENCE: [Evidence; 4] = [
    Evidence { disagreement: 0.12, asymmetry: 10.0, covariance: 0.04 },
    Evidence { disagreement: 0.25, asymmetry: 6.0, covariance: 0.06 },
    Evidence { disagreement: 0.2, asymmetry: 20.0, covariance: 0.08 },
    Evidence { disagreement: 0.06, asymmetry: 14.0, covariance: 0.025 },
];

/// Distinct reduced machines of at most `max_arcs`, from the bare main path to models that fit every case.
pub fn machines(log: &Variants, max_arcs: usize, monitor: &Monitor) -> Result<Vec<Machine>> {
    let cases = log.cases_with_activity();
    let mut ranked: Vec<Activity> = (0..cases.len() as Activity).collect();
    ranked.sort_by_key(|&activity| Reverse(cases[activity as usize]));

    let trees = NOISE_LEVELS.par_iter().map(|&noise| Ok(inductive::mine(log, noise, monitor)?.to_machine()));
    let mut machines: Vec<Machine> = trees.collect::<Result<_>>()?;
    let swept = layouts(log, &ranked).into_par_iter().map(|layout| sweep(log, &layout, monitor));
    machines.extend(swept.collect::<Result<Vec<_>>>()?.into_iter().flatten());
    machines.extend(growing(0, ranked.len()).filter_map(|own| flower(log, &ranked[..own])));
    machines.extend(growing(1, log.len().min(max_arcs)).filter_map(|variants| frequent_paths(log, variants, max_arcs)));
    let distinct: IndexSet<Machine, FxBuildHasher> = machines.into_iter().filter(|m| m.arcs() <= max_arcs).collect();
    Ok(distinct.into_iter().collect())
}

/// From `first` to `last`, each about half as much again as the one before.
fn growing(first: usize, last: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(first), move |&size| (size < last).then(|| (size + 1 + size / 2).min(last)))
}

/// No blocks, over all activities and over the frequent ones; the blocks found, all together and each alone.
fn layouts(log: &Variants, ranked: &[Activity]) -> Vec<Layout> {
    let sorted = |activities: &[Activity]| {
        let mut activities = activities.to_vec();
        activities.sort_unstable();
        activities
    };
    let all = sorted(ranked);
    let mut layouts: Vec<Layout> =
        growing(ranked.len().div_ceil(12), ranked.len()).map(|n| Layout::flat(sorted(&ranked[..n]))).collect();
    for found in EVIDENCE.par_iter().map(|&evidence| blocks::find(log, &all, evidence)).collect::<Vec<_>>() {
        let alone =
            found.blocks.iter().take(4).map(|block| Layout { activities: all.clone(), blocks: vec![block.clone()] });
        for layout in alone.chain([found.clone()]) {
            if !layouts.contains(&layout) {
                layouts.push(layout);
            }
        }
    }
    layouts
}

/// The layout with ever fewer pairs, by their count and by their count beside the strongest of their activities.
fn sweep(log: &Variants, layout: &Layout, monitor: &Monitor) -> Result<Vec<Machine>> {
    let graph = Graph::new(log, layout);
    let whole = layout.activities.len() == log.activities().len();
    let shares: &[f64] =
        if whole { &[0.0, 0.002, 0.005, 0.01, 0.02, 0.04, 0.08, 0.15, 0.3, 0.6] } else { &[0.02, 0.08, 0.3] };
    let mut machines = Vec::new();
    for &share in shares {
        monitor.check()?;
        let above = move |pair: &Pair, whole: u64| pair.count as f64 > share * whole as f64;
        machines.extend(graph.machine(&|pair| above(pair, log.cases() / 2)));
        machines.extend(graph.machine(&|pair| above(pair, pair.strongest.0)));
        if whole {
            machines.extend(graph.machine(&|pair| above(pair, pair.strongest.0.min(pair.strongest.1))));
        }
    }
    Ok(machines)
}

/// A model that fits every case. Only the start and the activities in `own` are remembered in a place of their own.
fn flower(log: &Variants, own: &[Activity]) -> Option<Machine> {
    let mut machine = Machine::default();
    let mut place_after = vec![machine.add_place(); log.activities().len()];
    own.iter().for_each(|&activity| place_after[activity as usize] = machine.add_place());
    let mut edges = IndexSet::<_, FxBuildHasher>::default();
    for (trace, _) in log.iter() {
        let steps = trace.iter().map(|&activity| (Step::Activity(activity), place_after[activity as usize]));
        steps.chain([(Step::Silent, machine.root.exit)]).fold(machine.root.entry, |from, (step, to)| {
            edges.insert((from, step, to));
            to
        });
    }
    edges.into_iter().for_each(|(from, step, to)| machine.connect(from, step, to));
    machine.reduced()
}

/// Exactly the most frequent variants.
fn frequent_paths(log: &Variants, variants: usize, max_arcs: usize) -> Option<Machine> {
    let mut ranked: Vec<usize> = (0..log.len()).collect();
    ranked.sort_by_key(|&variant| (Reverse(log.counts()[variant]), log.trace(variant).len()));
    let (mut machine, mut children) = (Machine::default(), FxHashMap::default());
    for &variant in &ranked[..variants] {
        let last = log.trace(variant).iter().fold(machine.root.entry, |from, &activity| {
            *children.entry((from, activity)).or_insert_with(|| {
                let to = machine.add_place();
                machine.connect(from, Step::Activity(activity), to);
                to
            })
        });
        machine.connect(last, Step::Silent, machine.root.exit);
    }
    (machine.places <= max_arcs).then(|| machine.reduced())?
}
