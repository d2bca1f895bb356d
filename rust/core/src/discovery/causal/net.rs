//! The causal net of Alves de Medeiros, Weijters and van der Aalst (2007): its Petri net, and how it parses a log.
//!
//! The arcs on each side of a node are in groups, which may overlap. A case uses exactly one arc of each group: there
//! is XOR within a group and AND between groups. Each group is a place.

use smallvec::{SmallVec, smallvec};

use super::draft::{Draft, SINK, SOURCE};
use super::graph::{Graph, JOIN, SPLIT};
use crate::conformance::soundness::find_flaw;
use crate::log::{Activity, Variants};
use crate::model::bits::Bits;
use crate::model::matrix::Matrix;
use crate::model::net::{PetriNet, Place};
use crate::{Error, Monitor, Result};

/// A set of the groups on one side of one node.
type Groups = u32;
/// A list over the neighbours of one node. The Genetic Miner makes millions, and most are short.
type Few<T> = SmallVec<[T; 16]>;

pub struct CausalNet {
    /// The arcs, in the order of their targets.
    arcs: Vec<Arc>,
    /// For each node, where the arcs into it begin, and last where they all end.
    first_cause: Vec<usize>,
    /// For each node and side, all its groups.
    groups: Vec<[Groups; 2]>,
}

struct Arc {
    from: usize,
    /// The groups that it is in, at the split of its source and at the join of its target.
    groups: [Groups; 2],
}

impl CausalNet {
    /// `arcs` has a bit for each pair of `graph`, and is connected. Two activities that are `parallel`, with no arc
    /// between them, are in different groups wherever they meet.
    pub fn new(graph: &Graph, arcs: &Bits, parallel: impl IntoIterator<Item = [usize; 2]>) -> Self {
        let unordered = parallel.into_iter().filter(|both| !both.iter().any(|&pair| arcs.get(pair))).flatten();
        let unordered = unordered.map(|pair| (graph.pairs[pair].from, graph.pairs[pair].to));
        let parallel = Matrix::from_arcs(graph.around.len(), unordered);

        let chosen = |node: usize, side: usize| graph.around[node][side].iter().copied().filter(|&pair| arcs.get(pair));
        let (mut groups, mut of_pair) = (vec![[0; 2]; graph.around.len()], vec![[0; 2]; graph.pairs.len()]);
        for (node, side) in (0..graph.around.len()).flat_map(|node| [(node, SPLIT), (node, JOIN)]) {
            let neighbours: Few<usize> = chosen(node, side).map(|pair| graph.beyond(pair, side)).collect();
            for (pair, own) in chosen(node, side).zip(grouped(&neighbours, &parallel)) {
                of_pair[pair][side] = own;
                groups[node][side] |= own;
            }
        }
        let arc = |pair: usize| Arc { from: graph.pairs[pair].from, groups: of_pair[pair] };
        let (arcs, first_cause) = (Vec::with_capacity(arcs.count_ones()), Vec::with_capacity(groups.len() + 1));
        let mut net = Self { arcs, first_cause, groups };
        for node in 0..graph.around.len() {
            net.first_cause.push(net.arcs.len());
            net.arcs.extend(chosen(node, JOIN).map(arc));
        }
        net.first_cause.push(net.arcs.len());
        net
    }

    fn causes(&self, node: usize) -> &[Arc] {
        &self.arcs[self.first_cause[node]..self.first_cause[node + 1]]
    }

    /// The splits and joins with more than one group. A net without any is sound.
    pub fn ands(&self) -> usize {
        self.groups.iter().flatten().filter(|&&groups| groups > 1).count()
    }

