//! A machine as a bit-packed causality matrix.
//!
//! A row is a place: what has just happened. A column is a task: a step together with the place that it leads to.
//! A bit says that the task may follow. The rows and columns are the parent's, and a mate is read through them.

use crate::model::bits::Bits;
use crate::model::machine::{Edge, Machine, Place, Step};

pub struct Genome<'a> {
    parent: &'a Machine,
    tasks: Vec<(Step, Place)>,
}

impl<'a> Genome<'a> {
    pub fn of(parent: &'a Machine) -> Self {
        let mut tasks: Vec<_> = parent.edges.iter().map(|edge| (edge.step, edge.to)).collect();
        tasks.sort_unstable();
        tasks.dedup();
        Self { parent, tasks }
    }

    /// The number of bits.
    pub fn len(&self) -> usize {
        self.parent.places * self.tasks.len()
    }

    /// The bit of an edge, if its task has a column.
    pub fn index(&self, edge: Edge) -> Option<usize> {
        Some(edge.from as usize * self.tasks.len() + self.tasks.binary_search(&(edge.step, edge.to)).ok()?)
    }

    /// The edge that a bit stands for.
    pub fn edge(&self, index: usize) -> Edge {
        let (step, to) = self.tasks[index % self.tasks.len()];
        Edge { from: (index / self.tasks.len()) as Place, step, to }
    }

    /// The matrix of `mate`. A row that has no counterpart there is the parent's.
    pub fn bits_of(&self, mate: &Machine) -> Bits {
        let mut bits = Bits::from_ones(self.len(), self.parent.edges.iter().filter_map(|&edge| self.index(edge)));
        if mate == self.parent {
            return bits;
        }
        let (own_edges, mate_edges) = (self.parent.outgoing(), mate.outgoing());
        // Two places correspond if the same steps lead to them.
        let (mut pairs, mut next) = (vec![(self.parent.root.entry, mate.root.entry)], 0);
        let (mut paired, mut own_place) = (vec![false; self.parent.places], vec![None; mate.places]);
        while let Some(&(place, twin)) = pairs.get(next) {
            next += 1;
            own_place[twin as usize].get_or_insert(place);
            if std::mem::replace(&mut paired[place as usize], true) {
                pairs[next - 1].0 = Place::MAX;
                continue;
            }
            for own in &self.parent.edges[own_edges.of(place)] {
                let Some(other) = mate.edges[mate_edges.of(twin)].iter().find(|other| alike(own, other)) else {
                    continue;
                };
                pairs.push((own.to, other.to));
                if let (Step::Block(own), Step::Block(other)) = (own.step, other.step) {
                    let branches = self.parent.blocks[own as usize].iter().zip(&mate.blocks[other as usize]);
                    pairs.extend(branches.map(|(own, other)| (own.entry, other.entry)));
                }
            }
        }
        for (place, twin) in pairs.into_iter().filter(|pair| pair.0 != Place::MAX) {
            let (own, other) = (&self.parent.edges[own_edges.of(place)], &mate.edges[mate_edges.of(twin)]);
            let lacking = own.iter().filter(|edge| !other.iter().any(|other| alike(edge, other)));
            lacking.filter_map(|&edge| self.index(edge)).for_each(|index| bits.set(index, false));
            let extra = other.iter().filter(|edge| !own.iter().any(|own| alike(own, edge)));
            let extra = extra.filter_map(|edge| Some(Edge { from: place, to: own_place[edge.to as usize]?, ..*edge }));
            extra.filter_map(|edge| self.index(edge)).for_each(|index| bits.set(index, true));
        }
        bits
    }

    /// The machine that `bits` describe, still to be reduced. A bit that would cross between branches is ignored.
    pub fn decode(&self, bits: &Bits) -> Machine {
        let branch_of = self.parent.branch_of_place();
        let mut machine = Machine { edges: Vec::new(), ..self.parent.clone() };
        let mut block_edges = vec![None; machine.blocks.len()];
        for index in bits.ones() {
            let Edge { from, step, to } = self.edge(index);
            if branch_of[from as usize] != branch_of[to as usize] {
                continue;
            }
            if let Step::Block(block) = step {
                let edge = *block_edges[block as usize].get_or_insert(machine.edges.len());
                if edge < machine.edges.len() {
                    machine.share_edge(edge, from);
                    continue;
                }
            }
            machine.connect(from, step, to);
        }
        machine
    }
}

fn alike(a: &Edge, b: &Edge) -> bool {
    a.step == b.step || matches!((a.step, b.step), (Step::Block(_), Step::Block(_)))
}
