//! Visible steps between markings. A silent transition fires only once a step needs it, so the many markings that
//! differ by silent moves in other branches are never met.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Edge, Goal, Marking, Markings, Routes, TransitionIndex};
use crate::log::Activity;
use crate::model::words::{WORD, insert, ones, unite};
use crate::{Error, Result};

/// An exploration of silent moves that takes this long is checked for being endless.
const VISITS_BEFORE_SUSPICION: usize = 1024;

/// Long explorations from different markings meet, so from this visit on the edges that are chosen are kept.
const VISITS_BEFORE_KEEPING: usize = 3;

/// Keeping them ends once so many more have been kept than were used again.
const MOST_UNUSED_CHOICES: usize = 8192;

/// Some silent transitions, followed by the visible one if the goal is to fire one.
pub type Step = u32;

/// The edges to try, and the work of choosing them.
type Choice = (SmallVec<[Edge; 4]>, u32);

/// A marking met on the way to a goal, with the visit and the transition that led to it.
#[derive(Clone, Copy)]
struct Visit {
    marking: Marking,
    previous: u32,
    transition: TransitionIndex,
}

pub struct Steps<'a> {
    pub markings: Markings<'a>,
    routes: &'a Routes,
    known: FxHashMap<(Marking, Goal), Range<Step>>,
    known_detours: FxHashMap<(Marking, Goal), Range<Step>>,
    known_reach: FxHashMap<(Marking, Goal), bool>,
    /// The target of each step, its label, and its part of `firings`.
    steps: Vec<(Marking, Option<Activity>, Range<u32>)>,
    firings: Vec<TransitionIndex>,
    visits: Vec<Visit>,
    visited: Vec<bool>,
    chosen: Vec<Edge>,
    /// By marking, goal, and whether the routes are the silent ones.
    choices: FxHashMap<(Marking, Goal, bool), Choice>,
    choices_asked: usize,
}

impl<'a> Steps<'a> {
    /// `routes` are the net's silent routes.
    pub fn new(markings: Markings<'a>, routes: &'a Routes) -> Self {
        let (known, known_detours, known_reach, steps, firings, visits, visited, chosen, choices) = Default::default();
        Self {
            markings,
            routes,
            known,
            known_detours,
            known_reach,
            steps,
            firings,
            visits,
            visited,
            chosen,
            choices,
            choices_asked: 0,
        }
    }

    /// The ways from `marking` to `goal`. Whatever another way could go on to do, one of these can too.
    #[inline]
    pub fn all(&mut self, marking: Marking, goal: Goal) -> Result<Range<Step>> {
        if let Some(steps) = self.known.get(&(marking, goal)) {
            return Ok(steps.clone());
        }
        let steps = self.once(marking, goal)?;
        self.known.insert((marking, goal), steps.clone());
        self.markings.other_bytes += 32;
        Ok(steps)
    }

    /// As [`Steps::all`], for a caller that will not ask again.
    #[inline]
    pub fn once(&mut self, marking: Marking, goal: Goal) -> Result<Range<Step>> {
        self.explore(marking, goal, self.routes, usize::MAX, matches!(goal, Goal::Fire(_)))
    }

    /// Whether there is a way from `marking` to `goal`.
    #[inline]
    pub fn reaches(&mut self, marking: Marking, goal: Goal) -> Result<bool> {
        let (mut edges, net) = (self.markings.edges(marking), self.markings.net);
        let at_once = edges.any(|edge| net.arcs(self.markings.transition(edge)).label.map(Goal::Fire) == Some(goal));
        if at_once {
            return Ok(true);
        }
        if let Some(&reaches) = self.known_reach.get(&(marking, goal)) {
            return Ok(reaches);
        }
        let (steps, firings) = (self.steps.len(), self.firings.len());
        let reaches = self.nearest(marking, goal, usize::MAX)?.is_some();
        self.steps.truncate(steps);
        self.firings.truncate(firings);
        self.known_reach.insert((marking, goal), reaches);
        self.markings.other_bytes += 16;
        Ok(reaches)
    }

    /// The steps with which a cheapest way to `goal` can start if other activities may come first.
    /// `routes` are the net's routes along any transitions.
    #[inline]
    pub fn detours(&mut self, marking: Marking, goal: Goal, routes: &Routes) -> Result<Range<Step>> {
        if let Some(steps) = self.known_detours.get(&(marking, goal)) {
            return Ok(steps.clone());
        }
        let steps = self.explore(marking, goal, routes, usize::MAX, true)?;
        self.known_detours.insert((marking, goal), steps.clone());
        self.markings.other_bytes += 32;
        Ok(steps)
    }

    /// A shortest way from `marking` to `goal`, if one is found among the nearest `max_visits` markings.
    pub fn nearest(&mut self, marking: Marking, goal: Goal, max_visits: usize) -> Result<Option<Step>> {
        Ok(self.explore(marking, goal, self.routes, max_visits, false)?.next())
    }

    #[inline]
    pub fn target(&self, step: Step) -> Marking {
        self.steps[step as usize].0
    }

    /// The activity of a step. One that reaches the end has none.
    #[inline]
    pub fn label(&self, step: Step) -> Option<Activity> {
        self.steps[step as usize].1
    }

