//! Which variants pass the filters on control flow. A set of activities is a flag for each code.

use super::{Activity, Variants};
use crate::{Monitor, Result};

/// Whether each variant has one of these activities.
pub fn containing(log: &Variants, named: &[bool], monitor: &Monitor) -> Result<Vec<bool>> {
    passing(log, monitor, |trace| trace.iter().any(|&activity| named[activity as usize]))
}

/// Whether each variant starts or, if `last`, ends with one of these activities.
pub fn at_edge(log: &Variants, named: &[bool], last: bool, monitor: &Monitor) -> Result<Vec<bool>> {
    passing(log, monitor, |trace| if last { trace.last() } else { trace.first() }.is_some_and(|&a| named[a as usize]))
}

/// Whether each variant has one of `second` after one of `first`, or `directly` after it.
pub fn following(
    log: &Variants,
    [first, second]: [&[bool]; 2],
    directly: bool,
    monitor: &Monitor,
) -> Result<Vec<bool>> {
    let (is_first, is_second) = (|&a: &Activity| first[a as usize], |&a: &Activity| second[a as usize]);
    if directly {
        return passing(log, monitor, |trace| trace.windows(2).any(|pair| is_first(&pair[0]) && is_second(&pair[1])));
    }
    passing(log, monitor, |trace| {
        trace.iter().position(is_first).is_some_and(|at| trace[at + 1..].iter().any(is_second))
    })
}

fn passing(log: &Variants, monitor: &Monitor, passes: impl Fn(&[Activity]) -> bool) -> Result<Vec<bool>> {
    log.iter().map(|(trace, _)| monitor.check().map(|()| passes(trace))).collect()
}
