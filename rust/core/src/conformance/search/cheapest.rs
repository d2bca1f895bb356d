//! A* over positions in a trace and markings. Each query leaves better bounds behind for the next about that trace.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Oriented;
use super::equation::Equation;
use super::estimate::{Estimate, NEVER};
use crate::conformance::explore::{Goal, Marking, Markings, Meter, Steps, WORK_PER_STATE};
use crate::log::Activity;
use crate::{Error, Result};

const NO_PARENT: u32 = u32::MAX;

/// The marking equation is solved only once a trace has taken this many states for each event.
const EASY_STATES: usize = 16;
/// Likewise, once a look for the final marking has met this many others.
const EASY_MARKINGS: usize = 64;

struct Node {
    position: u32,
    marking: Marking,
    /// A lower bound on the cost from here, and whether it is that cost.
    to_go: u32,
    exact: bool,
    /// Whether the marking equation has had its say on that.
    balanced: bool,
    /// The last query that came here, at what cost and from where.
    query: u32,
    spent: u32,
    parent: u32,
}

pub struct Cheapest<'a> {
    pub steps: Steps<'a>,
    oriented: &'a Oriented,
    max_states: usize,
    running: bool,
    trace: Vec<Activity>,
    estimate: Estimate,
    equation: Option<Equation<'a>>,
    nodes: Vec<Node>,
    index: FxHashMap<(u32, Marking), u32>,
    /// The nodes to expand and what was spent on them, by their bound on the whole cost.
    open: BTreeMap<u32, Vec<(u32, u32)>>,
    expanded: Vec<u32>,
    query: u32,
    /// What the current query is known to cost at least, and the most that it may.
    pub least: u32,
    most: u32,
    can_finish: FxHashMap<Marking, bool>,
    bounds_to_finish: FxHashMap<Marking, u32>,
}

impl<'a> Cheapest<'a> {
    pub fn new(oriented: &'a Oriented, max_states: usize, meter: &'a Meter<'a>) -> Self {
        let steps = Steps::new(Markings::new(&oriented.net, meter), &oriented.silent_routes);
        let (running, trace, estimate, nodes, index, open, expanded, can_finish) = Default::default();
        let (query, least, most) = (0, 0, 0);
        Self {
            steps,
            oriented,
            max_states,
            running,
            trace,
            estimate,
            equation: Equation::new(&oriented.net),
            nodes,
            index,
            open,
            expanded,
            query,
            least,
            most,
            can_finish,
            bounds_to_finish: FxHashMap::default(),
        }
    }

    /// Makes `trace` the subject of the queries to come.
    pub fn start(&mut self, trace: &[Activity], running: bool) -> Result<()> {
        self.least = 0;
        self.steps.markings.meter.check(Estimate::bytes(&self.oriented.net, trace))?;
        self.estimate.prepare(&self.oriented.net, &self.oriented.components, trace, running);
        self.equation.iter_mut().for_each(|equation| equation.start(trace));
        trace.clone_into(&mut self.trace);
        self.running = running;
        // Clearing a table takes time in proportion to its size, which one hard case would impose on all the rest.
        self.index.clear();
        self.index.shrink_to(2 * self.nodes.len());
        self.nodes.clear();
        Ok(())
    }

    /// Whether the search has used up the states that one case may take.
    pub fn is_out_of_states(&self) -> bool {
        self.nodes.len() > self.max_states
    }

    /// The least cost of the trace from `position` on, starting in any of `markings`, unless that is above `most`.
    /// The caller knows that it is not below `least`. Markings that are found to cost more are dropped.
    pub fn cost(&mut self, position: usize, markings: &mut Vec<Marking>, least: u32, most: u32) -> Result<Option<u32>> {
        self.query += 1;
        self.open.clear();
        self.expanded.clear();
        (self.least, self.most) = (0, most);
        let mut found = None;
        for &marking in markings.iter() {
            let node = self.reach(position as u32, marking, 0, NO_PARENT);
            found = found.or(node.filter(|&node| self.settles(node, least)));
        }
        while found.is_none()
            && let Some(mut lowest) = self.open.first_entry()
        {
            self.least = *lowest.key();
            match lowest.get_mut().pop() {
                None => _ = lowest.remove(),
                Some((node, spent)) if spent != self.nodes[node as usize].spent => {}
                Some((node, _)) => found = self.expand(node, least.max(self.least))?,
            }
        }
        let total = found.map(|node| self.nodes[node as usize].spent + self.nodes[node as usize].to_go);
        for &node in &self.expanded {
            let node = &mut self.nodes[node as usize];
            node.to_go = node.to_go.max(total.unwrap_or(most + 1).saturating_sub(node.spent));
        }
        let mut on_path = found.unwrap_or(NO_PARENT);
        while let Some(node) = self.nodes.get_mut(on_path as usize) {
            node.exact = true;
            on_path = node.parent;
        }
        if let Some(total) = total {
            let known = |marking| self.index.get(&(position as u32, marking));
            markings.retain(|&marking| known(marking).is_some_and(|&node| self.nodes[node as usize].to_go <= total));
        }
        Ok(total)
    }

    /// Whether the way through `node` is known to its end, and costs no more than `least`.
    #[inline]
    fn settles(&self, node: u32, least: u32) -> bool {
        let node = &self.nodes[node as usize];
        node.exact && node.spent + node.to_go <= least
    }