    /// The transitions of a step, last first.
    pub fn firings(&self, step: Step) -> &[TransitionIndex] {
        let span = &self.steps[step as usize].2;
        &self.firings[span.start as usize..span.end as usize]
    }

    /// The distinct markings that `activity` leads to from any of `markings`, sorted.
    pub fn advance(&mut self, markings: &[Marking], activity: Activity, targets: &mut Vec<Marking>) -> Result<()> {
        targets.clear();
        for &marking in markings {
            targets.extend(self.all(marking, Goal::Fire(activity))?.map(|step| self.target(step)));
        }
        targets.sort_unstable();
        targets.dedup();
        Ok(())
    }

    /// The activities that may follow any of `markings`, and perhaps a few more, ascending.
    pub fn candidates(&mut self, markings: &[Marking], activities: &mut Vec<Activity>) {
        let net = self.markings.net;
        let mut words = SmallVec::<[u64; 4]>::from_elem(0, net.labelled.len().div_ceil(WORD));
        for &marking in markings {
            for transition in self.markings.edges(marking).map(|edge| self.markings.transition(edge)) {
                match net.arcs(transition).label {
                    Some(label) => insert(&mut words, label.into()),
                    None => unite(&mut words, self.routes.served_by(transition)),
                }
            }
        }
        activities.clear();
        activities.extend(ones(&words).map(|activity| activity as Activity));
    }

    fn explore(
        &mut self,
        start: Marking,
        goal: Goal,
        routes: &Routes,
        max_visits: usize,
        every_way: bool,
    ) -> Result<Range<Step>> {
        self.visits.drain(..).for_each(|visit| self.visited[visit.marking as usize] = false);
        self.visit(Visit { marking: start, previous: 0, transition: 0 });
        let first = self.steps.len() as Step;
        let mut next = 0;
        while next < self.visits.len().min(max_visits) && (every_way || self.steps.len() == first as usize) {
            self.markings.check_limits()?;
            if next >= VISITS_BEFORE_SUSPICION && next.is_power_of_two() {
                self.rule_out_pumping(next)?;
            }
            let marking = self.visits[next].marking;
            if self.markings.meets(marking, goal) {
                self.record(marking, next, None);
                break;
            }
            self.choose(marking, goal, routes, next >= VISITS_BEFORE_KEEPING);
            for index in 0..self.chosen.len() {
                let edge = self.chosen[index];
                let (transition, target) = (self.markings.transition(edge), self.markings.target(marking, edge)?);
                if self.markings.net.arcs(transition).label.is_none() {
                    self.visit(Visit { marking: target, previous: next as u32, transition });
                } else {
                    self.record(target, next, Some(transition));
                }
            }
            next += 1;
        }
        Ok(first..self.steps.len() as Step)
    }

    /// Fills `chosen`. A choice that was kept is charged as if it were made again, so work does not depend on order.
    #[inline]
    fn choose(&mut self, marking: Marking, goal: Goal, routes: &Routes, keep: bool) {
        let work = if keep && 2 * self.choices.len() < MOST_UNUSED_CHOICES + self.choices_asked {
            self.choices_asked += 1;
            let key = (marking, goal, std::ptr::eq(routes, self.routes));
            let (edges, work) = self.choices.entry(key).or_insert_with(|| {
                let work = self.markings.toward(marking, goal, routes, &mut self.chosen);
                self.markings.other_bytes += 64 + 4 * self.chosen.len();
                (self.chosen[..].into(), work as u32)
            });
            self.chosen.clear();
            self.chosen.extend_from_slice(edges);
            *work as usize
        } else {
            self.markings.toward(marking, goal, routes, &mut self.chosen)
        };
        self.markings.meter.spend(work);
    }

    /// Fails if a visit has all the tokens of one before it, and so more: the exploration would then never end.
    fn rule_out_pumping(&self, visit: usize) -> Result<()> {
        let mut earlier =
            std::iter::successors(Some(visit), |&at| (at != 0).then(|| self.visits[at].previous as usize));
        let marking = self.visits[visit].marking;
        let is_covered = |at: usize| self.markings.lacking(marking, self.markings.tokens(self.visits[at].marking)) == 0;
        if earlier.any(|at| at != visit && is_covered(at)) {
            let cause = "silent transitions of the model pile up tokens without bound; label one of them or limit it";
            return Err(Error::Limit(cause.into()));
        }
        Ok(())
    }

    #[inline]
    fn visit(&mut self, visit: Visit) {
        if self.visited.len() <= visit.marking as usize {
            self.visited.resize(2 * self.markings.len(), false);
        }
        if !std::mem::replace(&mut self.visited[visit.marking as usize], true) {
            self.visits.push(visit);
        }
    }

    fn record(&mut self, target: Marking, mut visit: usize, last: Option<TransitionIndex>) {
        let start = self.firings.len();
        self.firings.extend(last);
        while visit != 0 {
            self.firings.push(self.visits[visit].transition);
            visit = self.visits[visit].previous as usize;
        }
        let label = last.and_then(|transition| self.markings.net.arcs(transition).label);
        self.steps.push((target, label, start as u32..self.firings.len() as u32));
        self.markings.other_bytes += 16 + 4 * (self.firings.len() - start);
    }
}
