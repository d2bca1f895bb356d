//! Whether a net is sound and, if not, why.

use super::explore::{Alphabet, IndexedNet, Marking, Markings, Meter, TransitionIndex, total, within_limit};
use crate::model::net::{PetriNet, Place, Tokens};
use crate::{Error, Monitor, Result};

/// The memory that the exploration may take.
const MAX_BYTES: usize = 1024 << 20;

/// The memory spent on finding a shortest witness for a net that is already known to be unsound.
const WITNESS_BYTES: usize = 16 << 20;

/// What makes a net unsound. A sequence is a list of transitions to fire from the initial marking.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Flaw {
    /// The end of the sequence can be repeated for ever, and adds tokens to a place each time.
    Unbounded {
        /// The firings, the repeatable ones last.
        sequence: Vec<u32>,
        /// How many of them are repeatable.
        repeatable: usize,
        /// A place that grows.
        place: Place,
    },
    /// The sequence leads to this marking, which enables nothing and is not the final one.
    Deadlock(Vec<u32>, Tokens),
    /// The sequence leads to this marking, which enables nothing and holds more than the final one.
    TokensLeft(Vec<u32>, Tokens),
    /// The sequence leads to this marking, from which the net runs for ever and never reaches the final one.
    Livelock(Vec<u32>, Tokens),
    /// The final marking enables these transitions.
    FinalNotTerminal(Vec<u32>),
    /// These transitions can never fire.
    DeadTransitions(Vec<u32>),
}

/// The first flaw of `net`, or `None` if it is sound.
///
/// Concurrent transitions are first tried in one order only. That keeps whether the net can always stop, where it
/// stops, and which transitions fire (Valmari and Hansen, "Stop it, and be stubborn!"), but it can hide a growing place.
pub fn find_flaw(net: &PetriNet, monitor: &Monitor) -> Result<Option<Flaw>> {
    let net = &IndexedNet::new(net, &Alphabet::new(net, &[])?);
    let verdict = |reduced, max_bytes| {
        Graph::new(Markings::new(net, &Meter::new(max_bytes, usize::MAX, monitor))).first_flaw(reduced)
    };
    let Some(flaw) = within_limit(verdict(true, MAX_BYTES))? else {
        let megabytes = MAX_BYTES >> 20;
        return Err(Error::Limit(format!(
            "the model has too many states to decide its soundness within {megabytes} MB"
        )));
    };
    if flaw.is_none() && surplus_cannot_vanish(net) {
        return Ok(None);
    }
    Ok(within_limit(verdict(false, WITNESS_BYTES))?.unwrap_or(flaw))
}

/// Whether tokens beyond the final marking stay for good, as in any workflow net. Then an unbounded net has a marking
/// that cannot finish, which the reduced exploration would have shown.
fn surplus_cannot_vanish(net: &IndexedNet) -> bool {
    net.transitions.iter().all(|arcs| !arcs.outputs.is_empty())
        && net.final_marking.iter().all(|&(place, _)| net.place(place).consumers.is_empty())
}

/// How a marking was first reached.
#[derive(Clone, Copy)]
struct Origin {
    parent: Marking,
    transition: TransitionIndex,
    tokens: u64,
    depth: u32,
    /// The tokens that a later marking must pass to set a record.
    record: u64,
}

struct Graph<'a> {
    markings: Markings<'a>,
    origins: Vec<Origin>,
    /// Target and source of each edge.
    edges: Vec<(Marking, Marking)>,
}

impl<'a> Graph<'a> {
    fn new(markings: Markings<'a>) -> Self {
        let tokens = total(markings.tokens(Markings::INITIAL));
        let root = Origin { parent: Markings::INITIAL, transition: 0, tokens, depth: 0, record: tokens };
        Self { markings, origins: vec![root], edges: Vec::new() }
    }

