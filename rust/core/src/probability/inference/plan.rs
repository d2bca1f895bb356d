//! Variable elimination as a list of table products, worked out from the graph alone and then run on any values.

use std::marker::PhantomData;

use smallvec::SmallVec;

use super::number::Number;
use super::ordering::Graph;
use crate::probability::network::readable_bytes;
use crate::probability::{Network, Shape, State, UNOBSERVED};
use crate::{Error, Monitor, Result};

/// The entries of a product that are made between two looks at the monitor, and share one list of offsets.
const BLOCK_ENTRIES: usize = 256;

/// What a plan sums.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    /// The nodes whose tables take part. The parents of each are among them.
    pub included: &'a [bool],
    /// States that are known already. Their nodes are cut out of every table.
    pub evidence: &'a [State],
    /// The nodes that are not summed out: the axes of the result, slowest first.
    pub kept: &'a [usize],
    /// Whether each state is multiplied by an indicator, through which a circuit takes its evidence.
    pub indicators: bool,
}

/// The values that a plan is run on.
pub trait Algebra {
    type Value: Copy;

    fn one(&self) -> Self::Value;
    fn parameter(&self, index: usize) -> Self::Value;
    fn indicator(&self, state: usize) -> Self::Value;
    fn sum_of_products(&mut self, terms: impl Iterator<Item = (Self::Value, Self::Value)>) -> Self::Value;
}

/// Nodes, each named by its turn to be eliminated and listed latest first. So the next to go varies fastest.
type Scope = SmallVec<[u32; 8]>;

enum Source {
    One,
    Table(usize),
    Indicator(usize),
    Product { left: usize, right: usize, summed: Scope },
}

struct Factor {
    scope: Scope,
    entries: f64,
    source: Source,
}

/// Factors in the order in which they are made. Each is used once, and the last is the result.
pub struct Plan {
    factors: Vec<Factor>,
    evidence: Vec<State>,
    turns: Vec<u32>,
    sizes: Vec<usize>,
    /// The multiplications of a run.
    pub terms: f64,
}

impl Plan {
    /// Fails if no order of elimination is feasible.
    pub fn new(shape: &Shape, problem: Problem, monitor: &Monitor) -> Result<Self> {
        let included = || (0..shape.nodes()).filter(|&node| problem.included[node]);
        let is_free = |node: &usize| problem.evidence[*node] == UNOBSERVED;
        let mut graph = Graph::new(shape.nodes());
        included().for_each(|node| graph.connect(shape.family(node).filter(is_free)));
        let summed: Vec<usize> = included().filter(|node| is_free(node) && !problem.kept.contains(node)).collect();
        let elimination = graph.best_elimination(&summed, shape.sizes(), monitor)?;
        check_memory(shape, if elimination.entries.is_finite() { 0.0 } else { f64::INFINITY })?;

        let order: Vec<usize> = elimination.order.into_iter().chain(problem.kept.iter().rev().copied()).collect();
        let mut turns = vec![u32::MAX; shape.nodes()];
        order.iter().zip(0..).for_each(|(&node, turn)| turns[node] = turn);
        let sizes = order.iter().map(|&node| shape.sizes()[node]).collect();
        let plan = Self { factors: Vec::new(), evidence: problem.evidence.to_vec(), turns, sizes, terms: 0.0 };
        let mut planner = Planner { plan, users: vec![0; order.len()], summed: summed.len() };

        let mut tables = Vec::new();
        for node in included() {
            let mut scope: Scope = shape.family(node).filter(is_free).map(|node| planner.plan.turns[node]).collect();
            scope.sort_unstable_by(|a, b| b.cmp(a));
            tables.push(planner.input(scope, Source::Table(node)));
        }
        if problem.indicators {
            planner.attach_indicators(&order, &mut tables);
        }
        Ok(planner.eliminate(tables))
    }

    /// The entries of all factors.
    pub fn entries(&self) -> f64 {
        self.factors.iter().map(|factor| factor.entries).sum()
    }

    /// The most entries that a run holds at one time.
    pub fn peak_entries(&self) -> f64 {
        let (mut held, mut peak) = (0.0, 0.0f64);
        for factor in &self.factors {
            held += factor.entries;
            peak = peak.max(held);
            if let Source::Product { left, right, .. } = factor.source {
                held -= self.factors[left].entries + self.factors[right].entries;
            }
        }
        peak
    }

