//! A discrete Bayesian network: its graph, and one table of probabilities for each node.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::Arc;

use super::inference::CircuitCache;
use super::{State, UNOBSERVED};
use crate::formats::names::quoted;
use crate::{Error, Result};

/// The most nodes of a network. Ordering an elimination takes a bit for each pair of them.
const MAX_NODES: usize = 20_000;
/// A table is held as probabilities, as counts while it is fitted, and once more by the caller.
const BYTES_PER_PARAMETER: f64 = 24.0;
/// Tables are printed with few digits, so a row may miss 1 by this much. It is then scaled.
const ROUNDING_SLACK: f64 = 0.0101;

/// The acyclic graph of a network, and where its tables lie in one flat list of parameters.
/// In a table the first parent varies slowest and the node itself fastest.
#[derive(Debug)]
pub struct Shape {
    names: Vec<String>,
    sizes: Vec<usize>,
    parents: Vec<Vec<usize>>,
    order: Vec<usize>,
    table_starts: Vec<usize>,
    state_starts: Vec<usize>,
    memory_limit: usize,
}

impl Shape {
    /// Checks the graph, and that its tables would fit in `memory_limit` bytes, before any is allocated.
    pub fn new(names: Vec<String>, sizes: Vec<usize>, parents: Vec<Vec<usize>>, memory_limit: usize) -> Result<Self> {
        let nodes = names.len();
        if nodes > MAX_NODES {
            return Err(Error::Limit(format!("the network has {nodes} nodes and the limit is {MAX_NODES}")));
        }
        if nodes == 0 || sizes.len() != nodes || parents.len() != nodes || parents.iter().flatten().any(|&p| p >= nodes)
        {
            return Err(Error::Model("a network needs at least one node, and parents that are among its nodes".into()));
        }
        for (node, name) in names.iter().enumerate() {
            if !(1..usize::from(UNOBSERVED)).contains(&sizes[node]) {
                return Err(Error::Model(format!(
                    "{} must have between 1 and {} states",
                    quoted(name),
                    UNOBSERVED - 1
                )));
            }
            if (1..parents[node].len()).any(|index| parents[node][..index].contains(&parents[node][index])) {
                return Err(Error::Model(format!("{} has the same parent twice", quoted(name))));
            }
        }
        let order = topological_order(&names, &parents)?;
        let entries = |node: usize| parents[node].iter().chain([&node]).map(|&n| sizes[n] as f64).product::<f64>();
        let bytes = (0..nodes).map(entries).sum::<f64>() * BYTES_PER_PARAMETER;
        if bytes > memory_limit as f64 {
            let widest = (0..nodes).max_by(|&a, &b| entries(a).total_cmp(&entries(b))).unwrap_or(0);
            return Err(Error::Limit(format!(
                "the network is too wide: {} has {} parents, so the tables need {} and the memory limit is {}; \
                 use the learned structure, keep fewer activities or raise the limit",
                quoted(&names[widest]),
                parents[widest].len(),
                readable_bytes(bytes),
                readable_bytes(memory_limit as f64),
            )));
        }
        let table_starts = running_totals((0..nodes).map(|node| entries(node) as usize));
        let state_starts = running_totals(sizes.iter().copied());
        Ok(Self { names, sizes, parents, order, table_starts, state_starts, memory_limit })
    }

    /// The same nodes with other edges.
    pub fn with_parents(&self, parents: Vec<Vec<usize>>) -> Result<Self> {
        Self::new(self.names.clone(), self.sizes.clone(), parents, self.memory_limit)
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.sizes.len()
    }

    /// The number of states of each node.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// The parents of each node.
    pub fn parents(&self) -> &[Vec<usize>] {
        &self.parents
    }

    /// The nodes, each after its parents.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    /// The bytes that the tables, or one query, may take.
    pub fn memory_limit(&self) -> usize {
        self.memory_limit
    }

    /// The parents of a node, and then the node: the axes of its table.
    pub fn family(&self, node: usize) -> impl DoubleEndedIterator<Item = usize> + Clone {
        self.parents[node].iter().copied().chain([node])
    }

    /// The axes of the table of a node, fastest first, each with the distance between the entries of its states.
    pub fn strides(&self, node: usize) -> impl Iterator<Item = (usize, usize)> {
        let with_stride =
            |stride: &mut usize, axis| Some((axis, std::mem::replace(stride, *stride * self.sizes[axis])));
        self.family(node).rev().scan(1, with_stride)
    }

    /// Where the table of a node lies among the parameters.
    pub fn table(&self, node: usize) -> Range<usize> {
        self.table_starts[node]..self.table_starts[node + 1]
    }

    /// The number of entries in all tables.
    pub fn parameters(&self) -> usize {
        self.table_starts[self.nodes()]
    }

    /// Where the states of a node lie among the states of all nodes.
    #[inline]
    pub fn states(&self, node: usize) -> Range<usize> {
        self.state_starts[node]..self.state_starts[node + 1]
    }

    /// The number of states of all nodes.
    pub fn all_states(&self) -> usize {
        self.state_starts[self.nodes()]
    }

    /// The first parameter of the table row that `states` selects, if they hold all parents of the node.
    #[inline]
    pub fn table_row(&self, node: usize, states: &[State]) -> Option<usize> {
        let row = self.parents[node].iter().try_fold(0, |row, &parent| {
            (states[parent] != UNOBSERVED).then(|| row * self.sizes[parent] + usize::from(states[parent]))
        })?;
        Some(self.table_starts[node] + row * self.sizes[node])
    }

