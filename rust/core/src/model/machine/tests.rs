use rand::RngExt;

use super::{Branch, Language, Machine, Step};
use crate::Monitor;
use crate::model::automaton::Automaton;
use crate::random::{Random, stream};

/// Random edges among a few places, with dead ends, silent cycles, repeated activities and nested blocks.
fn fill(machine: &mut Machine, branch: Branch, depth: u32, random: &mut Random) {
    let mut places = vec![branch.entry, branch.exit];
    places.extend((0..random.random_range(0..4)).map(|_| machine.add_place()));
    let any = |random: &mut Random| places[random.random_range(0..places.len())];
    machine.connect(branch.entry, Step::Activity(random.random_range(0..4)), branch.exit);
    for _ in 0..random.random_range(0..4 + 4 * depth) {
        let step = match random.random_range(0..10) {
            0 if depth > 0 && machine.blocks.len() < 2 => {
                let (step, branches) = machine.add_block(2);
                branches.into_iter().for_each(|branch| fill(machine, branch, depth - 1, random));
                step
            }
            0..4 => Step::Silent,
            _ => Step::Activity(random.random_range(0..4)),
        };
        machine.connect(any(random), step, any(random));
    }
}

/// A form that depends on the complete runs alone.
fn canonical(machine: &Machine) -> Option<Automaton> {
    Language::of(machine, 3000, &Monitor::default()).unwrap()?.automaton.backwards(3000, &Monitor::default()).unwrap()
}

#[test]
fn reducing_keeps_the_language_and_is_done_once() {
    let mut with_blocks = 0;
    for seed in 0..600 {
        let mut machine = Machine::default();
        fill(&mut machine, Machine::default().root, 2, &mut stream(seed, 0));
        machine.edges.sort_unstable();
        let reduced = machine.clone().reduced().unwrap();
        assert_eq!(reduced.clone().reduced().as_ref(), Some(&reduced));
        assert_eq!(reduced.net(&["a", "b", "c", "d"].map(String::from)).arcs(), reduced.arcs());
        if let (Some(before), Some(after)) = (canonical(&machine), canonical(&reduced)) {
            assert_eq!(before, after, "{machine:?}");
            with_blocks += usize::from(!reduced.blocks.is_empty());
        }
    }
    assert!(with_blocks > 40);
}

#[test]
fn a_machine_that_cannot_finish_is_none() {
    let mut machine = Machine::default();
    machine.connect(0, Step::Activity(0), 0);
    assert!(machine.reduced().is_none());
}
