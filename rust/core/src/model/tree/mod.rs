//! Process trees: models that are sound because they are built from nested blocks.

use super::machine::{Machine, Place, Step};
use super::net::PetriNet;
use crate::log::Activity;

/// A block-structured model. Build operators with the functions below, which simplify as they go.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum ProcessTree {
    /// Nothing happens.
    Silent,
    /// One event.
    Activity(Activity),
    /// Each child in turn.
    Sequence(Vec<ProcessTree>),
    /// Exactly one child.
    Choice(Vec<ProcessTree>),
    /// Every child, interleaved freely.
    Parallel(Vec<ProcessTree>),
    /// The body, then any number of times the way back and the body again.
    Loop(Box<[ProcessTree; 2]>),
}

impl ProcessTree {
    /// Each of `children` in turn.
    pub fn sequence(children: Vec<Self>) -> Self {
        let flat = children.into_iter().flat_map(|child| match child {
            Self::Silent => Vec::new(),
            Self::Sequence(inner) => inner,
            other => vec![other],
        });
        Self::unless_trivial(Self::Sequence, flat.collect())
    }

    /// Exactly one of `children`.
    pub fn choice(children: Vec<Self>) -> Self {
        let flat = children.into_iter().flat_map(|child| match child {
            Self::Choice(inner) => inner,
            other => vec![other],
        });
        let (skips, mut options): (Vec<Self>, Vec<Self>) = flat.partition(|option| *option == Self::Silent);
        if !skips.is_empty() && !options.iter().any(Self::may_be_empty) {
            // "Nothing, or X at least once" is "X any number of times", which needs fewer arcs.
            let repeated = options.iter_mut().find_map(|option| match option {
                Self::Loop(parts) if parts[1] == Self::Silent => Some(parts),
                _ => None,
            });
            match repeated {
                Some(parts) => parts.swap(0, 1),
                None => options.push(Self::Silent),
            }
        }
        Self::unless_trivial(Self::Choice, options)
    }

    /// All of `children`, interleaved freely.
    pub fn parallel(children: Vec<Self>) -> Self {
        let flat = children.into_iter().flat_map(|child| match child {
            Self::Silent => Vec::new(),
            Self::Parallel(inner) => inner,
            other => vec![other],
        });
        // Branches that allow their activities in any order and number are one such branch.
        let (flowers, mut branches): (Vec<Self>, Vec<Self>) = flat.partition(Self::is_flower);
        if !flowers.is_empty() {
            branches.push(Self::looped(Self::Silent, Self::choice(flowers)));
        }
        Self::unless_trivial(Self::Parallel, branches)
    }

    /// `body`, then any number of times `back` and `body` again.
    pub fn looped(body: Self, back: Self) -> Self {
        let may_be_empty = body.may_be_empty();
        let repeats_freely = back == Self::Silent || body == Self::Silent || may_be_empty && back.may_be_empty();
        if !repeats_freely {
            return Self::Loop(Box::new([body, back]));
        }
        let mut rounds = Vec::new();
        [body, back].into_iter().for_each(|part| part.split_into_rounds(&mut rounds));
        match Self::unless_trivial(Self::Choice, rounds) {
            Self::Silent => Self::Silent,
            round if may_be_empty => Self::Loop(Box::new([Self::Silent, round])),
            round => Self::Loop(Box::new([round, Self::Silent])),
        }
    }

    /// The children, in order.
    pub fn children(&self) -> &[Self] {
        match self {
            Self::Silent | Self::Activity(_) => &[],
            Self::Sequence(children) | Self::Choice(children) | Self::Parallel(children) => children,
            Self::Loop(parts) => &parts[..],
        }
    }

    /// Whether the empty trace is a complete run.
    pub fn may_be_empty(&self) -> bool {
        match self {
            Self::Silent => true,
            Self::Activity(_) => false,
            Self::Sequence(children) | Self::Parallel(children) => children.iter().all(Self::may_be_empty),
            Self::Choice(children) => children.iter().any(Self::may_be_empty),
            Self::Loop(parts) => parts[0].may_be_empty(),
        }
    }