    /// The table over the kept nodes.
    pub fn run<A: Algebra>(&self, shape: &Shape, algebra: &mut A, monitor: &Monitor) -> Result<Vec<A::Value>> {
        let mut values: Vec<Vec<A::Value>> = Vec::with_capacity(self.factors.len());
        let mut offsets = Offsets::default();
        for factor in &self.factors {
            let mut made = Vec::with_capacity(factor.entries as usize);
            match &factor.source {
                Source::One => made.push(algebra.one()),
                Source::Indicator(node) => made.extend(shape.states(*node).map(|state| algebra.indicator(state))),
                Source::Table(node) => {
                    let first = self.table_offsets(shape, *node, &factor.scope, &mut offsets);
                    for (block, _) in &offsets.blocks {
                        monitor.check()?;
                        made.extend(offsets.entries.iter().map(|(entry, _)| algebra.parameter(first + block + entry)));
                    }
                }
                Source::Product { left, right, summed } => {
                    let scopes = [*left, *right].map(|operand| &self.factors[operand].scope);
                    let strides = |turn| (self.stride(scopes[0], turn), self.stride(scopes[1], turn));
                    offsets.fill(&self.sizes, &factor.scope, summed, strides);
                    let (left, right) = (std::mem::take(&mut values[*left]), std::mem::take(&mut values[*right]));
                    for block in &offsets.blocks {
                        monitor.check()?;
                        made.extend(offsets.entries.iter().map(|entry| {
                            let (left, right) = (&left[block.0 + entry.0..], &right[block.1 + entry.1..]);
                            algebra.sum_of_products(offsets.terms.iter().map(|term| (left[term.0], right[term.1])))
                        }));
                    }
                }
            }
            values.push(made);
        }
        Ok(values.pop().unwrap_or_default())
    }

    /// Fills in where the entries of `scope` lie in the table of `node`, from the parameter that is returned.
    fn table_offsets(&self, shape: &Shape, node: usize, scope: &[u32], offsets: &mut Offsets) -> usize {
        let mut first = shape.table(node).start;
        let mut strides = SmallVec::<[(u32, usize); 8]>::new();
        for (member, stride) in shape.strides(node) {
            match self.evidence[member] {
                UNOBSERVED => strides.push((self.turns[member], stride)),
                state => first += usize::from(state) * stride,
            }
        }
        let stride_of = |turn| strides.iter().find(|(other, _)| *other == turn).map_or(0, |(_, stride)| *stride);
        offsets.fill(&self.sizes, scope, &[], |turn| (stride_of(turn), 0));
        first
    }

    fn stride(&self, scope: &[u32], turn: u32) -> usize {
        let axis = scope.iter().position(|&other| other == turn);
        axis.map_or(0, |axis| scope[axis + 1..].iter().map(|&faster| self.sizes[faster as usize]).product())
    }

    fn scope_entries(&self, scope: &[u32]) -> f64 {
        scope.iter().map(|&turn| self.sizes[turn as usize] as f64).product()
    }
}

/// Fails if a query of a network of this shape may not take `bytes`.
pub fn check_memory(shape: &Shape, bytes: f64) -> Result<()> {
    if bytes <= shape.memory_limit() as f64 {
        return Ok(());
    }
    Err(Error::Limit(format!(
        "the network is too wide for this query: an exact answer needs {} and the memory limit is {}; \
         ask about fewer nodes, use a network with fewer edges or raise the limit",
        readable_bytes(bytes),
        readable_bytes(shape.memory_limit() as f64),
    )))
}

struct Planner {
    plan: Plan,
    /// For each turn, the factors that hold its node and are not used up.
    users: Vec<u32>,
    /// The turns before this one are summed out.
    summed: usize,
}

impl Planner {
    fn push(&mut self, scope: Scope, source: Source) -> usize {
        self.plan.factors.push(Factor { entries: self.plan.scope_entries(&scope), scope, source });
        self.plan.factors.len() - 1
    }

    fn input(&mut self, scope: Scope, source: Source) -> usize {
        scope.iter().for_each(|&turn| self.users[turn as usize] += 1);
        self.push(scope, source)
    }

