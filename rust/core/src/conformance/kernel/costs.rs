//! The forward pass: one row of costs for each prefix.

#[cfg(target_arch = "x86_64")]
use {super::shuffles::Shuffles, std::any::Any};

use super::blocks::{Block, Cost, LANES, cheaper, relax};
use super::tables::{Sources, Tables};
use crate::log::Activity;
use crate::model::automaton::Automaton;
use crate::vectors::vectorised;
use crate::{Monitor, Result};

/// Without shuffles, a pass that differs by lane takes about as long as this many that do not.
const PASSES_PER_GATHER: usize = 20;

/// The rows of the prefixes of the current trace, by length.
pub type Rows<C> = Vec<Block<C>>;

pub struct Forward<C> {
    tables: Tables<C>,
    #[cfg(target_arch = "x86_64")]
    shuffles: Option<Shuffles>,
}

impl<C: Cost> Forward<C> {
    pub fn new(backwards: &Automaton, activities: usize, monitor: &Monitor) -> Result<Self> {
        let lanes = backwards.states() + 1;
        #[cfg(target_arch = "x86_64")]
        if let Some(blocks) = Shuffles::blocks::<C>(lanes) {
            let tables = Tables::new(backwards, activities, blocks, 1, monitor)?;
            return Ok(Self { shuffles: (&tables as &dyn Any).downcast_ref().map(Shuffles::new), tables });
        }
        Ok(Self {
            tables: Tables::new(backwards, activities, lanes.div_ceil(LANES), PASSES_PER_GATHER, monitor)?,
            #[cfg(target_arch = "x86_64")]
            shuffles: None,
        })
    }

    /// The costs in a row.
    pub fn width(&self) -> usize {
        self.tables.blocks * LANES
    }

    /// The row of the empty prefix, and room for `longest` more.
    pub fn rows(&self, longest: usize) -> Rows<C> {
        let mut rows = self.tables.start.clone();
        rows.resize((longest + 1) * self.tables.blocks, [C::INFINITE; LANES]);
        rows
    }

    /// Works out the rows of `trace`, which shares its first `shared` events with the trace before it.
    #[inline]
    pub fn fill(&self, rows: &mut Rows<C>, trace: &[Activity], shared: usize, monitor: &Monitor) -> Result<()> {
        const EVENTS_PER_CHECK: usize = 4096;
        for (part, events) in trace[shared..].chunks(EVENTS_PER_CHECK).enumerate() {
            monitor.check()?;
            let first = (shared + part * EVENTS_PER_CHECK) * self.tables.blocks;
            #[cfg(target_arch = "x86_64")]
            if let (Some(shuffles), Some(rows)) = (&self.shuffles, (rows as &mut dyn Any).downcast_mut::<Rows<u8>>()) {
                shuffles.advance(&mut rows[first..], events);
                continue;
            }
            // With a constant width, the loops over a row are unrolled.
            vectorised(
                #[inline(always)]
                || match self.tables.blocks {
                    1 => self.advance(&mut rows[first..], 1, events),
                    2 => self.advance(&mut rows[first..], 2, events),
                    blocks => self.advance(&mut rows[first..], blocks, events),
                },
            );
        }
        Ok(())
    }

    /// Fills in the `rows` after the first, one for each of `events`.
    #[inline(always)]
    fn advance(&self, rows: &mut [Block<C>], blocks: usize, events: &[Activity]) {
        for (depth, &activity) in events.iter().enumerate() {
            let (before, after) = rows[depth * blocks..][..2 * blocks].split_at_mut(blocks);
            for block in 0..blocks {
                after[block] = cheaper(before[block], C::from(1), [C::INFINITE; LANES], C::from(0));
            }
            let before = before.as_flattened();
            for pass in self.tables.passes(activity as usize) {
                let tolls = &self.tables.tolls[pass.tolls as usize..][..blocks];
                match pass.sources {
                    Sources::One(state) => relax(after, tolls, before[state as usize]),
                    Sources::Each(first) => {
                        gather(after, before, &self.tables.sources[first as usize..][..blocks], tolls)
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn gather<C: Cost>(after: &mut [Block<C>], before: &[C], sources: &[Block<u16>], tolls: &[Block<C>]) {
    for block in 0..after.len() {
        let mut costs = tolls[block];
        for (cost, &source) in costs.iter_mut().zip(&sources[block]) {
            *cost = before[source as usize];
        }
        for lane in 0..LANES {
            after[block][lane] = after[block][lane].min(costs[lane].plus(tolls[block][lane]));
        }
    }
}
