//! Making a machine sound and small without changing its language.

use super::{Branch, Edge, Machine, Outgoing, Place, Step};

impl Machine {
    /// The same language with no dead part and few edges, or `None` if the exit cannot be reached.
    /// A branch that cannot finish is left out of its block. Places are numbered breadth first, from the entry at 0.
    pub fn reduced(mut self) -> Option<Self> {
        loop {
            self.trim()?;
            let outgoing = self.outgoing();
            if self.simplify_blocks(&outgoing) || self.drop_implied_edges(&outgoing) || self.shorten(&outgoing) {
                continue;
            }
            // Each rule that looks at outgoing edges has a mirror image for incoming ones.
            let mut mirrored = self.clone();
            mirrored.mirror();
            mirrored.edges.sort_unstable();
            if !mirrored.shorten(&mirrored.outgoing()) {
                return Some(self);
            }
            mirrored.mirror();
            self = mirrored;
        }
    }

    fn shorten(&mut self, outgoing: &Outgoing) -> bool {
        let mut is_exit = vec![false; self.places];
        self.branches().for_each(|branch| is_exit[branch.exit as usize] = true);
        self.skip_passages(outgoing, &is_exit) || self.inherit_choices(outgoing, &is_exit)
    }

    fn mirror(&mut self) {
        self.edges.iter_mut().for_each(|edge| std::mem::swap(&mut edge.from, &mut edge.to));
        for branch in self.blocks.iter_mut().flatten().chain([&mut self.root]) {
            std::mem::swap(&mut branch.entry, &mut branch.exit);
        }
    }

    /// Keeps what lies on a path from an entry to its exit, renumbers it and sorts the edges.
    fn trim(&mut self) -> Option<()> {
        self.edges.retain(|edge| edge.step != Step::Silent || edge.from != edge.to);
        self.edges.sort_unstable();
        self.edges.dedup();
        let mut can_finish = vec![false; self.places];
        self.branches().for_each(|branch| can_finish[branch.exit as usize] = true);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for edge in self.edges.iter().rev() {
                changed |=
                    can_finish[edge.to as usize] && !std::mem::replace(&mut can_finish[edge.from as usize], true);
            }
        }
        can_finish[self.root.entry as usize].then_some(())?;

