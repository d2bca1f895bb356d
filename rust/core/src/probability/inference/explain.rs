//! A state for every node under evidence: the most probable combination, or random ones.

use rayon::prelude::*;

use super::circuit::Circuit;
use super::impossible_evidence;
use super::number::{Largest, Number, Wide};
use super::pass::{Pass, pick};
use super::plan::check_memory;
use super::query::Joint;
use crate::probability::rows::check_states;
use crate::probability::{Network, State, UNOBSERVED};
use crate::{Monitor, Result, random};

/// The samples that share a random stream.
const SAMPLES_PER_STREAM: usize = 256;

/// The most probable explanation, and its probability given the evidence.
pub fn most_probable(network: &Network, evidence: &[State], monitor: &Monitor) -> Result<(Vec<State>, f64)> {
    let whole = Joint::plan(network, &[], evidence, monitor)?.evidence(monitor)?;
    if whole.is_zero() {
        return Err(impossible_evidence());
    }
    let plan = Circuit::plan(network.shape(), &vec![true; evidence.len()], evidence, monitor)?;
    let circuit = Circuit::record(network.shape(), network.parameters(), &plan, monitor)?;
    let mut pass = Pass::<Largest>::new(&circuit, network.parameters());
    let best = pass.forward(&[evidence], monitor)?;
    let mut states = evidence.to_vec();
    pass.descend(&mut states, |values, sum, terms| {
        let share =
            |&[a, b]: &[u32; 2]| values[a as usize].times(values[b as usize]).lane(0).share_of(values[sum].lane(0));
        terms.iter().copied().find(|term| share(term) == 1.0).unwrap_or(terms[0])
    });
    Ok((states, best.lane(0).share_of(whole)))
}

/// `count` independent rows from the exact posterior.
pub fn sample(network: &Network, evidence: &[State], count: usize, seed: u64, monitor: &Monitor) -> Result<Vec<State>> {
    let shape = network.shape();
    check_states(shape.sizes(), evidence)?;
    check_memory(shape, count as f64 * size_of_val(evidence) as f64).map_err(|_| {
        crate::Error::Limit(format!("{count} samples do not fit the memory limit; draw fewer at a time"))
    })?;
    // Evidence bears only on its ancestors. Every other node is drawn from its own table, after its parents.
    let ancestors = shape.with_ancestors(evidence.iter().map(|&state| state != UNOBSERVED).collect());
    let circuit = Circuit::record(
        network.shape(),
        network.parameters(),
        &Circuit::plan(shape, &ancestors, evidence, monitor)?,
        monitor,
    )?;
    let mut pass = Pass::<Wide>::new(&circuit, network.parameters());
    if pass.forward(&[evidence], monitor)?.is_zero() {
        return Err(impossible_evidence());
    }
    let mut cells = vec![0; count * shape.nodes()];
    cells.par_chunks_mut(SAMPLES_PER_STREAM * shape.nodes()).enumerate().try_for_each(|(stream, cells)| {
        let mut random = random::stream(seed, stream as u64);
        for states in cells.chunks_exact_mut(shape.nodes()) {
            monitor.check()?;
            states.copy_from_slice(evidence);
            pass.draw(0, states, &mut random);
            for &node in shape.order().iter().filter(|&&node| !ancestors[node]) {
                let row = shape.table_row(node, states).expect("parents are drawn first");
                let shares = &network.parameters()[row..][..shape.sizes()[node]];
                states[node] = pick(shares.iter().copied(), &mut random) as State;
            }
        }
        Ok(())
    })?;
    Ok(cells)
}
