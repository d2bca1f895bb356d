//! Stubborn sets (Valmari, 1990): concurrent transitions need to be tried in one order only.
//!
//! Nothing outside a stubborn set can enable or disable a member. So in any firing sequence that uses a member,
//! the first member used could have fired before all the rest.

use super::{IndexedNet, TransitionIndex};

/// One set at a time, in buffers that are reused.
pub struct Stubborn {
    is_member: Vec<bool>,
    members: Vec<TransitionIndex>,
}

impl Stubborn {
    pub fn new(net: &IndexedNet) -> Self {
        Self { is_member: vec![false; net.transitions.len()], members: Vec::new() }
    }

    /// Builds a set that holds `seeds`, for the `tokens` of each place, as if only `allowed` transitions could fire.
    pub fn grow(
        &mut self,
        net: &IndexedNet,
        tokens: &[u32],
        seeds: impl IntoIterator<Item = TransitionIndex>,
        allowed: impl Fn(TransitionIndex) -> bool,
    ) {
        self.members.drain(..).for_each(|member| self.is_member[member as usize] = false);
        seeds.into_iter().for_each(|seed| self.insert(seed));
        let mut next = 0;
        while let Some(&member) = self.members.get(next) {
            next += 1;
            let inputs = &net.arcs(member).inputs;
            let short = inputs.iter().filter(|&&(place, weight)| tokens[place as usize] < weight);
            let suppliers = short.map(|&(place, _)| &net.place(place).producers);
            let newcomers =
                |group: &[TransitionIndex]| group.iter().filter(|&&t| !self.contains(t) && allowed(t)).count();
            match suppliers.min_by_key(|group| if inputs.len() == 1 { 0 } else { newcomers(group) }) {
                Some(suppliers) => suppliers.iter().filter(|&&t| allowed(t)).for_each(|&t| self.insert(t)),
                None => {
                    let rivals = inputs.iter().flat_map(|&(place, _)| &net.place(place).consumers);
                    rivals.filter(|&&t| allowed(t)).for_each(|&t| self.insert(t));
                }
            }
        }
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    #[inline]
    pub fn contains(&self, transition: TransitionIndex) -> bool {
        self.is_member[transition as usize]
    }

    #[inline]
    fn insert(&mut self, transition: TransitionIndex) {
        if !std::mem::replace(&mut self.is_member[transition as usize], true) {
            self.members.push(transition);
        }
    }
}
