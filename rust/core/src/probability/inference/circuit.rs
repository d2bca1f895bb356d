//! An elimination recorded as an arithmetic circuit, with every product that a zero in a table cancels left out.
//!
//! Its output is the probability of the evidence, and its derivatives give all marginals and expected counts at once
//! (Darwiche, "A differential approach to inference in Bayesian networks", 2003).

use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::plan::{Algebra, Plan, Problem, check_memory};
use crate::probability::{Network, Shape, State, UNOBSERVED};
use crate::{Monitor, Result};

/// The place of a value in a circuit. In order: zero, one, an indicator for each state, parameters, and sums.
pub type Slot = u32;

const ZERO: Slot = 0;
pub const ONE: Slot = 1;
pub const FIRST_INDICATOR: usize = 2;

/// Stands for a parameter that may take any value, since it is neither of those that a circuit leaves out.
pub const UNSETTLED: f64 = 0.5;

/// Where it ends, its place while it is recorded, and a value and a derivative of the widest scalar kind.
const BYTES_PER_SUM: f64 = 40.0;

#[derive(Debug)]
pub struct Circuit {
    pub shape: Arc<Shape>,
    /// The parameter of the network that each parameter slot holds.
    pub parameters: Vec<u32>,
    /// Sum `i` adds up the products `terms[bounds[i]..bounds[i + 1]]`.
    pub bounds: Vec<u32>,
    pub terms: Vec<[Slot; 2]>,
    pub output: Slot,
    /// For each node, whether every row must observe it. Such a node has no part in the sums.
    pub given: Vec<bool>,
    pub slices: Vec<Slice>,
}

/// The entries of a table for the first states of its given nodes. Each row moves them to those for its own states.
#[derive(Debug)]
pub struct Slice {
    /// Where they lie among the parameters of the circuit.
    pub places: Range<usize>,
    /// The given nodes, each with its stride in the table.
    pub strides: Vec<(usize, usize)>,
}

impl Circuit {
    /// Plans a circuit over the `included` nodes with `evidence` built in. Fails if it would not fit the memory limit.
    pub fn plan(shape: &Shape, included: &[bool], evidence: &[State], monitor: &Monitor) -> Result<Plan> {
        let plan = Plan::new(shape, Problem { included, evidence, kept: &[], indicators: true }, monitor)?;
        let has_slots = plan.terms + plan.entries() + (shape.parameters() as f64) < f64::from(Slot::MAX);
        let bytes = plan.terms * size_of::<[Slot; 2]>() as f64 + plan.entries() * BYTES_PER_SUM;
        check_memory(shape, if has_slots { bytes } else { f64::INFINITY })?;
        Ok(plan)
    }

    /// Plans a circuit that takes evidence on any node.
    pub fn plan_whole(shape: &Shape, monitor: &Monitor) -> Result<Plan> {
        Self::plan(shape, &vec![true; shape.nodes()], &vec![UNOBSERVED; shape.nodes()], monitor)
    }

    /// Records `plan`. The circuit also serves other parameters that are 0 and 1 where these are.
    pub fn record(shape: &Arc<Shape>, parameters: &[f64], plan: &Plan, monitor: &Monitor) -> Result<Self> {
        let first_parameter = FIRST_INDICATOR + shape.all_states();
        let mut recorder = Recorder { parameters, first_parameter, bounds: vec![0], terms: Vec::new() };
        let output = plan.run(shape, &mut recorder, monitor)?[0];
        recorder.finish(shape.clone(), output, monitor)
    }

    /// Plans a circuit over the `included` nodes for rows that all observe the `given` ones, which it cuts out.
    pub fn plan_given(shape: &Shape, included: &[bool], given: &[bool], monitor: &Monitor) -> Result<Plan> {
        let first_states: Vec<State> = given.iter().map(|&given| if given { 0 } else { UNOBSERVED }).collect();
        Self::plan(shape, included, &first_states, monitor)
    }

    /// Records what [`Circuit::plan_given`] has planned.
    pub fn record_given(network: &Network, plan: &Plan, given: &[bool], monitor: &Monitor) -> Result<Self> {
        let (shape, mut parameters) = (network.shape(), network.parameters().to_vec());
        let sliced = || (0..shape.nodes()).filter(|&node| shape.family(node).any(|member| given[member]));
        sliced().for_each(|node| parameters[shape.table(node)].fill(UNSETTLED));
        let circuit = Self::record(shape, &parameters, plan, monitor)?;
        let place = |parameter: usize| circuit.parameters.partition_point(|&other| (other as usize) < parameter);
        let slices = sliced().map(|node| Slice {
            places: place(shape.table(node).start)..place(shape.table(node).end),
            strides: shape.strides(node).filter(|&(axis, _)| given[axis]).collect(),
        });
        Ok(Self { slices: slices.collect(), given: given.to_vec(), ..circuit })
    }

