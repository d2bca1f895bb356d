//! The prefix trie of the aligned runs, and the precision that it gives.

use crate::log::Activity;
use crate::model::automaton::State;

/// A node of a [`RunTrie`]: a sequence of visible model moves. A node's number is higher than its parent's.
pub type Run = u32;

/// The empty run.
pub const ROOT: Run = 0;

#[derive(Debug, Clone, Copy, Default)]
struct Node {
    parent: Run,
    /// The root is nobody's child or sibling, so it stands for "none".
    first_child: Run,
    next_sibling: Run,
    state: State,
    activity: Activity,
    /// The distinct moves that follow, ending included.
    taken: u16,
}

/// Runs of a model, merged by prefix, each with the state that it reaches.
#[derive(Debug, Clone)]
pub struct RunTrie {
    nodes: Vec<Node>,
    cases: Vec<u64>,
    /// For each state, the prefixes of cases that reach it.
    visits: Vec<u64>,
    /// The distinct moves that follow a prefix, summed over every prefix of every case.
    taken: u128,
}

impl Default for RunTrie {
    fn default() -> Self {
        Self { nodes: vec![Node::default()], cases: Vec::new(), visits: Vec::new(), taken: 0 }
    }
}

impl RunTrie {
    /// Leaves only the root, in state 0.
    pub(super) fn clear(&mut self) {
        self.nodes.clear();
        self.nodes.push(Node::default());
    }

    /// The run that continues `run` with `activity`. If it is new, `step` says where that leads from the given state.
    #[inline(always)]
    fn extend(&mut self, run: Run, activity: Activity, step: impl FnOnce(State) -> State) -> Run {
        let Node { first_child, state, .. } = self.nodes[run as usize];
        let mut child = first_child;
        while child != ROOT {
            let node = &self.nodes[child as usize];
            if node.activity == activity {
                return child;
            }
            child = node.next_sibling;
        }
        let child = self.nodes.len() as Run;
        let parent = &mut self.nodes[run as usize];
        parent.first_child = child;
        parent.taken += 1;
        let state = step(state);
        self.nodes.push(Node { parent: run, first_child: ROOT, next_sibling: first_child, state, activity, taken: 0 });
        child
    }

    /// Continues `run` with each of `activities`, and notes each run on the way in `path`.
    #[inline(always)]
    pub(super) fn extend_all(
        &mut self,
        mut run: Run,
        activities: &[Activity],
        path: &mut [Run],
        step: impl Fn(State, Activity) -> State,
    ) {
        let known = self.nodes.len() as Run;
        let mut done = 0;
        while done < activities.len() && run < known {
            run = self.extend(run, activities[done], |state| step(state, activities[done]));
            path[done] = run;
            done += 1;
        }
        if done == activities.len() {
            return;
        }
        // Below a new node everything is new, so the rest is a chain that needs no look-up.
        let mut state = self.state(run);
        let first = &mut self.nodes[run as usize];
        (first.first_child, first.taken) = (run + 1, 1);
        self.nodes.extend(activities[done..].iter().zip(&mut path[done..]).map(|(&activity, noted)| {
            (state, run) = (step(state, activity), run + 1);
            *noted = run;
            Node { parent: run - 1, first_child: run + 1, next_sibling: ROOT, state, activity, taken: 1 }
        }));
        let last = &mut self.nodes[run as usize];
        (last.first_child, last.taken) = (ROOT, 0);
    }

    /// Records, once all runs are in, how many cases end with each.
    pub(super) fn count_cases(&mut self, complete_runs: impl Iterator<Item = (Run, u64)>, states: usize) {
        self.cases.clear();
        self.cases.resize(self.nodes.len(), 0);
        for (run, cases) in complete_runs {
            self.nodes[run as usize].taken += u16::from(self.cases[run as usize] == 0);
            self.cases[run as usize] += cases;
        }
        self.visits.clear();
        self.visits.resize(states, 0);
        // Most nodes are the only child of the node before, and hand their cases on in `carried`, not through memory.
        let (mut carried, mut taken) = (0, 0);
        let (cases, visits) = (&mut self.cases[..self.nodes.len()], &mut self.visits[..]);
        for (run, node) in self.nodes.iter().enumerate().rev() {
            carried += cases[run];
            cases[run] = carried;
            taken += u128::from(carried) * u128::from(node.taken);
            visits[node.state as usize] += carried;
            if node.parent as usize + 1 != run && run != ROOT as usize {
                cases[node.parent as usize] += std::mem::take(&mut carried);
            }
        }
        self.taken = taken;
    }

    /// Moves taken over moves enabled, summed over every prefix of every case.
    pub fn precision(&self, enabled: impl Fn(State) -> u32) -> f64 {
        let allowed = (0..).zip(&self.visits).map(|(state, &visits)| u128::from(visits) * u128::from(enabled(state)));
        self.taken as f64 / allowed.sum::<u128>() as f64
    }

    /// Every node but the root, parents first.
    pub fn runs(&self) -> std::ops::Range<Run> {
        1..self.nodes.len() as Run
    }

    /// The run without its last move.
    #[inline]
    pub fn parent(&self, run: Run) -> Run {
        self.nodes[run as usize].parent
    }

    /// The last move of a run other than the root.
    #[inline]
    pub fn activity(&self, run: Run) -> Activity {
        self.nodes[run as usize].activity
    }

    /// The state that a run reaches.
    #[inline]
    pub fn state(&self, run: Run) -> State {
        self.nodes[run as usize].state
    }

    /// The cases whose run starts with this one.
    #[inline]
    pub fn cases(&self, run: Run) -> u64 {
        self.cases[run as usize]
    }

    /// The moves of a run, in order.
    pub fn activities(&self, run: Run) -> Vec<Activity> {
        let path = std::iter::successors(Some(run), |&run| Some(self.parent(run))).take_while(|&run| run != ROOT);
        let mut activities: Vec<Activity> = path.map(|run| self.activity(run)).collect();
        activities.reverse();
        activities
    }
}
