//! A net with numbers for labels, and with its arcs indexed from both ends.

use smallvec::SmallVec;

use crate::log::{Activity, MAX_ACTIVITIES};
use crate::model::net::{PetriNet, Place, Tokens};
use crate::{Error, Result};

/// An index into [`PetriNet::transitions`].
pub type TransitionIndex = u32;

type Transitions = SmallVec<[TransitionIndex; 4]>;

/// The activities of a log and of a net together. Codes sort as their names do, which the tie rule relies on.
pub struct Alphabet<'a> {
    names: Vec<&'a str>,
}

impl<'a> Alphabet<'a> {
    pub fn new(net: &'a PetriNet, others: &'a [String]) -> Result<Self> {
        let mut names = net.activities();
        if names.len() > MAX_ACTIVITIES {
            let count = names.len();
            return Err(Error::Limit(format!("the model has {count} activities and the limit is {MAX_ACTIVITIES}")));
        }
        names.extend(others.iter().map(String::as_str));
        names.sort();
        names.dedup();
        Ok(Self { names })
    }

    pub fn names(&self) -> Vec<String> {
        self.names.iter().map(|&name| name.to_owned()).collect()
    }

    /// The code of one of the names that the alphabet was built from.
    pub fn code(&self, name: &str) -> Activity {
        self.names.partition_point(|&known| known < name) as Activity
    }
}

/// What firing a transition shows, takes and gives.
#[derive(Clone)]
pub struct Arcs {
    pub label: Option<Activity>,
    pub inputs: SmallVec<[(Place, u32); 2]>,
    pub outputs: SmallVec<[(Place, u32); 2]>,
}

/// The transitions around a place.
#[derive(Clone, Default)]
pub struct Neighbours {
    pub producers: Transitions,
    pub consumers: Transitions,
}

#[derive(Clone)]
pub struct IndexedNet {
    pub transitions: Vec<Arcs>,
    pub places: Vec<Neighbours>,
    /// For each activity of the alphabet, the transitions that carry it.
    pub labelled: Vec<Transitions>,
    /// The transitions without inputs, which are always enabled.
    pub sources: Transitions,
    pub initial_marking: Tokens,
    pub final_marking: Tokens,
}

impl IndexedNet {
    pub fn new(net: &PetriNet, alphabet: &Alphabet) -> Self {
        let transitions = net.transitions().iter().map(|transition| Arcs {
            label: transition.label.as_deref().map(|name| alphabet.code(name)),
            inputs: transition.inputs[..].into(),
            outputs: transition.outputs[..].into(),
        });
        let ends = [net.initial_marking().clone(), net.final_marking().clone()];
        Self::from_parts(transitions.collect(), net.places().len(), alphabet.names.len(), ends)
    }

    /// The net whose runs are this one's, read backwards.
    pub fn reversed(&self) -> Self {
        let turned =
            |arcs: &Arcs| Arcs { label: arcs.label, inputs: arcs.outputs.clone(), outputs: arcs.inputs.clone() };
        let ends = [self.final_marking.clone(), self.initial_marking.clone()];
        Self::from_parts(self.transitions.iter().map(turned).collect(), self.places.len(), self.labelled.len(), ends)
    }

    fn from_parts(transitions: Vec<Arcs>, places: usize, activities: usize, ends: [Tokens; 2]) -> Self {
        let mut places = vec![Neighbours::default(); places];
        let (mut labelled, mut sources) = (vec![Transitions::new(); activities], Transitions::new());
        for (index, arcs) in (0..).zip(&transitions) {
            arcs.inputs.iter().for_each(|&(place, _)| places[place as usize].consumers.push(index));
            arcs.outputs.iter().for_each(|&(place, _)| places[place as usize].producers.push(index));
            if let Some(label) = arcs.label {
                labelled[label as usize].push(index);
            }
            if arcs.inputs.is_empty() {
                sources.push(index);
            }
        }
        let [initial_marking, final_marking] = ends;
        Self { transitions, places, labelled, sources, initial_marking, final_marking }
    }

    #[inline]
    pub fn arcs(&self, transition: TransitionIndex) -> &Arcs {
        &self.transitions[transition as usize]
    }

    #[inline]
    pub fn place(&self, place: Place) -> &Neighbours {
        &self.places[place as usize]
    }
}
