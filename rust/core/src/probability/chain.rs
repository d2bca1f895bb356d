//! A Markov chain over activities, with a start and an end.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rayon::prelude::*;

use super::network::normalise;
use crate::formats::names::quoted;
use crate::log::{Follows, Variants};
use crate::{Error, Monitor, Result};

/// The table is dense, and solving it takes time in the cube of the states.
const MAX_STATES: usize = 3_000;
/// The most prefixes that the search for probable traces may hold.
const MAX_PREFIXES: usize = 20_000_000;

/// Transition probabilities. The last row is the start and the last column the end; either may be all zero.
#[derive(Debug)]
pub struct Chain {
    boundary: usize,
    table: Vec<f64>,
}

impl Chain {
    /// Checks that each row is a distribution, and removes rounding error from it.
    pub fn new(names: &[String], mut table: Vec<f64>) -> Result<Self> {
        let boundary = check_size(names)?;
        if table.len() != (boundary + 1).pow(2) {
            return Err(Error::Model("the table of a chain needs a row and a column for each state".into()));
        }
        for (state, row) in table.chunks_exact_mut(boundary + 1).enumerate() {
            match names.get(state) {
                Some(name) => normalise(row, || format!("the row of {}", quoted(name)))?,
                None if row.iter().all(|&entry| entry == 0.0) => {}
                None => normalise(row, || "the start".into())?,
            }
        }
        Ok(Self { boundary, table })
    }

    /// The chain of maximum likelihood.
    pub fn fit(log: &Variants) -> Result<Self> {
        let (states, follows) = (check_size(log.activities())?, Follows::new(log));
        let rows = (0..=states).flat_map(|state| {
            let total = follows.row(state).iter().sum::<u64>() as f64;
            follows.row(state).iter().map(move |&count| count as f64 / total)
        });
        Self::new(log.activities(), rows.collect())
    }

    /// The table, row after row.
    pub fn table(&self) -> &[f64] {
        &self.table
    }

    fn row(&self, state: usize) -> &[f64] {
        &self.table[state * (self.boundary + 1)..][..=self.boundary]
    }

    /// The chance of each state, and last of having ended, `steps` steps after `state`, which may be the start.
    pub fn after(&self, state: usize, steps: u64, monitor: &Monitor) -> Result<Vec<f64>> {
        let size = self.boundary + 1;
        let unit = |index: usize| (0..size).map(|other| f64::from(other == index)).collect::<Vec<_>>();
        let Some(mut left) = steps.checked_sub(1) else { return Ok(unit(state)) };
        let step = |chances: &[f64], table: &[f64]| -> Result<Vec<f64>> {
            monitor.check()?;
            let mut next = vec![0.0; size];
            chances
                .iter()
                .zip(table.chunks_exact(size))
                .for_each(|(&chance, row)| add_multiple(&mut next, chance, row));
            // Squaring would double the rounding error each time.
            let total: f64 = next.iter().sum();
            Ok(next.into_iter().map(|chance| chance / total).collect())
        };
        let mut chances = self.row(state).to_vec();
        let mut table = [&self.table[..self.boundary * size], &unit(self.boundary)].concat();
        while left > 0 {
            if left % 2 == 0 && left > 2 * size as u64 {
                table = table.par_chunks(size).map(|row| step(row, &table)).collect::<Result<Vec<_>>>()?.concat();
                left /= 2;
            } else {
                (chances, left) = (step(&chances, &table)?, left - 1);
            }
        }
        Ok(chances)
    }

    /// From each state, and last from the start, the chance that a later step enters `target`.
    pub fn reach(&self, target: usize, monitor: &Monitor) -> Result<Vec<f64>> {
        let mut hopeful = self.leading_to(|state| state == target);
        hopeful[target] = false;
        let direct = |state: usize| self.row(state)[target];
        let later = self.solve(&hopeful, |state| vec![direct(state)], monitor)?;
        let chance = |state| direct(state) + self.mean_after(state, &later, 0);
        Ok((0..=self.boundary).map(|state| chance(state).min(1.0)).collect())
    }

