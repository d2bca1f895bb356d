//! The whole graph of a net's visible steps, listed breadth first on several threads.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::{Goal, IndexedNet, Marking, Markings, Meter, Routes, Steps, within_limit};
use crate::log::Activity;
use crate::model::automaton::{Nfa, State};
use crate::model::net::Place;
use crate::{Monitor, Result};

/// A graph that has taken less work than this so far is not worth waking another thread for.
const WORK_ALONE: usize = 1 << 16;
const TASKS_PER_LEVEL: usize = 8; // for each thread
const MOST_PER_TASK: usize = 32;
const UNSEEN: State = State::MAX;

/// The markings that steps lead to, in the order in which they were met.
type States = IndexSet<Box<[(Place, u32)]>, FxBuildHasher>;

/// What listing a graph may take. Whether it is enough does not depend on the number of threads.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub states: usize,
    pub work: usize,
    pub bytes: usize,
}

/// An automaton of the markings that steps lead to, without silent edges, if the `allowance` is enough.
/// `routes` are the silent routes of `net`. The order of all states but the initial one is arbitrary.
pub fn whole_graph(net: &IndexedNet, routes: &Routes, allowance: Allowance, monitor: &Monitor) -> Result<Option<Nfa>> {
    let list = |threads| within_limit(list(net, routes, allowance, threads, monitor));
    // The threads share out the memory, so one alone may have enough where several have not.
    Ok(match list(rayon::current_num_threads())? {
        None if rayon::current_num_threads() > 1 => list(1)?.flatten(),
        graph => graph.flatten(),
    })
}

/// Gives `None` for want of states or work, and an error for want of memory.
fn list(
    net: &IndexedNet,
    routes: &Routes,
    allowance: Allowance,
    threads: usize,
    monitor: &Monitor,
) -> Result<Option<Nfa>> {
    let meters: Vec<_> = (0..threads).map(|_| Meter::new(allowance.bytes / threads, 0, monitor)).collect();
    let mut workers = vec![Worker::new(net, routes, &meters[0])];
    let mut states = Mutex::new(States::from_iter([net.initial_marking[..].into()]));
    let (mut listed, mut spent) = (0, 0);
    loop {
        let level = listed..states.get_mut().expect("no worker panics").len();
        if level.is_empty() {
            return Ok(Some(joined(&workers)));
        }
        let wanted = if spent < WORK_ALONE { 1 } else { threads.min(level.len()) };
        workers.extend(meters.iter().take(wanted).skip(workers.len()).map(|meter| Worker::new(net, routes, meter)));
        let (next, work_left) = (AtomicUsize::new(level.start), allowance.work - spent);
        meters.iter().for_each(|meter| meter.set_work_left(work_left));
        let task = (level.len() / (wanted * TASKS_PER_LEVEL)).clamp(1, MOST_PER_TASK);
        let queue = Queue { states: &states, next: &next, task, end: level.end, most_states: allowance.states };
        let outcome = workers[..wanted].par_iter_mut().try_for_each(|worker| worker.empty(&queue));
        spent += meters.iter().map(|meter| work_left - meter.work_left()).sum::<usize>();
        if spent >= allowance.work || queue.lock().len() > allowance.states {
            return monitor.check().map(|()| None);
        }
        outcome?;
        listed = level.end;
    }
}

fn joined(workers: &[Worker]) -> Nfa {
    let mut rows: Vec<_> =
        workers.iter().flat_map(|worker| worker.listed.iter().map(|row| (row, &worker.edges))).collect();
    rows.sort_by_key(|(row, _)| row.state);
    let mut graph = Nfa::default();
    rows.iter().for_each(|(row, edges)| graph.push_state(row.accepts, edges[row.edges.clone()].iter().copied()));
    graph
}

/// The states of one level, which workers take a few at a time.
struct Queue<'a> {
    states: &'a Mutex<States>,
    next: &'a AtomicUsize,
    task: usize,
    end: usize,
    most_states: usize,
}

impl Queue<'_> {
    fn lock(&self) -> std::sync::MutexGuard<'_, States> {
        self.states.lock().expect("no worker panics")
    }
}

struct Listed {
    state: usize,
    accepts: bool,
    edges: Range<usize>,
}

/// One thread's share of the graph. It numbers markings for itself, and meets the others only to number states.
struct Worker<'a> {
    steps: Steps<'a>,
    state_of_marking: Vec<State>,
    listed: Vec<Listed>,
    edges: Vec<(Option<Activity>, State)>,
}

impl<'a> Worker<'a> {
    fn new(net: &'a IndexedNet, routes: &'a Routes, meter: &'a Meter<'a>) -> Self {
        let steps = Steps::new(Markings::new(net, meter), routes);
        Self { steps, state_of_marking: Vec::new(), listed: Vec::new(), edges: Vec::new() }
    }

    fn empty(&mut self, queue: &Queue) -> Result<()> {
        let (mut task, mut activities, mut numbered) = (Vec::new(), Vec::new(), self.edges.len());
        loop {
            let first = queue.next.fetch_add(queue.task, Relaxed);
            let mut states = queue.lock();
            self.number_targets(numbered, &mut states);
            if first >= queue.end || states.len() > queue.most_states {
                return Ok(());
            }
            for state in first..queue.end.min(first + queue.task) {
                task.push((state, self.steps.markings.number(&states[state])?));
            }
            drop(states);
            numbered = self.edges.len();
            task.drain(..).try_for_each(|(state, marking)| self.list(state, marking, &mut activities))?;
        }
    }

    /// Adds the edges of a state. Their targets are markings until they are numbered.
    fn list(&mut self, state: usize, marking: Marking, activities: &mut Vec<Activity>) -> Result<()> {
        let first = self.edges.len();
        self.steps.candidates(&[marking], activities);
        for &activity in &*activities {
            let steps = self.steps.once(marking, Goal::Fire(activity))?;
            self.edges.extend(steps.map(|step| (Some(activity), self.steps.target(step))));
        }
        let accepts = !self.steps.once(marking, Goal::Finish)?.is_empty();
        self.listed.push(Listed { state, accepts, edges: first..self.edges.len() });
        Ok(())
    }

    fn number_targets(&mut self, first_edge: usize, states: &mut States) {
        self.state_of_marking.resize(self.steps.markings.len(), UNSEEN);
        for (_, target) in &mut self.edges[first_edge..] {
            let state = &mut self.state_of_marking[*target as usize];
            if *state == UNSEEN {
                let tokens = self.steps.markings.tokens(*target);
                *state = states.get_index_of(tokens).unwrap_or_else(|| states.insert_full(tokens.into()).0) as State;
            }
            *target = *state;
        }
    }
}
