//! Reading the causal arcs between activities off a net.

use crate::model::bits::Bits;
use crate::model::matrix::Matrix;
use crate::model::net::{PetriNet, Tokens};

/// The matrix over [`PetriNet::activities`], with an arc from a to b where a token from a can reach b through silent
/// transitions alone. One further row holds the arcs from the start, and one further column those to the end.
pub fn causal_matrix(net: &PetriNet) -> Matrix {
    let activities = net.activities();
    let boundary = activities.len();
    let code = |label: &str| activities.partition_point(|&activity| activity < label);

    let mut takers = vec![Bits::zeros(boundary + 1); net.places().len()];
    let mut silently_fed_by = vec![Vec::new(); takers.len()];
    places(net.final_marking()).for_each(|place| takers[place].set(boundary, true));
    for transition in net.transitions() {
        for input in places(&transition.inputs) {
            match &transition.label {
                Some(label) => takers[input].set(code(label), true),
                None => places(&transition.outputs).for_each(|output| silently_fed_by[output].push(input)),
            }
        }
    }
    let mut changed: Vec<usize> = (0..takers.len()).collect();
    while let Some(place) = changed.pop() {
        let onward = takers[place].clone();
        for &earlier in &silently_fed_by[place] {
            let known = takers[earlier].count_ones();
            takers[earlier].union_with(&onward);
            if takers[earlier].count_ones() > known {
                changed.push(earlier);
            }
        }
    }

    let visible = net.transitions().iter().filter_map(|t| Some((code(t.label.as_ref()?), &t.outputs)));
    let givers = visible.chain([(boundary, net.initial_marking())]);
    let arcs =
        givers.flat_map(|(from, tokens)| places(tokens).flat_map(|p| takers[p].ones()).map(move |to| (from, to)));
    Matrix::from_arcs(boundary + 1, arcs)
}

fn places(tokens: &Tokens) -> impl Iterator<Item = usize> {
    tokens.iter().map(|&(place, _)| place as usize)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::tree::ProcessTree::{self, Activity, Silent};

    #[test]
    fn arcs_pass_through_skips_and_joins_but_not_between_branches() {
        let optional = ProcessTree::choice(vec![Activity(2), Silent]);
        let tree = ProcessTree::sequence(vec![Activity(0), ProcessTree::parallel(vec![Activity(1), optional])]);
        let matrix = causal_matrix(&tree.to_net(&["a", "b", "c"].map(String::from)));
        assert!(matrix.arcs().eq([(0, 1), (0, 2), (0, 3), (1, 3), (2, 3), (3, 0)]));
    }
}
