//! A log and a net, prepared for the measures that compare them.

use super::Budget;
use super::aligning::Method;
use super::explore::{Alphabet, IndexedNet, Language, Meter, Routes};
use crate::log::{Activity, Variants};
use crate::model::net::PetriNet;
use crate::{Error, Monitor, Result};

/// The traces of a log and a net over one alphabet. Its rows are the variants that have finished cases, in order, and
/// then those that have running ones.
pub struct Check {
    /// The variants, in the codes of that alphabet.
    pub(super) log: Variants,
    variant_of_row: Vec<u32>,
    pub(super) net: IndexedNet,
    pub(super) routes: Routes,
    pub(super) cases: Vec<u64>,
    pub(super) first_running: usize,
    pub(super) budget: Budget,
}

impl Check {
    /// `running` says for each variant how many of its cases are unfinished, or is empty if none is.
    pub fn new(log: &Variants, running: &[u64], net: &PetriNet, budget: Budget) -> Result<Self> {
        if log.is_empty() {
            return Err(Error::Log("the log has no cases to check".into()));
        }
        let too_many = running.iter().zip(log.counts()).any(|(running, cases)| running > cases);
        if too_many || ![0, log.len()].contains(&running.len()) {
            return Err(Error::Option("the running cases do not match the log".into()));
        }
        let alphabet = Alphabet::new(net, log.activities())?;
        let (mut variant_of_row, mut cases) = (Vec::from_iter(0..log.len() as u32), log.counts().to_vec());
        let mut first_running = log.len();
        if running.iter().any(|&running| running > 0) {
            let finished = (0..).zip(cases.iter().zip(running).map(|(cases, running)| cases - running));
            first_running = finished.clone().filter(|row| row.1 > 0).count();
            (variant_of_row, cases) =
                finished.chain((0..).zip(running.iter().copied())).filter(|row| row.1 > 0).unzip();
        }
        let (log, net) = (log.over(alphabet.names()), IndexedNet::new(net, &alphabet));
        let routes = Routes::silent(&net);
        Ok(Self { log, variant_of_row, net, routes, cases, first_running, budget })
    }

    /// The activities of the log and the net together, which the codes of moves index.
    pub fn activities(&self) -> &[String] {
        self.log.activities()
    }

    /// The cases of each row.
    pub fn cases(&self) -> &[u64] {
        &self.cases
    }

    #[inline]
    pub(super) fn trace(&self, row: usize) -> &[Activity] {
        self.log.trace(self.variant_of_row[row] as usize)
    }

    pub(super) fn is_running(&self, row: usize) -> bool {
        row >= self.first_running
    }

    /// The limits of one of `parts` that may run at once.
    pub(super) fn meter<'a>(&self, parts: usize, monitor: &'a Monitor) -> Meter<'a> {
        self.budget.meter(parts, self.log.steps() / parts, monitor)
    }

    pub(super) fn language<'a>(&'a self, meter: &'a Meter<'a>) -> Language<'a> {
        Language::new(&self.net, &self.routes, meter)
    }
}

/// The two measures by which models are ranked.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scores {
    /// The mean over cases of 1 − cost / (trace length + shortest run).
    pub fitness: f64,
    /// Moves taken over moves enabled, along the aligned runs.
    pub precision: f64,
}

/// The exact fitness and precision of `net` on `log`, or [`Error::Limit`] as soon as one case passes the `budget`.
pub fn score(log: &Variants, net: &PetriNet, budget: Budget, monitor: &Monitor) -> Result<Scores> {
    let check = Check::new(log, &[], net, budget)?;
    let aligned = check.align_rows(Method::Auto, true, monitor)?;
    Ok(Scores { fitness: check.fitness(&aligned).0, precision: check.precision(&aligned, monitor)? })
}

/// 1 / (1 + how far the mean degree of places and transitions is above 2).
pub fn simplicity(net: &PetriNet) -> f64 {
    let nodes = (net.places().len() + net.transitions().len()).max(1);
    1.0 / (1.0 + (2.0 * net.arcs() as f64 / nodes as f64 - 2.0).max(0.0))
}
