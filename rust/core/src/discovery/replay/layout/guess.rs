//! Guessing parallel blocks from statistics that noise does not overturn.
//!
//! Two activities are concurrent if they come next to each other in either order.
//! A connected group of concurrent activities is a block. Within it, activities that depend on each other, by their
//! order or by how often they occur, share a branch. Each branch is then searched in the same way.

use rustc_hash::FxHashMap;

use super::Layout;
use super::rounds::{rounds, stretches};
use crate::discovery::sublog::Sublog;
use crate::log::{Activity, Follows};

/// The correlations from which two activities exclude each other or come together, and how sure that must be.
const EXCLUSION: f64 = -0.1;
const COMPANY: f64 = 0.4;
const STANDARD_ERRORS: f64 = 4.5;

/// How readily blocks and dependencies are believed.
#[derive(Debug, Clone, Copy)]
pub struct Evidence {
    /// How frequent the rarer order of two concurrent activities must be, beside the other.
    pub balance: f64,
    /// How many times as often one activity must directly follow another as the reverse, to depend on it.
    pub asymmetry: f64,
    /// The covariance of the occurrences of two activities from which they depend on each other.
    pub covariance: f64,
}

/// A first layout for `log`.
pub fn guess(log: &Sublog, evidence: Evidence) -> Layout {
    let mut layout = Layout::flat(log.activities.clone());
    let concurrent = concurrent_pairs(log, evidence);
    for members in components(&log.activities, |a, b| concurrent.binary_search(&(a, b)).is_ok()) {
        if members.len() == 1 {
            continue;
        }
        let mut instances = stretches(log, &[members]);
        let mut branches = Dependence::of(&instances).branches(&concurrent, evidence);
        // Rounds of a repeated block make all its activities seem to depend on each other.
        if let Some(rounds) = rounds(&instances, &branches) {
            (branches, instances) = (Dependence::of(&rounds).branches(&concurrent, evidence), rounds);
        }
        let branches = instances.split_parallel(&instances.parts(&branches));
        layout.absorb(&Layout::of_block(branches.iter().map(|branch| guess(branch, evidence)).collect()));
    }
    layout
}

/// The sorted pairs, lower code first, whose first occurrences in a case are neighbours in either order.
/// Later occurrences say little: a short loop also puts two activities in both orders.
fn concurrent_pairs(log: &Sublog, evidence: Evidence) -> Vec<(Activity, Activity)> {
    let mut orders = FxHashMap::<(usize, usize), [u64; 2]>::default();
    let (mut last_seen_in, mut cases_with) = (vec![usize::MAX; log.activities.len()], vec![0; log.activities.len()]);
    for (variant, (trace, cases)) in log.iter().enumerate() {
        let mut before = None;
        for code in trace.iter().map(|&code| code as usize) {
            let is_first = std::mem::replace(&mut last_seen_in[code], variant) != variant;
            if let Some(before) = before.filter(|_| is_first) {
                orders.entry((code.min(before), code.max(before))).or_default()[usize::from(before > code)] += cases;
            }
            cases_with[code] += if is_first { cases } else { 0 };
            before = is_first.then_some(code);
        }
    }
    let believed = |&((a, b), [forward, backward]): &((usize, usize), [u64; 2])| {
        let (rarer, beyond_noise) = (forward.min(backward), (cases_with[a].min(cases_with[b]) / 100).max(3));
        rarer >= beyond_noise && rarer as f64 >= evidence.balance * forward.max(backward) as f64
    };
    let mut pairs: Vec<_> =
        orders.into_iter().filter(believed).map(|((a, b), _)| (log.activities[a], log.activities[b])).collect();
    pairs.sort_unstable();
    pairs
}

/// The connected groups of `items` under `linked`, which is asked with the lower of two first.
fn components(items: &[Activity], linked: impl Fn(Activity, Activity) -> bool) -> Vec<Vec<Activity>> {
    let (mut left, mut groups) = (items.to_vec(), Vec::new());
    while let Some(first) = left.pop() {
        let (mut group, mut next) = (vec![first], 0);
        while let Some(&member) = group.get(next) {
            group.extend(left.extract_if(.., |other| linked(member.min(*other), member.max(*other))));
            next += 1;
        }
        group.sort_unstable();
        groups.push(group);
    }
    groups.sort_unstable();
    groups
}

/// How the activities of a block relate within its instances.
struct Dependence<'a> {
    members: &'a [Activity],
    follows: Follows,
    instances: f64,
    /// The covariance of the occurrences of each two members.
    covariances: Vec<f64>,
}

impl<'a> Dependence<'a> {
    fn of(instances: &'a Sublog) -> Self {
        let members = &instances.activities;
        let (size, total) = (members.len(), instances.cases() as f64);
        let (mut sums, mut products) = (vec![0.0; size], vec![0.0; size * size]);
        for (trace, cases) in instances.iter() {
            let mut events: Vec<usize> = trace.iter().map(|&code| code as usize).collect();
            events.sort_unstable();
            // Counts are capped, so that a few long loops do not decide.
            let counts: Vec<(usize, f64)> =
                events.chunk_by(|a, b| a == b).map(|same| (same[0], same.len().min(2) as f64)).collect();
            for &(a, times) in &counts {
                sums[a] += cases as f64 * times;
                counts.iter().for_each(|&(b, other)| products[a * size + b] += cases as f64 * times * other);
            }
        }
        let covariance = |cell: usize| products[cell] / total - sums[cell / size] * sums[cell % size] / (total * total);
        Self {
            members,
            follows: instances.follows(),
            instances: total,
            covariances: (0..size * size).map(covariance).collect(),
        }
    }

    /// How far beyond chance one of the two directly follows the other more often than the reverse.
    fn order_strength(&self, a: usize, b: usize, evidence: Evidence) -> f64 {
        let (forward, backward) = (self.follows.count(a, b) as f64, self.follows.count(b, a) as f64);
        forward.max(backward) / (evidence.asymmetry * (forward.min(backward) + 1.0))
    }

    /// The same for how the numbers of their occurrences go together. From 1 on, they depend on each other.
    fn correlation_strength(&self, a: usize, b: usize, evidence: Evidence) -> f64 {
        let of = |a: usize, b: usize| self.covariances[a * self.members.len() + b];
        let correlation = of(a, b) / (of(a, a) * of(b, b)).max(1e-12).sqrt();
        let significance = correlation.abs() * self.instances.sqrt() / STANDARD_ERRORS;
        // Lost events make all activities go missing together, but never exclude each other.
        let size = if correlation < 0.0 {
            correlation / EXCLUSION
        } else {
            (correlation / COMPANY).min(of(a, b) / evidence.covariance)
        };
        significance.min(size)
    }

    /// The groups of members that depend on each other. If that is all of them, ever stronger links are demanded.
    fn branches(&self, concurrent: &[(Activity, Activity)], evidence: Evidence) -> Vec<Vec<Activity>> {
        let strength = |a: Activity, b: Activity, sceptical: bool| {
            let doubted = sceptical && concurrent.binary_search(&(a, b)).is_ok();
            let [a, b] = [a, b].map(|activity| self.members.partition_point(|&member| member < activity));
            self.order_strength(a, b, evidence).max(if doubted {
                0.0
            } else {
                self.correlation_strength(a, b, evidence)
            })
        };
        let (mut branches, mut bar) = (components(self.members, |a, b| strength(a, b, false) >= 1.0), 1.0);
        while branches.len() == 1 {
            branches = components(self.members, |a, b| strength(a, b, true) >= bar);
            bar *= 1.3;
        }
        branches
    }
}
