//! A graph of flow nodes, and the rules that rid it of needless gateways and flows.
//!
//! Each rule keeps, for every token, the tasks and parallel gateways that it can silently reach. So the language stays
//! the same and no deadlock appears. Each rule also removes a node or a flow, so they come to an end.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashSet;

use super::flowchart::{Flowchart, Symbol};
use crate::{Monitor, Result};

/// A direction along the flows. Most rules hold in both.
#[derive(Clone, Copy)]
enum Side {
    In,
    Out,
}

impl Side {
    fn opposite(self) -> Self {
        match self {
            Side::In => Side::Out,
            Side::Out => Side::In,
        }
    }
}

/// Flow nodes with at most one flow from one to another. A removed node stays, without any flows.
#[derive(Default)]
pub struct Graph {
    symbols: Vec<Symbol>,
    neighbours: Vec<[BTreeSet<usize>; 2]>,
}

impl Graph {
    pub fn add(&mut self, symbol: Symbol) -> usize {
        self.symbols.push(symbol);
        self.neighbours.push(Default::default());
        self.symbols.len() - 1
    }

    pub fn link(&mut self, source: usize, target: usize) {
        self.attach(source, Side::Out, target);
    }

    /// The exclusive gateways that a token in one of `from` can reach through such gateways alone.
    pub fn silently_reached(&self, from: impl IntoIterator<Item = usize>) -> FxHashSet<usize> {
        let mut reached = FxHashSet::default();
        let mut pending: Vec<usize> = from.into_iter().collect();
        while let Some(node) = pending.pop() {
            if self.is_exclusive(node) && reached.insert(node) {
                pending.extend(self.on(node, Side::Out));
            }
        }
        reached
    }

    /// Applies the rules until none is left to apply.
    pub fn simplify(&mut self, monitor: &Monitor) -> Result<()> {
        // Gateways go first, so that flows are shared only between gateways that have to stay.
        let rules: [fn(&mut Self, usize, Side) -> bool; 3] = [Self::bypass, Self::absorb, Self::share_flows];
        let mut stage = 0;
        while let Some(rule) = rules.get(stage) {
            let mut changed = false;
            for node in 0..self.symbols.len() {
                monitor.check()?;
                changed |= rule(self, node, Side::Out) | rule(self, node, Side::In);
            }
            stage = if changed { 0 } else { stage + 1 };
        }
        Ok(())
    }

    /// The nodes that `start` leads to, breadth first. Each flow to the end gets an end event of its own, which
    /// spares the reader a long line across the picture.
    pub fn into_flowchart(self, start: usize) -> Flowchart {
        let mut chart = Flowchart { nodes: vec![Symbol::Start], flows: Vec::new() };
        let mut numbers = vec![None; self.symbols.len()];
        let mut pending = VecDeque::from([(start, 0)]);
        while let Some((node, source)) = pending.pop_front() {
            for &next in self.on(node, Side::Out) {
                let known = numbers[next].filter(|_| self.symbols[next] != Symbol::End);
                let target = known.unwrap_or_else(|| {
                    pending.push_back((next, chart.nodes.len()));
                    chart.nodes.push(self.symbols[next].clone());
                    chart.nodes.len() - 1
                });
                numbers[next] = Some(target);
                chart.flows.push((source, target));
            }
        }
        chart
    }

    /// Removes a gateway with one flow in and one out, or an exclusive merge in front of the end.
    fn bypass(&mut self, node: usize, _: Side) -> bool {
        let Some(target) = self.only(node, Side::Out).filter(|_| self.is_gateway(node)) else { return false };
        let may_merge = self.is_exclusive(node) && self.symbols[target] == Symbol::End;
        if self.on(node, Side::In).len() > 1 && !may_merge || self.would_lose_tokens(node, Side::In, target) {
            return false;
        }
        self.fold(node, target);
        true
    }

    /// Folds a gateway into its only neighbour on one side, if that is a gateway of the same kind. Two exclusive
    /// gateways that lead to each other are folded too.
    fn absorb(&mut self, node: usize, side: Side) -> bool {
        if !self.is_gateway(node) {
            return false;
        }
        let is_alike = |other: &usize| self.symbols[*other] == self.symbols[node];
        let mutual = || self.on(node, Side::In).intersection(self.on(node, Side::Out)).copied().find(is_alike);
        let host = self.only(node, side).filter(is_alike).or_else(|| mutual().filter(|_| self.is_exclusive(node)));
        match host {
            Some(host) if [Side::In, Side::Out].iter().all(|&side| !self.would_lose_tokens(node, side, host)) => {
                self.fold(node, host);
                true
            }
            _ => false,
        }
    }

    /// Where another exclusive gateway has all the neighbours that this one has on a side, it uses this one instead.
    fn share_flows(&mut self, node: usize, side: Side) -> bool {
        let shared = self.on(node, side);
        let is_free = |&other: &usize| self.is_exclusive(other) || self.symbols[other] == Symbol::End;
        if !self.is_exclusive(node) || shared.len() < 2 || !shared.iter().all(is_free) {
            return false;
        }
        let rarest = shared.iter().map(|&other| self.on(other, side.opposite())).min_by_key(|users| users.len());
        let is_user = |&user: &usize| user != node && self.is_exclusive(user) && shared.is_subset(self.on(user, side));
        let users: Vec<usize> = rarest.into_iter().flatten().copied().filter(is_user).collect();
        let shared = shared.clone();
        for &user in &users {
            shared.iter().for_each(|&other| self.detach(user, side, other));
            self.attach(user, side, node);
        }
        !users.is_empty()
    }

    /// Whether handing the flows on one side of `node` to `host` would make one flow of two that each carry a token.
    fn would_lose_tokens(&self, node: usize, side: Side, host: usize) -> bool {
        let is_parallel = |node: usize| self.symbols[node] == Symbol::Parallel;
        self.on(node, side).iter().any(|&other| {
            if other == host {
                // The flow becomes a loop, which is dropped; a parallel gateway would wait for it for ever.
                is_parallel(host) && self.on(node, side.opposite()).contains(&host)
            } else {
                // A fork and a join that are linked twice behave as if they were linked once.
                is_parallel(other) != is_parallel(host) && self.on(host, side).contains(&other)
            }
        })
    }

    /// Hands all the flows of `node` to `host`.
    fn fold(&mut self, node: usize, host: usize) {
        for side in [Side::In, Side::Out] {
            for other in self.on(node, side).clone() {
                self.detach(node, side, other);
                self.attach(host, side, other);
            }
        }
    }

    fn attach(&mut self, node: usize, side: Side, other: usize) {
        if node != other {
            self.neighbours[node][side as usize].insert(other);
            self.neighbours[other][side.opposite() as usize].insert(node);
        }
    }

    fn detach(&mut self, node: usize, side: Side, other: usize) {
        self.neighbours[node][side as usize].remove(&other);
        self.neighbours[other][side.opposite() as usize].remove(&node);
    }

    fn on(&self, node: usize, side: Side) -> &BTreeSet<usize> {
        &self.neighbours[node][side as usize]
    }

    fn only(&self, node: usize, side: Side) -> Option<usize> {
        self.on(node, side).first().copied().filter(|_| self.on(node, side).len() == 1)
    }

    fn is_exclusive(&self, node: usize) -> bool {
        self.symbols[node] == Symbol::Exclusive
    }

    fn is_gateway(&self, node: usize) -> bool {
        matches!(self.symbols[node], Symbol::Exclusive | Symbol::Parallel)
    }
}
