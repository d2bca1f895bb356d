//! A lower bound on what the rest of a trace costs from a marking.
//!
//! Each component of the net is aligned with the events that it owns, exactly and on its own. No move is charged to two
//! of them, so their costs add up. A component is where its token is, which makes the sum a weight on each place.

use super::components::{Component, Components};
use crate::conformance::explore::IndexedNet;
use crate::log::Activity;
use crate::model::net::Place;

/// The cost of what cannot be done. Adding a real cost to it does not overflow.
pub const NEVER: u32 = u32::MAX / 2;

#[derive(Default)]
pub struct Estimate {
    width: usize,
    /// For each position in the trace, the weight of each place and then the events to come that the net lacks.
    weights: Vec<u32>,
    /// For each component, the cost from each of its places at the position that is being worked out.
    costs: Vec<Vec<u32>>,
}

impl Estimate {
    pub fn bytes(net: &IndexedNet, trace: &[Activity]) -> usize {
        4 * (net.places.len() + 1) * (trace.len() + 1)
    }

    /// Works out the weights for `trace`, from its end. A `running` trace may stop wherever the end can be reached.
    pub fn prepare(&mut self, net: &IndexedNet, components: &Components, trace: &[Activity], running: bool) {
        self.width = net.places.len() + 1;
        self.weights.clear();
        self.weights.resize(self.width * (trace.len() + 1), 0);
        self.costs.resize(components.all.len(), Vec::new());
        let (mut pending, mut later) = (Vec::new(), Vec::new());
        let last = &mut self.weights[self.width * trace.len()..];
        for (component, costs) in components.all.iter().zip(&mut self.costs) {
            costs.clear();
            costs.resize(component.places.len(), NEVER);
            costs[component.end] = 0;
            pending.push(component.end);
            spread(component, costs, &mut pending, u32::from(!running));
            for (&place, &cost) in component.places.iter().zip(&*costs) {
                last[place as usize] = NEVER.min(last[place as usize] + cost);
            }
        }
        for (position, &activity) in trace.iter().enumerate().rev() {
            let (weights, after) = self.weights[position * self.width..].split_at_mut(self.width);
            weights.copy_from_slice(&after[..self.width]);
            weights[self.width - 1] += u32::from(net.labelled[activity as usize].is_empty());
            let Some(owner) = components.owner[activity as usize] else { continue };
            let (component, costs) = (&components.all[owner], &mut self.costs[owner]);
            later.clone_from(costs);
            costs.iter_mut().for_each(|cost| *cost = NEVER.min(*cost + 1));
            let first = component.owned.partition_point(|edge| edge.0 < activity);
            for &(_, source, target) in component.owned[first..].iter().take_while(|edge| edge.0 == activity) {
                costs[source] = costs[source].min(later[target]);
                pending.push(source);
            }
            spread(component, costs, &mut pending, 1);
            for ((&place, cost), later) in component.places.iter().zip(&*costs).zip(&later) {
                if weights[place as usize] < NEVER {
                    weights[place as usize] = weights[place as usize] + cost - later;
                }
            }
        }
    }

    #[inline]
    pub fn at(&self, position: u32, tokens: &[(Place, u32)]) -> u32 {
        let weights = &self.weights[position as usize * self.width..][..self.width];
        tokens.iter().fold(weights[self.width - 1], |sum, &(place, _)| NEVER.min(sum + weights[place as usize]))
    }
}

/// Passes the costs of the `pending` places back along model moves, of which the owned ones cost `toll`.
fn spread(component: &Component, costs: &mut [u32], pending: &mut Vec<usize>, toll: u32) {
    let mut next = 0;
    while let Some(&place) = pending.get(next) {
        next += 1;
        for &(source, label) in &component.incoming[place] {
            let cost = costs[place] + if label.is_some() { toll } else { 0 };
            if cost < costs[source] {
                costs[source] = cost;
                pending.push(source);
            }
        }
    }
    pending.clear();
}
