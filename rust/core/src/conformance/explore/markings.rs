//! The reachability graph of a net, grown on demand.

use std::hash::Hasher;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

use super::stubborn::Stubborn;
use super::{Goal, IndexedNet, Meter, Routes, TransitionIndex, WORK_PER_STATE};
use crate::model::net::{Place, Tokens};
use crate::{Error, Result};

/// A marking, numbered in the order in which it was met.
pub type Marking = u32;

/// A transition that is enabled in some marking.
pub type Edge = u32;

const UNKNOWN: u32 = u32::MAX;

struct Record {
    tokens: Range<u32>,
    /// Starts at [`UNKNOWN`] until the edges are asked for.
    edges: Range<u32>,
}

pub struct Markings<'a> {
    pub net: &'a IndexedNet,
    pub meter: &'a Meter<'a>,
    /// What the layers above keep about these markings, which counts towards the limit.
    pub other_bytes: usize,
    records: Vec<Record>,
    index: HashTable<Marking>,
    tokens: Tokens,
    /// The transition of each edge and its target, or [`UNKNOWN`].
    edges: Vec<(TransitionIndex, Marking)>,
    /// The tokens on each place in the marking `spread`.
    on_place: Vec<u32>,
    spread: Marking,
    stubborn: Stubborn,
    fired: Tokens,
}

impl<'a> Markings<'a> {
    /// The initial marking.
    pub const INITIAL: Marking = 0;

    pub fn new(net: &'a IndexedNet, meter: &'a Meter<'a>) -> Self {
        let mut markings = Self {
            net,
            meter,
            other_bytes: 0,
            records: Vec::new(),
            index: HashTable::with_capacity(200),
            tokens: Vec::new(),
            edges: Vec::new(),
            on_place: vec![0; net.places.len()],
            spread: Self::INITIAL,
            stubborn: Stubborn::new(net),
            fired: Vec::new(),
        };
        markings.push(&net.initial_marking);
        net.initial_marking.iter().for_each(|&(place, count)| markings.on_place[place as usize] = count);
        markings
    }

    pub fn len(&self) -> usize {
        self.records.len()
    }

    pub fn bytes(&self) -> usize {
        self.records.len() * (size_of::<Record>() + 16) + (self.tokens.len() + self.edges.len()) * 8 + self.other_bytes
    }

    #[inline]
    pub fn tokens(&self, marking: Marking) -> &[(Place, u32)] {
        slice(&self.tokens, &self.records[marking as usize].tokens)
    }

    /// Whether `marking` is what a goal other than [`Goal::Fire`] asks for.
    #[inline]
    pub fn meets(&self, marking: Marking, goal: Goal) -> bool {
        match goal {
            Goal::Fire(_) => false,
            Goal::Finish => self.tokens(marking) == self.net.final_marking,
            Goal::Cover => self.lacking(marking, &self.net.final_marking) == 0,
        }
    }

    /// How many of the `wanted` tokens `marking` does not have.
    pub fn lacking(&self, marking: Marking, wanted: &[(Place, u32)]) -> u64 {
        let tokens = self.tokens(marking);
        wanted.iter().map(|&(place, count)| u64::from(count.saturating_sub(count_on(tokens, place)))).sum()
    }

    #[inline]
    pub fn find(&self, tokens: &[(Place, u32)]) -> Option<Marking> {
        self.index.find(hash(tokens), |&known| self.tokens(known) == tokens).copied()
    }

    /// The marking with these `tokens`, which is added if it is new.
    #[inline]
    pub fn number(&mut self, tokens: &[(Place, u32)]) -> Result<Marking> {
        match self.find(tokens) {
            Some(known) => Ok(known),
            None => self.check_limits().map(|()| self.push(tokens)),
        }
    }

    /// The transitions that `marking` enables, in the net's order.
    #[inline]
    pub fn edges(&mut self, marking: Marking) -> Range<Edge> {
        if self.records[marking as usize].edges.start == UNKNOWN {
            self.list_edges(marking);
        }
        self.records[marking as usize].edges.clone()
    }

    #[inline]
    pub fn transition(&self, edge: Edge) -> TransitionIndex {
        self.edges[edge as usize].0
    }

    /// Where an edge of `marking` leads.
    #[inline]
    pub fn target(&mut self, marking: Marking, edge: Edge) -> Result<Marking> {
        let (transition, mut target) = self.edges[edge as usize];
        if target == UNKNOWN {
            target = self.force(marking, transition)?;
            self.edges[edge as usize].1 = target;
        }
        Ok(target)
    }

    /// Fires `transition`, enabled or not. Of its inputs it takes what is there.
    pub fn force(&mut self, marking: Marking, transition: TransitionIndex) -> Result<Marking> {
        let arcs = self.net.arcs(transition);
        let mut fired = std::mem::take(&mut self.fired);
        fired.clear();
        let (mut inputs, mut outputs) = (arcs.inputs.iter().peekable(), arcs.outputs.iter().copied().peekable());
        for &(place, mut count) in self.tokens(marking) {
            while let Some(earlier) = outputs.next_if(|output| output.0 < place) {
                fired.push(earlier);
            }
            while let Some(&(input, weight)) = inputs.next_if(|input| input.0 <= place) {
                count = count.saturating_sub(if input == place { weight } else { 0 });
            }
            if let Some((_, weight)) = outputs.next_if(|output| output.0 == place) {
                count = count.checked_add(weight).ok_or_else(too_many_tokens)?;
            }
            if count > 0 {
                fired.push((place, count));
            }
        }
        fired.extend(outputs);
        let target = self.number(&fired);
        self.fired = fired;
        target
    }

    /// Fails if the job is cancelled or has passed a limit.
    #[inline]
    pub fn check_limits(&self) -> Result<()> {
        self.meter.check(self.bytes())
    }

