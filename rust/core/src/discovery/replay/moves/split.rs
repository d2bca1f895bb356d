//! Edits that tell apart cases that the machine treats alike, for more precision.

use rand::RngExt;

use super::super::aim::log_uniform;
use super::super::usage::{BOUNDARY, Tally};
use super::{Editor, weighted};
use crate::model::machine::{Edge, Machine, Place, Step};
use crate::random::Random;

impl Editor<'_> {
    /// A visible edge, drawn by how much is offered in vain after it.
    pub(super) fn wasteful_edge(&self, random: &mut Random) -> Option<usize> {
        let offers: Vec<f64> = (0..self.machine.places as Place)
            .map(|place| self.options(place).count() as f64 + f64::from(self.reaches(place, self.exit_of(place))))
            .collect();
        let wasted = self.machine.edges.iter().zip(&self.usage.edges).enumerate().map(|(index, (edge, tally))| {
            let taken: f32 = self.usage.after(index as u32).iter().map(|succession| succession.tally.taken).sum();
            let (offered, fired) = (offers[edge.to as usize], f64::from(tally.fired));
            let wasted = if self.branch_of[edge.to as usize] == 0 {
                fired * offered - f64::from(taken)
            } else {
                fired * (offered - 1.0) / 2.0
            };
            if matches!(edge.step, Step::Activity(_)) { wasted.max(0.0).sqrt() } else { 0.0 }
        });
        weighted(wasted, random)
    }

    /// The options that are worth keeping after a visible edge, with [`BOUNDARY`] for the end.
    /// Successions say nothing of a token among others, nor of a block, so those are all kept.
    fn needed_after(&self, index: usize, strictness: f64) -> Vec<u32> {
        let (place, offered) = (self.machine.edges[index].to, self.usage.edges[index].fired);
        let successions = self.usage.after(index as u32);
        let busiest = successions.iter().map(|succession| succession.tally.fired).fold(0.0, f32::max);
        let is_needed = |&option: &u32| {
            let is_block = self.machine.edges.get(option as usize).is_some_and(|e| matches!(e.step, Step::Block(_)));
            let worth = |tally: Tally| tally.fired == busiest || self.weakness(Tally { offered, ..tally }) < strictness;
            is_block
                || self.branch_of[place as usize] != 0
                || successions.iter().any(|s| s.after == option && worth(s.tally))
        };
        let end = self.reaches(place, self.exit_of(place)).then_some(BOUNDARY);
        self.options(place).map(|option| option as u32).chain(end).filter(is_needed).collect()
    }

    /// Gives a wasteful edge a place of its own, with only what is needed there. Edges that need no more come along.
    pub(super) fn split_place(&self, random: &mut Random) -> Option<Machine> {
        let chosen = self.wasteful_edge(random)?;
        let (old, strictness) = (self.machine.edges[chosen].to, log_uniform(0.5..4.0, random));
        let (moved, mut needed) = self.companions(chosen, strictness, random);
        let mut machine = self.machine.clone();
        let new = machine.add_place();
        moved.iter().for_each(|&index| machine.edges[index].to = new);
        if random.random_bool(0.3) {
            // Where all that is needed lies behind one silent edge, sharing it is smaller than copying it.
            for silent in self.machine.edges[self.outgoing.of(old)].iter().filter(|edge| edge.step == Step::Silent) {
                let behind = |&option: &u32| self.reaches(silent.to, self.source_of(option, old));
                if needed.iter().filter(|option| behind(option)).count() > 1 {
                    needed.retain(|option| !behind(option));
                    machine.connect(new, Step::Silent, silent.to);
                }
            }
        }
        self.offer(&mut machine, new, &needed, old);
        for option in self.outgoing.of(old).rev().filter(|&option| self.mostly_follows(option, &moved, strictness)) {
            machine.edges.swap_remove(option);
        }
        Some(machine)
    }

    /// `chosen` and other edges into its place that can do with the same options or a few more, and those options.
    fn companions(&self, chosen: usize, strictness: f64, random: &mut Random) -> (Vec<usize>, Vec<u32>) {
        let Edge { step, to: place, .. } = self.machine.edges[chosen];
        let (mut edges, mut needed) = (vec![chosen], self.needed_after(chosen, strictness));
        let (any_label, mut may_widen) = (random.random_bool(0.7), random.random_bool(0.3));
        for (index, edge) in self.machine.edges.iter().enumerate() {
            let is_twin = edge.step == step;
            if index == chosen || edge.to != place || !(is_twin || any_label && matches!(edge.step, Step::Activity(_)))
            {
                continue;
            }
            let mut more = self.needed_after(index, strictness);
            more.retain(|option| !needed.contains(option));
            let is_content = more.is_empty() && self.branch_of[place as usize] == 0;
            if is_content || may_widen && (is_twin || more.len() == 1 && random.random_bool(0.5)) {
                may_widen &= is_twin;
                needed.extend(more);
                edges.push(index);
            }
        }
        (edges, needed)
    }

    /// Whether a visible option is too weak to keep for what is left once `edges` no longer lead to it.
    fn mostly_follows(&self, option: usize, edges: &[usize], strictness: f64) -> bool {
        let mut rest = self.usage.edges[option];
        for &index in edges {
            rest.offered -= self.usage.edges[index].fired;
            for succession in self.usage.after(index as u32).iter().filter(|next| next.after == option as u32) {
                rest.fired -= succession.tally.fired;
                rest.taken -= succession.tally.taken;
            }
        }
        let is_visible = matches!(self.machine.edges[option].step, Step::Activity(_));
        is_visible && rest.fired < self.usage.edges[option].fired && self.weakness(rest) >= strictness
    }

    fn source_of(&self, option: u32, in_branch_of: Place) -> Place {
        self.machine.edges.get(option as usize).map_or_else(|| self.exit_of(in_branch_of), |edge| edge.from)
    }

    fn offer(&self, machine: &mut Machine, place: Place, options: &[u32], in_branch_of: Place) {
        for &option in options {
            match option {
                BOUNDARY => machine.connect(place, Step::Silent, self.exit_of(in_branch_of)),
                edge => machine.share_edge(edge as usize, place),
            }
        }
    }

    /// Replaces a silent edge by those options behind it that are needed.
    pub(super) fn inline(&self, random: &mut Random) -> Option<Machine> {
        let wasted = self.machine.edges.iter().zip(&self.usage.edges).map(|(edge, tally)| {
            if edge.step == Step::Silent { f64::from(tally.offered - tally.taken).max(0.0).sqrt() } else { 0.0 }
        });
        let index = weighted(wasted, random)?;
        let (Edge { from, to, .. }, strictness) = (self.machine.edges[index], log_uniform(0.5..4.0, random));
        let leads_here = |&edge: &usize| {
            self.machine.edges[edge].step != Step::Silent && self.reaches(self.machine.edges[edge].to, from)
        };
        let mut needed: Vec<u32> = (0..self.machine.edges.len())
            .filter(leads_here)
            .flat_map(|edge| self.needed_after(edge, strictness))
            .collect();
        if self.reaches(self.machine.root.entry, from) {
            needed.extend(self.usage.after(BOUNDARY).iter().map(|succession| succession.after));
        }
        needed.sort_unstable();
        needed.dedup();
        needed.retain(|&option| self.reaches(to, self.source_of(option, from)));
        let mut machine = self.machine.clone();
        self.offer(&mut machine, from, &needed, from);
        machine.edges.swap_remove(index);
        Some(machine)
    }
}
