//! The backward pass: which of the cheapest alignments a trace gets.
//!
//! Read from the end, the tie rule prefers a synchronous move, then a log move, then the model move that sorts first.
//! The automaton is deterministic in that direction, so the choice depends on the language alone.

use super::blocks::Cost;
use super::costs::Rows;
use crate::conformance::moves::{Kind, Move};
use crate::log::Activity;
use crate::model::automaton::{Automaton, State};

/// The edges of an automaton as a table. An edge that is absent leads to one past the last state.
pub struct Successors<'a> {
    automaton: &'a Automaton,
    states: usize,
    targets: Vec<State>,
}

impl<'a> Successors<'a> {
    /// The table covers the automaton's own activities and all below `activities`.
    pub fn new(automaton: &'a Automaton, activities: usize) -> Self {
        let states = automaton.states();
        let activities = automaton.all_edges().fold(activities, |most, edge| most.max(edge.1 as usize + 1));
        let mut targets = vec![states as State; activities * states];
        automaton.all_edges().for_each(|(from, activity, to)| targets[activity as usize * states + from as usize] = to);
        Self { automaton, states, targets }
    }

    #[inline(always)]
    pub fn of(&self, state: State, activity: Activity) -> State {
        self.targets[activity as usize * self.states + state as usize]
    }

    /// Whether the automaton accepts `trace` when it is read from its end.
    #[inline]
    pub fn accepts_reversed(&self, trace: &[Activity]) -> bool {
        let step = |state, &activity| Some(self.of(state, activity)).filter(|&next| (next as usize) < self.states);
        trace.iter().rev().try_fold(0, step).is_some_and(|state| self.automaton.accepts(state))
    }
}

/// A point on the way back through the rows of a trace.
pub struct Cursor<'a, C> {
    /// The rows, each `width` long.
    costs: &'a [C],
    width: usize,
    earlier: &'a Successors<'a>,
    trace: &'a [Activity],
    /// The events that are still to be explained.
    pub depth: usize,
    pub state: State,
    /// What they cost.
    pub cost: C,
}

impl<'a, C: Cost> Cursor<'a, C> {
    #[inline(always)]
    pub fn at_end(rows: &'a Rows<C>, width: usize, earlier: &'a Successors, trace: &'a [Activity]) -> Self {
        let costs = rows.as_flattened();
        Self { costs, width, earlier, trace, depth: trace.len(), state: 0, cost: costs[trace.len() * width] }
    }

    /// Takes the moves up to and including that of the last unexplained event.
    /// If there is none, it takes the model moves that open the run and returns false.
    #[inline(always)]
    pub fn step_back(&mut self, mut take: impl FnMut(Move)) -> bool {
        let Some(depth) = self.depth.checked_sub(1) else {
            while self.cost != C::from(0) {
                self.cost = self.cost - C::from(1);
                take(self.model_move());
            }
            return false;
        };
        let activity = self.trace[depth];
        loop {
            let before = self.earlier.of(self.state, activity);
            if self.cost_of(depth, before) == self.cost {
                self.state = before;
                take(Move { kind: Kind::Sync, activity });
                break;
            }
            self.cost = self.cost - C::from(1);
            if self.cost_of(depth, self.state) == self.cost {
                take(Move { kind: Kind::Log, activity });
                break;
            }
            take(self.model_move());
        }
        self.depth = depth;
        true
    }

    #[inline(always)]
    fn cost_of(&self, depth: usize, state: State) -> C {
        self.costs[depth * self.width + state as usize]
    }

    #[inline(always)]
    fn model_move(&mut self) -> Move {
        let mut edges = self.earlier.automaton.edges(self.state).iter();
        let optimal = edges.find(|edge| self.cost_of(self.depth, edge.1) == self.cost);
        let &(activity, before) = optimal.expect("some move explains an optimal cost");
        self.state = before;
        Move { kind: Kind::Model, activity }
    }
}
