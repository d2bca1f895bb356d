//! The part of a log that one part of a model must explain, and the ways to divide it further.

use crate::log::{Activity, Follows, Variants};

/// Counted traces over local codes, each of which occurs. Empty traces are only counted.
#[derive(Default)]
pub struct Sublog {
    /// The log's activity for each local code, ascending.
    pub activities: Vec<Activity>,
    pub empty_cases: u64,
    events: Vec<Activity>,
    /// For each trace, where it ends in `events`, and its cases.
    traces: Vec<(usize, u64)>,
}

impl Sublog {
    pub fn of(log: &Variants) -> Self {
        let mut draft = Self::default();
        log.iter().for_each(|(trace, cases)| draft.push(trace, cases));
        draft.finished(&(0..log.activities().len() as Activity).collect::<Vec<_>>())
    }

    /// Each non-empty trace with its cases.
    pub fn iter(&self) -> impl Iterator<Item = (&[Activity], u64)> {
        let mut start = 0;
        self.traces.iter().map(move |&(end, cases)| (&self.events[std::mem::replace(&mut start, end)..end], cases))
    }

    /// The cases that are not empty.
    pub fn cases(&self) -> u64 {
        self.traces.iter().map(|(_, cases)| cases).sum()
    }

    /// The events of the distinct traces, which the cost of mining follows.
    pub fn size(&self) -> usize {
        self.events.len()
    }

    /// How often each activity occurs.
    pub fn occurrences(&self) -> Vec<u64> {
        let mut occurrences = vec![0; self.activities.len()];
        for (trace, cases) in self.iter() {
            trace.iter().for_each(|&code| occurrences[code as usize] += cases);
        }
        occurrences
    }

    /// For each local code, the position of the group that has its activity, or else the number of groups.
    /// Each group is sorted.
    pub fn parts<G: AsRef<[Activity]>>(&self, groups: &[G]) -> Vec<usize> {
        let part = |activity| groups.iter().position(|group| group.as_ref().binary_search(activity).is_ok());
        self.activities.iter().map(|activity| part(activity).unwrap_or(groups.len())).collect()
    }

    /// How often each local code directly follows each other. Empty traces go from the boundary to the boundary.
    pub fn follows(&self) -> Follows {
        Follows::of(self.activities.len(), self.iter().chain([(&[][..], self.empty_cases)]))
    }

    /// For a choice: each trace goes to the part that holds most of its events, and loses the others.
    pub fn split_choice(&self, part_of: &[usize]) -> Vec<Self> {
        let mut votes = vec![0_usize; part_of.len()];
        self.split(part_of, |trace, cases, parts| {
            let part = |&code: &Activity| part_of[code as usize];
            trace.iter().for_each(|code| votes[part(code)] += 1);
            let winner = trace.iter().map(part).rev().max_by_key(|&part| votes[part]).unwrap_or(0);
            trace.iter().for_each(|code| votes[part(code)] = 0);
            parts[winner].events.extend(trace.iter().filter(|code| part(code) == winner));
            parts[winner].end_trace(cases);
        })
    }

    /// Each longest stretch of the codes that are `inside`, as a trace.
    pub fn stretches(&self, inside: &[bool]) -> Self {
        let stretches = self.iter().flat_map(|(trace, cases)| {
            trace.split(|&code| !inside[code as usize]).map(move |stretch| (stretch, cases))
        });
        Self { empty_cases: 0, ..self.with_traces(stretches) }
    }