        let outgoing = self.outgoing();
        let (mut order, mut number) = (Vec::with_capacity(self.places), vec![Place::MAX; self.places]);
        let mut visit = |order: &mut Vec<Place>, place: Place| {
            if number[place as usize] == Place::MAX {
                number[place as usize] = order.len() as Place;
                order.push(place);
            }
        };
        visit(&mut order, self.root.entry);
        let (mut edges, mut blocks, mut next) = (Vec::with_capacity(self.edges.len()), Vec::new(), 0);
        while let Some(&place) = order.get(next) {
            for &(mut edge) in self.edges[outgoing.of(place)].iter().filter(|edge| can_finish[edge.to as usize]) {
                if let Step::Block(block) = edge.step {
                    let mut branches = std::mem::take(&mut self.blocks[block as usize]);
                    branches.retain(|branch| can_finish[branch.entry as usize]);
                    branches.iter().for_each(|branch| visit(&mut order, branch.entry));
                    edge.step = Step::Block(blocks.len() as u16);
                    blocks.push(branches);
                }
                visit(&mut order, edge.to);
                edges.push(edge);
            }
            next += 1;
        }
        (self.places, self.edges, self.blocks) = (order.len(), edges, blocks);
        self.rename(|place| number[place as usize]);
        self.edges.sort_unstable();
        Some(())
    }

    /// Drops empty branches, lifts a block that is a whole branch, and opens a block of fewer than two branches.
    fn simplify_blocks(&mut self, outgoing: &Outgoing) -> bool {
        for index in 0..self.edges.len() {
            let Edge { from, step: Step::Block(block), to } = self.edges[index] else { continue };
            let parts = |branch: &Branch| match self.edges[outgoing.of(branch.entry)] {
                [] => Vec::new(),
                [Edge { step: Step::Block(inner), to, .. }] if to == branch.exit && outgoing.of(to).is_empty() => {
                    self.blocks[inner as usize].clone()
                }
                _ => vec![*branch],
            };
            let branches: Vec<Branch> = self.blocks[block as usize].iter().flat_map(parts).collect();
            match branches[..] {
                [] => self.edges[index].step = Step::Silent,
                [only] => {
                    self.edges[index] = Edge { from, step: Step::Silent, to: only.entry };
                    self.connect(only.exit, Step::Silent, to);
                }
                _ if branches == self.blocks[block as usize] => continue,
                _ => self.blocks[block as usize] = branches,
            }
            return true;
        }
        false
    }

    /// Merges silent cycles, then drops each edge whose step is also reached, and left, through silent edges.
    fn drop_implied_edges(&mut self, outgoing: &Outgoing) -> bool {
        let reach = self.silent_reach(outgoing);
        let reaches = |from: Place, to: Place| reach.get(from as usize, to as usize);
        if self.edges.iter().any(|edge| edge.step == Step::Silent && reaches(edge.to, edge.from)) {
            self.rename(|place| (0..place).find(|&p| reaches(p, place) && reaches(place, p)).unwrap_or(place));
            return true;
        }
        let implied = |edge: &Edge| {
            let mut others = reach.row(edge.from as usize).flat_map(|place| {
                let edges = &self.edges[outgoing.of(place as Place)];
                edges[edges.partition_point(|e| e.step < edge.step)..].iter().take_while(|e| e.step == edge.step)
            });
            others.any(|other| other != edge && reaches(other.to, edge.to))
        };
        let needed: Vec<Edge> = self.edges.iter().copied().filter(|edge| !implied(edge)).collect();
        needed.len() < std::mem::replace(&mut self.edges, needed).len()
    }

    /// Removes places with one way out, where that way or every way in is silent.
    fn skip_passages(&mut self, outgoing: &Outgoing, is_exit: &[bool]) -> bool {
        let only_way_out = |place: Place| match self.edges[outgoing.of(place)] {
            [edge] if !is_exit[place as usize] => Some(edge),
            _ => None,
        };
        let onward = |place: Place| only_way_out(place).filter(|edge| edge.step == Step::Silent).map(|edge| edge.to);
        let places = 0..self.places as Place;
        if places.clone().any(|place| onward(place).is_some()) {
            let last = |place| std::iter::successors(Some(place), |&place| onward(place)).last().unwrap_or(place);
            let merged: Vec<Place> = places.map(last).collect();
            self.rename(|place| merged[place as usize]);
            return true;
        }

        let is_activity = |edge: &Edge| matches!(edge.step, Step::Activity(_));
        let mut shortcut: Vec<Option<Edge>> = places.map(|place| only_way_out(place).filter(is_activity)).collect();
        self.branches().for_each(|branch| shortcut[branch.entry as usize] = None);
        self.edges.iter().filter(|edge| edge.step != Step::Silent).for_each(|edge| shortcut[edge.to as usize] = None);
        for edge in &mut self.edges {
            if let Some(next) = shortcut[edge.to as usize] {
                *edge = Edge { from: edge.from, ..next };
            }
        }
        shortcut.iter().any(Option::is_some)
    }

    /// Where a place has all the edges of another, one silent edge to that other takes their place.
    fn inherit_choices(&mut self, outgoing: &Outgoing, is_exit: &[bool]) -> bool {
        let choices = |place: usize| &self.edges[outgoing.of(place as Place)];
        let offered =
            |by: &[Edge], edge: &Edge| by.binary_search_by_key(&(edge.step, edge.to), |e| (e.step, e.to)).is_ok();
        let fingerprints: Vec<u64> = (0..self.places).map(|place| fingerprint(choices(place))).collect();
        let donor = |heir: usize| {
            let own = choices(heir);
            let fits = |&donor: &usize| {
                let size = choices(donor).len();
                // Of two equal places only the later inherits, and then the two merge.
                let saves = if size == own.len() && !is_exit[heir] { donor < heir } else { size >= 2 && donor != heir };
                saves && !is_exit[donor] && choices(donor).iter().all(|edge| offered(own, edge))
            };
            let likely = (0..self.places).filter(|&donor| fingerprints[donor] & !fingerprints[heir] == 0);
            likely.filter(fits).max_by_key(|&donor| (choices(donor).len(), std::cmp::Reverse(donor)))
        };
        let donors: Vec<Option<usize>> = (0..self.places).map(donor).collect();
        if donors.iter().all(Option::is_none) {
            return false;
        }
        let inherited = |edge: &Edge| donors[edge.from as usize].is_some_and(|donor| offered(choices(donor), edge));
        self.edges = self.edges.iter().copied().filter(|edge| !inherited(edge)).collect();
        for (heir, donor) in donors.into_iter().enumerate() {
            if let Some(donor) = donor {
                self.connect(heir as Place, Step::Silent, donor as Place);
            }
        }
        true
    }
}

/// One bit for each step and target, so that most subset tests end after one instruction.
fn fingerprint(edges: &[Edge]) -> u64 {
    edges.iter().fold(0, |bits, edge| {
        let step = if let Step::Activity(activity) = edge.step { u32::from(activity) + 1 } else { 0 };
        bits | 1 << ((step << 16 ^ edge.to).wrapping_mul(0x9E37_79B1) >> 26)
    })
}