    fn first_flaw(mut self, reduced: bool) -> Result<Option<Flaw>> {
        let net = self.markings.net;
        let (mut fired, mut chosen) = (vec![false; net.transitions.len()], Vec::new());
        let mut marking = Markings::INITIAL;
        while (marking as usize) < self.origins.len() {
            if reduced {
                self.markings.ample(marking, &mut chosen);
            } else {
                chosen.clear();
                chosen.extend(self.markings.edges(marking));
            }
            if let Some(flaw) = self.wrong_end(marking) {
                return Ok(Some(flaw));
            }
            for &edge in &chosen {
                let (transition, target) = (self.markings.transition(edge), self.markings.target(marking, edge)?);
                fired[transition as usize] = true;
                self.edges.push((target, marking));
                if target as usize == self.origins.len()
                    && let Some(flaw) = self.reach(target, marking, transition)
                {
                    return Ok(Some(flaw));
                }
            }
            self.markings.other_bytes += size_of::<Origin>() + 8 * chosen.len();
            marking += 1;
        }
        if let Some(stuck) = self.first_that_cannot_finish()? {
            return Ok(Some(Flaw::Livelock(self.sequence(stuck), self.markings.tokens(stuck).to_vec())));
        }
        let dead: Vec<u32> =
            (0..).zip(fired).filter_map(|(transition, fired)| (!fired).then_some(transition)).collect();
        Ok((!dead.is_empty()).then_some(Flaw::DeadTransitions(dead)))
    }

    /// The flaw of a marking that stops without being final, or that is final and does not stop.
    fn wrong_end(&mut self, marking: Marking) -> Option<Flaw> {
        let edges = self.markings.edges(marking);
        let (tokens, wanted) = (self.markings.tokens(marking), &self.markings.net.final_marking);
        match (tokens == wanted, edges.is_empty()) {
            (true, false) => Some(Flaw::FinalNotTerminal(edges.map(|edge| self.markings.transition(edge)).collect())),
            (false, true) if self.markings.lacking(marking, wanted) == 0 => {
                Some(Flaw::TokensLeft(self.sequence(marking), tokens.to_vec()))
            }
            (false, true) => Some(Flaw::Deadlock(self.sequence(marking), tokens.to_vec())),
            _ => None,
        }
    }

    /// Records a new marking, and looks for a smaller one on the way to it. An endless path sets endlessly many
    /// records for its number of tokens, and two of those are comparable, so it is enough to look at each record.
    fn reach(&mut self, marking: Marking, parent: Marking, transition: TransitionIndex) -> Option<Flaw> {
        let (tokens, Origin { depth, record, .. }) =
            (total(self.markings.tokens(marking)), self.origins[parent as usize]);
        // A look walks the whole way back, so on a long way records must lie further apart.
        let next_record = if tokens > record { tokens + u64::from(depth / 256) } else { record };
        self.origins.push(Origin { parent, transition, tokens, depth: depth + 1, record: next_record });
        if tokens <= record {
            return None;
        }
        let covered = |&earlier: &Marking| {
            self.origins[earlier as usize].tokens < tokens
                && self.markings.lacking(marking, self.markings.tokens(earlier)) == 0
        };
        let (repeatable, earlier) = self.way_back(marking).enumerate().find(|(_, earlier)| covered(earlier))?;
        let grown = self.markings.tokens(marking).iter().find(|&&held| self.markings.lacking(earlier, &[held]) > 0)?;
        Some(Flaw::Unbounded { sequence: self.sequence(marking), repeatable, place: grown.0 })
    }

    fn first_that_cannot_finish(&mut self) -> Result<Option<Marking>> {
        const NONE: u32 = u32::MAX;
        // Chains the edges into each marking: the target of an edge makes way for the previous edge with that target.
        let mut last_into = vec![NONE; self.origins.len()];
        for (index, edge) in (0..).zip(&mut self.edges) {
            edge.0 = std::mem::replace(&mut last_into[edge.0 as usize], index);
        }
        let mut can_finish = vec![false; self.origins.len()];
        let mut pending = Vec::from_iter(self.markings.find(&self.markings.net.final_marking));
        while let Some(marking) = pending.pop() {
            self.markings.meter.monitor.check()?;
            can_finish[marking as usize] = true;
            let mut edge = std::mem::replace(&mut last_into[marking as usize], NONE);
            while let Some(&(previous, source)) = self.edges.get(edge as usize) {
                pending.extend((!can_finish[source as usize]).then_some(source));
                edge = previous;
            }
        }
        Ok(can_finish.iter().position(|can| !can).map(|marking| marking as Marking))
    }

    /// `marking` and those before it, back to the initial one.
    fn way_back(&self, marking: Marking) -> impl Iterator<Item = Marking> {
        std::iter::successors(Some(marking), |&m| (m != Markings::INITIAL).then(|| self.origins[m as usize].parent))
    }

    fn sequence(&self, marking: Marking) -> Vec<u32> {
        let reached = self.way_back(marking).filter(|&marking| marking != Markings::INITIAL);
        let mut sequence: Vec<u32> = reached.map(|marking| self.origins[marking as usize].transition).collect();
        sequence.reverse();
        sequence
    }
}
