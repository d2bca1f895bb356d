//! Finding parallel blocks from statistics that noise does not overturn.
//!
//! Two activities are concurrent if cases that have done the same things so far go on with them in either order.
//! A connected group of concurrent activities is a block. Within it, activities that depend on each other, by their
//! order or by how often they occur, share a branch. Each branch is then searched in the same way.

use rustc_hash::FxHashMap;

use super::layout::{Layout, projected, stretches};
use crate::log::{Activity, Follows, Variants};

/// How readily blocks and dependencies are believed.
#[derive(Debug, Clone, Copy)]
pub struct Evidence {
    /// Of the pairs of cases that could show two activities in opposite orders, the share that must do so.
    pub disagreement: f64,
    /// How many times as often one activity must directly follow another as the reverse, to depend on it.
    pub asymmetry: f64,
    /// The covariance of the occurrences of two activities from which they depend on each other.
    pub covariance: f64,
}

/// The blocks among `activities`, which are all that occur in `log`.
pub fn find(log: &Variants, activities: &[Activity], evidence: Evidence) -> Layout {
    let mut layout = Layout::flat(activities.to_vec());
    let concurrent = concurrent_pairs(log, evidence);
    let mut groups = components(activities, |a, b| concurrent.binary_search(&(a, b)).is_ok());
    groups.retain(|group| group.len() > 1);
    absorb_enclosed(log, activities, &mut groups);
    for members in groups {
        let instances = stretches(log, &members);
        let dependence = Dependence::of(&instances, &members);
        let mut branches =
            components(&members, |a, b| dependence.ordered(a, b, evidence) || dependence.correlated(a, b, evidence));
        if branches.len() == 1 {
            branches = dependence.separated(&members, &concurrent, evidence);
        }
        if branches.len() > 1 {
            layout
                .blocks
                .push(branches.iter().map(|branch| find(&projected(&instances, branch), branch, evidence)).collect());
        }
    }
    layout
}