    /// Other traces over the same local codes.
    pub fn with_traces<'a>(&self, traces: impl IntoIterator<Item = (&'a [Activity], u64)>) -> Self {
        let mut draft = Self::default();
        traces.into_iter().for_each(|(trace, cases)| draft.push(trace, cases));
        draft.finished(&self.activities)
    }

    /// For a sequence: each trace is cut into one piece a part, losing as few events as possible.
    pub fn split_sequence(&self, part_of: &[usize]) -> Vec<Self> {
        self.split(part_of, |trace, cases, parts| {
            if trace.is_sorted_by_key(|&code| part_of[code as usize]) {
                deal(trace, cases, part_of, parts);
            } else {
                deal(&longest_ordered(trace, part_of), cases, part_of, parts);
            }
        })
    }

    /// For parallel branches: each trace is projected on each part.
    pub fn split_parallel(&self, part_of: &[usize]) -> Vec<Self> {
        self.split(part_of, |trace, cases, parts| deal(trace, cases, part_of, parts))
    }

    /// For a loop: each trace is cut into runs of the body, which is part 0, and of the way back.
    pub fn split_loop(&self, part_of: &[usize]) -> Vec<Self> {
        self.split(part_of, |trace, cases, parts| {
            for run in trace.chunk_by(|&a, &b| part_of[a as usize] == part_of[b as usize]) {
                parts[part_of[run[0] as usize]].push(run, cases);
            }
            // A trace that starts or ends on the way back has skipped the body there.
            let skips = [trace[0], trace[trace.len() - 1]].into_iter().filter(|&code| part_of[code as usize] != 0);
            parts[0].empty_cases += cases * skips.count() as u64;
        })
    }

    /// The traces cut wherever `starts_anew(before, after)`, or `None` if that is nowhere.
    pub fn split_rounds(&self, starts_anew: impl Fn(usize, usize) -> bool) -> Option<Self> {
        let mut draft = Self::default();
        for (trace, cases) in self.iter() {
            trace.chunk_by(|&a, &b| !starts_anew(a as usize, b as usize)).for_each(|round| draft.push(round, cases));
        }
        (draft.traces.len() > self.traces.len()).then(|| draft.finished(&self.activities))
    }

    fn split(&self, part_of: &[usize], mut divide: impl FnMut(&[Activity], u64, &mut [Self])) -> Vec<Self> {
        let mut parts = Vec::new();
        parts.resize_with(part_of.iter().max().map_or(0, |last| last + 1), Self::default);
        self.iter().for_each(|(trace, cases)| divide(trace, cases, &mut parts));
        parts.into_iter().map(|part| part.finished(&self.activities)).collect()
    }

    fn push(&mut self, trace: &[Activity], cases: u64) {
        self.events.extend_from_slice(trace);
        self.end_trace(cases);
    }

    /// Makes a trace of the events that were added since the last one.
    fn end_trace(&mut self, cases: u64) {
        if self.events.len() == self.traces.last().map_or(0, |&(end, _)| end) {
            self.empty_cases += cases;
        } else {
            self.traces.push((self.events.len(), cases));
        }
    }

    /// Merges equal traces, and renumbers the codes, which so far index `activities`.
    fn finished(&self, activities: &[Activity]) -> Self {
        let mut distinct = indexmap::IndexMap::<_, u64, rustc_hash::FxBuildHasher>::default();
        self.iter().for_each(|(trace, cases)| *distinct.entry(trace).or_default() += cases);
        let mut merged = Self { empty_cases: self.empty_cases, ..Self::default() };
        distinct.into_iter().for_each(|(trace, cases)| merged.push(trace, cases));

        let mut recode = vec![0; activities.len()];
        merged.events.iter().for_each(|&code| recode[code as usize] = 1);
        for (code, &activity) in recode.iter_mut().zip(activities).filter(|(used, _)| **used == 1) {
            *code = merged.activities.len() as Activity;
            merged.activities.push(activity);
        }
        merged.events.iter_mut().for_each(|code| *code = recode[*code as usize]);
        merged
    }
}

/// Gives each part its own events of `trace`, as one trace.
fn deal(trace: &[Activity], cases: u64, part_of: &[usize], parts: &mut [Sublog]) {
    trace.iter().for_each(|&code| parts[part_of[code as usize]].events.push(code));
    parts.iter_mut().for_each(|part| part.end_trace(cases));
}

/// The longest subsequence of `trace` that never steps back to an earlier part.
fn longest_ordered(trace: &[Activity], part_of: &[usize]) -> Vec<Activity> {
    let part = |position: usize| part_of[trace[position] as usize];
    // For each length, the position with the earliest part at which a subsequence of that length can end.
    let (mut tails, mut previous) = (Vec::<usize>::new(), Vec::with_capacity(trace.len()));
    for position in 0..trace.len() {
        let length = tails.partition_point(|&tail| part(tail) <= part(position));
        previous.push(length.checked_sub(1).map(|shorter| tails[shorter]));
        match tails.get_mut(length) {
            Some(tail) => *tail = position,
            None => tails.push(position),
        }
    }
    let positions = std::iter::successors(tails.last().copied(), |&position| previous[position]);
    let mut kept: Vec<Activity> = positions.map(|position| trace[position]).collect();
    kept.reverse();
    kept
}
