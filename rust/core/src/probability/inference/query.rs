//! One query. The network is first cut down to the ancestors of the nodes that are asked about or observed.

use super::impossible_evidence;
use super::number::{Number, SAFE_MINIMUM, Wide};
use super::plan::{Numeric, Plan, Problem, check_memory};
use crate::probability::rows::check_states;
use crate::probability::{Network, State, UNOBSERVED};
use crate::{Error, Monitor, Result};

/// The joint distribution of some nodes under evidence, planned but not yet computed.
pub struct Joint<'a> {
    network: &'a Network,
    plan: Plan,
    /// The size of each target, and its state if the evidence holds it.
    axes: Vec<(usize, State)>,
}

impl<'a> Joint<'a> {
    /// Fails if the answer would not fit the memory limit.
    pub fn plan(network: &'a Network, targets: &[usize], evidence: &[State], monitor: &Monitor) -> Result<Self> {
        let shape = network.shape();
        check_states(shape.sizes(), evidence)?;
        check_targets(network, targets)?;
        let mut involved: Vec<bool> = evidence.iter().map(|&state| state != UNOBSERVED).collect();
        let kept: Vec<usize> = targets.iter().copied().filter(|&node| !involved[node]).collect();
        targets.iter().for_each(|&node| involved[node] = true);
        let axes: Vec<_> = targets.iter().map(|&node| (shape.sizes()[node], evidence[node])).collect();
        let problem = Problem { included: &shape.with_ancestors(involved), evidence, kept: &kept, indicators: false };
        let plan = Plan::new(shape, problem, monitor)?;
        let answer_entries: f64 = axes.iter().map(|(size, _)| *size as f64).product();
        check_memory(shape, (plan.peak_entries() + answer_entries) * size_of::<Wide>() as f64)?;
        Ok(Self { network, plan, axes })
    }

    /// The multiplications that the answer takes.
    pub fn work(&self) -> f64 {
        self.plan.terms
    }

    /// The probability of each combination of states, the first target varying slowest.
    pub fn answer(&self, monitor: &Monitor) -> Result<Vec<f64>> {
        let (table, total) = self.with_evidence(monitor)?;
        if total.is_zero() {
            return Err(impossible_evidence());
        }
        let mut positions = vec![0];
        for &(size, state) in &self.axes {
            let states = if state == UNOBSERVED { 0..size } else { usize::from(state)..usize::from(state) + 1 };
            positions = positions.iter().flat_map(|slower| states.clone().map(move |s| slower * size + s)).collect();
        }
        let mut answer = vec![0.0; self.axes.iter().map(|(size, _)| size).product()];
        positions.into_iter().zip(table).for_each(|(position, entry)| answer[position] = entry.share_of(total));
        Ok(answer)
    }

    /// The probability of the evidence.
    pub(super) fn evidence(&self, monitor: &Monitor) -> Result<Wide> {
        Ok(self.with_evidence(monitor)?.1)
    }

    /// The probability of the evidence together with each combination of the unobserved targets, and their sum.
    fn with_evidence(&self, monitor: &Monitor) -> Result<(Vec<Wide>, Wide)> {
        let shape = self.network.shape();
        let plain = self.plan.run(shape, &mut Numeric::<f64>::new(self.network), monitor)?;
        let table: Vec<Wide> = if plain.iter().sum::<f64>() >= SAFE_MINIMUM {
            plain.into_iter().map(Wide::splat).collect()
        } else {
            self.plan.run(shape, &mut Numeric::new(self.network), monitor)?
        };
        let total = table.iter().fold(Wide::ZERO, |sum, &entry| sum.plus(entry));
        Ok((table, total))
    }
}

/// The probability that some nodes have given states under evidence, planned but not yet computed.
pub struct Conditional<'a>(Method<'a>);

enum Method<'a> {
    /// One node is asked about, and this is its state.
    Marginal(Joint<'a>, usize),
    /// The evidence alone, and with the target unless the two contradict each other.
    Ratio(Joint<'a>, Option<Box<Joint<'a>>>),
}

impl<'a> Conditional<'a> {
    /// Fails if the answer would not fit the memory limit.
    pub fn plan(network: &'a Network, target: &[State], evidence: &[State], monitor: &Monitor) -> Result<Self> {
        check_states(network.shape().sizes(), target)?;
        let asked: Vec<usize> = (0..target.len()).filter(|&node| target[node] != UNOBSERVED).collect();
        if let [node] = asked[..] {
            return Ok(Self(Method::Marginal(Joint::plan(network, &asked, evidence, monitor)?, target[node].into())));
        }
        let given = Joint::plan(network, &[], evidence, monitor)?;
        if asked.iter().any(|&node| ![UNOBSERVED, target[node]].contains(&evidence[node])) {
            return Ok(Self(Method::Ratio(given, None)));
        }
        let mut both = evidence.to_vec();
        asked.iter().for_each(|&node| both[node] = target[node]);
        Ok(Self(Method::Ratio(given, Some(Box::new(Joint::plan(network, &[], &both, monitor)?)))))
    }

    /// The multiplications that the answer takes.
    pub fn work(&self) -> f64 {
        match &self.0 {
            Method::Marginal(joint, _) => joint.work(),
            Method::Ratio(given, both) => given.work() + both.as_ref().map_or(0.0, |both| both.work()),
        }
    }

    /// The probability.
    pub fn answer(&self, monitor: &Monitor) -> Result<f64> {
        match &self.0 {
            Method::Marginal(joint, state) => Ok(joint.answer(monitor)?[*state]),
            Method::Ratio(given, both) => {
                let given = given.evidence(monitor)?;
                if given.is_zero() {
                    return Err(impossible_evidence());
                }
                both.as_ref().map_or(Ok(0.0), |both| Ok(both.evidence(monitor)?.share_of(given)))
            }
        }
    }
}

pub(super) fn check_targets(network: &Network, targets: &[usize]) -> Result<()> {
    let mut asked = vec![false; network.shape().nodes()];
    if targets.iter().all(|&node| asked.get_mut(node).is_some_and(|asked| !std::mem::replace(asked, true))) {
        Ok(())
    } else {
        Err(Error::Option("name each node of a query once".into()))
    }
}
