//! Settling where the runs of a net start and end.

use super::names::{listed, quoted};
use crate::model::net::{PetriNet, Place, Tokens, Transition};
use crate::{Error, Result};

/// Markings that a user states, by place name.
#[derive(Debug, Default, Clone)]
pub struct Markings {
    /// Where a run starts.
    pub initial: Option<Vec<(String, u32)>>,
    /// Where a complete run ends.
    pub terminal: Option<Vec<(String, u32)>>,
}

impl Markings {
    /// The net's structure with these markings, each inferred if it is not stated.
    pub fn mark(&self, net: &PetriNet) -> Result<PetriNet> {
        let (places, transitions) = (net.places(), net.transitions());
        let initial = self.settle_initial(places, transitions, None)?;
        let terminal = self.settle_final(places, transitions, None)?;
        PetriNet::new(places.to_vec(), transitions.to_vec(), initial, terminal)
    }

    /// The initial marking: the stated one, else that in the file, else a token on the only source place.
    pub(super) fn settle_initial(
        &self,
        places: &[String],
        transitions: &[Transition],
        file: Option<Tokens>,
    ) -> Result<Tokens> {
        if let Some(stated) = &self.initial {
            return by_name(stated, places);
        }
        file.map_or_else(|| only(&open_ends(places, transitions, |t| &t.outputs), places, "initial", "incoming"), Ok)
    }

    /// The final marking: the stated one, else that in the file, else a token on the only sink place.
    pub(super) fn settle_final(
        &self,
        places: &[String],
        transitions: &[Transition],
        file: Option<Tokens>,
    ) -> Result<Tokens> {
        if let Some(stated) = &self.terminal {
            return by_name(stated, places);
        }
        if let Some(marking) = file {
            return Ok(marking);
        }
        let sinks = open_ends(places, transitions, |t| &t.inputs);
        if sinks.is_empty() && transitions.iter().any(|t| t.outputs.is_empty() && !t.inputs.is_empty()) {
            // The net ends in a transition, so a run is over when no token is left.
            return Ok(Tokens::new());
        }
        only(&sinks, places, "final", "outgoing")
    }
}

fn by_name(stated: &[(String, u32)], places: &[String]) -> Result<Tokens> {
    let index = |name: &str| {
        places.iter().position(|place| place == name).ok_or_else(|| {
            let known = listed(places.iter().map(String::as_str));
            Error::Option(format!("the net has no place {}; its places are {known}", quoted(name)))
        })
    };
    stated.iter().map(|(name, tokens)| Ok((index(name)? as Place, *tokens))).collect()
}

/// The places on no transition's `side`. One without any arc counts only if it is the whole net.
fn open_ends(places: &[String], transitions: &[Transition], side: fn(&Transition) -> &Tokens) -> Vec<usize> {
    let mut open = vec![transitions.is_empty(); places.len()];
    for &(place, _) in transitions.iter().flat_map(|t| t.inputs.iter().chain(&t.outputs)) {
        open[place as usize] = true;
    }
    for &(place, _) in transitions.iter().flat_map(side) {
        open[place as usize] = false;
    }
    (0..places.len()).filter(|&place| open[place]).collect()
}

fn only(candidates: &[usize], places: &[String], which: &str, arcs: &str) -> Result<Tokens> {
    let cause = match candidates {
        [place] => return Ok(vec![(*place as Place, 1)]),
        [] => format!("every place has {arcs} arcs"),
        _ => format!("several places have no {arcs} arcs ({})", listed(candidates.iter().map(|&p| &*places[p]))),
    };
    Err(Error::Model(format!("the net has no {which} marking, and {cause}; add one, or pass {which}_marking=")))
}
