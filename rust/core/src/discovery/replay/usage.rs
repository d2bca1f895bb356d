//! How the aligned log uses a machine: what guides the local search.

use crate::conformance::kernel::{Alignments, ROOT};
use crate::log::{Activity, Variants};
use crate::model::automaton::State;
use crate::model::machine::{Language, Machine};

/// How many deviating variants are kept as examples.
const EXAMPLES: usize = 48;
/// In place of an edge: the start of a case as what came before, and its end as what follows.
pub const BOUNDARY: u32 = u32::MAX;

/// The use of one way onward, in cases.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tally {
    /// Those that went this way.
    pub fired: f32,
    /// Those for which it was enabled: its part of the denominator of precision.
    pub offered: f32,
    /// Those with the same prefix as one that went this way: its part of the numerator.
    pub taken: f32,
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        *self = Self {
            fired: self.fired + other.fired,
            offered: self.offered + other.offered,
            taken: self.taken + other.taken,
        };
    }
}

/// The use of one visible edge, or of the end, straight after another, or after the start.
#[derive(Debug, Clone, Copy)]
pub struct Succession {
    pub before: u32,
    pub after: u32,
    pub tally: Tally,
}

/// A variant that does not fit, and the run that it is aligned with.
pub struct Deviant {
    pub variant: usize,
    pub run: Vec<Activity>,
}

pub struct Usage {
    /// For each edge. A silent one counts all that is reached through it.
    pub edges: Vec<Tally>,
    /// Those that occur, sorted. Only what was fired and taken is counted.
    successions: Vec<Succession>,
    /// Drawn in proportion to the fitness that they cost, so a variant may repeat.
    pub deviants: Vec<Deviant>,
    /// The denominator of precision.
    pub offered: f64,
    /// The moves of all cases, of which each misfit costs one share of fitness.
    pub moves: f64,
}

impl Usage {
    pub fn of(machine: &Machine, language: &Language, log: &Variants, alignments: &Alignments) -> Self {
        let pairs = Pairs::count(language, log.activities().len(), alignments);
        let mut usage = Self {
            edges: vec![Tally::default(); machine.edges.len()],
            successions: Vec::new(),
            deviants: deviants(log, alignments),
            offered: 0.0,
            moves: (log.events() + log.cases() * u64::from(alignments.shortest_run)) as f64,
        };
        let mut tree = Tree { reached: vec![false; language.markings()], nodes: Vec::new() };
        let arrivals = language.automaton.all_edges().map(|(from, activity, to)| (Some((from, activity)), to));
        for (arrival, (via, state)) in arrivals.chain([(None, 0)]).enumerate() {
            let visits = pairs.visits[arrival] as f32;
            if visits == 0.0 {
                continue;
            }
            usage.offered += f64::from(visits) * f64::from(language.automaton.enabled(state));
            tree.grow(language, via);
            let (options, onward) = (language.automaton.edges(state), &pairs.onward[pairs.first[arrival]..]);
            for index in (0..tree.nodes.len()).rev() {
                let Node { marking, origin, mut below, silent_edge, parent } = tree.nodes[index];
                let mut count = |after: u32, option: usize| {
                    let [fired, taken] = onward[option].map(|cases| cases as f32);
                    let tally = Tally { fired, offered: visits, taken };
                    if fired > 0.0 {
                        usage.successions.push(Succession { before: origin, after, tally });
                    }
                    below += tally;
                    tally
                };
                if language.is_final(marking) {
                    count(BOUNDARY, options.len());
                }
                for (edge, activity, _) in language.moves(marking) {
                    if let (Some(edge), Some(activity)) = (edge, activity) {
                        usage.edges[edge as usize] +=
                            count(edge, options.partition_point(|option| option.0 < activity));
                    }
                }
                silent_edge.inspect(|&edge| usage.edges[edge as usize] += below);
                parent.inspect(|&parent| tree.nodes[parent].below += below);
            }
        }
        usage.successions.sort_by_key(|succession| (succession.before, succession.after));
        usage.successions.dedup_by(|repeat, first| {
            let same = (repeat.before, repeat.after) == (first.before, first.after);
            if same {
                first.tally += repeat.tally;
            }
            same
        });
        usage
    }

    /// What followed a visible edge, or the start.
    pub fn after(&self, edge: u32) -> &[Succession] {
        let rest = &self.successions[self.successions.partition_point(|succession| succession.before < edge)..];
        &rest[..rest.partition_point(|succession| succession.before == edge)]
    }
}

