//! A layout with the directly-follows counts of each branch, as that branch sees the log.

use std::collections::BinaryHeap;
use std::rc::Rc;

use super::Layout;
use super::rounds::{rounds, stretches};
use crate::discovery::sublog::Sublog;
use crate::log::{Activity, Follows};
use crate::model::machine::{Branch, Machine, Place, Step};

/// What it costs to state that one pair occurs, and how often, in nats.
const PAIR_COST: f64 = 4.0;

/// The counts of one branch. Its nodes are its blocks, then its own activities, and last the boundary.
pub struct Graph {
    nodes: Vec<Node>,
    /// Those that occur, sorted by target.
    pairs: Vec<Pair>,
}

enum Node {
    Activity(Activity),
    Block(Rc<Block>),
}

pub struct Block {
    branches: Vec<Graph>,
    /// How often it directly follows itself.
    repeats: u64,
    /// See [`Graph::description_length`].
    description_length: f64,
}

/// One directly-follows pair, for deciding whether to keep it.
pub struct Pair {
    pub from: usize,
    pub to: usize,
    pub count: u64,
    /// The highest count from the same node, and into the same node.
    pub strongest: (u64, u64),
}

/// The instances of a block, and how many of them directly follow another.
pub fn instances(log: &Sublog, branches: &[Layout]) -> (Sublog, u64) {
    let stretches = stretches(log, branches);
    let cases = stretches.cases();
    let instances = rounds(&stretches, branches).unwrap_or(stretches);
    let repeats = instances.cases() - cases;
    (instances, repeats)
}

impl Block {
    pub fn new(log: &Sublog, layouts: &[Layout]) -> Self {
        let (instances, repeats) = instances(log, layouts);
        let branch_of = instances.parts(layouts);
        let branches: Vec<Graph> = instances
            .split_parallel(&branch_of)
            .iter()
            .zip(layouts)
            .map(|(log, layout)| Graph::new(log, layout))
            .collect();
        let description_length = interleaving(&instances, &branch_of, layouts.len())
            + branches.iter().map(Graph::description_length).sum::<f64>();
        Self { branches, repeats, description_length }
    }
}

/// The nats that say which branch moves next, where each that has not finished is as likely.
fn interleaving(instances: &Sublog, branch_of: &[usize], branches: usize) -> f64 {
    let (mut events_with_choice_of, mut last_seen_in) = (vec![0; branches + 1], vec![usize::MAX; branches]);
    for (index, (trace, cases)) in instances.iter().enumerate() {
        let mut unfinished = 0;
        for &code in trace.iter().rev() {
            unfinished += usize::from(std::mem::replace(&mut last_seen_in[branch_of[code as usize]], index) != index);
            events_with_choice_of[unfinished] += cases;
        }
    }
    (2..=branches).map(|choices| events_with_choice_of[choices] as f64 * libm::log(choices as f64)).sum()
}

impl Graph {
    pub fn new(log: &Sublog, layout: &Layout) -> Self {
        Self::assembled(log, &log.follows(), layout, |branches| Rc::new(Block::new(log, branches)))
    }

    /// The same from the log's own `follows`, and blocks that the caller may have at hand.
    pub fn assembled(
        log: &Sublog,
        follows: &Follows,
        layout: &Layout,
        block: impl FnMut(&[Layout]) -> Rc<Block>,
    ) -> Self {
        let mut nodes: Vec<Node> = layout.blocks.iter().map(Vec::as_slice).map(block).map(Node::Block).collect();
        let in_block = |activity| {
            layout.blocks.iter().position(|block| block.iter().any(|b| b.activities.binary_search(activity).is_ok()))
        };
        let mut node_of = Vec::new();
        for activity in &log.activities {
            node_of.push(in_block(activity).unwrap_or_else(|| {
                nodes.push(Node::Activity(*activity));
                nodes.len() - 1
            }));
        }
        node_of.push(nodes.len());
        let size = nodes.len() + 1;
        let mut counts = vec![0; size * size];
        for (code, from) in node_of.iter().enumerate() {
            follows.row(code).iter().zip(&node_of).for_each(|(count, to)| counts[from * size + to] += count);
        }
        for (index, node) in nodes.iter().enumerate() {
            if let Node::Block(block) = node {
                counts[index * size + index] = block.repeats;
            }
        }
        let strongest_from: Vec<u64> = counts.chunks(size).map(|row| row.iter().copied().max().unwrap_or(0)).collect();
        let mut pairs = Vec::new();
        for to in 0..size {
            let column = counts[to..].iter().step_by(size).copied();
            let strongest_to = column.clone().max().unwrap_or(0);
            let pair = |(from, count)| Pair { from, to, count, strongest: (strongest_from[from], strongest_to) };
            pairs.extend(column.enumerate().filter(|&(_, count)| count > 0).map(pair));
        }
        Self { nodes, pairs }
    }