    /// Multiplies two factors, and sums out each node that no other factor holds.
    fn product(&mut self, left: usize, right: usize) -> usize {
        let mut union = self.plan.factors[left].scope.clone();
        for &turn in &self.plan.factors[right].scope {
            match union.binary_search_by(|other| turn.cmp(other)) {
                Ok(_) => self.users[turn as usize] -= 1,
                Err(place) => union.insert(place, turn),
            }
        }
        self.plan.terms += self.plan.scope_entries(&union);
        let is_finished = |turn: &u32| (*turn as usize) < self.summed && self.users[*turn as usize] == 1;
        let (summed, scope) = union.into_iter().partition(is_finished);
        self.push(scope, Source::Product { left, right, summed })
    }

    /// Multiplies the indicators of each node into the smallest table that holds it.
    fn attach_indicators(&mut self, order: &[usize], tables: &mut [usize]) {
        let mut hosts = vec![(f64::INFINITY, 0); order.len()];
        for (index, factor) in tables.iter().map(|&table| &self.plan.factors[table]).enumerate() {
            for &turn in &factor.scope {
                if factor.entries < hosts[turn as usize].0 {
                    hosts[turn as usize] = (factor.entries, index);
                }
            }
        }
        let inputs = order.iter().zip(0..).map(|(&node, turn)| (Scope::from_elem(turn, 1), Source::Indicator(node)));
        let indicators: Vec<usize> = inputs.map(|(scope, source)| self.input(scope, source)).collect();
        for (indicator, (_, host)) in indicators.into_iter().zip(hosts) {
            tables[host] = self.product(indicator, tables[host]);
        }
    }

    /// Bucket elimination. A factor waits for the first turn in its scope; the last bucket gathers the result.
    fn eliminate(mut self, tables: Vec<usize>) -> Plan {
        let last = self.summed;
        let bucket_of = |factor: &Factor| factor.scope.last().map_or(last, |&turn| last.min(turn as usize));
        let mut buckets = vec![SmallVec::<[usize; 4]>::new(); last + 1];
        for table in tables {
            buckets[bucket_of(&self.plan.factors[table])].push(table);
        }
        for turn in 0..=last {
            let mut bucket = std::mem::take(&mut buckets[turn]);
            if bucket.is_empty() && turn < last {
                continue;
            }
            while bucket.len() < 2 {
                bucket.push(self.input(Scope::new(), Source::One));
            }
            bucket.sort_by(|&a, &b| self.plan.factors[a].entries.total_cmp(&self.plan.factors[b].entries));
            let result = bucket[1..].iter().fold(bucket[0], |product, &next| self.product(product, next));
            buckets[bucket_of(&self.plan.factors[result])].push(result);
        }
        self.plan
    }
}

/// Where the operands of a product are read: at the sum of one pair from each list.
#[derive(Default)]
struct Offsets {
    blocks: Vec<(usize, usize)>,
    entries: Vec<(usize, usize)>,
    terms: Vec<(usize, usize)>,
}

impl Offsets {
    fn fill(&mut self, sizes: &[usize], scope: &[u32], summed: &[u32], strides: impl Fn(u32) -> (usize, usize)) {
        let (mut split, mut block_entries) = (scope.len(), 1);
        while split > 0 && block_entries < BLOCK_ENTRIES {
            split -= 1;
            block_entries *= sizes[scope[split] as usize];
        }
        let (slow, fast) = scope.split_at(split);
        for (list, axes) in [(&mut self.blocks, slow), (&mut self.entries, fast), (&mut self.terms, summed)] {
            list.clear();
            list.push((0, 0));
            for &turn in axes.iter().rev() {
                let (stride, faster) = (strides(turn), list.len());
                for earlier in 0..faster * (sizes[turn as usize] - 1) {
                    list.push((list[earlier].0 + stride.0, list[earlier].1 + stride.1));
                }
            }
        }
    }
}

/// Runs a plan on the probabilities of a network.
pub struct Numeric<'a, N>(&'a [f64], PhantomData<N>);

impl<'a, N> Numeric<'a, N> {
    pub fn new(network: &'a Network) -> Self {
        Self(network.parameters(), PhantomData)
    }
}

impl<N: Number> Algebra for Numeric<'_, N> {
    type Value = N;

    fn one(&self) -> N {
        N::splat(1.0)
    }
    #[inline]
    fn parameter(&self, index: usize) -> N {
        N::splat(self.0[index])
    }
    fn indicator(&self, _: usize) -> N {
        self.one()
    }
    #[inline]
    fn sum_of_products(&mut self, terms: impl Iterator<Item = (N, N)>) -> N {
        terms.fold(N::ZERO, |sum, (left, right)| sum.plus(left.times(right)))
    }
}
