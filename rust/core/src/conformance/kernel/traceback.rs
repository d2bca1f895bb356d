//! The backward pass: which of the cheapest alignments a trace gets.
//!
//! Read from the end, the tie rule prefers a synchronous move, then a log move, then the model move that sorts first.
//! It is applied to the set of all states that are still optimal, so the choice depends on the language alone.

use super::costs::{Cost, Entry, Rows, Tables};
use super::runs::{ROOT, Run, RunTrie};
use crate::log::Activity;
use crate::model::automaton::{Automaton, State};

/// In place of a state, where the set held several.
const SEVERAL: State = State::MAX;

/// A visible model move, and the one state that it led to, or [`SEVERAL`].
struct Move {
    activity: Activity,
    target: State,
}

pub struct Traceback<'a, C> {
    automaton: &'a Automaton,
    tables: &'a Tables<C>,
    accepting: Vec<State>,
    /// The entries into each state, sorted by activity, from `first_incoming[state]` on.
    incoming: Vec<Entry>,
    first_incoming: Vec<u32>,
    /// For each depth of the current trace, the state in which a trace-back last arrived there, and the run up to it.
    /// A later one that arrives in the same state would go on in the same way, so it stops.
    arrivals: Vec<(State, Run)>,
    /// For each depth passed, how many moves had been collected by then.
    moves_after: Vec<u32>,
    moves: Vec<Move>,
    path: Vec<Run>,
    states: Vec<State>,
    earlier: Vec<State>,
}

impl<'a, C: Cost> Traceback<'a, C> {
    pub fn new(automaton: &'a Automaton, tables: &'a Tables<C>, longest: usize) -> Self {
        let states = 0..automaton.states() as State;
        let mut incoming = tables.all_entries().to_vec();
        incoming.sort_by_key(|entry| entry.target);
        let first_incoming = (0..=states.end).map(|state| incoming.partition_point(|e| e.target < state) as u32);
        Self {
            automaton,
            tables,
            accepting: states.filter(|&state| automaton.accepts(state)).collect(),
            first_incoming: first_incoming.collect(),
            incoming,
            arrivals: vec![(SEVERAL, ROOT); longest + 1],
            moves_after: vec![0; longest + 1],
            moves: Vec::new(),
            path: Vec::new(),
            states: Vec::new(),
            earlier: Vec::new(),
        }
    }

    /// The cost of `trace` and its run, given its `rows`. It shares `shared` events with the trace before it.
    #[inline(always)]
    pub fn follow(&mut self, trace: &[Activity], shared: usize, rows: &Rows<C>, runs: &mut RunTrie) -> (u32, Run) {
        let last = rows.row(trace.len());
        let optimum = self.accepting.iter().fold(u32::MAX, |least, &state| least.min(last[state as usize].into()));
        self.states.clear();
        self.states.extend(self.accepting.iter().filter(|&&state| last[state as usize].into() == optimum));
        self.moves.clear();

        let (mut depth, mut cost) = (trace.len(), optimum);
        let (known, first_new_depth) = loop {
            let only = self.only_state();
            if depth <= shared && only != SEVERAL && self.arrivals[depth].0 == only {
                break (self.arrivals[depth].1, depth + 1);
            }
            self.arrivals[depth].0 = only;
            self.moves_after[depth] = self.moves.len() as u32;
            if depth == 0 {
                (0..cost).rev().for_each(|cost| self.model_move(rows.row(0), cost));
                break (ROOT, 0);
            }
            let before = rows.row(depth - 1);
            while !self.synchronous_move(before, cost, trace[depth - 1]) {
                cost -= 1;
                if self.log_move(before, cost) {
                    break;
                }
                self.model_move(rows.row(depth), cost);
            }
            depth -= 1;
        };

        self.path.clear();
        self.path.resize(self.moves.len() + 1, known);
        let mut run = known;
        for (&Move { activity, target }, node) in self.moves.iter().zip(&mut self.path).rev() {
            run = runs.extend(run, activity, |from| match target {
                SEVERAL => self.automaton.step(from, activity).expect("an aligned run is a run of the automaton"),
                only => only,
            });
            *node = run;
        }
        for depth in first_new_depth..=trace.len() {
            self.arrivals[depth].1 = self.path[self.moves_after[depth] as usize];
        }
        (optimum, run)
    }

    #[inline(always)]
    fn only_state(&self) -> State {
        if let [only] = self.states[..] { only } else { SEVERAL }
    }

    #[inline(always)]
    fn incoming(&self, state: State) -> &[Entry] {
        &self.incoming[self.first_incoming[state as usize] as usize..self.first_incoming[state as usize + 1] as usize]
    }

    /// Steps back along `activity` to the states that cost `cost` in `row`, if there are any.
    /// The automaton is deterministic, so no state is found twice.
    #[inline(always)]
    fn synchronous_move(&mut self, row: &[C], cost: u32, activity: Activity) -> bool {
        let mut earlier = std::mem::take(&mut self.earlier);
        earlier.clear();
        for &state in &self.states {
            if let Some(entry) = self.incoming(state).iter().find(|entry| entry.activity == activity) {
                for &source in self.tables.sources(entry) {
                    if row[source as usize].into() == cost {
                        earlier.push(source);
                    }
                }
            }
        }
        let found = !earlier.is_empty();
        if found {
            self.moves.push(Move { activity, target: self.only_state() });
            std::mem::swap(&mut self.states, &mut earlier);
        }
        self.earlier = earlier;
        found
    }

    /// Keeps the states that cost `cost` in `row`, if there are any.
    #[inline(always)]
    fn log_move(&mut self, row: &[C], cost: u32) -> bool {
        let optimal = |state: &State| row[*state as usize].into() == cost;
        let found = self.states.iter().any(optimal);
        if found && self.states.len() > 1 {
            self.states.retain(optimal);
        }
        found
    }

    /// Steps back along the first activity that leads here from a state that costs `cost` in `row`.
    #[inline(always)]
    fn model_move(&mut self, row: &[C], cost: u32) {
        let leads_here = |entry: &&Entry| self.tables.sources(entry).iter().any(|&s| row[s as usize].into() == cost);
        let firsts = self.states.iter().filter_map(|&state| self.incoming(state).iter().find(leads_here));
        let activity = firsts.map(|entry| entry.activity).min().expect("some move explains an optimal cost");
        self.synchronous_move(row, cost, activity);
    }
}
