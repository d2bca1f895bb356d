//! Which transitions can help towards a goal, as far as the arcs alone tell.

use super::{IndexedNet, TransitionIndex};
use crate::log::Activity;
use crate::model::words::{WORD, holds, insert};

/// What an exploration is after.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Goal {
    /// Firing a transition with this label.
    Fire(Activity),
    /// Reaching the final marking.
    Finish,
    /// Reaching the final marking, whatever other tokens are left.
    Cover,
}

pub struct Routes {
    /// For each transition, whether it may be fired on the way to a goal.
    passable: Vec<bool>,
    words: usize,
    /// For each transition, a bit for each activity that its tokens can help to enable.
    serves: Vec<u64>,
}

impl Routes {
    /// Routes along silent transitions.
    pub fn silent(net: &IndexedNet) -> Self {
        Self::new(net, net.transitions.iter().map(|arcs| arcs.label.is_none()).collect())
    }

    /// Routes along any transitions.
    pub fn any(net: &IndexedNet) -> Self {
        Self::new(net, vec![true; net.transitions.len()])
    }

    fn new(net: &IndexedNet, passable: Vec<bool>) -> Self {
        let words = net.labelled.len().div_ceil(WORD);
        let mut serves = vec![0; net.transitions.len() * words];
        let mut pending: std::collections::VecDeque<_> = (0..net.transitions.len()).rev().collect();
        let mut queued = vec![true; net.transitions.len()];
        let mut offered = vec![0; words];
        while let Some(consumer) = pending.pop_front() {
            queued[consumer] = false;
            let arcs = &net.transitions[consumer];
            offered.copy_from_slice(&serves[consumer * words..][..words]);
            if let Some(label) = arcs.label {
                insert(&mut offered, label.into());
            }
            let producers = arcs.inputs.iter().flat_map(|&(place, _)| &net.place(place).producers);
            for producer in producers.map(|&producer| producer as usize).filter(|&producer| passable[producer]) {
                let mut gained = 0;
                for (known, offered) in serves[producer * words..][..words].iter_mut().zip(&offered) {
                    gained |= offered & !*known;
                    *known |= offered;
                }
                if gained != 0 && !std::mem::replace(&mut queued[producer], true) {
                    pending.push_back(producer);
                }
            }
        }
        Self { passable, words, serves }
    }

    /// Whether `transition` can be needed on the way to `goal`. Any other can wait until the goal is reached.
    #[inline]
    pub fn serves(&self, transition: TransitionIndex, goal: Goal) -> bool {
        match goal {
            Goal::Fire(label) => holds(self.served_by(transition), label.into()),
            Goal::Finish | Goal::Cover => self.passable[transition as usize],
        }
    }

    /// A bit for each activity that `transition` serves.
    #[inline]
    pub fn served_by(&self, transition: TransitionIndex) -> &[u64] {
        &self.serves[transition as usize * self.words..][..self.words]
    }
}