    pub fn first_parameter(&self) -> usize {
        FIRST_INDICATOR + self.shape.all_states()
    }

    pub fn first_sum(&self) -> usize {
        self.first_parameter() + self.parameters.len()
    }

    pub fn slots(&self) -> usize {
        self.first_sum() + self.bounds.len() - 1
    }

    /// The products of the sum in `slot`.
    pub fn terms_of(&self, slot: usize) -> &[[Slot; 2]] {
        let sum = slot - self.first_sum();
        &self.terms[self.bounds[sum] as usize..self.bounds[sum + 1] as usize]
    }
}

/// For each node, whether it bears on a batch, and whether all its rows observe it.
pub type Roles = [Vec<bool>; 2];

/// The circuit of the latest batch.
#[derive(Debug, Default)]
pub struct CircuitCache(Mutex<Option<(Roles, Arc<Circuit>)>>);

// A busy lock counts as a miss. Waiting for it could last for ever in a forked child.
impl CircuitCache {
    pub(super) fn get(&self, roles: &Roles) -> Option<Arc<Circuit>> {
        let latest = self.0.try_lock().ok()?;
        latest.as_ref().filter(|(latest, _)| latest == roles).map(|(_, circuit)| circuit.clone())
    }

    pub(super) fn set(&self, roles: Roles, circuit: Arc<Circuit>) {
        if let Ok(mut latest) = self.0.try_lock() {
            *latest = Some((roles, circuit));
        }
    }
}

/// Gives every parameter a slot at first. [`Recorder::finish`] keeps those that are used.
struct Recorder<'a> {
    parameters: &'a [f64],
    first_parameter: usize,
    bounds: Vec<u32>,
    terms: Vec<[Slot; 2]>,
}

impl Algebra for Recorder<'_> {
    type Value = Slot;

    fn one(&self) -> Slot {
        ONE
    }

    fn parameter(&self, index: usize) -> Slot {
        match self.parameters[index] {
            0.0 => ZERO,
            1.0 => ONE,
            _ => (self.first_parameter + index) as Slot,
        }
    }

    fn indicator(&self, state: usize) -> Slot {
        (FIRST_INDICATOR + state) as Slot
    }

    #[inline]
    fn sum_of_products(&mut self, terms: impl Iterator<Item = (Slot, Slot)>) -> Slot {
        let start = self.terms.len();
        self.terms.extend(terms.filter(|&(left, right)| left != ZERO && right != ZERO).map(<[Slot; 2]>::from));
        match self.terms[start..] {
            [] => ZERO,
            [[ONE, only]] | [[only, ONE]] => {
                self.terms.pop();
                only
            }
            _ => {
                self.bounds.push(self.terms.len() as u32);
                (self.first_sum() + self.bounds.len() - 2) as Slot
            }
        }
    }
}

impl Recorder<'_> {
    fn first_sum(&self) -> usize {
        self.first_parameter + self.parameters.len()
    }

    /// Drops what does not reach `output`, and numbers the rest without gaps.
    fn finish(mut self, shape: Arc<Shape>, output: Slot, monitor: &Monitor) -> Result<Circuit> {
        let (first_sum, sums) = (self.first_sum(), self.bounds.len() - 1);
        let span = |sum: usize| self.bounds[sum] as usize..self.bounds[sum + 1] as usize;
        let mut used = vec![false; first_sum + sums];
        used[..self.first_parameter].fill(true);
        used[output as usize] = true;
        for sum in (0..sums).rev() {
            monitor.check()?;
            if used[first_sum + sum] {
                self.terms[span(sum)].as_flattened().iter().for_each(|&slot| used[slot as usize] = true);
            }
        }
        let mut next = 0;
        let renumber = |&used: &bool| {
            next += Slot::from(used);
            next - 1
        };
        let new_slots: Vec<Slot> = used.iter().map(renumber).collect();

        let (mut bounds, mut kept) = (vec![0], 0);
        for sum in (0..sums).filter(|sum| used[first_sum + sum]) {
            monitor.check()?;
            for term in span(sum) {
                self.terms[kept] = self.terms[term].map(|slot| new_slots[slot as usize]);
                kept += 1;
            }
            bounds.push(kept as u32);
        }
        self.terms.truncate(kept);
        self.terms.shrink_to_fit();
        let parameters = (0..self.parameters.len() as u32).filter(|&index| used[self.first_parameter + index as usize]);
        let output = new_slots[output as usize];
        let (parameters, given) = (parameters.collect(), vec![false; shape.nodes()]);
        Ok(Circuit { shape, parameters, bounds, terms: self.terms, output, given, slices: Vec::new() })
    }
}
