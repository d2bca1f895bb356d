//! The Genetic Miner (Alves de Medeiros, Weijters and van der Aalst, 2007), on the engine of the main search.
//!
//! A genome has a bit for each observed pair, which makes it an arc, and then one for each two activities that occur
//! in both orders, which makes them parallel instead. Beside the published fitness, the search prefers few AND splits
//! and joins. So it always keeps its best net without any, which is sound, to fall back on.

use std::borrow::Cow;

use rand::RngExt;
use rayon::prelude::*;

use super::graph::Graph;
use super::heuristics::{Miner, Thresholds};
use super::net::CausalNet;
use crate::evolution::{Birth, Problem, Settings, evolve};
use crate::log::Variants;
use crate::model::bits::Bits;
use crate::model::net::PetriNet;
use crate::random::{Random, stream};
use crate::{Error, Monitor, Result};

/// Roughly the prefixes that one thread should parse before it pays to share the work.
const PREFIXES_PER_TASK: usize = 20_000;

/// The fittest sound net that the search keeps. Fitness is the share of tokens that parse without fault, less
/// `precision_weight` times the share of all observed choices that the net offers.
pub fn mine(log: &Variants, settings: &Settings, precision_weight: f64, monitor: &Monitor) -> Result<PetriNet> {
    let graph = Graph::of(log)?;
    let problem = Genetic { log, two_way: graph.two_way().collect(), graph, precision_weight };
    for candidate in evolve(&problem, settings, monitor)?.front {
        monitor.check()?;
        if let Some(net) = problem.decoded(&candidate.genome).0.if_sound(log.activities(), monitor)? {
            return Ok(net);
        }
    }
    Err(Error::Model("the Genetic Miner kept no sound net".into()))
}

struct Genetic<'a> {
    log: &'a Variants,
    graph: Graph,
    two_way: Vec<[usize; 2]>,
    precision_weight: f64,
}

struct Candidate {
    genome: Bits,
    objectives: [f64; 2],
}

impl Genetic<'_> {
    /// The net of a genome, and the arcs that it has once it is connected.
    fn decoded(&self, genome: &Bits) -> (CausalNet, Bits) {
        let pairs = self.graph.pairs.len();
        let parallel = || genome.ones_in(pairs..genome.len()).map(|bit| self.two_way[bit - pairs]);
        let mut arcs = Bits::from_ones(pairs, genome.ones_in(0..pairs));
        parallel().flatten().for_each(|pair| arcs.set(pair, false));
        self.graph.connect(&mut arcs);
        (CausalNet::new(&self.graph, &arcs, parallel()), arcs)
    }

    fn scored(&self, genome: Bits) -> Candidate {
        let (net, arcs) = self.decoded(&genome);
        let offered = |pair: usize| self.graph.occurrences[self.graph.pairs[pair].from] as f64;
        let choices = arcs.ones().map(offered).sum::<f64>() / (0..arcs.len()).map(offered).sum::<f64>();
        let faults = net.faults(self.log) as f64 / (2.0 * (self.log.events() as f64 + self.log.cases() as f64));
        Candidate { genome, objectives: [1.0 - faults - self.precision_weight * choices, -(net.ands() as f64)] }
    }

    /// What the Heuristics Miner reads from the dependency matrix at random thresholds.
    fn first_genome(&self, with_parallelism: bool, random: &mut Random) -> Bits {
        let mut between = |low: f64, high: f64| random.random_range(low..high);
        let (dependency, short_loop) = (between(0.5, 1.0), between(0.5, 1.0));
        let thresholds = Thresholds { dependency, short_loop, parallel: between(0.0, 0.2), noise: between(0.0, 0.1) };
        let miner = Miner::new(&self.graph, &thresholds);
        let arcs = miner.sequential_arcs();
        Bits::from_fn(arcs.len() + self.two_way.len(), |bit| match bit.checked_sub(arcs.len()) {
            None => arcs.get(bit),
            Some(both) => with_parallelism && miner.is_parallel(self.two_way[both]),
        })
    }
}

impl Problem<2> for Genetic<'_> {
    type Individual = Candidate;
    type Aim = ();

    fn start(&self, settings: &Settings, monitor: &Monitor) -> Result<Vec<Candidate>> {
        let candidate = |index: usize| {
            monitor.check()?;
            Ok(self.scored(self.first_genome(index % 2 == 1, &mut stream(settings.seed, index as u64))))
        };
        (0..settings.population).into_par_iter().with_min_len(self.children_per_task()).map(candidate).collect()
    }

    fn bits<'a>(&self, mate: &'a Candidate, _: &Candidate) -> Cow<'a, Bits> {
        Cow::Borrowed(&mate.genome)
    }

    fn develop(&self, parent: &Candidate, genome: Bits, _: &mut Birth<Candidate>) -> Result<Vec<Candidate>> {
        Ok(if genome == parent.genome { Vec::new() } else { vec![self.scored(genome)] })
    }

    fn objectives(&self, candidate: &Candidate) -> [f64; 2] {
        candidate.objectives
    }

    fn reference(&self) -> [f64; 2] {
        [0.0, -2.0 * self.graph.around.len() as f64]
    }

    fn children_per_task(&self) -> usize {
        PREFIXES_PER_TASK.div_ceil(self.log.prefixes() + 10 * self.graph.pairs.len())
    }
}
