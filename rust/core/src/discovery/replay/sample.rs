//! Searching a very large log on a sample. The front is then scored again on the whole log.

use std::cmp::Reverse;

use rand::RngExt;
use rayon::prelude::*;

use super::scoring::{Candidate, Scorer};
use super::{archive, seeds};
use crate::evolution::sorting::front;
use crate::log::{Activity, Variants};
use crate::random::stream;
use crate::{Monitor, Result};

/// The most activities that the search tells apart. Beyond them, only the models that fit every case have the rarest.
pub const MAX_ACTIVITIES: usize = 1000;
/// The most distinct prefixes that the search aligns.
const MAX_PREFIXES: usize = 150_000;
/// Of a longer trace, the sample has only this many events from the start and the end.
const MAX_LENGTH: usize = 5000;
/// The work for scoring the front again decides its size, down to a least one.
const RESCORING_WORK: f64 = 2e10;
const FEWEST_MODELS: usize = 60;

/// The activities that occur, those in the most cases first.
pub fn ranked_activities(log: &Variants) -> Vec<Activity> {
    let cases = log.cases_with_activity();
    let mut ranked: Vec<Activity> =
        (0..cases.len() as Activity).filter(|&activity| cases[activity as usize] > 0).collect();
    ranked.sort_by_key(|&activity| Reverse(cases[activity as usize]));
    ranked
}

/// A sample of a log that is past a limit. Frequent variants are all kept, and each rare one stands for several.
pub fn of(log: &Variants, seed: u64) -> Option<Variants> {
    if log.prefixes() <= MAX_PREFIXES && log.activities().len() <= MAX_ACTIVITIES && log.longest() <= MAX_LENGTH {
        return None;
    }
    let mut is_kept = vec![false; log.activities().len()];
    ranked_activities(log).into_iter().take(MAX_ACTIVITIES).for_each(|activity| is_kept[activity as usize] = true);
    let chance = |cases: u64, weight: u64| (cases as f64 / weight as f64).min(1.0);
    let size = |weight| {
        log.iter().map(|(trace, cases)| trace.len().min(MAX_LENGTH) as f64 * chance(cases, weight)).sum::<f64>()
    };
    let mut weights = std::iter::successors(Some(1_u64), |weight| weight.checked_add(1 + weight / 4));
    let weight = weights.find(|&weight| size(weight) <= MAX_PREFIXES as f64).unwrap_or(u64::MAX);

    // One draw for all, as in systematic sampling, so that the sample has the size that was planned.
    let mut credit: f64 = stream(seed, 0).random();
    let drawn = log.iter().filter(|&(_, cases)| {
        credit = credit.fract() + chance(cases, weight);
        credit >= 1.0
    });
    let traces = drawn.map(|(trace, cases)| {
        let mut events: Vec<Activity> = trace.iter().copied().filter(|&activity| is_kept[activity as usize]).collect();
        if events.len() > MAX_LENGTH {
            events.drain(MAX_LENGTH / 2..events.len() - MAX_LENGTH / 2);
        }
        (events, cases.max(weight))
    });
    Some(log.with_traces(traces.collect()))
}

/// The front that `found`, and models that fit every case, make on the whole log.
pub fn rescored(found: &[Candidate], log: &Variants, monitor: &Monitor) -> Result<Vec<Candidate>> {
    let scorer = Scorer::new(log);
    let affordable = ((RESCORING_WORK / scorer.typical_work()) as usize).max(FEWEST_MODELS);
    let kept = archive::survivors(found, affordable);
    let mut machines = seeds::flowers(log);
    machines.retain(|machine| machine.arcs() <= scorer.max_arcs);
    machines.extend(kept.into_iter().map(|index| (*found[index].machine).clone()));
    monitor.begin(machines.len() as u64);
    let scored = machines
        .into_par_iter()
        .with_max_len(1)
        .map(|machine| scorer.score_any(machine, monitor).inspect(|_| monitor.advance(1)));
    let scored: Vec<Candidate> = scored.filter_map(Result::transpose).collect::<Result<_>>()?;
    let leaders = front(&scored.iter().map(Candidate::point).collect::<Vec<_>>());
    Ok(leaders.into_iter().map(|index| scored[index].clone()).collect())
}
