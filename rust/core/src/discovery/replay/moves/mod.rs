//! Edits of a machine, chosen by how the log uses it. Each gives a machine that is still to be reduced.

mod merge;
mod prune;
mod recombine;
mod repair;
mod reroute;
mod split;

use std::cell::OnceCell;

use rand::RngExt;

use super::aim::Aim;
use super::scoring::Candidate;
use super::usage::{Tally, Usage};
use crate::evolution::operators::any_index;
use crate::log::Variants;
use crate::model::machine::{Language, Machine, Outgoing, Place, Step};
use crate::model::matrix::Matrix;
use crate::random::Random;

pub struct Editor<'a> {
    machine: &'a Machine,
    fitness: f64,
    precision: f64,
    usage: &'a Usage,
    log: &'a Variants,
    aim: Aim,
    outgoing: Outgoing,
    silent_reach: Matrix,
    branch_of: Vec<usize>,
    /// For each place, the tokens that arrive there.
    visits: Vec<f64>,
    /// Only repairs need it.
    language: OnceCell<Option<Language>>,
}

type Move<'a> = fn(&Editor<'a>, &mut Random) -> Option<Machine>;

impl<'a> Editor<'a> {
    pub fn new(candidate: &'a Candidate, usage: &'a Usage, log: &'a Variants, aim: Aim) -> Self {
        let machine = &*candidate.machine;
        let outgoing = machine.outgoing();
        let mut visits = vec![0.0; machine.places];
        visits[machine.root.entry as usize] = log.cases() as f64;
        for (edge, tally) in machine.edges.iter().zip(&usage.edges) {
            visits[edge.to as usize] += f64::from(tally.fired);
            if let Step::Block(block) = edge.step {
                machine.blocks[block as usize].iter().for_each(|b| visits[b.entry as usize] += f64::from(tally.fired));
            }
        }
        Self {
            machine,
            fitness: candidate.fitness,
            precision: candidate.precision,
            usage,
            log,
            aim,
            silent_reach: machine.silent_reach(&outgoing),
            outgoing,
            branch_of: machine.branch_of_place(),
            visits,
            language: OnceCell::new(),
        }
    }

    /// A random edit, and whether it is only worth judging once its unused edges are pruned.
    pub fn edit(&self, random: &mut Random) -> (Option<Machine>, bool) {
        let misfits = if self.usage.deviants.is_empty() { 0.0 } else { 1.0 };
        let moves: [(f64, Move<'a>, bool); 11] = [
            (3.0, Self::drop_edge, false),
            (1.0, Self::drop_weak_edges, false),
            (3.0, Self::split_place, false),
            (2.0, Self::unroll, true),
            (1.5, Self::redirect, false),
            (3.0, Self::merge_places, false),
            (1.0, Self::inherit, false),
            (1.0, Self::factor, false),
            (4.0 * misfits, Self::repair, false),
            (1.0, Self::inline, false),
            (0.2 * self.machine.blocks.len().min(1) as f64, Self::drop_branch, false),
        ];
        let (_, edit, needs_pruning) = moves[weighted(moves.iter().map(|entry| entry.0), random).unwrap_or(0)];
        (edit(self, random), needs_pruning)
    }

    /// The precision that is won if an option with this tally goes.
    fn waste(&self, tally: Tally) -> f64 {
        (self.precision * f64::from(tally.offered) - f64::from(tally.taken)) / self.usage.offered
    }

    /// The value that is lost if the cases that fire an option can no longer do so.
    fn loss(&self, tally: Tally) -> f64 {
        1.5 * self.aim.fitness * f64::from(tally.fired) / self.usage.moves
    }

    /// What dropping an edge with this tally wins, over what it loses.
    fn weakness(&self, tally: Tally) -> f64 {
        (self.waste(tally).max(0.0) + 2.0 * self.aim.arc) / (self.loss(tally) + 1e-12)
    }

    /// The edges other than silent ones that a token at `place` can take next.
    fn options(&self, place: Place) -> impl Iterator<Item = usize> + Clone {
        let edges = self.silent_reach.row(place as usize).flat_map(|reached| self.outgoing.of(reached as Place));
        edges.filter(|&edge| self.machine.edges[edge].step != Step::Silent)
    }

    fn reaches(&self, from: Place, to: Place) -> bool {
        self.silent_reach.get(from as usize, to as usize)
    }

    fn exit_of(&self, place: Place) -> Place {
        self.machine.branches().nth(self.branch_of[place as usize]).unwrap_or(self.machine.root).exit
    }

    /// The other places in the branch of `place`.
    fn fellows(&self, place: Place) -> impl Iterator<Item = Place> + Clone {
        let branch = self.branch_of[place as usize];
        (0..self.machine.places as Place)
            .filter(move |&other| other != place && self.branch_of[other as usize] == branch)
    }

    fn any_edge(&self, random: &mut Random) -> Option<usize> {
        (!self.machine.edges.is_empty()).then(|| any_index(self.machine.edges.len(), random))
    }

    fn any_place(&self, random: &mut Random) -> Place {
        any_index(self.machine.places, random) as Place
    }
}

/// An index drawn in proportion to its weight, or `None` if no weight is positive.
fn weighted(weights: impl IntoIterator<Item = f64>, random: &mut Random) -> Option<usize> {
    let mut total = 0.0;
    let running = weights.into_iter().map(|weight| {
        total += weight.max(0.0);
        total
    });
    let running: smallvec::SmallVec<[f64; 128]> = running.collect();
    let drawn = random.random::<f64>() * total;
    Some(running.partition_point(|&sum| sum <= drawn)).filter(|&index| index < running.len())
}

/// The cheapest item with a chance of about a half, else the next with that chance, and so on.
fn among_cheapest<T: Copy>(items: impl Iterator<Item = (f64, T)>, random: &mut Random) -> Option<T> {
    let mut items: Vec<(f64, T)> = items.collect();
    items.sort_by(|a, b| a.0.total_cmp(&b.0));
    let rank = (0..).take_while(|_| random.random_bool(0.55)).count();
    items.get(rank % items.len().max(1)).map(|item| item.1)
}