    /// The nats that the log takes if each branch is coded as a Markov chain, with the chains and the interleavings.
    pub fn description_length(&self) -> f64 {
        let mut totals = vec![0; self.nodes.len() + 1];
        self.pairs.iter().for_each(|pair| totals[pair.from] += pair.count);
        let chain = self
            .pairs
            .iter()
            .map(|pair| PAIR_COST + pair.count as f64 * libm::log(totals[pair.from] as f64 / pair.count as f64));
        let blocks =
            self.nodes.iter().map(|node| if let Node::Block(block) = node { block.description_length } else { 0.0 });
        chain.chain(blocks).sum()
    }

    /// The reduced machine with the pairs that `keep` accepts. Each node also gets its most frequent way to the end.
    pub fn machine(&self, keep: &dyn Fn(&Pair) -> bool) -> Option<Machine> {
        let mut machine = Machine::default();
        let root = machine.root;
        self.draw(&mut machine, root, keep);
        machine.reduced()
    }

    fn draw(&self, machine: &mut Machine, branch: Branch, keep: &dyn Fn(&Pair) -> bool) {
        // The step into each node with the place that it leads to, and the place that a token stands at afterwards.
        let (mut entries, mut places): (Vec<(Step, Place)>, Vec<Place>) = self
            .nodes
            .iter()
            .map(|node| {
                let after = machine.add_place();
                match node {
                    Node::Activity(activity) => ((Step::Activity(*activity), after), after),
                    Node::Block(block) => {
                        let graphs = &block.branches;
                        let (door, (step, branches)) = (machine.add_place(), machine.add_block(graphs.len()));
                        machine.connect(door, step, after);
                        graphs.iter().zip(branches).for_each(|(graph, branch)| graph.draw(machine, branch, keep));
                        ((Step::Silent, door), after)
                    }
                }
            })
            .unzip();
        entries.push((Step::Silent, branch.exit));
        places.push(branch.entry);
        for (from, to) in self.kept_pairs(keep) {
            machine.connect(places[from], entries[to].0, entries[to].1);
        }
    }

    fn kept_pairs(&self, keep: &dyn Fn(&Pair) -> bool) -> Vec<(usize, usize)> {
        // From the end backwards: kept pairs first, and where none is left, the most frequent of the others.
        let boundary = self.nodes.len();
        let (mut pairs, mut can_finish, mut open) = (Vec::new(), vec![false; boundary + 1], BinaryHeap::new());
        let mut next = Some(boundary);
        while let Some(to) = next {
            let incoming = &self.pairs[self.pairs.partition_point(|pair| pair.to < to)..];
            for pair in incoming.iter().take_while(|pair| pair.to == to) {
                let kept = keep(pair);
                pairs.extend(kept.then_some((pair.from, to)));
                open.push((kept, pair.count, pair.from, to));
            }
            next = std::iter::from_fn(|| open.pop()).find_map(|(kept, _, from, to)| {
                let is_new = !std::mem::replace(&mut can_finish[from], true);
                pairs.extend((is_new && !kept).then_some((from, to)));
                (is_new && from != boundary).then_some(from)
            });
        }
        pairs
    }
}