    /// Marks the ancestors of the marked nodes too. No other node bears on a query about them.
    pub fn with_ancestors(&self, mut marked: Vec<bool>) -> Vec<bool> {
        for &node in self.order.iter().rev() {
            if marked[node] {
                self.parents[node].iter().for_each(|&parent| marked[parent] = true);
            }
        }
        marked
    }
}

/// A [`Shape`] with its probabilities.
#[derive(Debug)]
pub struct Network {
    shape: Arc<Shape>,
    parameters: Vec<f64>,
    pub(super) cache: CircuitCache,
}

impl Network {
    /// Checks that each row of each table is a distribution, and removes rounding error from it.
    pub(super) fn new(shape: Arc<Shape>, mut parameters: Vec<f64>) -> Result<Self> {
        for (node, name) in shape.names.iter().enumerate() {
            for (index, row) in parameters[shape.table(node)].chunks_exact_mut(shape.sizes[node]).enumerate() {
                normalise(row, || format!("row {} of the table of {}", index + 1, quoted(name)))?;
            }
        }
        Ok(Self { shape, parameters, cache: CircuitCache::default() })
    }

    /// The network with these `tables`, one for each node. Each row must be a distribution, but for rounding error.
    pub fn from_tables(shape: Arc<Shape>, tables: &[impl AsRef<[f64]>]) -> Result<Self> {
        let mut parameters = Vec::with_capacity(shape.parameters());
        for (node, name) in shape.names.iter().enumerate() {
            let table = tables.get(node).map_or(&[][..], AsRef::as_ref);
            let (entries, needed) = (table.len(), shape.table(node).len());
            if entries != needed {
                return Err(Error::Model(format!(
                    "the table of {} has {entries} entries; its states and parents need {needed}",
                    quoted(name)
                )));
            }
            parameters.extend_from_slice(table);
        }
        Self::new(shape, parameters)
    }

    /// The graph.
    pub fn shape(&self) -> &Arc<Shape> {
        &self.shape
    }

    /// The table of one node.
    pub fn table(&self, node: usize) -> &[f64] {
        &self.parameters[self.shape.table(node)]
    }

    /// All tables, one after the other.
    pub fn parameters(&self) -> &[f64] {
        &self.parameters
    }
}

/// Makes `row` sum to 1, or says what is wrong with the row that `describe` names.
/// A row that is right already keeps its bits, so that saving and reading changes nothing.
pub(super) fn normalise(row: &mut [f64], describe: impl Fn() -> String) -> Result<()> {
    if let Some(entry) = row.iter().find(|entry| !(0.0..=1.0 + ROUNDING_SLACK).contains(*entry)) {
        return Err(Error::Model(format!("{} holds {entry}, which is not a probability", describe())));
    }
    let sum: f64 = row.iter().sum();
    if (sum - 1.0).abs() > ROUNDING_SLACK {
        return Err(Error::Model(format!("{} sums to {sum:.4}, and it must sum to 1", describe())));
    }
    if (sum - 1.0).abs() > 1e-12 {
        row.iter_mut().for_each(|entry| *entry /= sum);
    }
    Ok(())
}

/// The nodes, each after its parents and otherwise by number. The error spells out a cycle.
pub(super) fn topological_order(names: &[String], parents: &[Vec<usize>]) -> Result<Vec<usize>> {
    let mut children = vec![Vec::new(); parents.len()];
    for (child, parents) in parents.iter().enumerate() {
        parents.iter().for_each(|&parent| children[parent].push(child));
    }
    let mut waiting: Vec<usize> = parents.iter().map(Vec::len).collect();
    let mut ready: BinaryHeap<_> = (0..parents.len()).filter(|&node| waiting[node] == 0).map(Reverse).collect();
    let mut order = Vec::with_capacity(parents.len());
    while let Some(Reverse(node)) = ready.pop() {
        order.push(node);
        for &child in &children[node] {
            waiting[child] -= 1;
            if waiting[child] == 0 {
                ready.push(Reverse(child));
            }
        }
    }
    // Every node that still waits has a parent that waits, so a walk up through them must come round.
    let mut walk = Vec::new();
    let mut next = waiting.iter().position(|&count| count > 0);
    while let Some(node) = next {
        let earlier = walk.iter().position(|&visited| visited == node);
        walk.push(node);
        if let Some(start) = earlier {
            let cycle: Vec<String> = walk[start..].iter().rev().map(|&node| quoted(&names[node])).collect();
            return Err(Error::Model(format!("the edges form a cycle, {}; remove one of them", cycle.join(" -> "))));
        }
        next = parents[node].iter().copied().find(|&parent| waiting[parent] > 0);
    }
    Ok(order)
}

pub(super) fn readable_bytes(bytes: f64) -> String {
    let units = ["bytes", "KiB", "MiB", "GiB", "TiB"];
    let mut scaled = units.iter().enumerate().map(|(power, unit)| (bytes / (1u64 << (10 * power)) as f64, unit));
    scaled
        .find(|(amount, _)| *amount < 1024.0)
        .map_or("over 1024 TiB".into(), |(amount, unit)| format!("{} {unit}", (amount * 10.0).round() / 10.0))
}

fn running_totals(lengths: impl Iterator<Item = usize>) -> Vec<usize> {
    let ends = lengths.scan(0, |end, length| {
        *end += length;
        Some(*end)
    });
    [0].into_iter().chain(ends).collect()
}
