//! From a division of the activities into parallel branches to a machine: each branch is the directly-follows graph
//! of the log as that branch sees it.

use std::collections::BinaryHeap;

use crate::log::{Activity, Follows, Variants};
use crate::model::machine::{Branch, Machine, Place, Step};

/// A branch: its activities, and the blocks that some of them are in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Layout {
    /// All activities of the branch, those of its blocks included.
    pub activities: Vec<Activity>,
    /// Each block is a list of branches.
    pub blocks: Vec<Vec<Layout>>,
}

impl Layout {
    pub fn flat(activities: Vec<Activity>) -> Self {
        Self { activities, blocks: Vec::new() }
    }
}

/// The directly-follows counts of a branch. Its nodes are its own activities and its blocks, and last the boundary.
pub struct Graph {
    nodes: Vec<Node>,
    counts: Vec<u64>,
}

enum Node {
    Activity(Activity),
    Block(Vec<Graph>),
}

/// One directly-follows pair, for deciding whether to keep it.
pub struct Pair {
    pub from: usize,
    pub to: usize,
    pub count: u64,
    /// The highest count from the same node, and into the same node.
    pub strongest: (u64, u64),
}

/// The traces with only the events of `activities`.
pub fn projected(log: &Variants, activities: &[Activity]) -> Variants {
    let member = membership(log, activities);
    log.with_traces(
        log.iter()
            .map(|(trace, cases)| (trace.iter().copied().filter(|&a| member[a as usize]).collect(), cases))
            .collect(),
    )
}

/// Each longest stretch of `activities` in the log, as a trace.
pub fn stretches(log: &Variants, activities: &[Activity]) -> Variants {
    let member = &membership(log, activities);
    let stretches = log.iter().flat_map(|(trace, cases)| {
        trace
            .split(|&a| !member[a as usize])
            .filter(|stretch| !stretch.is_empty())
            .map(move |stretch| (stretch.to_vec(), cases))
    });
    log.with_traces(stretches.collect())
}

fn membership(log: &Variants, activities: &[Activity]) -> Vec<bool> {
    let mut member = vec![false; log.activities().len()];
    activities.iter().for_each(|&activity| member[activity as usize] = true);
    member
}

impl Graph {
    /// Events that are not in the layout are passed over.
    pub fn new(log: &Variants, layout: &Layout) -> Self {
        let log = &projected(log, &layout.activities);
        let (mut nodes, mut node_of) = (Vec::new(), vec![None; log.activities().len()]);
        for branches in &layout.blocks {
            let members: Vec<Activity> = branches.iter().flat_map(|branch| &branch.activities).copied().collect();
            members.iter().for_each(|&activity| node_of[activity as usize] = Some(nodes.len()));
            let instances = stretches(log, &members);
            nodes.push(Node::Block(branches.iter().map(|branch| Self::new(&instances, branch)).collect()));
        }
        for &activity in &layout.activities {
            node_of[activity as usize].get_or_insert_with(|| {
                nodes.push(Node::Activity(activity));
                nodes.len() - 1
            });
        }
        let boundary = nodes.len();
        let mut counts = vec![0; (boundary + 1).pow(2)];
        for (trace, cases) in log.iter() {
            let mut before = boundary;
            for after in trace.iter().filter_map(|&activity| node_of[activity as usize]).chain([boundary]) {
                if after != before || after >= layout.blocks.len() {
                    counts[before * (boundary + 1) + after] += cases;
                }
                before = after;
            }
        }
        Self { nodes, counts }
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
                    Node::Block(graphs) => {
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
        for (from, to) in self.pairs(keep) {
            machine.connect(places[from], entries[to].0, entries[to].1);
        }
    }

    fn pairs(&self, keep: &dyn Fn(&Pair) -> bool) -> Vec<(usize, usize)> {
        let (size, boundary) = (self.nodes.len() + 1, self.nodes.len());
        let count = |from: usize, to: usize| self.counts[from * size + to];
        let strongest_out: Vec<u64> =
            (0..size).map(|from| (0..size).map(|to| count(from, to)).max().unwrap_or(0)).collect();
        // From the end backwards: kept pairs first, and where none is left, the most frequent of the others.
        let (mut pairs, mut can_finish, mut open) = (Vec::new(), vec![false; size], BinaryHeap::new());
        let mut next = Some(boundary);
        while let Some(to) = next {
            let strongest_in = (0..size).map(|from| count(from, to)).max().unwrap_or(0);
            for from in 0..size {
                let pair = Pair { from, to, count: count(from, to), strongest: (strongest_out[from], strongest_in) };
                if keep(&pair) {
                    pairs.push((from, to));
                    open.push((u64::MAX, from, to));
                } else if pair.count > 0 {
                    open.push((pair.count, from, to));
                }
            }
            next = std::iter::from_fn(|| open.pop()).find_map(|(count, from, to)| {
                let is_new = !std::mem::replace(&mut can_finish[from], true);
                pairs.extend((is_new && count != u64::MAX).then_some((from, to)));
                (is_new && from != boundary).then_some(from)
            });
        }
        pairs
    }
}

/// The machine of a causality matrix over all activities, where the boundary has the index after theirs.
pub fn flat_machine(follows: &Follows, keep: impl Fn(usize, usize) -> bool) -> Option<Machine> {
    let nodes = (0..follows.boundary()).map(|activity| Node::Activity(activity as Activity)).collect();
    let counts = (0..=follows.boundary()).flat_map(|from| follows.row(from)).copied().collect();
    Graph { nodes, counts }.machine(&|pair| keep(pair.from, pair.to))
}
