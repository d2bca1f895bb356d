//! The kernels: a circuit evaluated forwards and differentiated backwards, for one row of evidence in each lane.

use std::ops::Range;

use rand::RngExt;

use super::circuit::{Circuit, FIRST_INDICATOR, ONE, Slot};
use super::number::{Differentiable, LANES, Number, Vector};
use crate::probability::{State, UNOBSERVED};
use crate::random::Random;
use crate::vectors::vectorised;
use crate::{Monitor, Result};

/// The sums between two looks at the monitor.
const SEGMENT: usize = 1 << 16;

/// The working memory of one thread.
pub struct Pass<'a, N> {
    circuit: &'a Circuit,
    parameters: &'a [f64],
    values: Vec<N>,
    derivatives: Vec<N>,
}

impl<'a, N: Number> Pass<'a, N> {
    pub fn new(circuit: &'a Circuit, parameters: &'a [f64]) -> Self {
        // The slots of sums are added by the first pass, which can be interrupted.
        let mut values = Vec::with_capacity(circuit.slots());
        values.resize(circuit.first_parameter(), N::ZERO);
        values[ONE as usize] = N::splat(1.0);
        values.extend(circuit.parameters.iter().map(|&index| N::splat(parameters[index as usize])));
        Self { circuit, parameters, values, derivatives: Vec::new() }
    }

    /// The probability of each of `rows`, of which there is one for each lane.
    pub fn forward(&mut self, rows: &[&[State]], monitor: &Monitor) -> Result<N> {
        let Circuit { shape, bounds, terms, output, .. } = self.circuit;
        vectorised(
            #[inline(always)]
            || {
                set_indicators(shape.sizes(), rows, &mut self.values[FIRST_INDICATOR..]);
                set_slices(self.circuit, self.parameters, rows, &mut self.values[self.circuit.first_parameter()..]);
            },
        );
        let (first_sum, sums) = (self.circuit.first_sum(), bounds.len() - 1);
        for start in (0..sums).step_by(SEGMENT) {
            monitor.check()?;
            let end = sums.min(start + SEGMENT);
            self.values.resize(self.values.len().max(first_sum + end), N::ZERO);
            vectorised(
                #[inline(always)]
                || evaluate(&bounds[start..=end], terms, first_sum + start, &mut self.values),
            );
        }
        Ok(self.values[*output as usize])
    }

    /// After [`Pass::forward`], walks down from the output along one term of each sum, and writes the states met.
    /// `choose` is given the slot of the sum and its terms.
    pub fn descend(&self, states: &mut [State], mut choose: impl FnMut(&[N], usize, &[[Slot; 2]]) -> [Slot; 2]) {
        let (shape, first_sum) = (&self.circuit.shape, self.circuit.first_sum());
        let mut indicators = Vec::with_capacity(states.len());
        let mut pending = vec![self.circuit.output];
        while let Some(slot) = pending.pop().map(|slot| slot as usize) {
            if slot >= first_sum {
                pending.extend(match self.circuit.terms_of(slot) {
                    [only] => *only,
                    terms => choose(&self.values, slot, terms),
                });
            } else if (FIRST_INDICATOR..self.circuit.first_parameter()).contains(&slot) {
                indicators.push(slot - FIRST_INDICATOR);
            }
        }
        indicators.sort_unstable();
        let mut node = 0;
        for indicator in indicators {
            while !shape.states(node).contains(&indicator) {
                node += 1;
            }
            states[node] = (indicator - shape.states(node).start) as State;
        }
    }

    /// After [`Pass::forward`], draws the states of the circuit's nodes from their posterior in a possible lane.
    pub fn draw(&self, lane: usize, states: &mut [State], random: &mut Random) {
        self.descend(states, |values, sum, terms| {
            let value = |slot: Slot| values[slot as usize].lane(lane);
            let whole = values[sum].lane(lane);
            terms[pick(terms.iter().map(|&[a, b]| value(a).times(value(b)).share_of(whole)), random)]
        });
    }
}

