//! How many tokens reach the end of a free-choice net.
//!
//! A BPMN process is complete when no token is left, however many have ended; a net is complete in one marking. The
//! two agree if every run that leaves nothing behind ends the same number of tokens.
//!
//! In a free-choice net, firing one set of rival transitions never disables another, so following a single set in
//! each marking reaches all the markings where runs stop, and shows whether every run can stop. Finishing one branch
//! before the next keeps that linear.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::model::net::{Place, Tokens, Transition, add_up};

/// The most markings, plus places within them, that a search may look at. An unbounded net would go on for ever.
const BUDGET: usize = 3_000_000;
const COST_OF_A_MARKING: usize = 16;

#[derive(Clone, Copy)]
pub struct Endings {
    /// The tokens that every complete run puts on the end place.
    pub arrivals: u32,
    /// Whether nothing else is ever running when a token gets there.
    pub is_alone: bool,
    /// Whether every run can be completed.
    pub is_certain: bool,
}

/// How the runs from `initial` end in `end`, a place from which no transition takes. `None` if the number of arrivals
/// differs between runs, or could not be found within the budget.
pub fn endings(transitions: &[Transition], initial: &Tokens, end: Place) -> Option<Endings> {
    let consumers = by_place(transitions, |transition| &transition.inputs);
    let rank = depth_first(&consumers, |transition| &transition.outputs, initial.iter().map(|&(place, _)| place));
    let producers = by_place(transitions, |transition| &transition.outputs);
    let leads_to_end = depth_first(&producers, |transition| &transition.inputs, [end]);
    // A branch that cannot end may keep the search from ever following the others.
    let mut is_alone = rank.keys().all(|place| leads_to_end.contains_key(place));
    let mut markings = IndexMap::<Tokens, Vec<usize>, FxBuildHasher>::from_iter([(initial.clone(), Vec::new())]);
    let (mut complete, mut spent, mut current) = (None, 0, 0);
    while let Some((marking, _)) = markings.get_index(current) {
        let marking = marking.clone();
        let ended = tokens_on(&marking, end);
        is_alone &= ended == 0 || marking == [(end, 1)];
        if marking.iter().all(|&(place, _)| place == end) && complete.replace((current, ended)).is_some() {
            return None;
        }
        let is_enabled = |t: &Transition| t.inputs.iter().all(|&(place, needed)| tokens_on(&marking, place) >= needed);
        // Rivals have the same inputs, so it is enough to ask one of them, at its first input.
        let ready = marking.iter().filter_map(|(place, _)| {
            let rivals = consumers.get(place).filter(|r| r[0].inputs[0].0 == *place && is_enabled(r[0]))?;
            Some((rank.get(place), rivals))
        });
        for transition in ready.min_by_key(|&(rank, _)| rank).into_iter().flat_map(|(_, rivals)| rivals) {
            let next = fire(&marking, transition);
            spent += next.len() + COST_OF_A_MARKING;
            if spent > BUDGET {
                return None;
            }
            markings.entry(next).or_default().push(current);
        }
        current += 1;
    }
    let is_certain = complete.is_some_and(|(last, _)| all_lead_to(last, markings.into_values().collect()));
    Some(Endings { arrivals: complete.map_or(1, |(_, ended)| ended), is_alone, is_certain })
}

fn all_lead_to(goal: usize, predecessors: Vec<Vec<usize>>) -> bool {
    let mut unvisited: Vec<_> = predecessors.into_iter().map(Some).collect();
    let mut pending = vec![goal];
    while let Some(marking) = pending.pop() {
        pending.extend(unvisited[marking].take().into_iter().flatten());
    }
    unvisited.iter().all(Option::is_none)
}

type ByPlace<'a> = FxHashMap<Place, Vec<&'a Transition>>;

/// For each place, the transitions that have it on the given side.
pub fn by_place(transitions: &[Transition], side: fn(&Transition) -> &Tokens) -> ByPlace<'_> {
    let mut found = ByPlace::default();
    for transition in transitions {
        side(transition).iter().for_each(|&(place, _)| found.entry(place).or_default().push(transition));
    }
    found
}

/// The places found by going through `links` to their far `side`, numbered in depth-first order.
pub fn depth_first(
    links: &ByPlace,
    side: fn(&Transition) -> &Tokens,
    from: impl IntoIterator<Item = Place>,
) -> FxHashMap<Place, usize> {
    let mut ranks = FxHashMap::default();
    let mut crossed = FxHashSet::default();
    let mut pending: Vec<Place> = from.into_iter().collect();
    while let Some(place) = pending.pop() {
        let rank = ranks.len();
        if *ranks.entry(place).or_insert(rank) == rank {
            let fresh = links.get(&place).into_iter().flatten().filter(|&&t| crossed.insert(std::ptr::from_ref(t)));
            pending.extend(fresh.flat_map(|&transition| side(transition)).map(|&(place, _)| place));
        }
    }
    ranks
}

fn tokens_on(marking: &Tokens, place: Place) -> u32 {
    marking.binary_search_by_key(&place, |&(place, _)| place).map_or(0, |at| marking[at].1)
}

fn fire(marking: &Tokens, transition: &Transition) -> Tokens {
    let mut next = marking.clone();
    for &(place, taken) in &transition.inputs {
        if let Ok(at) = next.binary_search_by_key(&place, |&(place, _)| place) {
            next[at].1 -= taken;
        }
    }
    next.extend(&transition.outputs);
    add_up(&mut next);
    next
}
