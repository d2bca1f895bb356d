//! State-machine components: sets of places that together hold exactly one token in every reachable marking.

use crate::conformance::explore::IndexedNet;
use crate::log::Activity;
use crate::model::net::Place;
use crate::{Monitor, Result};

/// One thread of control through a net.
pub struct Component {
    pub places: Vec<Place>,
    /// Where its token is in the final marking, as an index into `places`.
    pub end: usize,
    /// For each of its places, the places that lead there, and the activity in between if this component owns it.
    pub incoming: Vec<Vec<(usize, Option<Activity>)>>,
    /// The activity, source and target of each transition that it owns, sorted.
    pub owned: Vec<(Activity, usize, usize)>,
}

/// Components of a net, and the owner of each activity: a component that holds every transition with that label.
#[derive(Default)]
pub struct Components {
    pub all: Vec<Component>,
    pub owner: Vec<Option<usize>>,
}

impl Components {
    /// Covers as many activities as a greedy search can.
    pub fn find(net: &IndexedNet, monitor: &Monitor) -> Result<Self> {
        let mut found = Self { all: Vec::new(), owner: vec![None; net.labelled.len()] };
        let mut covered = vec![false; net.places.len()];
        for (activity, transitions) in net.labelled.iter().enumerate() {
            monitor.check()?;
            let seeds = transitions.first().into_iter().flat_map(|&transition| &net.arcs(transition).inputs);
            let mut grown = seeds.filter_map(|&(seed, _)| Growth::new(net).from(seed, &covered));
            if found.owner[activity].is_none()
                && let Some(places) = grown.next()
            {
                places.iter().for_each(|&place| covered[place as usize] = true);
                found.add(net, places);
            }
        }
        Ok(found)
    }

    fn add(&mut self, net: &IndexedNet, mut places: Vec<Place>) {
        places.sort_unstable();
        let local = |side: &[(Place, u32)]| side.iter().find_map(|(place, _)| places.binary_search(place).ok());
        let Some(end) = local(&net.final_marking) else { return };
        let inside = |&transition: &u32| local(&net.arcs(transition).inputs).is_some();
        for (owner, transitions) in self.owner.iter_mut().zip(&net.labelled) {
            if owner.is_none() && !transitions.is_empty() && transitions.iter().all(inside) {
                *owner = Some(self.all.len());
            }
        }
        let (mut incoming, mut owned) = (vec![Vec::new(); places.len()], Vec::new());
        for arcs in &net.transitions {
            if let (Some(source), Some(target)) = (local(&arcs.inputs), local(&arcs.outputs)) {
                let label = arcs.label.filter(|&label| self.owner[label as usize] == Some(self.all.len()));
                incoming[target].push((source, label));
                owned.extend(label.map(|label| (label, source, target)));
            }
        }
        owned.sort_unstable();
        if !owned.is_empty() {
            self.all.push(Component { places, end, incoming, owned });
        }
    }
}

/// A set of places on its way to a component. Each transition that touches it must take one token and give one.
/// The step from the final marking back to the initial one counts as one more transition.
struct Growth<'a> {
    net: &'a IndexedNet,
    /// For the input side `2 * t` and the output side `2 * t + 1` of each transition, whether a place is on it.
    taken: Vec<bool>,
    /// Sides that need a place, and have only one to offer or several.
    forced: Vec<usize>,
    open: Vec<usize>,
    places: Vec<Place>,
}

impl<'a> Growth<'a> {
    fn new(net: &'a IndexedNet) -> Self {
        let taken = vec![false; 2 * net.transitions.len() + 2];
        Self { net, taken, forced: Vec::new(), open: Vec::new(), places: Vec::new() }
    }

    /// Choices wait until nothing is forced, and the latest is made first: so a branch is followed to its join.
    fn from(mut self, seed: Place, covered: &[bool]) -> Option<Vec<Place>> {
        self.fits(seed).then(|| self.add(seed))?;
        while let Some(side) = self.forced.pop().or_else(|| self.open.pop()) {
            if !self.taken[side] {
                let candidates = self.side(side).iter().map(|&(place, _)| place).filter(|&place| self.fits(place));
                self.add(candidates.min_by_key(|&place| covered[place as usize])?);
            }
        }
        Some(self.places)
    }

    fn side(&self, side: usize) -> &'a [(Place, u32)] {
        match (self.net.transitions.get(side / 2), side % 2) {
            (Some(arcs), 0) => &arcs.inputs,
            (Some(arcs), _) => &arcs.outputs,
            (None, 0) => &self.net.final_marking,
            (None, _) => &self.net.initial_marking,
        }
    }

    /// The sides that hold `place`, with its weight there.
    fn sides(&self, place: Place) -> Vec<(usize, u32)> {
        let (around, closing) = (self.net.place(place), 2 * self.net.transitions.len());
        let inputs = around.consumers.iter().map(|&transition| 2 * transition as usize);
        let outputs = around.producers.iter().map(|&transition| 2 * transition as usize + 1);
        let weight = |side| Some((side, self.side(side).iter().find(|held| held.0 == place)?.1));
        inputs.chain(outputs).chain([closing, closing + 1]).filter_map(weight).collect()
    }

    fn fits(&self, place: Place) -> bool {
        self.sides(place).iter().all(|&(side, weight)| weight == 1 && !self.taken[side])
    }

    fn add(&mut self, place: Place) {
        self.places.push(place);
        for (side, _) in self.sides(place) {
            self.taken[side] = true;
            if self.side(side ^ 1).len() < 2 { &mut self.forced } else { &mut self.open }.push(side ^ 1);
        }
    }
}