impl<N: Differentiable> Pass<'_, N> {
    /// After [`Pass::forward`], differentiates the logarithm of the output times `weights`, in the reliable lanes.
    /// The derivatives of parameters add up from pass to pass, until [`Pass::drain_counts`].
    pub fn backward(&mut self, weights: N, monitor: &Monitor) -> Result<()> {
        let Circuit { bounds, terms, output, .. } = self.circuit;
        self.derivatives.reserve_exact(self.values.len() - self.derivatives.len());
        while self.derivatives.len() < self.values.len() {
            monitor.check()?;
            self.derivatives.resize(self.values.len().min(self.derivatives.len() + SEGMENT), N::ZERO);
        }
        self.derivatives[..self.circuit.first_parameter()].fill(N::ZERO);
        self.derivatives[*output as usize] = weights.times(self.values[*output as usize].reliable_inverse());
        let (first_sum, sums) = (self.circuit.first_sum(), bounds.len() - 1);
        for start in (0..sums).step_by(SEGMENT).rev() {
            monitor.check()?;
            let bounds = &bounds[start..=sums.min(start + SEGMENT)];
            vectorised(
                #[inline(always)]
                || differentiate(bounds, terms, first_sum + start, &self.values, &mut self.derivatives),
            );
        }
        Ok(())
    }

    /// After [`Pass::backward`], writes the posteriors of the first lanes to the `rows` of `columns`, of which there
    /// is one for each state of `nodes`. A lane that is not reliable gets zeros.
    pub fn write_marginals(&self, nodes: &[usize], columns: &mut [&mut [f64]], rows: Range<usize>) {
        let evidence = self.values[self.circuit.output as usize];
        let reliable = N::from_lanes(|lane| f64::from(u8::from(evidence.is_reliable(lane))));
        vectorised(
            #[inline(always)]
            || {
                let mut columns = columns.iter_mut();
                for &node in nodes {
                    let (states, is_given) = (self.circuit.shape.states(node), self.circuit.given[node]);
                    let slots = FIRST_INDICATOR + states.start..FIRST_INDICATOR + states.end;
                    let derivative = |slot: usize| if is_given { reliable } else { self.derivatives[slot] };
                    // The total is 1 but for rounding. Dividing by it makes an observed state exactly certain.
                    let mut total = Vector::ZERO;
                    for slot in slots.clone() {
                        total = total.plus(plain_product(self.values[slot], derivative(slot)));
                    }
                    for (slot, column) in slots.zip(&mut columns) {
                        let posteriors = plain_product(self.values[slot], derivative(slot)).shares_of(total);
                        match &mut column[rows.clone()] {
                            all if all.len() == LANES => all.copy_from_slice(&posteriors),
                            some => some.copy_from_slice(&posteriors[..some.len()]),
                        }
                    }
                }
            },
        );
    }

    /// Adds to `counts` how often each parameter is expected to be used by the rows since the last call.
    pub fn drain_counts(&mut self, counts: &mut [f64]) {
        let slots = self.derivatives.iter_mut().zip(&self.values).skip(self.circuit.first_parameter());
        for (&index, (derivative, &value)) in self.circuit.parameters.iter().zip(slots) {
            let expected = std::mem::replace(derivative, N::ZERO).times(value);
            counts[index as usize] += (0..N::LANES).map(|lane| expected.plain_lane(lane)).sum::<f64>();
        }
    }
}

/// The index of one of `shares`, which sum to 1. Rounding never makes it one whose share is zero.
pub fn pick(shares: impl Iterator<Item = f64>, random: &mut Random) -> usize {
    let (mut left, mut picked) = (random.random::<f64>(), 0);
    for (index, share) in shares.enumerate().filter(|(_, share)| *share > 0.0) {
        (left, picked) = (left - share, index);
        if left < 0.0 {
            break;
        }
    }
    picked
}

#[inline(always)]
fn set_indicators<N: Number>(sizes: &[usize], rows: &[&[State]], mut indicators: &mut [N]) {
    let mut observed = [UNOBSERVED; LANES];
    for (node, &size) in sizes.iter().enumerate() {
        for lane in 0..N::LANES {
            observed[lane] = rows[lane][node];
        }
        for (state, indicator) in (0..).zip(&mut indicators[..size]) {
            let agrees = |lane: usize| (observed[lane] == state) | (observed[lane] == UNOBSERVED);
            *indicator = N::from_lanes(|lane| f64::from(u8::from(agrees(lane))));
        }
        indicators = &mut indicators[size..];
    }
}

#[inline(always)]
fn set_slices<N: Number>(circuit: &Circuit, parameters: &[f64], rows: &[&[State]], values: &mut [N]) {
    for slice in &circuit.slices {
        let mut offsets = [0; LANES];
        for &(node, stride) in &slice.strides {
            (0..N::LANES).for_each(|lane| offsets[lane] += usize::from(rows[lane][node]) * stride);
        }
        for place in slice.places.clone() {
            values[place] = N::from_lanes(|lane| parameters[circuit.parameters[place] as usize + offsets[lane]]);
        }
    }
}

/// An indicator times its derivative, which may be too large for a double where the indicator is zero.
#[inline(always)]
fn plain_product<N: Number>(indicator: N, derivative: N) -> Vector {
    let product = |lane: usize| indicator.plain_lane(lane) * derivative.plain_lane(lane).min(f64::MAX);
    Vector::from_lanes(|lane| if lane < N::LANES { product(lane) } else { 0.0 })
}

#[inline(always)]
fn evaluate<N: Number>(bounds: &[u32], terms: &[[Slot; 2]], first_slot: usize, values: &mut [N]) {
    for (index, span) in bounds.windows(2).enumerate() {
        let mut sum = N::ZERO;
        for &[left, right] in &terms[span[0] as usize..span[1] as usize] {
            sum = sum.plus(values[left as usize].times(values[right as usize]));
        }
        values[first_slot + index] = sum;
    }
}

/// Leaves the derivative of each sum at zero, ready for the next pass.
#[inline(always)]
fn differentiate<N: Number>(
    bounds: &[u32],
    terms: &[[Slot; 2]],
    first_slot: usize,
    values: &[N],
    derivatives: &mut [N],
) {
    let derivatives = &mut derivatives[..values.len()];
    for (index, span) in bounds.windows(2).enumerate().rev() {
        let outer = std::mem::replace(&mut derivatives[first_slot + index], N::ZERO);
        for &[left, right] in &terms[span[0] as usize..span[1] as usize] {
            let (left, right) = (left as usize, right as usize);
            let (for_left, for_right) = (outer.times(values[right]), outer.times(values[left]));
            derivatives[left] = derivatives[left].plus(for_left);
            derivatives[right] = derivatives[right].plus(for_right);
        }
    }
}