/// The sorted pairs, lower code first, that close enough diamonds.
fn concurrent_pairs(log: &Variants, evidence: Evidence) -> Vec<(Activity, Activity)> {
    // By a hash of the events so far in any order, and two next events: the cases with each order of the two.
    let mut orders = FxHashMap::<(u64, Activity, Activity), [u64; 2]>::default();
    for (trace, cases) in log.iter() {
        let mut history = 0_u64;
        for pair in trace.windows(2) {
            if pair[0] != pair[1] {
                orders.entry((history, pair[0].min(pair[1]), pair[0].max(pair[1]))).or_default()
                    [usize::from(pair[0] > pair[1])] += cases;
            }
            let mixed = (u64::from(pair[0]) + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            history = history.wrapping_add((mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9).rotate_left(31));
        }
    }
    // The cases that took the rarer order, the pairs of cases that disagree, and all pairs of cases.
    let mut totals = FxHashMap::<(Activity, Activity), [u128; 3]>::default();
    for ((_, a, b), [forward, backward]) in orders {
        let (forward, backward, total) = (u128::from(forward), u128::from(backward), totals.entry((a, b)).or_default());
        let both = forward + backward;
        *total = [total[0] + forward.min(backward), total[1] + forward * backward, total[2] + both * (both - 1) / 2];
    }
    let believed = |total: &[u128; 3]| total[0] >= 3 && total[1] as f64 >= evidence.disagreement * total[2] as f64;
    let mut pairs: Vec<_> = totals.into_iter().filter(|(_, total)| believed(total)).map(|(pair, _)| pair).collect();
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

/// Adds to a group what happens in the middle of it, though too rarely to show its concurrency. What lies between two
/// rounds of a repeated block is not in the middle: the same activities come before and after it.
fn absorb_enclosed(log: &Variants, activities: &[Activity], groups: &mut Vec<Vec<Activity>>) {
    let mut occurrences = vec![0; log.activities().len()];
    log.iter().for_each(|(trace, cases)| trace.iter().for_each(|&activity| occurrences[activity as usize] += cases));
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let mut index = 0;
    while let Some(group) = groups.get(index) {
        let mut enclosed = vec![0.0; occurrences.len()];
        for (trace, cases) in log.iter() {
            let parts: Vec<&[Activity]> =
                trace.chunk_by(|a, b| group.binary_search(a).is_ok() == group.binary_search(b).is_ok()).collect();
            for window in
                parts.windows(3).filter(|window| group.binary_search(&window[0][0]).is_ok() && window[1].len() <= 3)
            {
                let (shorter, longer) =
                    if window[0].len() < window[2].len() { (window[0], window[2]) } else { (window[2], window[0]) };
                let repeated =
                    shorter.iter().take(32).filter(|activity| longer.iter().take(64).any(|a| a == *activity)).count();
                let weight = if repeated == 0 {
                    1.0
                } else if 2 * repeated < shorter.len() {
                    0.5
                } else {
                    0.0
                };
                window[1].iter().for_each(|&activity| enclosed[activity as usize] += weight * cases as f64);
            }
        }
        let is_enclosed = |&a: &Activity| {
            enclosed[a as usize] >= 2.0 && enclosed[a as usize] >= 0.25 * occurrences[a as usize] as f64
        };
        let mut added: Vec<Activity> = activities.iter().copied().filter(is_enclosed).collect();
        added.retain(|activity| groups[..index].iter().all(|earlier| !earlier.contains(activity)));
        if added.is_empty() {
            index += 1;
            continue;
        }
        let swallowed: Vec<_> =
            groups.extract_if(index + 1.., |other| other.iter().any(|a| added.contains(a))).flatten().collect();
        let group = &mut groups[index];
        group.extend(added.into_iter().chain(swallowed));
        group.sort_unstable();
        group.dedup();
    }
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
    fn of(instances: &Variants, members: &'a [Activity]) -> Self {
        let (size, total) = (members.len(), instances.cases() as f64);
        let (mut sums, mut products) = (vec![0.0; size], vec![0.0; size * size]);
        for (trace, cases) in instances.iter() {
            let mut events: Vec<usize> =
                trace.iter().filter_map(|activity| members.binary_search(activity).ok()).collect();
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
            follows: Follows::new(instances),
            instances: total,
            covariances: (0..size * size).map(covariance).collect(),
        }
    }

    /// How far beyond chance one of the two directly follows the other more often than the reverse.
    fn order_strength(&self, a: Activity, b: Activity, evidence: Evidence) -> f64 {
        let (forward, backward) =
            (self.follows.count(a as usize, b as usize) as f64, self.follows.count(b as usize, a as usize) as f64);
        forward.max(backward) / (evidence.asymmetry * (forward.min(backward) + 1.0))
    }

    fn correlation_strength(&self, a: Activity, b: Activity, evidence: Evidence) -> f64 {
        let [a, b] = [a, b].map(|activity| self.members.partition_point(|&member| member < activity));
        let of = |a: usize, b: usize| self.covariances[a * self.members.len() + b];
        let significance = of(a, b).abs() * (self.instances / (of(a, a) * of(b, b)).max(1e-12)).sqrt() / 4.5;
        // Lost events make all activities go missing together, but never exclude each other.
        let size = if of(a, b) < 0.0 { f64::INFINITY } else { of(a, b) / evidence.covariance };
        let correlation =
            of(a, b).abs() / (of(a, a) * of(b, b)).max(1e-12).sqrt() / if of(a, b) < 0.0 { 0.1 } else { 0.4 };
        significance.min(size).min(correlation)
    }

    fn ordered(&self, a: Activity, b: Activity, evidence: Evidence) -> bool {
        self.order_strength(a, b, evidence) >= 1.0
    }

    fn correlated(&self, a: Activity, b: Activity, evidence: Evidence) -> bool {
        self.correlation_strength(a, b, evidence) >= 1.0
    }

    /// Where everything seems to depend on everything: joins the strongest links first, and stops at two branches.
    fn separated(
        &self,
        members: &[Activity],
        concurrent: &[(Activity, Activity)],
        evidence: Evidence,
    ) -> Vec<Vec<Activity>> {
        let strength = |a: Activity, b: Activity| {
            let correlation =
                if concurrent.binary_search(&(a, b)).is_ok() { 0.0 } else { self.correlation_strength(a, b, evidence) };
            self.order_strength(a, b, evidence).max(correlation)
        };
        let mut bar = 1.0;
        loop {
            let branches = components(members, |a, b| strength(a, b) >= bar);
            if branches.len() > 1 {
                return branches;
            }
            bar *= 1.3;
        }
    }
}