    /// The Petri net, unless it is unsound or too large to tell.
    pub fn if_sound(&self, names: &[String], monitor: &Monitor) -> Result<Option<PetriNet>> {
        let net = self.to_net(names);
        match if self.ands() == 0 { Ok(None) } else { find_flaw(&net, monitor) } {
            Ok(None) => Ok(Some(net)),
            Ok(Some(_)) | Err(Error::Limit(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub fn to_net(&self, names: &[String]) -> PetriNet {
        let mut draft = Draft::new();
        let mut new_places = |groups: Groups| (0..groups.count_ones()).map(|_| draft.place()).collect::<Vec<Place>>();
        let places: Vec<[Vec<Place>; 2]> = self.groups.iter().map(|sides| sides.map(&mut new_places)).collect();
        let places_of = |node: usize, side: usize, groups: Groups| -> Vec<Place> {
            places[node][side].iter().zip(0..).filter(|(_, bit)| groups >> bit & 1 == 1).map(|(&p, _)| p).collect()
        };
        for node in (0..places.len()).filter(|&node| !self.causes(node).is_empty()) {
            let [split, join] = places[node].clone();
            if node < names.len() {
                draft.step(Some(node as Activity), join, split);
            } else {
                draft.step(None, vec![SOURCE], split);
                draft.step(None, join, vec![SINK]);
            }
            for Arc { from, groups } in self.causes(node) {
                draft.step(None, places_of(*from, SPLIT, groups[SPLIT]), places_of(node, JOIN, groups[JOIN]));
            }
        }
        draft.reduced_net(names)
    }

    /// The tokens that are missing or left over in all cases, when an event fires whether it is enabled or not.
    pub fn faults(&self, log: &Variants) -> u64 {
        let boundary = self.groups.len() - 1;
        let undo = Vec::with_capacity(2 * log.longest() + 2);
        let mut parser = Parser { net: self, held: vec![0; boundary + 1], undo, faults: 0 };
        parser.produce(boundary);
        // Variants that share a prefix are neighbours, so each resumes from a checkpoint of the one before.
        let mut checkpoints = Vec::with_capacity(log.longest() + 1);
        checkpoints.push(parser.checkpoint());
        let of_variant = |(variant, (trace, cases)): (usize, (&[Activity], u64))| {
            let shared = log.shared_prefix(variant);
            checkpoints.truncate(shared + 1);
            parser.return_to(checkpoints[shared]);
            for &activity in &trace[shared..] {
                parser.consume(activity.into());
                parser.produce(activity.into());
                checkpoints.push(parser.checkpoint());
            }
            parser.consume(boundary);
            cases.saturating_mul(parser.faults)
        };
        log.iter().enumerate().map(of_variant).fold(0, u64::saturating_add)
    }
}

/// The groups of each neighbour, such that two share a group unless they are parallel. A side that would need more
/// groups than a word has bits is beyond reading, and becomes a plain choice.
fn grouped(neighbours: &[usize], parallel: &Matrix) -> Few<Groups> {
    let excludes = |a: usize, b: usize| !parallel.get(neighbours[a], neighbours[b]);
    let (count, mut unused) = (neighbours.len(), 0..Groups::BITS);
    if !(0..count).any(|a| (0..a).any(|b| !excludes(a, b))) {
        return smallvec![1; count];
    }
    let mut groups: Few<Groups> = smallvec![0; count];
    for (a, b) in (0..count).flat_map(|a| (a..count).map(move |b| (a, b))) {
        if groups[a] & groups[b] == 0 && excludes(a, b) {
            let Some(bit) = unused.next() else { return smallvec![1; count] };
            let mut members: Few<usize> = smallvec![a, b];
            for (other, own) in groups.iter_mut().enumerate() {
                if members.iter().all(|&member| excludes(member, other)) {
                    members.push(other);
                    *own |= 1 << bit;
                }
            }
        }
    }
    groups
}

struct Parser<'a> {
    net: &'a CausalNet,
    /// For each node, the groups of its split that hold a token.
    held: Vec<Groups>,
    undo: Vec<(usize, Groups)>,
    /// The tokens that were missing, and those that were produced and not consumed.
    faults: u64,
}

impl Parser<'_> {
    fn consume(&mut self, node: usize) {
        let mut needed = self.net.groups[node][JOIN];
        for &Arc { from, groups: [takes, gives] } in self.net.causes(node) {
            if self.held[from] & takes == takes && needed & gives == gives {
                self.hold(from, self.held[from] ^ takes);
                self.faults -= u64::from(takes.count_ones());
                needed ^= gives;
                if needed == 0 {
                    return;
                }
            }
        }
        self.faults += u64::from(needed.count_ones());
    }

    fn produce(&mut self, node: usize) {
        self.hold(node, self.net.groups[node][SPLIT]);
        self.faults += u64::from(self.held[node].count_ones());
    }

    fn hold(&mut self, node: usize, groups: Groups) {
        self.undo.push((node, std::mem::replace(&mut self.held[node], groups)));
    }

    fn checkpoint(&self) -> (usize, u64) {
        (self.undo.len(), self.faults)
    }

    fn return_to(&mut self, (changes, faults): (usize, u64)) {
        self.undo.drain(changes..).rev().for_each(|(node, groups)| self.held[node] = groups);
        self.faults = faults;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn log(traces: &[&str]) -> Variants {
        Variants::from_named(&traces.iter().map(|t| (t.chars().map(String::from).collect(), 1)).collect::<Vec<_>>())
            .unwrap()
    }

    #[test]
    fn an_and_wants_both_branches_and_an_xor_only_one() {
        let graph = Graph::of(&log(&["abcd", "acbd", "aed"])).unwrap();
        let arcs = Bits::from_fn(graph.pairs.len(), |pair| graph.pairs[pair].back == 0);
        let (and, xor) = (CausalNet::new(&graph, &arcs, graph.two_way()), CausalNet::new(&graph, &arcs, []));
        assert_eq!((and.ands(), xor.ands()), (2, 0));
        assert_eq!(and.faults(&log(&["abcd", "acbd", "aed"])), 0);
        assert_eq!(and.faults(&log(&["abd", "acd", "aed"])), 4);
        assert_eq!(xor.faults(&log(&["abd", "acd", "aed"])), 0);
        assert_eq!(xor.faults(&log(&["abcd", "aed"])), 2);
    }

    #[test]
    fn an_and_split_that_meets_an_xor_join_is_unsound() {
        let log = log(&["abcd", "acbd", "abd", "acd", "abced", "abecd"]);
        let graph = Graph::of(&log).unwrap();
        let arcs = [(5, 0), (0, 1), (0, 2), (1, 4), (4, 3), (2, 3), (3, 5)].map(|(a, b)| graph.find(a, b).unwrap());
        let arcs = Bits::from_ones(graph.pairs.len(), arcs);
        let sound = |pairs: usize| {
            let net = CausalNet::new(&graph, &arcs, graph.two_way().take(pairs));
            net.if_sound(log.activities(), &Monitor::default()).unwrap().is_some()
        };
        assert_eq!([0, 1, 2].map(sound), [true, false, true]);
    }
}
