//! The Heuristics Miner (Weijters, van der Aalst and Alves de Medeiros, 2006).

use super::graph::{Graph, JOIN, SPLIT};
use super::net::CausalNet;
use crate::discovery::dependency::Pair;
use crate::log::Variants;
use crate::model::bits::Bits;
use crate::model::net::PetriNet;
use crate::{Monitor, Result};

/// What the log must show before the miner believes it. Each is between 0 and 1.
#[derive(Debug, Clone, Copy)]
pub struct Thresholds {
    /// How much more often one order must occur than the other for an arc.
    pub dependency: f64,
    /// How often two branches must directly follow each other, relative to their use, to be parallel.
    pub parallel: f64,
    /// How sure a loop of length two must be.
    pub short_loop: f64,
    /// A pair is ignored if it is rarer than this share of the most frequent pair at each of its two ends.
    pub noise: f64,
}

/// Mines a net. If it must be `sound`, only those regions of parallel activities stay that leave it so.
pub fn mine(log: &Variants, thresholds: &Thresholds, sound: bool, monitor: &Monitor) -> Result<PetriNet> {
    let graph = Graph::of(log)?;
    let miner = Miner::new(&graph, thresholds);
    let regions = miner.parallel_regions();
    let whole = miner.causal_net(&regions.concat());
    if !sound {
        return Ok(whole.to_net(log.activities()));
    }
    if let Some(net) = whole.if_sound(log.activities(), monitor)? {
        return Ok(net);
    }
    let (mut net, mut kept) = (miner.causal_net(&[]).to_net(log.activities()), Vec::new());
    for region in regions.iter().filter(|_| regions.len() > 1) {
        monitor.check()?;
        let tried = [&kept[..], region].concat();
        if let Some(wider) = miner.causal_net(&tried).if_sound(log.activities(), monitor)? {
            (net, kept) = (wider, tried);
        }
    }
    Ok(net)
}

pub(super) struct Miner<'a> {
    graph: &'a Graph,
    thresholds: &'a Thresholds,
    /// The pairs that are not noise.
    frequent: Bits,
    /// The dependency graph.
    causal: Bits,
}

impl<'a> Miner<'a> {
    pub fn new(graph: &'a Graph, thresholds: &'a Thresholds) -> Self {
        let strongest = |node: usize, side: usize| graph.pairs[graph.around[node][side][0]].count;
        let frequent = Bits::from_fn(graph.pairs.len(), |index| {
            let Pair { from, to, count, .. } = graph.pairs[index];
            count as f64 >= thresholds.noise * strongest(from, SPLIT).min(strongest(to, JOIN)) as f64
        });
        let mut causal = Bits::from_fn(graph.pairs.len(), |index| {
            let pair = &graph.pairs[index];
            let loops = (pair.returns + pair.returns_back) as f64;
            let is_loop = pair.short_loop() >= thresholds.short_loop && loops > thresholds.noise * pair.count as f64;
            frequent.get(index) && (pair.one_sidedness() >= thresholds.dependency || is_loop)
        });
        graph.connect(&mut causal);
        Self { graph, thresholds, frequent, causal }
    }

    /// The arcs if nothing is parallel: activities that often occur in both orders may then follow each other.
    pub fn sequential_arcs(&self) -> Bits {
        let mut arcs = self.causal.clone();
        self.unordered().flatten().filter(|&pair| self.frequent.get(pair)).for_each(|pair| arcs.set(pair, true));
        arcs
    }

    fn causal_net(&self, parallel: &[[usize; 2]]) -> CausalNet {
        let mut arcs = self.sequential_arcs();
        parallel.iter().flatten().for_each(|&pair| arcs.set(pair, false));
        CausalNet::new(self.graph, &arcs, parallel.iter().copied())
    }

    fn unordered(&self) -> impl Iterator<Item = [usize; 2]> {
        self.graph.two_way().filter(|both| !both.iter().any(|&pair| self.causal.get(pair)))
    }

    /// The parallel pairs, in sets that share no activity, the most often seen first.
    fn parallel_regions(&self) -> Vec<Vec<[usize; 2]>> {
        let parallel: Vec<[usize; 2]> = self.graph.two_way().filter(|&both| self.is_parallel(both)).collect();
        let mut region_of: Vec<usize> = (0..self.graph.around.len()).collect();
        for &[pair, _] in &parallel {
            let (merged, into) = (region_of[self.graph.pairs[pair].from], region_of[self.graph.pairs[pair].to]);
            region_of.iter_mut().filter(|region| **region == merged).for_each(|region| *region = into);
        }
        let mut regions = vec![Vec::new(); region_of.len()];
        parallel.into_iter().for_each(|both| regions[region_of[self.graph.pairs[both[0]].from]].push(both));
        regions.retain(|region| !region.is_empty());
        let sightings =
            |region: &[[usize; 2]]| region.iter().flatten().map(|&p| self.graph.pairs[p].count).sum::<u64>();
        regions.sort_by_cached_key(|region| std::cmp::Reverse(sightings(region)));
        regions
    }

    /// Where two activities share a split or a join, the AND measure decides. Elsewhere they need only be frequent.
    /// The measure is relative to the rarer of the two arcs, because a branch that is seldom last still joins.
    pub fn is_parallel(&self, both: [usize; 2]) -> bool {
        if both.iter().any(|&pair| self.causal.get(pair)) {
            return false;
        }
        let (graph, Pair { from: a, to: b, count, back, .. }) = (self.graph, self.graph.pairs[both[0]]);
        let use_with_b = |side: usize, pair: usize| {
            let shared = graph.beyond(pair, side);
            let twin = if side == SPLIT { graph.find(b, shared) } else { graph.find(shared, b) }?;
            (self.causal.get(pair) && self.causal.get(twin))
                .then(|| graph.pairs[pair].count.min(graph.pairs[twin].count))
        };
        let uses = [SPLIT, JOIN].map(|side| graph.around[a][side].iter().filter_map(move |&p| use_with_b(side, p)));
        match uses.into_iter().flatten().max() {
            Some(used) => (count + back) as f64 / (2 * used + 1) as f64 >= self.thresholds.parallel,
            None => both.iter().any(|&pair| self.frequent.get(pair)),
        }
    }
}
