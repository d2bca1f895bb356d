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
}

impl Default for RunTrie {
    fn default() -> Self {
        Self { nodes: vec![Node::default()], cases: Vec::new() }
    }
}

impl RunTrie {
    /// Leaves only the root, in state 0.
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.nodes.push(Node::default());
    }

    /// The run that continues `run` with `activity`. If it is new, `step` says where that leads from the given state.
    #[inline(always)]
    pub fn extend(&mut self, run: Run, activity: Activity, step: impl FnOnce(State) -> State) -> Run {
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
    pub fn count_cases(&mut self, complete_runs: impl Iterator<Item = (Run, u64)>) {
        self.cases.clear();
        self.cases.resize(self.nodes.len(), 0);
        for (run, cases) in complete_runs {
            self.nodes[run as usize].taken += u16::from(self.cases[run as usize] == 0);
            self.cases[run as usize] += cases;
        }
        for (run, node) in self.nodes.iter().enumerate().skip(1).rev() {
            self.cases[node.parent as usize] += self.cases[run];
        }
    }

    /// Moves taken over moves enabled, summed over every prefix of every case.
    pub fn precision(&self, enabled: impl Fn(State) -> u32) -> f64 {
        let (mut taken, mut allowed) = (0, 0);
        for (node, cases) in self.nodes.iter().zip(&self.cases) {
            taken += cases * u64::from(node.taken);
            allowed += cases * u64::from(enabled(node.state));
        }
        taken as f64 / allowed as f64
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