    /// The edges of `marking` that must be tried on the way to `goal`, which `marking` does not meet.
    /// The sequences that start otherwise only do the same in another order, or do things that can wait.
    /// Gives the work that choosing them took.
    pub fn toward(&mut self, marking: Marking, goal: Goal, routes: &Routes, chosen: &mut Vec<Edge>) -> usize {
        let net = self.net;
        let serves = |transition| routes.serves(transition, goal);
        chosen.clear();
        chosen.extend(self.edges(marking).filter(|&edge| {
            let transition = self.transition(edge);
            serves(transition) || net.arcs(transition).label.is_some_and(|label| goal == Goal::Fire(label))
        }));
        let work = WORK_PER_STATE / 4 + self.edges(marking).len() + self.tokens(marking).len();
        if self.all_compete(chosen) {
            return work;
        }
        self.spread(marking);
        let seeds = match goal {
            Goal::Fire(label) => &net.labelled[label as usize][..],
            Goal::Finish | Goal::Cover => self.needed_to_end(marking, goal, routes),
        };
        let seeds = seeds.iter().copied().filter(|&seed| matches!(goal, Goal::Fire(_)) || serves(seed));
        self.stubborn.grow(net, &self.on_place, seeds, serves);
        chosen.retain(|&edge| self.stubborn.contains(self.transition(edge)));
        work + 2 * self.stubborn.len()
    }

    /// Few edges of `marking`, yet enough to reach every marking that enables nothing.
    pub fn ample(&mut self, marking: Marking, chosen: &mut Vec<Edge>) {
        let edges = self.edges(marking);
        chosen.clear();
        chosen.extend(edges.clone());
        for seed in edges.clone() {
            if self.all_compete(chosen) {
                break;
            }
            self.spread(marking);
            self.stubborn.grow(self.net, &self.on_place, [self.transition(seed)], |_| true);
            let members = edges.clone().filter(|&edge| self.stubborn.contains(self.transition(edge)));
            if members.clone().count() < chosen.len() {
                chosen.clear();
                chosen.extend(members);
            }
        }
    }

    /// Whether the edges all take from one place, so that none can be left out.
    #[inline]
    fn all_compete(&self, edges: &[Edge]) -> bool {
        let place = |edge: &Edge| self.net.arcs(self.transition(*edge)).inputs.first().map(|input| input.0);
        edges.len() < 2 || edges.iter().all(|edge| place(edge) == place(&edges[0]))
    }

    /// A smallest group of transitions of which one must fire, because a place has too many tokens or too few.
    fn needed_to_end(&self, marking: Marking, goal: Goal, routes: &Routes) -> &'a [TransitionIndex] {
        let net = self.net;
        let surplus =
            self.tokens(marking).iter().filter(|&&(place, count)| count > count_on(&net.final_marking, place));
        let lacking = net.final_marking.iter().filter(|&&(place, count)| self.on_place[place as usize] < count);
        let takers = surplus.filter(|_| goal == Goal::Finish).map(|&(place, _)| &net.place(place).consumers[..]);
        let groups = takers.chain(lacking.map(|&(place, _)| &net.place(place).producers[..]));
        groups.min_by_key(|group| group.iter().filter(|&&t| routes.serves(t, goal)).count()).unwrap_or_default()
    }

    fn list_edges(&mut self, marking: Marking) {
        self.spread(marking);
        let (net, start) = (self.net, self.edges.len());
        self.edges.extend(net.sources.iter().map(|&source| (source, UNKNOWN)));
        for &(place, _) in slice(&self.tokens, &self.records[marking as usize].tokens) {
            for &consumer in &net.place(place).consumers {
                let inputs = &net.arcs(consumer).inputs;
                if inputs[0].0 == place && inputs.iter().all(|&(input, weight)| self.on_place[input as usize] >= weight)
                {
                    self.edges.push((consumer, UNKNOWN));
                }
            }
        }
        self.edges[start..].sort_unstable();
        self.records[marking as usize].edges = start as u32..self.edges.len() as u32;
    }

    #[inline]
    fn spread(&mut self, marking: Marking) {
        if self.spread != marking {
            let tokens = |marking: Marking| slice(&self.tokens, &self.records[marking as usize].tokens);
            tokens(self.spread).iter().for_each(|&(place, _)| self.on_place[place as usize] = 0);
            tokens(marking).iter().for_each(|&(place, count)| self.on_place[place as usize] = count);
            self.spread = marking;
        }
    }

    fn push(&mut self, tokens: &[(Place, u32)]) -> Marking {
        let (marking, start) = (self.records.len() as Marking, self.tokens.len() as u32);
        self.tokens.extend_from_slice(tokens);
        self.records.push(Record { tokens: start..self.tokens.len() as u32, edges: UNKNOWN..UNKNOWN });
        let rehash = |&known: &Marking| hash(slice(&self.tokens, &self.records[known as usize].tokens));
        self.index.insert_unique(hash(tokens), marking, rehash);
        marking
    }
}

#[inline]
fn slice<'a, T>(items: &'a [T], range: &Range<u32>) -> &'a [T] {
    &items[range.start as usize..range.end as usize]
}

#[inline]
fn count_on(tokens: &[(Place, u32)], place: Place) -> u32 {
    tokens.iter().find(|held| held.0 == place).map_or(0, |held| held.1)
}

#[inline]
fn hash(tokens: &[(Place, u32)]) -> u64 {
    let mut hasher = FxHasher::default();
    tokens.iter().for_each(|&(place, count)| hasher.write_u64(u64::from(count) << 32 | u64::from(place)));
    hasher.finish()
}

fn too_many_tokens() -> Error {
    Error::Limit(format!("the model puts more than {} tokens on a place", u32::MAX))
}
