//! The greedy search for the parents of each node.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Search;
use super::score::Scorer;
use crate::probability::{Rows, Shape, State};
use crate::{Monitor, Result};

/// The search gives no node a larger table than this.
const MAX_TABLE_ENTRIES: usize = 1 << 14;
/// Scores closer than this differ by rounding alone.
const TIE: f64 = 1e-7;

/// A better set of parents for a node than the one before it.
#[derive(Debug)]
pub struct Step {
    pub node: usize,
    pub parents: Vec<usize>,
    /// How much the score rose, but no more than in any earlier step of this node.
    pub gain: f64,
}

/// The steps that lead from `start` to the best graph found, by falling gain. All `rows` are complete.
pub fn climb_all(start: &Shape, rows: &Rows, search: &Search, monitor: &Monitor) -> Result<Vec<Step>> {
    let column = |node| monitor.check().map(|()| Column::new(rows, node, start.sizes()[node]));
    let columns = (0..start.nodes()).into_par_iter().map(column).collect::<Result<Vec<_>>>()?;
    monitor.begin(start.nodes() as u64);
    let climbs = search.order.par_iter().enumerate().with_max_len(1).map(|(place, &node)| {
        let (weights, cases, scorers) = (rows.weights(), rows.total_weight(), FxHashMap::default());
        let mut climber = Climber { node, columns: &columns, weights, cases, search, scorers, monitor };
        climber.climb(&start.parents()[node], &search.order[..place]).inspect(|_| monitor.advance(1))
    });
    let mut steps: Vec<Step> = climbs.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    steps.sort_by(|a, b| b.gain.total_cmp(&a.gain));
    Ok(steps)
}

/// The states of one node. Most rows hold its usual state, so the counts for that one are found by subtraction.
struct Column {
    size: usize,
    states: Vec<State>,
    /// The other rows, each with its state numbered among the unusual ones.
    unusual: Vec<(u32, State)>,
}

impl Column {
    fn new(rows: &Rows, node: usize, size: usize) -> Self {
        let states: Vec<State> = rows.iter().map(|(row, _)| row[node]).collect();
        let mut counts = vec![0; size];
        states.iter().for_each(|&state| counts[usize::from(state)] += 1);
        let usual = (0..size).max_by_key(|&state| counts[state]).unwrap_or(0) as State;
        let unusual = (0..).zip(&states).filter(|&(_, &state)| state != usual);
        let unusual = unusual.map(|(row, &state)| (row, state - State::from(state > usual))).collect();
        Self { size, states, unusual }
    }
}

/// The counts of a node under some parents.
struct Table {
    /// For each row of the data, its entry of `counts`.
    entries: Vec<u32>,
    counts: Vec<f64>,
}

struct Climber<'a> {
    node: usize,
    columns: &'a [Column],
    weights: &'a [f64],
    cases: f64,
    search: &'a Search,
    /// By the entries of a table.
    scorers: FxHashMap<usize, Scorer>,
    monitor: &'a Monitor,
}

impl Climber<'_> {
    fn climb(&mut self, required: &[usize], candidates: &[usize]) -> Result<Vec<Step>> {
        let (mut parents, mut steps) = (required.to_vec(), Vec::<Step>::new());
        let mut score = self.score(&parents);
        loop {
            let mut best = (score, None);
            let mut offer = |score: f64, changed: usize| {
                if score > best.0 + TIE {
                    best = (score, Some(changed));
                }
            };
            if parents.len() < required.len() + self.search.max_parents {
                let table = self.table(&parents);
                // Of candidates that tell the same, the nearest in the flow is the likeliest cause.
                for &candidate in candidates.iter().rev().filter(|candidate| !parents.contains(candidate)) {
                    self.monitor.check()?;
                    offer(self.score_with(&table, &self.columns[candidate]), candidate);
                }
            }
            for &parent in parents.iter().filter(|parent| !required.contains(parent)) {
                offer(self.score(&toggled(&parents, parent)), parent);
            }
            let (better, Some(changed)) = best else { return Ok(steps) };
            parents = toggled(&parents, changed);
            let gain = (better - score).min(steps.last().map_or(f64::INFINITY, |step| step.gain));
            steps.push(Step { node: self.node, parents: parents.clone(), gain });
            score = better;
        }
    }

    fn table(&self, parents: &[usize]) -> Table {
        let (mut entries, mut size) = (vec![0; self.weights.len()], 1);
        for column in parents.iter().chain([&self.node]).map(|&member| &self.columns[member]) {
            let digits = entries.iter_mut().zip(&column.states);
            digits.for_each(|(entry, &state)| *entry = *entry * column.size as u32 + u32::from(state));
            size *= column.size;
        }
        let mut counts = vec![0.0; size];
        entries.iter().zip(self.weights).for_each(|(&entry, weight)| counts[entry as usize] += weight);
        Table { entries, counts }
    }

    fn score(&mut self, parents: &[usize]) -> f64 {
        self.score_of(&self.table(parents).counts)
    }

    /// The score with one more parent, at the cost of its unusual rows alone.
    fn score_with(&mut self, table: &Table, parent: &Column) -> f64 {
        let entries = table.counts.len();
        if entries * parent.size > MAX_TABLE_ENTRIES || parent.unusual.is_empty() {
            return f64::NEG_INFINITY;
        }
        let mut counts = vec![0.0; entries * parent.size];
        let (usual, unusual) = counts.split_at_mut(entries);
        for &(row, state) in &parent.unusual {
            unusual[usize::from(state) * entries + table.entries[row as usize] as usize] += self.weights[row as usize];
        }
        usual.copy_from_slice(&table.counts);
        for part in unusual.chunks_exact(entries) {
            usual.iter_mut().zip(part).for_each(|(rest, count)| *rest -= count);
        }
        self.score_of(&counts)
    }

    fn score_of(&mut self, counts: &[f64]) -> f64 {
        let states = self.columns[self.node].size;
        let new = || Scorer::new(self.search.score, (counts.len() / states) as f64, states, self.cases);
        self.scorers.entry(counts.len()).or_insert_with(new).of(counts)
    }
}

fn toggled(parents: &[usize], node: usize) -> Vec<usize> {
    let mut changed: Vec<usize> = parents.iter().copied().filter(|&parent| parent != node).collect();
    if changed.len() == parents.len() {
        changed.push(node);
        changed.sort_unstable();
    }
    changed
}