    /// From each state, and last from the start, the expected sum of `costs`, one for each row, until the end.
    /// It is infinite where the end may never come.
    pub fn remaining(&self, costs: &[f64], monitor: &Monitor) -> Result<Vec<f64>> {
        let can_end = self.leading_to(|state| state == self.boundary);
        let endless = self.leading_to(|state| !can_end[state]);
        let ending: Vec<bool> = (0..=self.boundary).map(|state| state < self.boundary && !endless[state]).collect();
        let later = self.solve(&ending, |state| vec![costs[state]], monitor)?;
        let total = |state: usize| {
            let may_go_on = self.row(state).iter().zip(&endless).any(|(&chance, &endless)| endless && chance > 0.0);
            if may_go_on { f64::INFINITY } else { costs[state] + self.mean_after(state, &later, 0) }
        };
        Ok((0..=self.boundary).map(total).collect())
    }

    /// For each pair of states, the chance that a run from the start visits both. Every run must end.
    pub fn visited_together(&self, monitor: &Monitor) -> Result<Vec<f64>> {
        let states = self.boundary;
        let mut inside = self.leading_to(|state| state == states);
        if inside.contains(&false) {
            return Err(Error::Model("the chain has a state from which no run ends".into()));
        }
        inside[states] = false;
        let visits = self.solve(&inside, |from| (0..states).map(|to| f64::from(from == to)).collect(), monitor)?;
        let from_start: Vec<f64> = (0..states).map(|state| self.mean_after(states, &visits, state)).collect();
        // A run visits both if it meets one of them first, and goes on from there to the other.
        let first_then = |a: usize, b: usize| {
            let (a_to_b, b_to_a) = (visits[a][b] / visits[b][b], visits[b][a] / visits[a][a]);
            let (reach_a, reach_b) = (from_start[a] / visits[a][a], from_start[b] / visits[b][b]);
            (reach_a - reach_b * b_to_a) / (1.0 - a_to_b * b_to_a) * a_to_b
        };
        let both =
            |a: usize, b| if a == b { from_start[a] / visits[a][a] } else { first_then(a, b) + first_then(b, a) };
        Ok((0..states * states).map(|pair| both(pair / states, pair % states).clamp(0.0, 1.0)).collect())
    }

    /// The `count` likeliest ways from `state`, which may be the start, to the end, each with its probability.
    pub fn likeliest(&self, state: usize, count: usize, monitor: &Monitor) -> Result<Vec<(Vec<usize>, f64)>> {
        let to_end = self.least_surprise_to_end();
        // Each prefix is the one that it extends, its last state, and its surprise: minus the logarithm of its chance.
        let mut prefixes = vec![(0, state, 0.0)];
        let mut queue = BinaryHeap::from([(Reverse(0), 0)]);
        let (mut expansions, mut found) = (vec![0; self.boundary + 1], Vec::new());
        while let Some((_, prefix)) = queue.pop().filter(|_| found.len() < count) {
            monitor.check()?;
            let (mut earlier, last, surprise) = prefixes[prefix];
            if last == self.boundary && prefix > 0 {
                let mut trace = Vec::new();
                while earlier > 0 {
                    trace.push(prefixes[earlier].1);
                    earlier = prefixes[earlier].0;
                }
                trace.reverse();
                found.push((trace, libm::exp(-surprise)));
            } else if expansions[last] < count {
                expansions[last] += 1;
                for (next, &chance) in self.row(last).iter().enumerate() {
                    if chance > 0.0 && to_end[next].is_finite() {
                        let surprise = surprise - libm::log(chance);
                        queue.push((Reverse((surprise + to_end[next]).abs().to_bits()), prefixes.len()));
                        prefixes.push((prefix, next, surprise));
                    }
                }
                if prefixes.len() > MAX_PREFIXES {
                    return Err(Error::Limit(format!("finding {count} traces takes too much memory; ask for fewer")));
                }
            }
        }
        Ok(found)
    }

