//! The BPMN flow nodes of a Petri net.
//!
//! A place becomes an exclusive gateway, and a set of places that are emptied or filled together a parallel one.
//! That leaves each transition as a step from one exclusive gateway to another, which is a flow or a task.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::expressible::expressible_transitions;
use super::gateways::Graph;
use super::tasks::fewest_tasks;
use crate::model::net::{PetriNet, Tokens};
use crate::{Monitor, Result};

/// A flow node.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Symbol {
    /// The start event.
    Start,
    /// An end event.
    End,
    /// An activity.
    Task(String),
    /// A choice, a merge, or both.
    Exclusive,
    /// A fork, a join, or both.
    Parallel,
}

/// A BPMN process in which only gateways branch or merge. Nodes are in reading order, from the start event.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Flowchart {
    /// The flow nodes.
    pub nodes: Vec<Symbol>,
    /// The source and target of each sequence flow.
    pub flows: Vec<(usize, usize)>,
}

impl Flowchart {
    /// A process with the net's language and no deadlock that the net lacks, or the reason why BPMN has none.
    pub fn of(net: &PetriNet, monitor: &Monitor) -> Result<Self> {
        let transitions = expressible_transitions(net)?;
        let end = net.places().len();
        let mut builder = Builder::default();
        for _ in 0..=end {
            builder.graph.add(Symbol::Exclusive);
        }
        let (start_event, end_event) = (builder.graph.add(Symbol::Start), builder.graph.add(Symbol::End));
        let first = builder.filling(net.initial_marking());
        builder.graph.link(start_event, first);
        builder.graph.link(end, end_event);

        let mut steps: BTreeMap<&str, Vec<(usize, usize)>> = BTreeMap::new();
        for transition in &transitions {
            let from = builder.emptying(&transition.inputs);
            let to = if transition.outputs.is_empty() { end } else { builder.filling(&transition.outputs) };
            match &transition.label {
                Some(label) => steps.entry(label).or_default().push((from, to)),
                None => builder.graph.link(from, to),
            }
        }
        let mut graph = builder.graph;
        for (label, steps) in steps {
            for task in fewest_tasks(&steps, &graph, monitor)? {
                let [merge, node, split] = [Symbol::Exclusive, Symbol::Task(label.to_owned()), Symbol::Exclusive]
                    .map(|symbol| graph.add(symbol));
                task.sources.iter().for_each(|&source| graph.link(source, merge));
                graph.link(merge, node);
                graph.link(node, split);
                task.targets.iter().for_each(|&target| graph.link(split, target));
            }
        }
        graph.simplify(monitor)?;
        Ok(graph.into_flowchart(start_event))
    }
}

#[derive(Default)]
struct Builder<'a> {
    graph: Graph,
    joins: FxHashMap<&'a Tokens, usize>,
    forks: FxHashMap<&'a Tokens, usize>,
}

impl<'a> Builder<'a> {
    /// The exclusive gateway that gets a token when all these places have given theirs.
    fn emptying(&mut self, places: &'a Tokens) -> usize {
        if let [(place, _)] = places[..] {
            return place as usize;
        }
        *self.joins.entry(places).or_insert_with(|| {
            let (join, after) = (self.graph.add(Symbol::Parallel), self.graph.add(Symbol::Exclusive));
            places.iter().for_each(|&(place, _)| self.graph.link(place as usize, join));
            self.graph.link(join, after);
            after
        })
    }

    /// The exclusive gateway from which a token goes to all these places.
    fn filling(&mut self, places: &'a Tokens) -> usize {
        if let [(place, _)] = places[..] {
            return place as usize;
        }
        *self.forks.entry(places).or_insert_with(|| {
            let (before, fork) = (self.graph.add(Symbol::Exclusive), self.graph.add(Symbol::Parallel));
            self.graph.link(before, fork);
            places.iter().for_each(|&(place, _)| self.graph.link(fork, place as usize));
            before
        })
    }
}
