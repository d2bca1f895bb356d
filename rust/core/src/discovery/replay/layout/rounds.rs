//! The instances of a block in a log.

use crate::discovery::sublog::Sublog;
use crate::log::Activity;

/// Each longest stretch of the activities of `branches`.
pub fn stretches<B: AsRef<[Activity]>>(log: &Sublog, branches: &[B]) -> Sublog {
    log.stretches(&log.parts(branches).iter().map(|&part| part < branches.len()).collect::<Vec<_>>())
}

/// The stretches cut where every branch has just ended and starts again, if that is how the branches mostly repeat.
pub fn rounds<B: AsRef<[Activity]>>(stretches: &Sublog, branches: &[B]) -> Option<Sublog> {
    let (branch_of, count) = (stretches.parts(branches), branches.len());
    let (mut starts, mut ends, mut present) = (vec![0; branch_of.len()], vec![0; branch_of.len()], vec![0; count]);
    for (trace, cases) in stretches.iter() {
        for (branch, present) in present.iter_mut().enumerate() {
            let own = || trace.iter().map(|&code| code as usize).filter(|&code| branch_of[code] == branch);
            if let Some((first, last)) = own().next().and_then(|first| Some((first, own().next_back()?))) {
                (starts[first], ends[last], *present) = (starts[first] + cases, ends[last] + cases, *present + cases);
            }
        }
    }
    let [starts, ends] = [starts, ends].map(|counts| {
        counts.iter().zip(&branch_of).map(|(&cases, &branch)| 20 * cases >= present[branch]).collect::<Vec<_>>()
    });
    let total = stretches.cases();
    let required: Vec<usize> = (0..count).filter(|&branch| 5 * present[branch] >= 4 * total).collect();
    let (mut pieces, mut cuts, mut restarts, mut ended) = (Vec::new(), 0, vec![0; count], vec![false; count]);
    for (trace, cases) in stretches.iter() {
        let mut begin = 0;
        ended.fill(false);
        for (position, &code) in trace.iter().enumerate() {
            let branch = branch_of[code as usize];
            if ended[branch] && starts[code as usize] {
                restarts[branch] += cases;
                let next = |branch: usize| {
                    trace[position..].iter().take(64).find(|&&later| branch_of[later as usize] == branch)
                };
                if required.iter().all(|&other| ended[other] && next(other).is_some_and(|&next| starts[next as usize]))
                {
                    pieces.push((&trace[std::mem::replace(&mut begin, position)..position], cases));
                    cuts += cases;
                    ended.fill(false);
                }
            }
            ended[branch] = ends[code as usize];
        }
        pieces.push((&trace[begin..], cases));
    }
    // Where even the calmest branch often restarts on its own, the loops are inside the block and not around it.
    let fewest = required.iter().map(|&branch| restarts[branch]).min()?;
    (required.len() > 1 && 20 * cuts >= total && 3 * cuts >= 2 * fewest).then(|| stretches.with_traces(pieces))
}
