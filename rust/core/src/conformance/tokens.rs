//! Token replay (Rozinat and van der Aalst, 2008): fire each event's transition, and count the tokens that this lacks
//! and leaves behind.

use rayon::prelude::*;

use super::PARTS;
use super::check::Check;
use super::explore::{Goal, TransitionIndex, total, with_cache};
use super::play::Player;
use crate::log::Activity;
use crate::{Monitor, Result};

/// Once a token was missing, silent transitions are tried only as far as this many markings.
const MOST_VISITS: usize = 200;

const FEWEST_PER_PART: usize = 200;

/// The tokens of one case. The initial marking counts as produced, and the final one as consumed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct TokenCounts {
    /// Tokens that had to be added for a transition to fire.
    pub missing: u64,
    /// Tokens that were left behind.
    pub remaining: u64,
    /// Tokens that were taken, the missing ones included.
    pub consumed: u64,
    /// Tokens that were given, the missing ones not included.
    pub produced: u64,
}

impl Check {
    /// The tokens of each row. A running case is not held to the final marking, and leaves none of the net's behind.
    pub fn replay_tokens(&self, monitor: &Monitor) -> Result<Vec<TokenCounts>> {
        let rows: Vec<usize> = (0..self.cases.len()).collect();
        monitor.begin(rows.len() as u64);
        let parts = rows.par_chunks(rows.len().div_ceil(PARTS).max(FEWEST_PER_PART)).map(|rows| {
            let meter = &self.meter(PARTS, monitor);
            let player = || Player::new(self, meter);
            with_cache(rows, player, |player, &row| self.replay_row(player, row))
                .inspect(|_| monitor.advance(1))
                .collect()
        });
        Ok(parts.collect::<Result<Vec<Vec<_>>>>()?.concat())
    }

    fn replay_row(&self, player: &mut Player, row: usize) -> Result<TokenCounts> {
        let (net, trace, finished) = (&self.net, self.trace(row), !self.is_running(row));
        let known: Vec<Activity> = trace.iter().copied().filter(|&a| !net.labelled[a as usize].is_empty()).collect();
        let unknown = (trace.len() - known.len()) as u64;
        let played = player.play(&known, finished)?;
        let (steps, mut marking, mut fired) = (&mut player.steps, played.marking, played.transitions);

        let mut missing = unknown;
        let ending = [Goal::Finish, Goal::Cover].into_iter().filter(|_| finished);
        for goal in known[played.activities..].iter().map(|&activity| Goal::Fire(activity)).chain(ending) {
            if let Some(step) = steps.nearest(marking, goal, MOST_VISITS)? {
                fired.extend_from_slice(steps.firings(step));
                marking = steps.target(step);
            } else if let Goal::Fire(activity) = goal {
                let lacking = |&transition: &TransitionIndex| {
                    (steps.markings.lacking(marking, &net.arcs(transition).inputs), transition)
                };
                let (lacking, transition) =
                    net.labelled[activity as usize].iter().map(lacking).min().unwrap_or_default();
                missing += lacking;
                fired.push(transition);
                marking = steps.markings.force(marking, transition)?;
            }
        }

        let (mut consumed, mut produced) = (unknown, unknown + total(&net.initial_marking));
        for arcs in fired.iter().map(|&transition| net.arcs(transition)) {
            (consumed, produced) = (consumed + total(&arcs.inputs), produced + total(&arcs.outputs));
        }
        if !finished {
            return Ok(TokenCounts { missing, remaining: unknown, consumed, produced });
        }
        missing += steps.markings.lacking(marking, &net.final_marking);
        consumed += total(&net.final_marking);
        Ok(TokenCounts { missing, remaining: produced + missing - consumed, consumed, produced })
    }
}
