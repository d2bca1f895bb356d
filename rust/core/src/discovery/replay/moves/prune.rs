//! Edits that take away what is rarely used.

use rand::RngExt;

use super::super::aim::log_uniform;
use super::{Editor, weighted};
use crate::evolution::operators::any_index;
use crate::model::machine::{Machine, Step};
use crate::random::Random;

impl Editor<'_> {
    /// Drops one weak edge. Its cases may get a silent edge instead, or its two places may become one.
    pub(super) fn drop_edge(&self, random: &mut Random) -> Option<Machine> {
        let index = weighted(self.usage.edges.iter().map(|&tally| self.weakness(tally).min(3.0).powi(2)), random)?;
        if self.weakness(self.usage.edges[index]) < 1e-3 && random.random_bool(0.7) {
            return None;
        }
        let mut machine = self.machine.clone();
        let edge = machine.edges.swap_remove(index);
        let only_way_out = self.outgoing.of(edge.from).len() == 1;
        if edge.step != Step::Silent && random.random_bool(if only_way_out { 0.6 } else { 0.1 }) {
            machine.connect(edge.from, Step::Silent, edge.to);
        }
        Some(machine)
    }

    pub(super) fn drop_weak_edges(&self, random: &mut Random) -> Option<Machine> {
        self.without_weaker_than(log_uniform(0.3..3.0, random))
    }

    /// The machine without the edges that cost more than they give, if it has any.
    pub fn pruned(&self) -> Option<Machine> {
        self.without_weaker_than(1.0)
    }

    /// A place that stays in use keeps its busiest way out, so that no frequent path ends in the void.
    fn without_weaker_than(&self, weakness: f64) -> Option<Machine> {
        let tallies = &self.usage.edges;
        let stays = |&index: &usize| {
            let from = self.machine.edges[index].from;
            let leaves = |&other: &usize| self.machine.edges[other].to != from;
            let busiest = || self.outgoing.of(from).filter(leaves).max_by_key(|&other| tallies[other].fired as u64);
            self.weakness(tallies[index]) < weakness
                || tallies[index].fired > 0.0 && busiest() == Some(index) && self.exit_of(from) != from
        };
        let edges: Vec<_> = (0..tallies.len()).filter(stays).map(|index| self.machine.edges[index]).collect();
        (edges.len() < tallies.len()).then(|| Machine { edges, ..self.machine.clone() })
    }

    /// Takes a branch out of its block. It is dropped, or runs before or after the others.
    pub(super) fn drop_branch(&self, random: &mut Random) -> Option<Machine> {
        let mut machine = self.machine.clone();
        let block = any_index(machine.blocks.len(), random);
        let position = any_index(machine.blocks[block].len(), random);
        let branch = machine.blocks[block].remove(position);
        let edge = machine.edges.iter_mut().find(|edge| edge.step == Step::Block(block as u16))?;
        let (from, to) = match any_index(3, random) {
            0 => (std::mem::replace(&mut edge.from, branch.exit), branch.entry),
            1 => (branch.exit, std::mem::replace(&mut edge.to, branch.entry)),
            _ => return Some(machine),
        };
        machine.connect(from, Step::Silent, to);
        Some(machine)
    }
}