    /// Opens what follows `node`. Gives a node that settles the query, if it meets one.
    fn expand(&mut self, node: u32, least: u32) -> Result<Option<u32>> {
        let Node { position, marking, spent, exact, .. } = self.nodes[node as usize];
        if exact {
            return Ok(Some(node));
        }
        if self.is_out_of_states() {
            return Err(Error::Limit(format!(
                "the search needs more than {} states; raise max_states",
                self.max_states
            )));
        }
        self.steps.markings.meter.spend(WORK_PER_STATE);
        self.steps.markings.check_limits()?;
        if self.balance(node) {
            return Ok(None);
        }
        self.expanded.push(node);
        let event = self.trace.get(position as usize).copied();
        if event.is_none() && self.running {
            return Ok(self.finishes(marking)?.then_some(node));
        }
        let (goal, routes) = (event.map_or(Goal::Finish, Goal::Fire), &self.oriented.any_routes);
        let detours = self.steps.detours(marking, goal, routes)?;
        // The last node that is opened is the first to be expanded, so the moves come in the tie rule's order reversed.
        for step in detours.clone() {
            if self.steps.label(step).is_none() {
                return Ok(Some(node));
            }
            if routes.serves(self.steps.firings(step)[0], goal) {
                self.reach(position, self.steps.target(step), spent + 1, node);
            }
        }
        if event.is_none() {
            return Ok(None);
        }
        let mut found = self.reach(position + 1, marking, spent + 1, node).filter(|&next| self.settles(next, least));
        for step in detours {
            if self.steps.label(step) == event {
                let next = self.reach(position + 1, self.steps.target(step), spent, node);
                found = found.or(next.filter(|&next| self.settles(next, least)));
            }
        }
        Ok(found)
    }

    /// Opens a node, unless it costs too much or this query has come there as cheaply.
    #[inline]
    fn reach(&mut self, position: u32, marking: Marking, spent: u32, parent: u32) -> Option<u32> {
        let index = *self.index.entry((position, marking)).or_insert_with(|| {
            let to_go = self.estimate.at(position, self.steps.markings.tokens(marking));
            self.nodes.push(Node { position, marking, to_go, exact: false, balanced: false, query: 0, spent, parent });
            self.nodes.len() as u32 - 1
        });
        let node = &mut self.nodes[index as usize];
        if node.query == self.query && node.spent <= spent {
            return None;
        }
        (node.query, node.spent, node.parent) = (self.query, spent, parent);
        self.open(index).then_some(index)
    }

    /// Queues a node by its bound, unless that is too high.
    #[inline]
    fn open(&mut self, index: u32) -> bool {
        let Node { spent, to_go, .. } = self.nodes[index as usize];
        if to_go >= NEVER || spent + to_go > self.most {
            return false;
        }
        self.open.entry(self.least.max(spent + to_go)).or_default().push((index, spent));
        true
    }

    /// Raises the bound of a node by the marking equation, and says whether it must then wait for a later turn.
    fn balance(&mut self, index: u32) -> bool {
        let is_hard = self.nodes.len() > EASY_STATES * (self.trace.len() + 1);
        if self.running {
            // The equation cannot price a case that may stop anywhere, but it knows markings that lead nowhere.
            let is_dead = is_hard && self.least_to_finish(self.nodes[index as usize].marking) >= NEVER;
            if is_dead {
                self.nodes[index as usize].to_go = NEVER;
            }
            return is_dead;
        }
        let node = &mut self.nodes[index as usize];
        let Some(equation) = self.equation.as_mut().filter(|_| is_hard && !node.balanced) else { return false };
        let Markings { meter, .. } = self.steps.markings;
        let bound =
            equation.bound(&self.trace, node.position as usize, self.steps.markings.tokens(node.marking), meter);
        (node.to_go, node.balanced) = (node.to_go.max(bound), true);
        let waits = node.spent + node.to_go > self.least;
        if waits {
            self.open(index);
        }
        waits
    }

    /// The marking equation's bound on the steps from `marking` to the final one. Only for running traces.
    fn least_to_finish(&mut self, marking: Marking) -> u32 {
        let (Some(equation), markings) = (&mut self.equation, &self.steps.markings) else { return 0 };
        let bound = || equation.bound(&self.trace, self.trace.len(), markings.tokens(marking), markings.meter);
        *self.bounds_to_finish.entry(marking).or_insert_with(bound)
    }

    /// Whether the final marking can be reached from `start`. In an unbounded net, a blind search would not end.
    fn finishes(&mut self, start: Marking) -> Result<bool> {
        let (mut queue, mut seen) = (BinaryHeap::from([Reverse((0, 0, start))]), FxHashSet::from_iter([start]));
        let mut finishes = false;
        while !finishes && let Some(Reverse((_, _, marking))) = queue.pop() {
            if let Some(&known) = self.can_finish.get(&marking) {
                finishes = known;
                continue;
            }
            for step in self.steps.detours(marking, Goal::Finish, &self.oriented.any_routes)? {
                finishes |= self.steps.label(step).is_none();
                let target = self.steps.target(step);
                if seen.insert(target) {
                    let least = if seen.len() > EASY_MARKINGS { self.least_to_finish(target) } else { 0 };
                    queue.extend((least < NEVER).then_some(Reverse((least, seen.len(), target))));
                }
            }
        }
        if finishes {
            self.can_finish.insert(start, true);
        } else {
            self.can_finish.extend(seen.into_iter().map(|marking| (marking, false)));
        }
        Ok(finishes)
    }
}
