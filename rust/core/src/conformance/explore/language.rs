//! The deterministic automaton of a net, grown on demand. A state is a set of markings.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{Goal, IndexedNet, Marking, Markings, Meter, Routes, Steps};
use crate::Result;
use crate::conformance::sequences::common_prefix;
use crate::log::Activity;
use crate::model::automaton::State;

type Subset = SmallVec<[Marking; 4]>;

pub struct Language<'a> {
    steps: Steps<'a>,
    states: IndexSet<Subset, FxBuildHasher>,
    next: FxHashMap<(State, Activity), Option<State>>,
    targets: Vec<Marking>,
    candidates: Vec<Activity>,
    followed: Vec<Activity>,
    path: Vec<State>,
    /// For each state, its enabled activities and whether it accepts, once they are known.
    allowed: Vec<(Option<u32>, Option<bool>)>,
}

impl<'a> Language<'a> {
    /// `routes` are the silent routes of `net`.
    pub fn new(net: &'a IndexedNet, routes: &'a Routes, meter: &'a Meter<'a>) -> Self {
        Self {
            steps: Steps::new(Markings::new(net, meter), routes),
            states: IndexSet::from_iter([Subset::from_slice(&[Markings::INITIAL])]),
            next: FxHashMap::default(),
            targets: Vec::new(),
            candidates: Vec::new(),
            followed: Vec::new(),
            path: vec![0],
            allowed: vec![(None, None)],
        }
    }

    /// Follows `trace` as far as the net allows, and says how far that is. Sorted traces share their work.
    #[inline]
    pub fn follow(&mut self, trace: &[Activity]) -> Result<usize> {
        self.steps.markings.meter.monitor.check()?;
        let shared = common_prefix(&self.followed, trace);
        self.followed.truncate(shared);
        self.path.truncate(shared + 1);
        let mut state = self.path[shared];
        for &activity in &trace[shared..] {
            let Some(next) = self.step(state, activity)? else { break };
            state = next;
            self.followed.push(activity);
            self.path.push(state);
        }
        Ok(self.followed.len())
    }

    /// Whether `trace` is a complete run.
    #[inline]
    pub fn is_run(&mut self, trace: &[Activity]) -> Result<bool> {
        Ok(self.follow(trace)? == trace.len() && self.accepts(self.state_after(trace.len()))?)
    }

    /// The state after `events` events of the trace that was last followed.
    #[inline]
    pub fn state_after(&self, events: usize) -> State {
        self.path[events]
    }

    /// Where `activity` leads from `state`, if the net allows it there.
    #[inline]
    fn step(&mut self, state: State, activity: Activity) -> Result<Option<State>> {
        match self.next.get(&(state, activity)) {
            Some(&next) => Ok(next),
            None => self.first_step(state, activity),
        }
    }

    fn first_step(&mut self, state: State, activity: Activity) -> Result<Option<State>> {
        self.steps.markings.meter.spend(4 * self.states[state as usize].len());
        self.steps.advance(&self.states[state as usize], activity, &mut self.targets)?;
        let next = (!self.targets.is_empty()).then(|| {
            self.states.get_index_of(&self.targets[..]).unwrap_or_else(|| {
                self.steps.markings.other_bytes += 64 + 4 * self.targets.len();
                self.allowed.push((None, None));
                self.states.insert_full(Subset::from_slice(&self.targets)).0
            }) as State
        });
        self.next.insert((state, activity), next);
        self.steps.markings.other_bytes += 24;
        Ok(next)
    }

    /// Whether a run may end in `state`.
    #[inline]
    pub fn accepts(&mut self, state: State) -> Result<bool> {
        if let Some(accepts) = self.allowed[state as usize].1 {
            return Ok(accepts);
        }
        let accepts = self.any_reaches(state, Goal::Finish)?;
        Ok(*self.allowed[state as usize].1.insert(accepts))
    }

    /// The number of activities that the net allows in `state`.
    #[inline]
    pub fn enabled_activities(&mut self, state: State) -> Result<u32> {
        if let Some(enabled) = self.allowed[state as usize].0 {
            return Ok(enabled);
        }
        self.steps.candidates(&self.states[state as usize], &mut self.candidates);
        let mut enabled = 0;
        for index in 0..self.candidates.len() {
            enabled += u32::from(self.any_reaches(state, Goal::Fire(self.candidates[index]))?);
        }
        Ok(*self.allowed[state as usize].0.insert(enabled))
    }

    fn any_reaches(&mut self, state: State, goal: Goal) -> Result<bool> {
        for &marking in &self.states[state as usize] {
            if self.steps.reaches(marking, goal)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
