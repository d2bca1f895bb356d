use rand::RngExt;

use super::*;
use crate::conformance::{Budget, Check, Method, moves};
use crate::model::net::{PetriNet, Transition};
use crate::random::{Random, stream};

fn chain(stops_anywhere: bool) -> Automaton {
    let mut automaton = Automaton::default();
    (0..3).for_each(|state| automaton.push_state(stops_anywhere, [(state as u16, state + 1)]));
    automaton.push_state(true, []);
    automaton
}

fn aligned(log: &Variants, automaton: &Automaton) -> Alignments {
    let mut alignments = Alignments::default();
    let backwards = automaton.backwards(MAX_STATES, &Monitor::default()).unwrap().unwrap();
    alignments.compute(log, automaton, &backwards, &Monitor::default()).unwrap();
    alignments
}

#[test]
fn ending_counts_as_a_move() {
    let log = Variants::from_named(&[(vec!["a", "b", "c"], 1)]).unwrap();
    let automaton = chain(true);
    assert_eq!(aligned(&log, &automaton).runs.precision(|state| automaton.enabled(state)), 4.0 / 7.0);
}

#[test]
fn costs_are_exact_in_every_lane_width() {
    for length in [3, 251, 252, 300, 70_000] {
        let log = Variants::from_named(&[(vec!["a", "c"], 1), (vec!["b"; length], 2)]).unwrap();
        let alignments = aligned(&log, &chain(false));
        assert_eq!(alignments.costs, [1, length as u32 + 1]);
        assert_eq!(alignments.runs.activities(alignments.run_of_variant[1]), [0, 1, 2]);
    }
}

/// A random automaton in which every state can finish, and the same as a net with a place for each state.
fn random_model(states: u32, names: &[String], random: &mut Random) -> (Automaton, PetriNet) {
    let (mut automaton, mut transitions) = (Automaton::default(), Vec::new());
    let step =
        |label, from, to| Transition { id: String::new(), label, inputs: vec![(from, 1)], outputs: vec![(to, 1)] };
    for state in 0..states {
        let onward = random.random_range(0..names.len());
        let edges = (0..names.len()).filter_map(|activity| {
            let target = if activity == onward { state + 1 } else { random.random_range(0..3 * states) };
            (target < states).then_some((activity as Activity, target))
        });
        let edges: Vec<_> = edges.collect();
        let accepts = state + 1 == states || random.random_bool(0.2);
        transitions.extend(edges.iter().map(|&(label, to)| step(Some(names[label as usize].clone()), state, to)));
        transitions.extend(accepts.then(|| step(None, state, states)));
        automaton.push_state(accepts, edges);
    }
    let places = vec![String::new(); states as usize + 1];
    (automaton, PetriNet::new(places, transitions, vec![(0, 1)], vec![(states, 1)]).unwrap())
}

#[test]
fn shared_trace_backs_give_what_the_search_gives_for_each_trace() {
    let (random, monitor) = (&mut stream(0, 0), &Monitor::default());
    let mut alignments = Alignments::default();
    for round in 0..150 {
        let mut trace =
            || (0..random.random_range(0..9)).map(|_| ["a", "b", "c", "d"][random.random_range(0..4)]).collect();
        let log = Variants::from_named(&(1..40).map(|cases| (trace(), cases)).collect::<Vec<(Vec<_>, _)>>()).unwrap();
        let (automaton, net) = random_model(1 + round % 14, log.activities(), random);
        let backwards = automaton.backwards(MAX_STATES, monitor).unwrap().unwrap();
        alignments.compute(&log, &automaton, &backwards, monitor).unwrap();
        let check = Check::new(&log, &[], &net, Budget::default()).unwrap();
        let searched = check.align(Method::Search, monitor).unwrap();
        assert_eq!(alignments.costs, searched.costs);
        for (&run, moves) in alignments.run_of_variant.iter().zip(check.moves(&searched).iter()) {
            assert_eq!(alignments.runs.activities(run), moves::run(moves).collect::<Vec<_>>());
        }
        assert_eq!(alignments.fitness(&log), check.fitness(&searched).0);
        let precision = alignments.runs.precision(|state| automaton.enabled(state));
        assert_eq!(precision, check.precision(&searched, monitor).unwrap());
    }
}