    /// Dijkstra's algorithm, backwards from the end.
    fn least_surprise_to_end(&self) -> Vec<f64> {
        let mut surprises = vec![f64::INFINITY; self.boundary + 1];
        let mut open: Vec<usize> = (0..self.boundary).collect();
        let mut settled = self.boundary;
        surprises[settled] = 0.0;
        loop {
            for &state in open.iter().filter(|&&state| self.row(state)[settled] > 0.0) {
                surprises[state] = surprises[state].min(surprises[settled] - libm::log(self.row(state)[settled]));
            }
            match (0..open.len()).min_by(|&a, &b| surprises[open[a]].total_cmp(&surprises[open[b]])) {
                Some(nearest) => settled = open.swap_remove(nearest),
                None => return surprises,
            }
        }
    }

    /// For each state and the end, whether it is a goal or has a path to one.
    fn leading_to(&self, is_goal: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut marked: Vec<bool> = (0..=self.boundary).map(is_goal).collect();
        let mut pending: Vec<usize> = (0..=self.boundary).filter(|&state| marked[state]).collect();
        while let Some(later) = pending.pop() {
            for state in (0..self.boundary).filter(|&state| self.row(state)[later] > 0.0) {
                if !std::mem::replace(&mut marked[state], true) {
                    pending.push(state);
                }
            }
        }
        marked
    }

    /// The mean of one column of a solution, one step after `state`.
    fn mean_after(&self, state: usize, solution: &[Vec<f64>], column: usize) -> f64 {
        self.row(state).iter().zip(solution).map(|(chance, values)| chance * values.get(column).unwrap_or(&0.0)).sum()
    }

    /// The expected sums of the `rewards` of each state until a run leaves the states `inside`, as every run must.
    /// States are eliminated without a subtraction (Grassmann, Taksar and Heyman), so small chances keep their digits.
    fn solve(&self, inside: &[bool], rewards: impl Fn(usize) -> Vec<f64>, monitor: &Monitor) -> Result<Vec<Vec<f64>>> {
        let states: Vec<usize> = (0..self.boundary).filter(|&state| inside[state]).collect();
        let exit = states.len();
        // A row holds the chance of each state inside, the chance of leaving, and the rewards.
        let equation = |&state: &usize| {
            let row = self.row(state);
            let leaving = row.iter().zip(inside).filter(|(_, inside)| !**inside).map(|(chance, _)| chance).sum();
            states.iter().map(|&next| row[next]).chain([leaving]).chain(rewards(state)).collect::<Vec<f64>>()
        };
        let mut rows: Vec<_> = states.iter().map(equation).collect();
        for pivot in 0..exit {
            monitor.check()?;
            let mut onward = rows[pivot].split_off(pivot + 1);
            let leaving: f64 = onward[..exit - pivot].iter().sum();
            onward.iter_mut().for_each(|entry| *entry /= leaving);
            rows.par_iter_mut().with_min_len(1 + 100_000 / onward.len()).for_each(|row| {
                if let (done, rest @ [_, ..]) = row.split_at_mut(pivot + 1) {
                    add_multiple(rest, done[pivot], &onward);
                }
            });
            rows[pivot].extend(onward);
        }
        let mut solution = vec![Vec::new(); self.boundary];
        states.into_iter().zip(rows).for_each(|(state, mut row)| solution[state] = row.split_off(exit + 1));
        Ok(solution)
    }
}

fn check_size(names: &[String]) -> Result<usize> {
    match names.len() {
        0 => Err(Error::Model("a chain needs at least one state".into())),
        states @ ..=MAX_STATES => Ok(states),
        states => Err(Error::Limit(format!("the chain has {states} states and the limit is {MAX_STATES}; keep fewer"))),
    }
}

fn add_multiple(sums: &mut [f64], factor: f64, terms: &[f64]) {
    if factor != 0.0 {
        sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
    }
}
