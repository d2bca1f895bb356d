//! Whether gateways can say what a net says.
//!
//! A token at an exclusive gateway picks its flow without looking at other branches. A net may let it wait and see.
//! Choosing early never changes the complete runs, but it can lead into a deadlock, and then the net is refused.

use std::collections::BTreeMap;

use super::endings::{by_place, depth_first, endings};
use crate::formats::names::quoted;
use crate::model::net::{PetriNet, Place, Tokens, Transition};
use crate::{Error, Result};

/// The net's transitions, and one that takes the final marking to an extra place after the net's own.
pub fn expressible_transitions(net: &PetriNet) -> Result<Vec<Transition>> {
    let end = net.places().len() as Place;
    let (inputs, arrivals) = match net.final_marking()[..] {
        // Several branches that run into one sink each get an end event.
        [(sink, tokens)] if net.transitions().iter().flat_map(|t| &t.inputs).all(|&(place, _)| place != sink) => {
            (vec![(sink, 1)], tokens)
        }
        [] => (Tokens::new(), 0),
        _ => (net.final_marking().clone(), 1),
    };
    let mut transitions = net.transitions().to_vec();
    if !inputs.is_empty() {
        transitions.push(Transition { id: "the ending".into(), label: None, inputs, outputs: vec![(end, 1)] });
    }
    match structural_obstacle(net, &transitions).or_else(|| behavioural_obstacle(net, &transitions, arrivals)) {
        Some(cause) => Err(Error::Model(format!("BPMN cannot express this net: {cause}; use PNML instead"))),
        None => Ok(transitions),
    }
}

fn title(transition: &Transition) -> String {
    quoted(transition.label.as_ref().unwrap_or(&transition.id))
}

fn structural_obstacle(net: &PetriNet, transitions: &[Transition]) -> Option<String> {
    let name = |place: Place| quoted(&net.places()[place as usize]);
    if net.initial_marking().is_empty() {
        return Some("it starts with no token".into());
    }
    if let Some(source) = transitions.iter().find(|transition| transition.inputs.is_empty()) {
        return Some(format!("{} has no input place, so it can happen at any time", title(source)));
    }
    let mut arcs = transitions.iter().flat_map(|t| t.inputs.iter().chain(&t.outputs)).chain(net.initial_marking());
    if let Some(&(place, weight)) = arcs.find(|&&(_, weight)| weight > 1) {
        return Some(format!("place {} gives or takes {weight} tokens at once", name(place)));
    }
    let consumers = by_place(transitions, |transition| &transition.inputs);
    let reached = depth_first(&consumers, |t| &t.outputs, net.initial_marking().iter().map(|&(place, _)| place));
    (0..net.places().len() as Place).find_map(|place| match (consumers.get(&place), reached.get(&place)) {
        (None, Some(_)) => Some(format!("a token in place {} can never leave", name(place))),
        (Some(_), None) => Some(format!("no token ever reaches place {}", name(place))),
        _ => None,
    })
}

fn behavioural_obstacle(net: &PetriNet, transitions: &[Transition], arrivals: u32) -> Option<String> {
    let end = net.places().len() as Place;
    let consumers = by_place(transitions, |transition| &transition.inputs);
    let unequal_rivals = transitions.iter().find_map(|one| {
        let mut firsts = one.inputs.iter().map(|(place, _)| consumers[place][0]);
        Some((firsts.find(|other| other.inputs != one.inputs)?, one))
    });
    if arrivals == 0 && unequal_rivals.is_none() {
        return None;
    }
    let endings = endings(&choosing_early(transitions, end), net.initial_marking(), end);
    let endings = endings.filter(|endings| endings.arrivals == arrivals);
    match unequal_rivals {
        Some((one, other)) if !endings.is_some_and(|endings| endings.is_certain) => Some(format!(
            "the choice between {} and {} depends on another branch, and a gateway could choose into a deadlock",
            title(one),
            title(other)
        )),
        _ => endings.is_none().then(|| "it cannot be shown to end in its final marking alone".into()),
    }
}

/// The free-choice net in which a token first commits to a join, on a new place after `last`, and then waits there.
fn choosing_early(transitions: &[Transition], last: Place) -> Vec<Transition> {
    let step = |inputs, outputs| Transition { id: String::new(), label: None, inputs, outputs };
    let mut waiting: BTreeMap<&Tokens, Tokens> = BTreeMap::new();
    let (mut steps, mut fresh) = (Vec::new(), last);
    for Transition { inputs, outputs, .. } in transitions {
        let mut commit = |&(place, _): &(Place, u32)| {
            fresh += 1;
            steps.push(step(vec![(place, 1)], vec![(fresh, 1)]));
            (fresh, 1)
        };
        let inputs = match inputs.len() {
            1 => inputs.clone(),
            _ => waiting.entry(inputs).or_insert_with(|| inputs.iter().map(&mut commit).collect()).clone(),
        };
        steps.push(step(inputs, outputs.clone()));
    }
    steps
}