/// Counts over the run trie, by the edge of the automaton that a run arrives with. The start comes last.
struct Pairs {
    visits: Vec<u64>,
    /// Where each arrival's row lies in `onward`.
    first: Vec<usize>,
    /// For each edge from the state reached, and last for the end: the cases that fired it and that count it as taken.
    onward: Vec<[u64; 2]>,
}

impl Pairs {
    fn count(language: &Language, activities: usize, alignments: &Alignments) -> Self {
        let (automaton, runs) = (&language.automaton, &alignments.runs);
        let (mut first_edge, mut first, mut cells) = (Vec::new(), Vec::new(), 0);
        let mut option_of = vec![0_u16; automaton.states() * activities];
        for state in 0..automaton.states() {
            first_edge.push(first.len());
            for (option, &(activity, target)) in automaton.edges(state as State).iter().enumerate() {
                option_of[state * activities + activity as usize] = option as u16;
                first.push(cells);
                cells += automaton.edges(target).len() + 1;
            }
        }
        first.push(cells);
        let start = first.len() - 1;
        let (mut visits, mut onward) = (vec![0; first.len()], vec![[0; 2]; cells + automaton.edges(0).len() + 1]);
        let mut row_of_run = vec![cells as u32; runs.runs().end as usize];
        let mut ending = vec![0; row_of_run.len()];
        visits[start] = runs.cases(ROOT);
        ending[ROOT as usize] = runs.cases(ROOT);
        for run in runs.runs() {
            let (parent, cases) = (runs.parent(run), runs.cases(run));
            let state = runs.state(parent) as usize;
            let option = option_of[state * activities + runs.activity(run) as usize] as usize;
            let cell = &mut onward[row_of_run[parent as usize] as usize + option];
            *cell = [cell[0] + cases, cell[1] + runs.cases(parent)];
            visits[first_edge[state] + option] += cases;
            row_of_run[run as usize] = first[first_edge[state] + option] as u32;
            ending[run as usize] = cases;
            ending[parent as usize] -= cases;
        }
        for &run in &alignments.run_of_variant {
            let cases = std::mem::take(&mut ending[run as usize]);
            if cases > 0 {
                let cell = &mut onward[row_of_run[run as usize] as usize + automaton.edges(runs.state(run)).len()];
                *cell = [cell[0] + cases, cell[1] + runs.cases(run)];
            }
        }
        Self { visits, first, onward }
    }
}

#[derive(Clone, Copy)]
struct Node {
    marking: State,
    /// The visible edge that the tree's root was reached with.
    origin: u32,
    silent_edge: Option<u32>,
    parent: Option<usize>,
    below: Tally,
}

/// The markings that silent moves reach after one visible move, each by its shortest way.
struct Tree {
    nodes: Vec<Node>,
    reached: Vec<bool>,
}

impl Tree {
    fn grow(&mut self, language: &Language, via: Option<(State, Activity)>) {
        self.nodes.drain(..).for_each(|node| self.reached[node.marking as usize] = false);
        let root = |marking, origin| Node { marking, origin, silent_edge: None, parent: None, below: Tally::default() };
        match via {
            None => self.add(root(0, BOUNDARY)),
            Some((state, activity)) => {
                let moves = language.markings_of(state).flat_map(|marking| language.moves(marking));
                for (edge, _, marking) in moves.filter(|step| step.1 == Some(activity)) {
                    self.add(root(marking, edge.unwrap_or(BOUNDARY)));
                }
            }
        }
        let mut next = 0;
        while let Some(&node) = self.nodes.get(next) {
            for (silent_edge, _, marking) in language.moves(node.marking).filter(|step| step.1.is_none()) {
                self.add(Node { marking, silent_edge, parent: Some(next), ..node });
            }
            next += 1;
        }
    }

    fn add(&mut self, node: Node) {
        if !std::mem::replace(&mut self.reached[node.marking as usize], true) {
            self.nodes.push(node);
        }
    }
}

/// Takes variants at even steps through the running total of lost fitness.
fn deviants(log: &Variants, alignments: &Alignments) -> Vec<Deviant> {
    let lost = |variant: usize| {
        let length = log.trace(variant).len() + alignments.shortest_run as usize;
        log.counts()[variant] as f64 * f64::from(alignments.costs[variant]) / length.max(1) as f64
    };
    let step = (0..log.len()).map(lost).sum::<f64>() / EXAMPLES as f64;
    let (mut deviants, mut total) = (Vec::new(), 0.0);
    for variant in (0..log.len()).filter(|&variant| alignments.costs[variant] > 0) {
        total += lost(variant);
        while (deviants.len() as f64 + 0.5) * step < total {
            deviants.push(Deviant { variant, run: alignments.runs.activities(alignments.run_of_variant[variant]) });
        }
    }
    deviants
}
