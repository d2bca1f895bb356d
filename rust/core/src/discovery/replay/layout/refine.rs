//! Hill climbing on the description length of a layout.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Layout;
use super::graph::{Block, Graph, instances};
use crate::discovery::sublog::Sublog;
use crate::log::{Activity, Follows};
use crate::{Monitor, Result};

/// The events that one refinement may look at, in all.
const BUDGET: usize = 30_000_000;

/// Moves activities, branches and blocks about while that shortens the description of `log`.
pub fn refined(log: &Sublog, layout: Layout, monitor: &Monitor) -> Result<Layout> {
    refine(log, layout, &mut { BUDGET }, monitor)
}

fn refine(log: &Sublog, mut layout: Layout, budget: &mut usize, monitor: &Monitor) -> Result<Layout> {
    let mut scope =
        Scope { log, follows: log.follows(), blocks: FxHashMap::default(), settled: Vec::new(), budget, monitor };
    loop {
        let before = layout.clone();
        layout = scope.climb(layout)?;
        for branches in &mut layout.blocks {
            scope.refine_branches(branches)?;
        }
        layout.blocks.sort_unstable();
        if layout == before || *scope.budget == 0 {
            return Ok(layout);
        }
    }
}

/// One branch under refinement.
struct Scope<'a> {
    log: &'a Sublog,
    follows: Follows,
    blocks: FxHashMap<Vec<Layout>, Rc<Block>>,
    /// The blocks whose branches cannot be improved from within.
    settled: Vec<Vec<Layout>>,
    budget: &'a mut usize,
    monitor: &'a Monitor,
}

impl Scope<'_> {
    fn length(&mut self, layout: &Layout) -> f64 {
        let mut work = self.log.activities.len().pow(2);
        let graph = Graph::assembled(self.log, &self.follows, layout, |branches| {
            let block = self.blocks.entry(branches.to_vec()).or_insert_with(|| {
                work += self.log.size();
                Rc::new(Block::new(self.log, branches))
            });
            block.clone()
        });
        *self.budget = self.budget.saturating_sub(work);
        graph.description_length()
    }

    fn refine_branches(&mut self, branches: &mut Vec<Layout>) -> Result<()> {
        if !self.settled.contains(branches) {
            let (instances, _) = instances(self.log, branches);
            for (log, branch) in instances.split_parallel(&instances.parts(branches)).iter().zip(&mut *branches) {
                *branch = refine(log, std::mem::take(branch), self.budget, self.monitor)?;
            }
            self.settled.push(branches.clone());
        }
        Ok(())
    }

    /// Tries each part of the layout once in each position that is near it.
    fn climb(&mut self, mut layout: Layout) -> Result<Layout> {
        let (mut shortest, mut next) = (self.length(&layout), 0);
        while let Some(part) = parts(&layout).into_iter().nth(next).filter(|_| *self.budget > 0) {
            for candidate in self.placements(&layout.without(&part.activities), &part) {
                self.monitor.check()?;
                let length = self.length(&candidate);
                if length < shortest - 1.0 {
                    (shortest, layout) = (length, candidate);
                }
            }
            next += 1;
        }
        Ok(layout)
    }

    /// How often an activity of `before` is directly followed by one of `after`.
    fn count(&self, before: &[Activity], after: &[Activity]) -> u64 {
        let codes = |activities: &[Activity]| -> Vec<usize> {
            activities.iter().filter_map(|a| self.log.activities.binary_search(a).ok()).collect()
        };
        let after = codes(after);
        codes(before)
            .into_iter()
            .flat_map(|from| after.iter().map(move |&to| (from, to)))
            .map(|(from, to)| self.follows.count(from, to))
            .sum()
    }

    /// `part` on its own, in a branch, as a further branch, or in a new block with a neighbour.
    fn placements(&self, rest: &Layout, part: &Layout) -> Vec<Layout> {
        let with = |gone: &Layout, new: &Layout| {
            let mut layout = rest.without(&gone.activities);
            layout.absorb(new);
            layout
        };
        let mut placements = vec![with(&Layout::default(), part)];
        let outside =
            self.count(&part.activities, &rest.activities).max(self.count(&rest.activities, &part.activities));
        // The contacts of the rarer direction and of the other, as a share of those that the part has.
        let contact = |other: &Layout| {
            let (to, from) =
                (self.count(&part.activities, &other.activities), self.count(&other.activities, &part.activities));
            [to.min(from), to.max(from)].map(|count| count as f64 / outside.max(1) as f64)
        };
        for branches in &rest.blocks {
            let whole = Layout::of_block(branches.clone());
            let [mutual, any] = contact(&whole);
            if any < 0.2 {
                continue;
            }
            for index in 0..branches.len() + usize::from(mutual > 0.02) {
                let mut branches = branches.clone();
                branches.resize(branches.len().max(index + 1), Layout::default());
                branches[index].absorb(part);
                placements.push(with(&whole, &Layout::of_block(branches)));
            }
        }
        let in_block =
            |activity: &Activity| rest.blocks.iter().flatten().any(|branch| branch.activities.contains(activity));
        for other in
            rest.activities.iter().filter(|activity| !in_block(activity)).map(|&activity| Layout::flat(vec![activity]))
        {
            if contact(&other)[0] > 0.1 {
                placements.push(with(&other, &Layout::of_block(vec![other.clone(), part.clone()])));
            }
        }
        placements
    }
}

/// What may move as one: each block, each branch, each block within a branch, and each activity.
fn parts(layout: &Layout) -> Vec<Layout> {
    let branches = layout.blocks.iter().flatten();
    let blocks =
        layout.blocks.iter().chain(branches.clone().flat_map(|branch| &branch.blocks)).cloned().map(Layout::of_block);
    let activities = layout.activities.iter().map(|&activity| Layout::flat(vec![activity]));
    branches.filter(|branch| branch.activities.len() > 1).cloned().chain(blocks).chain(activities).collect()
}
