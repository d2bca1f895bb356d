//! The models that the search starts from.

use std::cmp::Reverse;

use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::layout::{self, Evidence, Graph, Layout, Pair};
use super::sample::{MAX_ACTIVITIES, ranked_activities};
use super::scoring::{Candidate, Scorer};
use crate::discovery::inductive;
use crate::discovery::sublog::Sublog;
use crate::log::{Activity, Variants};
use crate::model::machine::{Machine, Step};
use crate::{Monitor, Result};

const NOISE_LEVELS: [f64; 5] = [0.0, 0.03, 0.1, 0.2, 0.4];
const EVIDENCE: [Evidence; 4] = [
    Evidence { balance: 0.15, asymmetry: 10.0, covariance: 0.04 },
    Evidence { balance: 0.3, asymmetry: 6.0, covariance: 0.06 },
    Evidence { balance: 0.22, asymmetry: 20.0, covariance: 0.08 },
    Evidence { balance: 0.06, asymmetry: 14.0, covariance: 0.025 },
];

/// How many of the guessed layouts are refined.
const REFINED_GUESSES: usize = 2;
/// The most work for a seed that is only a long shot, as a multiple of the typical work.
const LONG_SHOT: f64 = 30.0;

/// Distinct scored models, from the bare main path to models that fit every case.
pub fn candidates(scorer: &Scorer, monitor: &Monitor) -> Result<Vec<Candidate>> {
    let (log, max_arcs) = (scorer.log, scorer.max_arcs);
    let (sublog, ranked) = (Sublog::of(log), ranked_activities(log));
    let trees = || {
        NOISE_LEVELS
            .par_iter()
            .map(|&noise| Ok(inductive::mine(log, noise, monitor)?.to_machine()))
            .collect::<Result<Vec<_>>>()
    };
    let (trees, layouts) = rayon::join(trees, || layouts(&sublog, &ranked, &scorer.common, monitor));
    let swept: Vec<Vec<Machine>> =
        layouts?.par_iter().map(|layout| sweep(&sublog, layout, monitor)).collect::<Result<_>>()?;

    // What describes the log best is scored however many states it has, and so are the models that fit every case.
    let mut machines: IndexSet<Machine, FxBuildHasher> = swept[0].iter().cloned().chain(flowers(log)).collect();
    let favourites = machines.len();
    machines.extend(swept.into_iter().flatten().chain(trees?));
    machines.extend(growing(1, log.len().min(max_arcs)).filter_map(|variants| frequent_paths(log, variants, max_arcs)));
    let machines: Vec<_> = machines.into_iter().enumerate().filter(|(_, machine)| machine.arcs() <= max_arcs).collect();
    let scored = machines.into_par_iter().with_max_len(1).map(|(index, machine)| {
        if index < favourites {
            scorer.score_any(machine, monitor)
        } else {
            scorer.score_within(machine, LONG_SHOT * scorer.typical_work(), monitor)
        }
    });
    scored.filter_map(Result::transpose).collect()
}

/// Models that fit every case, and remember ever more of the frequent activities.
pub fn flowers(log: &Variants) -> Vec<Machine> {
    let ranked = ranked_activities(log);
    let sizes: Vec<usize> = growing(0, ranked.len().min(MAX_ACTIVITIES)).collect();
    sizes.into_par_iter().filter_map(|own| flower(log, &ranked[..own])).collect()
}

/// From `first` to `last`, each about half as much again as the one before.
fn growing(first: usize, last: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(first), move |&size| (size < last).then(|| (size + 1 + size / 2).min(last)))
}

/// First the best layout found; then others, its blocks alone, and no blocks over ever fewer activities.
fn layouts(log: &Sublog, ranked: &[Activity], common: &[Activity], monitor: &Monitor) -> Result<Vec<Layout>> {
    let mut guesses: Vec<Layout> = EVIDENCE.par_iter().map(|&evidence| layout::guess(log, evidence)).collect();
    let length = |layout: &Layout| (Graph::new(log, layout).description_length() as u64, layout.clone());
    guesses.sort_by_cached_key(length);
    guesses.dedup();
    guesses.truncate(REFINED_GUESSES);
    let mut refined: Vec<Layout> =
        guesses.par_iter().map(|guess| layout::refined(log, guess.clone(), monitor)).collect::<Result<_>>()?;
    refined.sort_by_cached_key(length);
    let mut layouts: IndexSet<Layout, FxBuildHasher> = refined.iter().chain(&guesses[..1]).cloned().collect();
    layouts.extend(growing(ranked.len().div_ceil(12), ranked.len()).map(|size| Layout::flat(ranked[..size].to_vec())));
    let rare: Vec<Activity> = log.activities.iter().copied().filter(|activity| !common.contains(activity)).collect();
    layouts
        .extend([refined[0].without(&rare), Layout::flat(common.to_vec())].into_iter().filter(|_| !common.is_empty()));
    for block in refined[0].blocks.iter().take(4) {
        layouts.insert(Layout { activities: log.activities.clone(), blocks: vec![block.clone()] });
    }
    Ok(layouts.into_iter().collect())
}

/// The layout with ever fewer pairs, by their count and by their count beside the strongest of their activities.
fn sweep(log: &Sublog, layout: &Layout, monitor: &Monitor) -> Result<Vec<Machine>> {
    let graph = Graph::new(&log.split_parallel(&log.parts(&[layout]))[0], layout);
    let whole = layout.activities.len() == log.activities.len();
    let shares: &[f64] =
        if whole { &[0.0, 0.002, 0.005, 0.01, 0.02, 0.04, 0.08, 0.15, 0.3, 0.6] } else { &[0.02, 0.08, 0.3] };
    let mut machines = Vec::new();
    for &share in shares {
        monitor.check()?;
        let above = move |pair: &Pair, whole: u64| pair.count as f64 > share * whole as f64;
        machines.extend(graph.machine(&|pair| above(pair, log.cases() / 2)));
        machines.extend(graph.machine(&|pair| above(pair, pair.strongest.0)));
        machines.extend(graph.machine(&|pair| above(pair, pair.strongest.0.min(pair.strongest.1))));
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
