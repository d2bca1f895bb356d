//! From rows to cases: bringing the rows of a case together, ordering them, and pairing starts with completions.

use std::collections::VecDeque;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::columns::{NO_ROW, NO_TIME, STEP};
use crate::{Error, Monitor, Result};

/// The rows grouped by case and sorted by time within each, and the offset of each case among them.
/// Cases are numbered from zero. Ties keep their order, and a row with no time stays behind the one before it.
pub fn order(case_of_row: &[u32], times: &[i64], monitor: &Monitor) -> Result<(Vec<u32>, Vec<i64>)> {
    if times.len() != case_of_row.len() {
        return Err(Error::Log("the cases do not match the rows".into()));
    }
    let mut sizes = vec![0; case_of_row.iter().max().map_or(0, |&last| last as usize + 1)];
    for cases in case_of_row.chunks(STEP) {
        monitor.check()?;
        cases.iter().for_each(|&case| sizes[case as usize] += 1);
    }
    let mut offsets = vec![0];
    sizes.iter().for_each(|size| offsets.push(offsets[offsets.len() - 1] + size));

    let mut rows = vec![0; case_of_row.len()];
    let mut next = offsets.clone();
    for (row, &case) in case_of_row.iter().enumerate() {
        if row % STEP == 0 {
            monitor.check()?;
        }
        rows[next[case as usize] as usize] = row as u32;
        next[case as usize] += 1;
    }

    let mut rest = &mut rows[..];
    let cases: Vec<_> = sizes.iter().filter_map(|&size| rest.split_off_mut(..size as usize)).collect();
    cases.into_par_iter().with_min_len(1024).try_for_each_init(Vec::new, |keyed, case| {
        let mut last = NO_TIME;
        keyed.clear();
        keyed.extend(case.iter().map(|&row| {
            last = if times[row as usize] == NO_TIME { last } else { times[row as usize] };
            (last, row)
        }));
        keyed.sort_unstable();
        case.iter_mut().zip(keyed).for_each(|(slot, (_, row))| *slot = *row);
        monitor.check()
    })?;
    Ok((rows, offsets))
}

/// The case of each event, given the first event of each case and then the number of events.
pub fn case_of_event(offsets: &[i64], monitor: &Monitor) -> Result<Vec<u32>> {
    let mut cases = Vec::with_capacity(offsets.last().map_or(0, |&events| events as usize));
    for (case, &end) in (0..).zip(offsets.iter().skip(1)) {
        monitor.check()?;
        cases.resize(end as usize, case);
    }
    Ok(cases)
}

/// For each event that ends an execution, the event that started it, else [`NO_ROW`].
///
/// `steps` is 1 for a start, -1 for an end and 0 otherwise. An end takes the oldest open start of its activity and
/// instance, and failing that the oldest of its activity.
pub fn pair_starts(
    case_of_event: &[u32],
    activities: &[u32],
    instances: &[u32],
    steps: &[i8],
    monitor: &Monitor,
) -> Result<Vec<u32>> {
    if [case_of_event.len(), activities.len(), instances.len()] != [steps.len(); 3] {
        return Err(Error::Log("the lifecycle does not match the events".into()));
    }
    let mut starts = vec![NO_ROW; steps.len()];
    let mut taken = vec![false; steps.len()];
    let mut open = FxHashMap::<(u32, Option<u32>), VecDeque<u32>>::default();
    for (event, &step) in steps.iter().enumerate() {
        if event > 0 && case_of_event[event] != case_of_event[event - 1] {
            monitor.check()?;
            open.clear();
            open.shrink_to(64);
        }
        let queues = [(activities[event], Some(instances[event])), (activities[event], None)];
        if step > 0 {
            queues.into_iter().for_each(|queue| open.entry(queue).or_default().push_back(event as u32));
        } else if step < 0 {
            let oldest = |queue| {
                let queue = open.get_mut(queue)?;
                std::iter::from_fn(|| queue.pop_front()).find(|&start| !taken[start as usize])
            };
            if let Some(start) = queues.iter().find_map(oldest) {
                taken[start as usize] = true;
                starts[event] = start;
            }
        }
    }
    Ok(starts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_sorted_within_their_case_and_ties_keep_their_order() {
        let (rows, offsets) = order(&[0, 1, 0, 0, 1, 0], &[5, 2, NO_TIME, 1, 2, 5], &Monitor::default()).unwrap();
        assert_eq!((rows, offsets), (vec![3, 0, 2, 5, 1, 4], vec![0, 4, 6]));
    }

    #[test]
    fn an_end_prefers_its_instance_and_never_takes_a_start_of_another_case() {
        let starts =
            pair_starts(&[0, 0, 0, 0, 0, 1], &[0; 6], &[1, 2, 3, 2, 9, 3], &[1, 1, 1, -1, -1, -1], &Monitor::default());
        assert_eq!(starts.unwrap()[3..], [1, 0, NO_ROW]);
    }
}
