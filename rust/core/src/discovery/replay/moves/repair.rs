//! Edits that make a deviating case fit better.

use rand::RngExt;

use super::{Editor, among_cheapest};
use crate::Monitor;
use crate::evolution::operators::any_index;
use crate::log::Activity;
use crate::model::machine::{Language, Machine, Place, Step};
use crate::random::Random;

/// How many events ahead a place is tried, to see whether a case could go on from there.
const LOOKAHEAD: usize = 4;

/// A stretch where a trace and its run differ, as a range in each.
struct Gap {
    events: std::ops::Range<usize>,
    moves: std::ops::Range<usize>,
}

impl Editor<'_> {
    /// Adds a way through one stretch where a case leaves the model.
    pub(super) fn repair(&self, random: &mut Random) -> Option<Machine> {
        let deviant = &self.usage.deviants[any_index(self.usage.deviants.len(), random)];
        let (trace, run) = (self.log.trace(deviant.variant), &deviant.run[..]);
        let gaps = gaps(trace, run, random);
        let gap = gaps.get(any_index(gaps.len().max(1), random))?;
        let language =
            self.language.get_or_init(|| Language::of(self.machine, usize::MAX, &Monitor::default()).ok()?).as_ref()?;
        let path = language.path(run, gap.moves.end + LOOKAHEAD);
        let edge_at = |position: usize| path.get(position).map(|&(edge, _)| self.machine.edges[edge as usize]);
        let tokens = language.tokens(gap.moves.start.checked_sub(1).map_or(0, |last| path[last].1));
        let (events, rest) = (&trace[gap.events.clone()], &trace[gap.events.start..]);

        // The token whose branch has the activity in question moves, or one whose branch is about to be entered.
        let step = Step::Activity(*events.first().or(run.get(gap.moves.start))?);
        let has_step = |place: Place| self.machine.edges.iter().any(|e| e.step == step && self.together(e.from, place));
        let upcoming = (gap.moves.start..path.len()).filter_map(edge_at).take(2).map(|edge| edge.from);
        let from = tokens.iter().copied().chain(upcoming).find(|&place| has_step(place));
        let mut from = from.unwrap_or(tokens[any_index(tokens.len(), random)]);
        if random.random_bool(0.25) {
            let later: Vec<usize> = self.silent_reach.row(from as usize).collect();
            from = later[any_index(later.len(), random)] as Place;
        }
        let skipped = gap.moves.clone().filter_map(edge_at).filter(|edge| self.together(edge.from, from));
        let resumed = (gap.moves.end..path.len())
            .find(|&position| edge_at(position).is_some_and(|e| self.together(e.from, from)));
        let onward = skipped.last().map_or(from, |edge| edge.to);

        let mut machine = self.machine.clone();
        match (events, any_index(10, random)) {
            ([], 0..4) if resumed == Some(gap.moves.end) => machine.share_edge(path[gap.moves.end].0 as usize, from),
            ([], 8..) => {
                machine.connect(from, Step::Silent, resumed.and_then(edge_at).map_or(self.exit_of(from), |e| e.from))
            }
            ([], _) => machine.connect(from, Step::Silent, onward),
            (_, 0..2) => events.iter().take(3).for_each(|&event| machine.connect(from, Step::Activity(event), from)),
            (_, 2..5) if events.len() <= 4 => {
                // A detour that rejoins the run where it resumes, or with its next move.
                let rejoins = resumed == Some(gap.moves.end) && random.random_bool(0.4);
                let (events, to) = match edge_at(gap.moves.end).filter(|_| rejoins) {
                    Some(edge) => (&rest[..=events.len()], edge.to),
                    None => (
                        events,
                        if gap.moves.end == run.len() && random.random_bool(0.5) { self.exit_of(from) } else { onward },
                    ),
                };
                let mut at = from;
                for (position, &event) in events.iter().enumerate() {
                    let next = if position + 1 == events.len() { to } else { machine.add_place() };
                    machine.connect(std::mem::replace(&mut at, next), Step::Activity(event), next);
                }
            }
            (_, 5) => machine.connect(from, Step::Silent, self.fitting_place(from, rest, random)?),
            _ => machine.connect(from, step, self.fitting_place(from, &rest[1..], random)?),
        }
        Some(machine)
    }

    fn together(&self, a: Place, b: Place) -> bool {
        self.branch_of[a as usize] == self.branch_of[b as usize]
    }

    /// A place in the branch of `near` from which many of the next `events` can be replayed, and that offers little.
    fn fitting_place(&self, near: Place, events: &[Activity], random: &mut Random) -> Option<Place> {
        let in_branch = |&&event: &&Activity| {
            self.machine.edges.iter().any(|e| e.step == Step::Activity(event) && self.together(e.from, near))
        };
        let events: Vec<Activity> = match self.branch_of[near as usize] {
            0 => events.iter().take(LOOKAHEAD).copied().collect(),
            _ => events.iter().take(4 * LOOKAHEAD).filter(in_branch).take(LOOKAHEAD).copied().collect(),
        };
        let misfit = |start: Place| {
            let mut place = start;
            for (position, &event) in events.iter().enumerate() {
                let mut options = self.options(place).map(|option| self.machine.edges[option]);
                match options.find(|edge| edge.step == Step::Activity(event)) {
                    Some(edge) => place = edge.to,
                    None => {
                        let may_go_on =
                            self.options(place).any(|e| matches!(self.machine.edges[e].step, Step::Block(_)));
                        return (LOOKAHEAD - position) as f64 - if may_go_on { 0.9 } else { 0.0 };
                    }
                }
            }
            if events.len() == LOOKAHEAD || self.reaches(place, self.exit_of(place)) {
                0.0
            } else {
                (LOOKAHEAD - events.len()) as f64
            }
        };
        let places = self.fellows(near).chain([near]);
        let cost = |place: Place| misfit(place) + 0.01 * self.options(place).count() as f64;
        among_cheapest(
            places.map(|place| (cost(place), place)).filter(|p| p.0 < LOOKAHEAD as f64 || p.1 == near),
            random,
        )
    }
}

/// The stretches between matches of a trace and a run. Each ends at the nearest point where the two agree again.
fn gaps(trace: &[Activity], run: &[Activity], random: &mut Random) -> Vec<Gap> {
    const MOST: usize = 8;
    // The end counts as a last event of both.
    let (mut gaps, mut event, mut step) = (Vec::new(), 0, 0);
    let events_first = random.random_bool(0.7);
    while gaps.len() < MOST && (event < trace.len() || step < run.len()) {
        let agree = |&(i, j): &(usize, usize)| i <= trace.len() && j <= run.len() && trace.get(i) == run.get(j);
        let at = |distance: usize| {
            (0..=distance).map(move |k| {
                if events_first { (event + distance - k, step + k) } else { (event + k, step + distance - k) }
            })
        };
        let (next_event, next_step) = (0..32).flat_map(at).find(agree).unwrap_or((trace.len(), run.len()));
        if (next_event, next_step) != (event, step) {
            gaps.push(Gap { events: event..next_event, moves: step..next_step });
        }
        (event, step) = (next_event + 1, next_step + 1);
    }
    gaps
}
