//! Edits that change where an edge leads.

use rand::RngExt;

use super::super::aim::log_uniform;
use super::super::usage::Tally;
use super::{Editor, among_cheapest, weighted};
use crate::model::machine::{Edge, Machine, Place, Step};
use crate::random::Random;

impl Editor<'_> {
    /// Leads an edge into a copy of the places after it, so that the machine remembers it for longer.
    pub(super) fn unroll(&self, random: &mut Random) -> Option<Machine> {
        let chosen = if random.random_bool(0.5) {
            self.wasteful_edge(random)?
        } else {
            weighted(self.usage.edges.iter().map(|t| f64::from(t.fired).sqrt()), random)?
        };
        let (entry, size) = (self.machine.edges[chosen], log_uniform(1.0..6.0, random) as usize);
        let mut copied = vec![entry.to];
        while copied.len() < size {
            let leaving: Vec<usize> = copied.iter().flat_map(|&place| self.outgoing.of(place)).collect();
            let traffic = |&edge: &usize| {
                if copied.contains(&self.machine.edges[edge].to) {
                    0.0
                } else {
                    f64::from(self.usage.edges[edge].fired)
                }
            };
            let Some(next) = weighted(leaving.iter().map(traffic), random) else { break };
            copied.push(self.machine.edges[leaving[next]].to);
        }
        let mut machine = self.machine.clone();
        let copies: Vec<Place> = copied.iter().map(|_| machine.add_place()).collect();
        let copy_of = |place: Place| copied.iter().position(|&old| old == place).map_or(place, |index| copies[index]);
        for (&old, &new) in copied.iter().zip(&copies) {
            for index in self.outgoing.of(old) {
                machine.share_edge(index, new);
                if let Some(copy) = machine.edges.last_mut() {
                    copy.to = copy_of(copy.to);
                }
            }
            if old == self.exit_of(old) {
                machine.connect(new, Step::Silent, old);
            }
        }
        Some(self.led_to(machine, chosen, copies[0], random.random_bool(0.5)))
    }

    /// Leads an edge to another place that offers what follows it, and little else.
    pub(super) fn redirect(&self, random: &mut Random) -> Option<Machine> {
        let index = if random.random_bool(0.6) { self.wasteful_edge(random)? } else { self.any_edge(random)? };
        let (edge, successions) = (self.machine.edges[index], self.usage.after(index as u32));
        let fired = self.usage.edges[index].fired;
        let cost = |place: Place| {
            let steps: smallvec::SmallVec<[Step; 32]> =
                self.options(place).map(|option| self.machine.edges[option].step).collect();
            let ends = self.reaches(place, self.exit_of(place));
            let offers =
                |after: u32| self.machine.edges.get(after as usize).map_or(ends, |edge| steps.contains(&edge.step));
            let mut kept = Tally { offered: fired * (steps.len() + usize::from(ends)) as f32, ..Tally::default() };
            for succession in successions {
                if offers(succession.after) {
                    kept.taken += succession.tally.taken
                } else {
                    kept.fired += succession.tally.fired
                }
            }
            self.waste(kept) + self.loss(kept)
        };
        let target = among_cheapest(self.fellows(edge.to).map(|place| (cost(place), place)), random)?;
        Some(self.led_to(self.machine.clone(), index, target, random.random_bool(0.3)))
    }

    /// Leads an edge to `target`, and `with_twins` also the others that have the same step and end.
    fn led_to(&self, mut machine: Machine, chosen: usize, target: Place, with_twins: bool) -> Machine {
        let Edge { step, to, .. } = self.machine.edges[chosen];
        for (index, edge) in self.machine.edges.iter().enumerate() {
            if index == chosen || with_twins && (edge.step, edge.to) == (step, to) {
                machine.edges[index].to = target;
            }
        }
        machine
    }
}
