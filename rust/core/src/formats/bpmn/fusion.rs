//! Removing the silent steps that a flow-by-flow translation leaves, without changing language or soundness.

use crate::Result;
use crate::model::net::{PetriNet, Place, Tokens, Transition};

#[derive(Clone, Copy, Default)]
struct Arcs {
    producers: usize,
    consumers: usize,
    /// Whether a consumer needs other tokens too. Fusing would put off the choice that leads here and hide a deadlock.
    waits: bool,
}

/// The net in which the two ends of each needless silent step are one place. Nothing enters `start`, before or after.
pub fn fuse(places: Vec<String>, mut transitions: Vec<Transition>, start: Place, end: Tokens) -> Result<PetriNet> {
    let mut arcs = vec![Arcs::default(); places.len()];
    for transition in &transitions {
        transition.outputs.iter().for_each(|&(place, _)| arcs[place as usize].producers += 1);
        for &(place, weight) in &transition.inputs {
            arcs[place as usize].consumers += 1;
            arcs[place as usize].waits |= weight > 1 || transition.inputs.len() > 1;
        }
    }
    let mut parents: Vec<usize> = (0..places.len()).collect();
    transitions.retain(|transition| {
        let (None, &[(from, 1)], &[(to, 1)]) = (&transition.label, &transition.inputs[..], &transition.outputs[..])
        else {
            return true;
        };
        let (from, to) = (root(&mut parents, from), root(&mut parents, to));
        let (kept, dropped) = match (arcs[from], arcs[to]) {
            _ if from == to => return true,
            (Arcs { consumers: 1, .. }, _) if from != start as usize => (to, from),
            (_, Arcs { producers: 1, consumers: 1.., waits: false }) => (from, to),
            _ => return true,
        };
        parents[dropped] = kept;
        arcs[kept] = Arcs {
            producers: arcs[from].producers + arcs[to].producers - 1,
            consumers: arcs[from].consumers + arcs[to].consumers - 1,
            waits: arcs[to].waits,
        };
        false
    });

    let mut kept = Vec::new();
    let mut numbers = vec![0; places.len()];
    for (place, name) in places.into_iter().enumerate() {
        let is_used = arcs[place].consumers > 0 || end.iter().any(|&(marked, _)| marked as usize == place);
        if parents[place] == place && is_used {
            numbers[place] = kept.len() as Place;
            kept.push(name);
        }
    }
    let (mut initial, mut end) = (vec![(start, 1)], end);
    let sides = transitions.iter_mut().flat_map(|transition| [&mut transition.inputs, &mut transition.outputs]);
    for (place, _) in sides.chain([&mut initial, &mut end]).flatten() {
        *place = numbers[root(&mut parents, *place)];
    }
    PetriNet::new(kept, transitions, initial, end)
}

fn root(parents: &mut [usize], place: Place) -> usize {
    let mut place = place as usize;
    while parents[place] != place {
        parents[place] = parents[parents[place]];
        place = parents[place];
    }
    place
}
