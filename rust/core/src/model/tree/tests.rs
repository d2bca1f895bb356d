use std::collections::BTreeSet;

use rand::RngExt;

use super::ProcessTree::{self, Activity, Choice, Loop, Parallel, Sequence, Silent};
use crate::model::net::PetriNet;
use crate::random::{Random, stream};

const LONGEST: usize = 4;
type Language = BTreeSet<Vec<u16>>;

fn names() -> Vec<String> {
    (0..100).map(|code| code.to_string()).collect()
}

fn random_tree(depth: u32, next: &mut u16, random: &mut Random) -> ProcessTree {
    let kind = random.random_range(if depth == 0 { 0..3 } else { 1..9 });
    let mut child = || random_tree(depth - 1, next, random);
    match kind {
        0 => Silent,
        1 | 2 => Activity(std::mem::replace(next, *next + 1)),
        3 => Sequence(vec![child(), child()]),
        4 => Choice(vec![child(), child()]),
        5 => Choice(vec![child(), Silent]),
        6 => Parallel(vec![child(), child()]),
        7 => Loop(Box::new([child(), child()])),
        _ => Loop(Box::new([child(), Silent])),
    }
}

fn simplified(tree: &ProcessTree) -> ProcessTree {
    let mut children: Vec<_> = tree.children().iter().map(simplified).collect();
    match tree {
        Silent | Activity(_) => tree.clone(),
        Sequence(_) => ProcessTree::sequence(children),
        Choice(_) => ProcessTree::choice(children),
        Parallel(_) => ProcessTree::parallel(children),
        Loop(_) => ProcessTree::looped(children.remove(0), children.remove(0)),
    }
}

fn shuffles(a: &[u16], b: &[u16]) -> Vec<Vec<u16>> {
    if a.is_empty() || b.is_empty() {
        return vec![[a, b].concat()];
    }
    let led_by = |a: &[u16], b| shuffles(&a[1..], b).iter().map(|rest| [&a[..1], rest].concat()).collect::<Vec<_>>();
    [led_by(a, b), led_by(b, a)].concat()
}

fn combined(a: &Language, b: &Language, join: fn(&[u16], &[u16]) -> Vec<Vec<u16>>) -> Language {
    a.iter().flat_map(|x| b.iter().filter(|y| x.len() + y.len() <= LONGEST).flat_map(|y| join(x, y))).collect()
}

fn tree_language(tree: &ProcessTree) -> Language {
    let then = |a: &Language, b: &Language| combined(a, b, |x, y| vec![[x, y].concat()]);
    let parts: Vec<_> = tree.children().iter().map(tree_language).collect();
    match tree {
        Silent => [vec![]].into(),
        Activity(code) => [vec![*code]].into(),
        Sequence(_) => then(&parts[0], &parts[1]),
        Choice(_) => &parts[0] | &parts[1],
        Parallel(_) => combined(&parts[0], &parts[1], shuffles),
        Loop(_) => (0..LONGEST).fold(parts[0].clone(), |all, _| &all | &then(&then(&all, &parts[1]), &parts[0])),
    }
}

fn net_language(net: &PetriNet) -> Language {
    let mut open = vec![(BTreeSet::from_iter(net.initial_marking().clone()), vec![])];
    let mut seen = BTreeSet::from_iter(open.clone());
    while let Some((marking, trace)) = open.pop() {
        for transition in net.transitions().iter().filter(|t| t.inputs.iter().all(|input| marking.contains(input))) {
            let mut next = (&marking - &BTreeSet::from_iter(transition.inputs.clone()), trace.clone());
            assert!(transition.outputs.iter().all(|&output| next.0.insert(output)), "the net is not safe");
            next.1.extend(transition.label.as_ref().map(|label| label.parse::<u16>().unwrap()));
            if next.1.len() <= LONGEST && seen.insert(next.clone()) {
                open.push(next);
            }
        }
    }
    seen.into_iter().filter(|(marking, _)| marking.iter().eq(net.final_marking())).map(|(_, trace)| trace).collect()
}

#[test]
fn simplifying_and_drawing_keep_the_language() {
    for seed in 0..1500 {
        let tree = random_tree(3, &mut 0, &mut stream(seed, 0));
        let language = tree_language(&tree);
        assert_eq!(tree.may_be_empty(), language.contains(&vec![]));
        assert_eq!(net_language(&tree.to_net(&names())), language, "{tree:?}");
        assert_eq!(net_language(&simplified(&tree).to_net(&names())), language, "{tree:?}");
    }
}

#[test]
fn nets_have_no_needless_silent_transitions() {
    let [a, b, c, d] = [0, 1, 2, 3].map(Activity);
    let between = |middle| ProcessTree::sequence(vec![a.clone(), middle, d.clone()]).to_net(&names());
    let any_number = |tree| ProcessTree::choice(vec![Silent, ProcessTree::looped(tree, Silent)]);
    assert_eq!(between(ProcessTree::parallel(vec![b.clone(), c.clone()])).arcs(), 10);
    assert_eq!(between(ProcessTree::looped(b.clone(), c.clone())).arcs(), 8);
    assert_eq!(between(ProcessTree::parallel(vec![any_number(b), any_number(c)])).arcs(), 8);
}
