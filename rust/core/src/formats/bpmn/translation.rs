//! The Petri net of a BPMN process: a place in front of each flow node, and a transition for each thing it can do.

use super::elements::{self, Kind, Node, Repeat, fault};
use super::endings::endings;
use super::fusion::fuse;
use crate::formats::xml::Element;
use crate::model::net::{PetriNet, Place, Tokens, Transition};
use crate::{Error, Result};

const DEEPEST_NESTING: usize = 32;

/// The net of the process under a `<definitions>` element.
pub fn read(root: Element, process: Option<&str>) -> Result<PetriNet> {
    let process = elements::process(root, process)?;
    let mut builder = Builder::default();
    let (start, end) = (builder.place("start".into()), builder.place("end".into()));
    let final_marking = match builder.scope(process, start, end, 0)? {
        Some(arrivals) => vec![(end, arrivals)],
        None => {
            // The number of branches that end varies, so their tokens are dropped and a run is over when none is left.
            builder.transitions.iter_mut().for_each(|transition| transition.outputs.retain(|&(place, _)| place != end));
            Tokens::new()
        }
    };
    fuse(builder.places, builder.transitions, start, final_marking)
}

#[derive(Default)]
struct Builder {
    places: Vec<String>,
    transitions: Vec<Transition>,
}

impl Builder {
    fn place(&mut self, name: String) -> Place {
        self.places.push(name);
        self.places.len() as Place - 1
    }

    fn step(&mut self, id: String, label: Option<String>, inputs: Tokens, outputs: &[Place]) {
        let outputs = outputs.iter().map(|&place| (place, 1)).collect();
        self.transitions.push(Transition { id, label, inputs, outputs });
    }

    fn silent(&mut self, id: String, input: Place, outputs: &[Place]) {
        self.step(id, None, vec![(input, 1)], outputs);
    }

    /// Adds a process or sub-process, and tells how many tokens reach `end` in a complete run, if that is fixed.
    fn scope(&mut self, scope: Element, start: Place, end: Place, depth: usize) -> Result<Option<u32>> {
        if depth > DEEPEST_NESTING {
            return Err(Error::Limit(format!("sub-processes may be nested at most {DEEPEST_NESTING} deep")));
        }
        let nodes = elements::nodes(scope)?;
        let first = self.transitions.len();
        // A parallel join has a place for each flow, since it waits for all. Other nodes take tokens as they come.
        let entries: Vec<Vec<Place>> = nodes.iter().map(|node| self.entries(node)).collect();
        self.begin(scope, &nodes, &entries, start)?;
        let mut next_entry: Vec<_> = entries.iter().map(|places| places.iter().copied().cycle()).collect();
        for (node, inputs) in nodes.iter().zip(&entries) {
            let exits: Vec<Place> = node.targets.iter().filter_map(|&target| next_entry[target].next()).collect();
            self.node(node, inputs, if exits.is_empty() { std::slice::from_ref(&end) } else { &exits }, depth)?;
        }
        let endings = endings(&self.transitions[first..], &vec![(start, 1)], end);
        match nodes.iter().find(|node| node.kind == Kind::Abort) {
            Some(abort) if !endings.is_some_and(|endings| endings.is_alone) => Err(fault(
                abort.element,
                "may stop other branches, which procmine cannot honour; join them before the process ends",
            )),
            _ => Ok(endings.map(|endings| endings.arrivals)),
        }
    }

    fn entries(&mut self, node: &Node) -> Vec<Place> {
        if node.kind == Kind::Parallel && node.incoming > 1 {
            return (1..=node.incoming).map(|flow| self.place(format!("before {} ({flow})", node.id))).collect();
        }
        vec![self.place(format!("before {}", node.id))]
    }

    /// Start events are alternatives. Without any, all the nodes that no flow enters start together.
    fn begin(&mut self, scope: Element, nodes: &[Node], entries: &[Vec<Place>], start: Place) -> Result<()> {
        let (events, others): (Vec<usize>, Vec<usize>) =
            (0..nodes.len()).filter(|&i| nodes[i].incoming == 0).partition(|&i| nodes[i].kind == Kind::Start);
        match (events.is_empty(), others.first()) {
            (true, None) => return Err(fault(scope, "has no start event; add one")),
            (true, Some(&first)) => {
                let outputs: Vec<Place> = others.iter().map(|&i| entries[i][0]).collect();
                self.silent(format!("start at {}", nodes[first].id), start, &outputs);
            }
            (false, Some(&stray)) => {
                return Err(fault(nodes[stray].element, "has no incoming flow; connect or delete it"));
            }
            (false, None) => {
                events.iter().for_each(|&i| self.silent(format!("start at {}", nodes[i].id), start, &entries[i]));
            }
        }
        Ok(())
    }

    fn node(&mut self, node: &Node, entries: &[Place], exits: &[Place], depth: usize) -> Result<()> {
        let (id, entry) = (node.id, entries[0]);
        if node.kind == Kind::Exclusive {
            self.choice(id, entry, exits);
            return Ok(());
        }
        let (inputs, label) = match node.kind {
            Kind::Subprocess => (self.subprocess(node, entry, depth)?, None),
            Kind::Task => (vec![(entry, 1)], node.label()),
            _ => (entries.iter().map(|&place| (place, 1)).collect(), None),
        };
        if node.repeat == Repeat::Once && !node.chooses {
            self.step(id.to_owned(), label, inputs, exits);
            return Ok(());
        }
        let after = self.place(format!("after {id}"));
        self.step(id.to_owned(), label, inputs, &[after]);
        if node.repeat != Repeat::Once {
            self.silent(format!("repeat {id}"), after, &[entry]);
        }
        if node.repeat == Repeat::AnyNumber {
            self.silent(format!("skip {id}"), entry, &[after]);
        }
        if node.chooses {
            self.choice(id, after, exits);
        } else {
            self.silent(format!("leave {id}"), after, exits);
        }
        Ok(())
    }

    fn choice(&mut self, id: &str, entry: Place, exits: &[Place]) {
        for (branch, &exit) in exits.iter().enumerate() {
            self.silent(format!("{id} ({})", branch + 1), entry, &[exit]);
        }
    }

    /// Adds what is inside a sub-process, and gives the tokens that show it to be complete.
    fn subprocess(&mut self, node: &Node, entry: Place, depth: usize) -> Result<Tokens> {
        let end = self.place(format!("end of {}", node.id));
        let arrivals = self.scope(node.element, entry, end, depth + 1)?.ok_or_else(|| {
            fault(node.element, "ends in a varying number of branches, which procmine cannot honour; join them")
        })?;
        Ok(vec![(end, arrivals)])
    }
}
