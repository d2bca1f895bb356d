//! Playing a net out into cases.

use rand::RngExt;
use rayon::prelude::*;

use super::explore::{Alphabet, IndexedNet, Markings, Meter};
use super::sequences::Sequences;
use crate::log::Activity;
use crate::model::net::PetriNet;
use crate::random::{Random, stream};
use crate::{Error, Monitor, Result};

/// The tries that one case gets to reach the final marking.
const MOST_TRIES: usize = 10_000;

/// A try is given up after this many silent firings in a row for each transition of the net.
const SILENT_FIRINGS: usize = 100;

const CASES_PER_TASK: usize = 1024;
const CACHE_BYTES: usize = 16 << 20;

/// What to simulate.
#[derive(Debug, Clone, Copy)]
pub struct Simulation {
    /// The number of cases.
    pub cases: usize,
    /// The chance that a case gets one fault: an event removed, an event inserted, or two neighbours swapped.
    pub noise: f64,
    /// The most events in a run, before noise.
    pub max_length: usize,
    /// The same seed gives the same cases.
    pub seed: u64,
}

impl Simulation {
    /// Complete runs of `net`, as indices into its activities. Each enabled transition is as likely to fire as any
    /// other, and a run that gets stuck or grows too long is drawn again.
    pub fn play_out(&self, net: &PetriNet, monitor: &Monitor) -> Result<Sequences<Activity>> {
        let net = &IndexedNet::new(net, &Alphabet::new(net, &[])?);
        monitor.begin(self.cases as u64);
        let tasks = (0..self.cases.div_ceil(CASES_PER_TASK)).into_par_iter().map(|task| {
            let (mut traces, mut trace) = (Sequences::default(), Vec::new());
            let unlimited = Meter::new(usize::MAX, usize::MAX, monitor);
            let mut markings = Markings::new(net, &unlimited);
            for case in task * CASES_PER_TASK..self.cases.min((task + 1) * CASES_PER_TASK) {
                let random = &mut stream(self.seed, case as u64);
                self.draw(&mut markings, random, &mut trace)?;
                if random.random_bool(self.noise) {
                    disturb(&mut trace, net.labelled.len() as Activity, random);
                }
                traces.push(trace.iter().copied());
                monitor.advance(1);
            }
            Ok(traces)
        });
        tasks.try_reduce(Sequences::default, |first, second| Ok(first.followed_by(second)))
    }

    fn draw(&self, markings: &mut Markings, random: &mut Random, trace: &mut Vec<Activity>) -> Result<()> {
        let net = markings.net;
        for _ in 0..MOST_TRIES {
            if markings.bytes() > CACHE_BYTES {
                *markings = Markings::new(net, markings.meter);
            }
            trace.clear();
            let (mut marking, mut silent) = (Markings::INITIAL, 0);
            while trace.len() <= self.max_length && silent <= SILENT_FIRINGS * net.transitions.len() {
                markings.meter.monitor.check()?;
                let (edges, may_end) = (markings.edges(marking), markings.tokens(marking) == net.final_marking);
                if edges.is_empty() && !may_end {
                    break;
                }
                let edge = random.random_range(edges.start..edges.end + u32::from(may_end));
                if edge == edges.end {
                    return Ok(());
                }
                let label = net.arcs(markings.transition(edge)).label;
                trace.extend(label);
                silent = if label.is_some() { 0 } else { silent + 1 };
                marking = markings.target(marking, edge)?;
            }
        }
        Err(Error::Model(format!(
            "none of {MOST_TRIES} random runs reached the final marking within {} events; \
             check that the model is sound, or raise max_length",
            self.max_length
        )))
    }
}

/// Changes `trace` by one fault, and leaves it at least one event.
fn disturb(trace: &mut Vec<Activity>, activities: Activity, random: &mut Random) {
    let length = trace.len() as u32;
    let unlike: Vec<usize> = (1..trace.len()).filter(|&second| trace[second - 1] != trace[second]).collect();
    match random.random_range(0..3u32) {
        0 if length > 1 => _ = trace.remove(random.random_range(0..length) as usize),
        1 if !unlike.is_empty() => {
            let second = unlike[random.random_range(0..unlike.len() as u32) as usize];
            trace.swap(second - 1, second);
        }
        _ if activities > 0 => {
            trace.insert(random.random_range(0..=length) as usize, random.random_range(0..activities))
        }
        _ => {}
    }
}
