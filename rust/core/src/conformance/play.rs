//! Finding the transitions, silent ones included, that play a sequence of activities.

use rayon::prelude::*;

use super::aligned::Aligned;
use super::check::Check;
use super::explore::{Goal, Marking, Markings, Meter, Step, Steps, TransitionIndex, with_cache};
use super::parts_to_follow;
use super::sequences::common_prefix;
use crate::log::Activity;
use crate::{Monitor, Result};

/// The shortest known way to a marking: the way before its last step, and all its firings.
#[derive(Clone, Copy)]
struct Way {
    marking: Marking,
    previous: usize,
    step: Step,
    firings: usize,
}

/// Plays sequences along all their ways at once, so no early choice can prove wrong. Sorted ones share their work.
pub struct Player<'a> {
    pub steps: Steps<'a>,
    played: Vec<Activity>,
    ways: Vec<Way>,
    /// The ways that play the first `n` activities are those from `layers[n]` to `layers[n + 1]`.
    layers: Vec<usize>,
    next: Vec<Way>,
}

/// How far a sequence could be played.
pub struct Played {
    pub activities: usize,
    /// Where that led.
    pub marking: Marking,
    /// The firings, last first.
    pub transitions: Vec<TransitionIndex>,
}

impl<'a> Player<'a> {
    pub fn new(check: &'a Check, meter: &'a Meter<'a>) -> Self {
        let steps = Steps::new(Markings::new(&check.net, meter), &check.routes);
        let start = Way { marking: Markings::INITIAL, previous: 0, step: 0, firings: 0 };
        Self { steps, played: Vec::new(), ways: vec![start], layers: vec![0, 1], next: Vec::new() }
    }

    /// Plays as much of `activities` as the net allows, with few silent transitions.
    /// With `finish` it goes on to the final marking, if all are played and that is possible.
    pub fn play(&mut self, activities: &[Activity], finish: bool) -> Result<Played> {
        self.steps.markings.meter.monitor.check()?;
        self.played.truncate(common_prefix(&self.played, activities));
        self.layers.truncate(self.played.len() + 2);
        self.ways.truncate(self.layers[self.played.len() + 1]);
        while let Some(&activity) = activities.get(self.played.len())
            && self.advance(Goal::Fire(activity))?
        {
            self.played.push(activity);
        }
        if finish && self.played.len() == activities.len() {
            self.advance(Goal::Finish)?;
        }
        let last_layer = self.layers[self.layers.len() - 2]..self.ways.len();
        let mut way = last_layer.min_by_key(|&way| self.ways[way].firings).unwrap_or(0);
        let (marking, mut transitions) = (self.ways[way].marking, Vec::with_capacity(self.ways[way].firings));
        while way != 0 {
            transitions.extend_from_slice(self.steps.firings(self.ways[way].step));
            way = self.ways[way].previous;
        }
        Ok(Played { activities: self.played.len(), marking, transitions })
    }

    /// Adds a layer of the ways that reach `goal`, if there are any.
    fn advance(&mut self, goal: Goal) -> Result<bool> {
        self.next.clear();
        for previous in self.layers[self.layers.len() - 2]..self.ways.len() {
            for step in self.steps.all(self.ways[previous].marking, goal)? {
                let firings = self.ways[previous].firings + self.steps.firings(step).len();
                self.next.push(Way { marking: self.steps.target(step), previous, step, firings });
            }
        }
        if self.next.is_empty() {
            return Ok(false);
        }
        self.next.sort_by_key(|way| (way.marking, way.firings));
        self.next.dedup_by_key(|way| way.marking);
        // The numbers of markings depend on what was played before, so they must not decide between equal ways.
        self.next.sort_unstable_by_key(|way| (way.previous, way.step));
        self.ways.extend_from_slice(&self.next);
        self.layers.push(self.ways.len());
        Ok(true)
    }
}

impl Check {
    /// How often each transition fires when the aligned run of every case is played on the net.
    pub fn firings(&self, aligned: &Aligned, monitor: &Monitor) -> Result<Vec<u64>> {
        let (runs, rows) = self.runs(aligned);
        let (count, none) = (parts_to_follow(rows.len()), || vec![0; self.net.transitions.len()]);
        let parts = rows.par_chunks(rows.len().div_ceil(count).max(1)).map(|rows| {
            let (meter, mut firings) = (&self.meter(count, monitor), none());
            let player = || Player::new(self, meter);
            let plays = with_cache(rows, player, |player, &row| player.play(runs.get(row), !self.is_running(row)));
            for (played, &row) in plays.zip(rows) {
                played?.transitions.iter().for_each(|&transition| firings[transition as usize] += self.cases[row]);
            }
            Ok(firings)
        });
        parts.try_reduce(none, |first, second| Ok(first.iter().zip(second).map(|(a, b)| a + b).collect()))
    }

    /// 1 − the mean over visible transitions of 1 / √`firings`, where one that never fires counts 1.
    pub fn generalization(&self, firings: &[u64]) -> f64 {
        let visible = self.net.transitions.iter().zip(firings).filter(|(arcs, _)| arcs.label.is_some());
        let mut doubts: Vec<f64> = visible.map(|(_, &firings)| 1.0 / (firings.max(1) as f64).sqrt()).collect();
        doubts.sort_unstable_by(f64::total_cmp);
        1.0 - doubts.iter().sum::<f64>() / doubts.len().max(1) as f64
    }
}
