//! Labelled Petri nets with an initial and a final marking.

use crate::{Error, Result};

/// An index into [`PetriNet::places`].
pub type Place = u32;

/// Places with a number of tokens each, sorted by place: a marking, or the weighted arcs on one side of a transition.
pub type Tokens = Vec<(Place, u32)>;

/// A step of a net.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Transition {
    /// What a file or a message calls it.
    pub id: String,
    /// Its activity, or `None` if it is silent.
    pub label: Option<String>,
    /// The tokens that it consumes.
    pub inputs: Tokens,
    /// The tokens that it produces.
    pub outputs: Tokens,
}

/// A Petri net. Labels may repeat, and nothing here promises that it is sound or bounded.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct PetriNet {
    places: Vec<String>,
    transitions: Vec<Transition>,
    initial_marking: Tokens,
    final_marking: Tokens,
}

impl PetriNet {
    /// A net over the named places. Repeated arcs are added up, and arcs of weight 0 dropped.
    pub fn new(
        places: Vec<String>,
        mut transitions: Vec<Transition>,
        mut initial_marking: Tokens,
        mut final_marking: Tokens,
    ) -> Result<Self> {
        let arcs = transitions.iter_mut().flat_map(|transition| [&mut transition.inputs, &mut transition.outputs]);
        for tokens in arcs.chain([&mut initial_marking, &mut final_marking]) {
            normalise(tokens, places.len())?;
        }
        Ok(Self { places, transitions, initial_marking, final_marking })
    }

    /// A net from `(label, inputs, outputs)` steps that runs from place 0 to place 1, with the names that every
    /// discovered net has: `source`, `sink`, `p1` and so on, and `t1` and so on.
    pub fn workflow(steps: impl IntoIterator<Item = (Option<String>, Tokens, Tokens)>) -> Self {
        let transitions = steps.into_iter().zip(1..);
        let transitions: Vec<Transition> = transitions
            .map(|((label, inputs, outputs), number)| Transition { id: format!("t{number}"), label, inputs, outputs })
            .collect();
        let last = transitions.iter().flat_map(|t| t.inputs.iter().chain(&t.outputs)).map(|&(place, _)| place).max();
        let places =
            ["source".into(), "sink".into()].into_iter().chain((1..last.unwrap_or(0)).map(|n| format!("p{n}")));
        Self::new(places.collect(), transitions, vec![(0, 1)], vec![(1, 1)]).expect("every place has a name")
    }

    /// The name of each place.
    pub fn places(&self) -> &[String] {
        &self.places
    }

    /// The transitions.
    pub fn transitions(&self) -> &[Transition] {
        &self.transitions
    }

    /// Where a run starts.
    pub fn initial_marking(&self) -> &Tokens {
        &self.initial_marking
    }

    /// Where a complete run ends.
    pub fn final_marking(&self) -> &Tokens {
        &self.final_marking
    }

    /// The number of arcs, which is the measure of size.
    pub fn arcs(&self) -> usize {
        self.transitions.iter().map(|transition| transition.inputs.len() + transition.outputs.len()).sum()
    }

    /// The distinct labels, sorted by code point.
    pub fn activities(&self) -> Vec<&str> {
        let mut labels: Vec<&str> = self.transitions.iter().filter_map(|t| t.label.as_deref()).collect();
        labels.sort_unstable();
        labels.dedup();
        labels
    }
}

fn normalise(tokens: &mut Tokens, places: usize) -> Result<()> {
    if let Some((place, _)) = tokens.iter().find(|(place, _)| *place as usize >= places) {
        return Err(Error::Model(format!("the net refers to place {place}, but has only {places} places")));
    }
    add_up(tokens);
    Ok(())
}

/// Sorts by place, adds up the entries of one place and drops those without a token.
pub(crate) fn add_up(tokens: &mut Tokens) {
    tokens.retain(|&(_, weight)| weight > 0);
    tokens.sort_unstable();
    tokens.dedup_by(|repeat, first| {
        let same = repeat.0 == first.0;
        if same {
            first.1 = first.1.saturating_add(repeat.1);
        }
        same
    });
}
