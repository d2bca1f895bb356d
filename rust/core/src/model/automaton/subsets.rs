//! The subset construction, on sets of states that are packed into words.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Automaton, State};
use crate::log::Activity;
use crate::model::words::{WORD, insert, ones};
use crate::{Monitor, Result};

/// For each state of a determinised automaton, a bit for each of the states that it stands for.
pub type Subsets = IndexSet<SmallVec<[u64; 2]>, FxBuildHasher>;

/// The subsets that the activities lead to from one subset.
pub struct Successors {
    words: usize,
    subsets: Vec<u64>,
    activities: Vec<u64>,
}

impl Successors {
    #[inline]
    pub fn by(&mut self, activity: Activity) -> &mut [u64] {
        insert(&mut self.activities, activity.into());
        &mut self.subsets[activity as usize * self.words..][..self.words]
    }
}

/// The subset construction from `start`. `expand` fills in the successors of a subset, and says whether it accepts.
#[inline]
pub fn construct(
    start: &[u64],
    activities: usize,
    max_states: usize,
    monitor: &Monitor,
    expand: impl Fn(&[u64], &mut Successors) -> bool,
) -> Result<Option<(Automaton, Subsets)>> {
    let words = start.len();
    let mut next =
        Successors { words, subsets: vec![0; activities * words], activities: vec![0; activities.div_ceil(WORD)] };
    let (mut automaton, mut subsets) = (Automaton::default(), Subsets::from_iter([start.into()]));
    while let Some(subset) = subsets.get_index(automaton.states()) {
        if subsets.len() > max_states {
            return Ok(None);
        }
        monitor.check()?;
        let accepting = expand(subset, &mut next);
        let edges = ones(&next.activities).map(|activity| {
            let subset = &mut next.subsets[activity * words..][..words];
            let known = subsets.get_index_of(&*subset);
            let target = known.unwrap_or_else(|| subsets.insert_full(SmallVec::from_slice(subset)).0);
            subset.fill(0);
            (activity as Activity, target as State)
        });
        automaton.push_state(accepting, edges);
        next.activities.fill(0);
    }
    Ok(Some((automaton, subsets)))
}