    /// A small sound workflow net with the same language. `names` gives the label of each activity code.
    pub fn to_net(&self, names: &[String]) -> PetriNet {
        self.to_machine().net(names)
    }

    /// The reduced machine with the same language.
    pub fn to_machine(&self) -> Machine {
        let mut machine = Machine::default();
        let root = machine.root;
        self.draw(&mut machine, root.entry, root.exit);
        machine.reduced().expect("every tree has a complete run")
    }

    /// The usual notation: `->` for sequence, `X` for choice, `+` for parallel, `*` for loop and `tau` for silence.
    pub fn to_text(&self, names: &[String]) -> String {
        let operator = match self {
            Self::Silent => return "tau".into(),
            Self::Activity(code) => {
                return format!("'{}'", names[*code as usize].replace('\\', r"\\").replace('\'', r"\'"));
            }
            Self::Sequence(_) => "->",
            Self::Choice(_) => "X",
            Self::Parallel(_) => "+",
            Self::Loop(_) => "*",
        };
        format!(
            "{operator}({})",
            self.children().iter().map(|child| child.to_text(names)).collect::<Vec<_>>().join(", ")
        )
    }

    /// Adds the edges that take a token from `from` to `to`. None leads back into `from` or out of `to`.
    fn draw(&self, machine: &mut Machine, from: Place, to: Place) {
        match self {
            Self::Silent => machine.connect(from, Step::Silent, to),
            Self::Activity(activity) => machine.connect(from, Step::Activity(*activity), to),
            Self::Choice(children) => children.iter().for_each(|child| child.draw(machine, from, to)),
            Self::Sequence(children) => {
                let mut before = from;
                for (index, child) in children.iter().enumerate() {
                    let after = if index + 1 == children.len() { to } else { machine.add_place() };
                    child.draw(machine, before, after);
                    before = after;
                }
            }
            Self::Parallel(children) => {
                let (block, branches) = machine.add_block(children.len());
                machine.connect(from, block, to);
                children
                    .iter()
                    .zip(branches)
                    .for_each(|(child, branch)| child.draw(machine, branch.entry, branch.exit));
            }
            Self::Loop(parts) => {
                let (start, end) = (machine.add_place(), machine.add_place());
                machine.connect(from, Step::Silent, start);
                parts[0].draw(machine, start, end);
                parts[1].draw(machine, end, start);
                machine.connect(end, Step::Silent, to);
            }
        }
    }

    fn unless_trivial(operator: fn(Vec<Self>) -> Self, mut children: Vec<Self>) -> Self {
        if children.len() > 1 { operator(children) } else { children.pop().unwrap_or(Self::Silent) }
    }

    fn is_flower(&self) -> bool {
        matches!(self, Self::Loop(parts) if parts[0] == Self::Silent && parts[1].emits_each_activity_alone())
    }

    /// Whether each of its activities is a complete run by itself.
    fn emits_each_activity_alone(&self) -> bool {
        let children = self.children();
        let others_can_stand_back = match self {
            Self::Silent | Self::Activity(_) | Self::Choice(_) => true,
            Self::Loop(parts) => parts[1] == Self::Silent || parts[0].may_be_empty(),
            Self::Sequence(_) | Self::Parallel(_) => self.may_be_empty(),
        };
        others_can_stand_back && children.iter().all(Self::emits_each_activity_alone)
    }

    /// Adds the smallest pieces that, repeated in any order, give the same traces as repeating this tree.
    fn split_into_rounds(self, rounds: &mut Vec<Self>) {
        let pieces = match self {
            Self::Silent => Vec::new(),
            Self::Choice(children) => children,
            Self::Loop(parts) if parts[1] == Self::Silent || parts[0].may_be_empty() => Vec::from(*parts),
            Self::Sequence(children) if self.may_be_empty() => children,
            Self::Parallel(children) if self.emits_each_activity_alone() => children,
            whole => return rounds.push(whole),
        };
        pieces.into_iter().for_each(|piece| piece.split_into_rounds(rounds));
    }
}

#[cfg(test)]
mod tests;
