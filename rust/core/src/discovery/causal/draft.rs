//! A workflow net under construction, and the rules that remove its needless silent transitions.

use crate::log::Activity;
use crate::model::net::{PetriNet, Place};

/// The place where every run starts.
pub const SOURCE: Place = 0;
/// The place where every complete run ends.
pub const SINK: Place = 1;

const INPUTS: usize = 0;
const OUTPUTS: usize = 1;

struct Step {
    label: Option<Activity>,
    /// The input places and the output places.
    sides: [Vec<Place>; 2],
}

/// A workflow net that need not be made of nested blocks. Each cycle must hold an activity.
pub struct Draft {
    steps: Vec<Option<Step>>,
    /// For each place, the steps that have it as an input and those that have it as an output.
    users: Vec<[Vec<usize>; 2]>,
}

impl Draft {
    pub fn new() -> Self {
        Self { steps: Vec::new(), users: vec![Default::default(); 2] }
    }

    pub fn place(&mut self) -> Place {
        self.users.push(Default::default());
        self.users.len() as Place - 1
    }

    pub fn step(&mut self, label: Option<Activity>, inputs: Vec<Place>, outputs: Vec<Place>) {
        let sides = [inputs, outputs];
        for (side, places) in sides.iter().enumerate() {
            places.iter().for_each(|&place| self.users[place as usize][side].push(self.steps.len()));
        }
        self.steps.push(Some(Step { label, sides }));
    }

    /// The net, without the silent transitions that its language does not need.
    pub fn reduced_net(mut self, names: &[String]) -> PetriNet {
        while (0..self.steps.len()).filter(|&index| self.try_to_remove(index)).count() > 0 {}

        let kept: Vec<Place> =
            (0..).zip(&self.users).filter(|(p, u)| *p == SINK || !u[INPUTS].is_empty()).map(|(p, _)| p).collect();
        let renumbered = |place: &Place| (kept.partition_point(|other| other < place) as Place, 1);
        PetriNet::workflow(self.steps.into_iter().flatten().map(|step| {
            let [inputs, outputs] = step.sides.map(|side| side.iter().map(renumbered).collect());
            (step.label.map(|activity| names[activity as usize].clone()), inputs, outputs)
        }))
    }

    fn try_to_remove(&mut self, index: usize) -> bool {
        let Some(step) = self.steps[index].as_ref().filter(|step| step.label.is_none()) else { return false };
        let is_twin = |&other: &usize| {
            other != index && self.steps[other].as_ref().is_some_and(|o| o.label.is_none() && o.sides == step.sides)
        };
        let rivals = &self.users[step.sides[INPUTS][0] as usize][INPUTS];
        if step.sides[INPUTS] == step.sides[OUTPUTS] || rivals.iter().any(is_twin) {
            self.remove(index);
            return true;
        }
        let Some(side) = [INPUTS, OUTPUTS].into_iter().find(|&side| self.can_fuse(step, side)) else { return false };

        // The steps beyond the fused place now reach straight through to the silent step's far side.
        let (sides, far) = (self.remove(index), 1 - side);
        let fused = sides[side][0];
        for neighbour in std::mem::take(&mut self.users[fused as usize][far]) {
            if let Some(step) = &mut self.steps[neighbour] {
                step.sides[far].retain(|&place| place != fused);
                step.sides[far].extend(&sides[far]);
                step.sides[far].sort_unstable();
            }
            sides[far].iter().for_each(|&place| self.users[place as usize][far].push(neighbour));
        }
        true
    }

    /// Whether a silent step has one inner place on `side`, which no other step uses from that side.
    fn can_fuse(&self, step: &Step, side: usize) -> bool {
        let ([place], far) = (&step.sides[side][..], 1 - side) else { return false };
        let users = &self.users[*place as usize];
        let (neighbours, far_places) = (users[far].len(), step.sides[far].len());
        let adds_arcs = neighbours * (far_places - 1) > far_places + 1;
        // Rival steps that each join the same branches cannot be drawn with BPMN's gateways.
        let shares_a_join = side == OUTPUTS && neighbours > 1 && far_places > 1;
        *place > SINK && users[side].len() == 1 && !adds_arcs && !shares_a_join
    }

    fn remove(&mut self, index: usize) -> [Vec<Place>; 2] {
        let sides = self.steps[index].take().map(|step| step.sides).unwrap_or_default();
        for (side, places) in sides.iter().enumerate() {
            places.iter().for_each(|&place| self.users[place as usize][side].retain(|&user| user != index));
        }
        sides
    }
}
