//! Edits that treat similar places alike, for fewer arcs.

use rand::RngExt;

use super::{Editor, among_cheapest};
use crate::model::bits::Bits;
use crate::model::machine::{Edge, Machine, Place, Step};
use crate::random::Random;

impl Editor<'_> {
    /// The activities that a place offers. The last bit is the end of its branch.
    fn offers(&self, place: Place) -> Bits {
        let end = self.log.activities().len();
        let activities = self.options(place).filter_map(|option| match self.machine.edges[option].step {
            Step::Activity(activity) => Some(activity as usize),
            _ => None,
        });
        Bits::from_ones(end + 1, activities.chain(self.reaches(place, self.exit_of(place)).then_some(end)))
    }

    /// A random place, and another whose options are cheap to give it, and to take from it if `both_ways`.
    fn similar_places(&self, both_ways: bool, random: &mut Random) -> Option<(Place, Place)> {
        let place = self.any_place(random);
        let own = self.offers(place);
        let cost = |other: Place| {
            let theirs = self.offers(other);
            let shared: u32 = own.words().iter().zip(theirs.words()).map(|(a, b)| (a & b).count_ones()).sum();
            let added =
                |to: Place, from: &Bits| self.visits[to as usize] * (from.count_ones() as f64 - f64::from(shared));
            let offered = added(place, &theirs) + if both_ways { added(other, &own) } else { 0.0 };
            let edges = |place: Place| &self.machine.edges[self.outgoing.of(place)];
            let saved = edges(place)
                .iter()
                .filter(|edge| {
                    edges(other).iter().any(|e| e.step == edge.step && (e.step != Step::Silent || e.to == edge.to))
                })
                .count()
                + usize::from(both_ways && (self.reaches(place, other) || self.reaches(other, place)));
            self.precision * offered / self.usage.offered - 2.0 * self.aim.arc * saved as f64
                + if saved == 0 { 4.0 * self.aim.arc } else { 0.0 }
        };
        let others = self.fellows(place).filter(|&other| both_ways || !self.reaches(place, other));
        Some((place, among_cheapest(others.map(|other| (cost(other), other)), random)?))
    }

    /// Makes one place of two. Of two edges with the same activity the busier stays, or their targets merge as well.
    pub(super) fn merge_places(&self, random: &mut Random) -> Option<Machine> {
        let (first, second) = if random.random_bool(0.2) {
            let edge = self.machine.edges[self.any_edge(random)?];
            (edge.from, edge.to)
        } else {
            self.similar_places(true, random)?
        };
        let mut merged: Vec<Place> = (0..self.machine.places as Place).collect();
        let (mut pending, folds) = (vec![(first, second)], random.random_bool(0.4));
        let mut dropped = vec![false; self.machine.edges.len()];
        while let Some((a, b)) = pending.pop() {
            let (kept, gone) = (merged[a as usize], merged[b as usize]);
            if kept == gone {
                continue;
            }
            merged.iter_mut().filter(|place| **place == gone).for_each(|place| *place = kept);
            for (one, other) in self.rival_edges(a, b) {
                if folds {
                    pending.push((self.machine.edges[one].to, self.machine.edges[other].to));
                } else {
                    dropped[if self.usage.edges[one].fired < self.usage.edges[other].fired { one } else { other }] =
                        true;
                }
            }
        }
        let mut machine = self.without(&dropped);
        machine.rename(|place| merged[place as usize]);
        Some(machine)
    }

    /// The pairs of edges from `a` and from `b` that have the same activity.
    fn rival_edges(&self, a: Place, b: Place) -> impl Iterator<Item = (usize, usize)> {
        let edges = &self.machine.edges;
        let pairs = self.outgoing.of(a).flat_map(move |one| self.outgoing.of(b).map(move |other| (one, other)));
        pairs.filter(|&(one, other)| edges[one].step == edges[other].step && edges[one].step != Step::Silent)
    }

    fn without(&self, dropped: &[bool]) -> Machine {
        let edges = self.machine.edges.iter().zip(dropped).filter(|pair| !pair.1).map(|pair| *pair.0).collect();
        Machine { edges, ..self.machine.clone() }
    }

    /// Lets a place use the options of another through a silent edge, instead of its own with the same activities.
    pub(super) fn inherit(&self, random: &mut Random) -> Option<Machine> {
        let (heir, donor) = self.similar_places(false, random)?;
        let offers = self.offers(donor);
        let mut machine = self.machine.clone();
        machine
            .edges
            .retain(|edge| edge.from != heir || !matches!(edge.step, Step::Activity(a) if offers.get(a as usize)));
        machine.connect(heir, Step::Silent, donor);
        Some(machine)
    }

    /// Moves the edges that two places have in common to a new place that both reach silently.
    pub(super) fn factor(&self, random: &mut Random) -> Option<Machine> {
        let edges = |place: Place| &self.machine.edges[self.outgoing.of(place)];
        let exact = random.random_bool(0.6);
        let same = move |a: &Edge, b: &Edge| a.step == b.step && (a.to == b.to || !exact && a.step != Step::Silent);
        let common =
            |a: Place, b: Place| edges(a).iter().filter(move |own| edges(b).iter().any(|other| same(own, other)));
        let first = self.machine.edges[self.any_edge(random)?].from;
        let savings = self.fellows(first).map(|other| (-(common(first, other).count() as f64), other));
        let second = among_cheapest(savings.filter(|saving| saving.0 <= -2.0), random)?;
        let shared: Vec<Edge> = common(first, second).copied().collect();
        let mut machine = self.machine.clone();
        let hub = machine.add_place();
        for place in self.fellows(first).chain([first]) {
            if place == second
                || shared.iter().all(|edge| edges(place).iter().any(|own| (own.step, own.to) == (edge.step, edge.to)))
            {
                machine.edges.retain(|edge| edge.from != place || !shared.iter().any(|other| same(edge, other)));
                machine.connect(place, Step::Silent, hub);
            }
        }
        shared.iter().for_each(|edge| machine.connect(hub, edge.step, edge.to));
        Some(machine)
    }
}
