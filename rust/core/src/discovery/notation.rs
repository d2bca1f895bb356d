//! A discovered net as one short line of text, so that a saved front of a thousand stays small and quick.
//!
//! `4:0>2,3` is a transition of activity 4 that takes from place 0 and gives to places 2 and 3. A silent one has no
//! number before the colon. Spaces part the transitions, and the places are those of [`PetriNet::workflow`].

use std::fmt::Write;

use crate::model::net::{PetriNet, Tokens};
use crate::{Error, Result};

/// The line for a net that [`PetriNet::workflow`] made, whose labels are all among the sorted `activities`.
pub fn write(net: &PetriNet, activities: &[String]) -> String {
    let mut line = String::new();
    for transition in net.transitions() {
        if let Some(label) = &transition.label {
            let _ = write!(line, "{}", activities.partition_point(|activity| activity < label));
        }
        for (opening, tokens) in [(':', &transition.inputs), ('>', &transition.outputs)] {
            for (index, (place, _)) in tokens.iter().enumerate() {
                let _ = write!(line, "{}{place}", if index == 0 { opening } else { ',' });
            }
        }
        line.push(' ');
    }
    line.pop();
    line
}

/// The net that [`write`] wrote.
pub fn read(line: &str, activities: &[String]) -> Result<PetriNet> {
    // A net has fewer places than its line has characters, which bounds what a damaged line can allocate.
    let place = |text: &str| text.parse().ok().filter(|&place| (place as usize) < line.len());
    let tokens = |text: &str| text.split(',').map(|text| Some((place(text)?, 1))).collect::<Option<Tokens>>();
    let step = |text: &str| {
        let (code, arcs) = text.split_once(':')?;
        let (inputs, outputs) = arcs.split_once('>')?;
        let label = if code.is_empty() { None } else { Some(activities.get(code.parse::<usize>().ok()?)?.clone()) };
        Some((label, tokens(inputs)?, tokens(outputs)?))
    };
    let steps: Option<Vec<_>> = line.split(' ').map(step).collect();
    steps.map(PetriNet::workflow).ok_or_else(|| Error::Model("a net has a malformed transition".into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_comes_back_as_it_was_and_a_damaged_one_is_refused() {
        let (line, activities) = ("1:0>2,3 0:2>4 :3,4>1", ["a", "b"].map(String::from));
        assert_eq!(write(&read(line, &activities).unwrap(), &activities), line);
        for damaged in ["", "2:0>1", "0:0>", "0:0>4000000000", "0:0", "a:0>1"] {
            assert!(read(damaged, &activities).is_err(), "{damaged}");
        }
    }
}
