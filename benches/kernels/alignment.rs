//! Scoring a generated log against a state machine and against nets with more and more concurrency.

use std::hint::black_box;

use criterion::Criterion;
use procmine_core::Monitor;
use procmine_core::conformance::kernel::Alignments;
use procmine_core::conformance::simulation::Simulation;
use procmine_core::conformance::{Budget, score, soundness};
use procmine_core::log::{Activity, Variants};
use procmine_core::model::automaton::{Automaton, State};
use procmine_core::model::net::{PetriNet, Transition};

const STEPS: u32 = 3;

pub fn benches(criterion: &mut Criterion) {
    let monitor = &Monitor::default();
    let log = noisy_log(&concurrent_chains(10), 4000);
    let (automaton, mut alignments) = (state_machine(log.activities().len()), Alignments::default());
    criterion.bench_function(&format!("alignment/{} prefixes, 31 states", log.prefixes()), |bench| {
        bench.iter(|| {
            let backwards = automaton.backwards(usize::MAX, monitor).unwrap().unwrap();
            alignments.compute(black_box(&log), &automaton, &backwards, monitor).unwrap();
            alignments.runs.precision(|state| automaton.enabled(state))
        })
    });
    for branches in [3, 5, 10] {
        let net = concurrent_chains(branches);
        let log = noisy_log(&net, 1000);
        criterion.bench_function(&format!("alignment/score {branches} concurrent branches"), |bench| {
            bench.iter(|| score(black_box(&log), &net, Budget::default(), monitor).unwrap())
        });
    }
    let net = concurrent_chains(100);
    criterion.bench_function("alignment/soundness of 100 concurrent branches", |bench| {
        bench.iter(|| soundness::find_flaw(black_box(&net), monitor).unwrap())
    });
}

fn concurrent_chains(branches: u32) -> PetriNet {
    let place = |branch: u32, step: u32| (branch * (STEPS + 1) + step, 1);
    let transitions = (0..branches * STEPS).map(|number| Transition {
        id: number.to_string(),
        label: Some(format!("{number:03}")),
        inputs: vec![place(number / STEPS, number % STEPS)],
        outputs: vec![place(number / STEPS, number % STEPS + 1)],
    });
    let places = (0..branches * (STEPS + 1)).map(|number| number.to_string()).collect();
    let [start, end] = [0, STEPS].map(|step| (0..branches).map(|branch| place(branch, step)).collect());
    PetriNet::new(places, transitions.collect(), start, end).unwrap()
}

fn noisy_log(net: &PetriNet, cases: usize) -> Variants {
    let traces =
        Simulation { cases, noise: 0.3, max_length: 1000, seed: 0 }.play_out(net, &Monitor::default()).unwrap();
    let names = net.activities();
    let named = traces.iter().map(|trace| (trace.iter().map(|&code| names[code as usize]).collect(), 1));
    Variants::from_named(&named.collect::<Vec<_>>()).unwrap()
}

/// A state for each activity, from which two in three of the activities may follow.
fn state_machine(activities: usize) -> Automaton {
    let mut automaton = Automaton::default();
    for state in 0..=activities {
        let allowed = (0..activities).filter(|next| !(state + next).is_multiple_of(3));
        automaton.push_state(state % 2 == 1, allowed.map(|next| (next as Activity, next as State + 1)));
    }
    automaton
}
