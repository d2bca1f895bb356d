//! The generational loop that MoD-ProM and NSGA-II share.

use std::borrow::Cow;
use std::time::Instant;

use rayon::prelude::*;

use super::crowding::{self, survivors};
use super::hypervolume::hypervolume;
use super::operators::{crossed_and_mutated, dichotomous, tournament, two_others};
use super::sorting::{covers, front};
use crate::model::bits::Bits;
use crate::random::{Random, stream};
use crate::{Error, Monitor, Result};

/// The largest population.
pub const MAX_POPULATION: usize = 10_000;

/// How children are made and which of them stay.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operators {
    /// MoD-ProM: dichotomous differential evolution, where each child competes with its parent.
    Dichotomous,
    /// NSGA-II: binary tournament, uniform crossover and bit flips, where every child joins the population.
    Nsga2,
}

/// The options of a search.
#[derive(Debug, Clone, PartialEq)]
pub struct Settings {
    /// How children are made.
    pub operators: Operators,
    /// The children of each iteration, and by default also the members that survive it.
    pub population: usize,
    /// The chance that a child takes a bit on which its two mates agree.
    pub cr1: f64,
    /// The chance that a child tosses a coin for a bit on which they differ.
    pub cr2: f64,
    /// The most iterations.
    pub iterations: usize,
    /// The iterations without a change of the front after which the search stops.
    pub patience: usize,
    /// Decides every random choice.
    pub seed: u64,
    /// The seconds after which no further iteration starts.
    pub time_limit: Option<f64>,
}

impl Default for Settings {
    fn default() -> Self {
        let operators = Operators::Dichotomous;
        Self {
            operators,
            population: 100,
            cr1: 0.2,
            cr2: 0.5,
            iterations: 100,
            patience: 10,
            seed: 0,
            time_limit: None,
        }
    }
}

impl Settings {
    /// Fails on the first option that is out of range.
    pub fn validate(&self) -> Result<()> {
        let require = |holds: bool, name: &str, range: &str, value: &dyn std::fmt::Display| {
            if holds { Ok(()) } else { Err(Error::Option(format!("{name} must be {range}, not {value}"))) }
        };
        let populations = format!("between 3 and {MAX_POPULATION}");
        require((3..=MAX_POPULATION).contains(&self.population), "population", &populations, &self.population)?;
        require((0.0..=1.0).contains(&self.cr1), "cr1", "between 0 and 1", &self.cr1)?;
        require((0.0..=1.0).contains(&self.cr2), "cr2", "between 0 and 1", &self.cr2)?;
        require(self.patience >= 1, "patience", "at least 1", &self.patience)?;
        self.time_limit.map_or(Ok(()), |limit| require(limit > 0.0, "the time limit", "more than 0 seconds", &limit))
    }
}

/// The members that make one child.
#[derive(Debug, Clone, Copy)]
pub struct Family<A> {
    /// Whose bits the child starts from.
    pub parent: usize,
    /// Whose bits it may take.
    pub mates: [usize; 2],
    /// What the parent was chosen for.
    pub aim: A,
}

/// What is known while one child is made.
pub struct Birth<'a, I, A = ()> {
    /// The number of the iteration, from 1.
    pub iteration: u64,
    /// The population so far.
    pub members: &'a [I],
    /// See [`Family::aim`].
    pub aim: A,
    /// The child's own random stream.
    pub random: Random,
    /// How many individuals were scored for it, if that is not one.
    pub evaluations: u64,
    /// Says when to stop.
    pub monitor: &'a Monitor,
}

/// What is searched for, with `M` objectives that are all maximised.
pub trait Problem<const M: usize>: Sync + Sized {
    /// A scored candidate.
    type Individual: Send + Sync;
    /// See [`Family::aim`].
    type Aim: Default;

    /// The first individuals: at least one, and any number beyond the population are cut back.
    /// Random streams below 2³² are free for this.
    fn start(&self, settings: &Settings, monitor: &Monitor) -> Result<Vec<Self::Individual>>;

    /// The bits of `mate`, laid out as those of `parent` are. A parent's own bits are `bits(parent, parent)`.
    fn bits<'a>(&self, mate: &'a Self::Individual, parent: &Self::Individual) -> Cow<'a, Bits>;

    /// Repairs and scores the child of `parent` that has these bits. Gives it, or what a local search made of it.
    fn develop(
        &self,
        parent: &Self::Individual,
        bits: Bits,
        birth: &mut Birth<Self::Individual, Self::Aim>,
    ) -> Result<Vec<Self::Individual>>;

    /// Who makes the next child. By default the operators choose, and MoD-ProM's child competes with its parent.
    /// The children of a family that is chosen here all join the members, and [`Problem::survivors`] decides.
    fn family(&self, _members: &[Self::Individual], _random: &mut Random) -> Option<Family<Self::Aim>> {
        None
    }

    /// The ascending indices of the members that stay after an iteration.
    fn survivors(&self, members: &[Self::Individual], population: usize) -> Vec<usize> {
        if members.len() > population {
            survivors(&points(self, members), population)
        } else {
            (0..members.len()).collect()
        }
    }

    /// The scores of an individual.
    fn objectives(&self, individual: &Self::Individual) -> [f64; M];

    /// The worst corner of the hypervolume in the history.
    fn reference(&self) -> [f64; M];

    /// The fewest children that are worth handing to another thread.
    fn children_per_task(&self) -> usize {
        1
    }
}

/// The front after one iteration. The first row of a history describes the starting individuals.
#[derive(Debug, Clone, PartialEq)]
pub struct Iteration<const M: usize> {
    /// The hypervolume of the front.
    pub hypervolume: f64,
    /// The distinct points on the front.
    pub front_size: usize,
    /// The individuals scored so far.
    pub evaluations: u64,
    /// The best value of each objective.
    pub best: [f64; M],
}

impl<const M: usize> Iteration<M> {
    fn of(front: &[[f64; M]], reference: &[f64; M], evaluations: u64) -> Self {
        let best = std::array::from_fn(|k| front.iter().map(|point| point[k]).fold(f64::NEG_INFINITY, f64::max));
        Self { hypervolume: hypervolume(front, reference), front_size: front.len(), evaluations, best }
    }
}

/// The result of a search.
#[derive(Debug, Clone)]
pub struct Evolved<I, const M: usize> {
    /// One individual for each non-dominated point, best first by the first objective.
    pub front: Vec<I>,
    /// One row for the start, and one for each iteration.
    pub history: Vec<Iteration<M>>,
}

/// Evolves a Pareto front. The result depends on the seed, and not on the number of threads.
pub fn evolve<const M: usize, P: Problem<M>>(
    problem: &P,
    settings: &Settings,
    monitor: &Monitor,
) -> Result<Evolved<P::Individual, M>> {
    settings.validate()?;
    let started = Instant::now();
    let mut members = problem.start(settings, monitor)?;
    let mut evaluations = members.len() as u64;
    let (mut history, mut last_front, mut unchanged) = (Vec::new(), Vec::new(), 0);
    monitor.begin(settings.iterations as u64);
    loop {
        let kept = problem.survivors(&members, settings.population);
        members = picked(members, &kept);
        let points = points(problem, &members);
        let leaders = front(&points);
        let front: Vec<[f64; M]> = leaders.iter().map(|&leader| points[leader]).collect();
        history.push(Iteration::of(&front, &problem.reference(), evaluations));
        unchanged = if front == last_front { unchanged + 1 } else { 0 };
        last_front = front;

        let out_of_time = settings.time_limit.is_some_and(|limit| started.elapsed().as_secs_f64() >= limit);
        if history.len() > settings.iterations || unchanged >= settings.patience || out_of_time {
            return Ok(Evolved { front: picked(members, &leaders), history });
        }
        for brood in breed(problem, settings, &members, &points, history.len() as u64, monitor)? {
            evaluations += brood.evaluations;
            for child in brood.children {
                let point = problem.objectives(&child);
                match brood.rival {
                    Some(parent) if covers(&point, &points[parent]) => members[parent] = child,
                    Some(parent) if covers(&points[parent], &point) => {}
                    _ => members.push(child),
                }
            }
        }
        monitor.advance(1);
    }
}

struct Brood<I> {
    /// The member that a child competes with.
    rival: Option<usize>,
    children: Vec<I>,
    evaluations: u64,
}

fn breed<const M: usize, P: Problem<M>>(
    problem: &P,
    settings: &Settings,
    members: &[P::Individual],
    points: &[[f64; M]],
    iteration: u64,
    monitor: &Monitor,
) -> Result<Vec<Brood<P::Individual>>> {
    let standings = std::sync::OnceLock::new();
    let published_family = |index: usize, random: &mut Random| {
        let (parent, mates) = match settings.operators {
            Operators::Dichotomous => (index, two_others(index, members.len(), random)),
            Operators::Nsga2 => {
                let [parent, mate] =
                    [(); 2].map(|()| tournament(standings.get_or_init(|| crowding::standings(points)), random));
                (parent, [mate; 2])
            }
        };
        Family { parent, mates, aim: P::Aim::default() }
    };
    let brood = |index: usize| {
        monitor.check()?;
        let mut random = stream(settings.seed, iteration << 32 | index as u64);
        let chosen = problem.family(members, &mut random);
        let rival = (chosen.is_none() && settings.operators == Operators::Dichotomous).then_some(index % members.len());
        let family = chosen.unwrap_or_else(|| published_family(index % members.len(), &mut random));
        let parent = &members[family.parent];
        let (own, first) = (problem.bits(parent, parent), problem.bits(&members[family.mates[0]], parent));
        let bits = match settings.operators {
            Operators::Dichotomous => {
                let second = problem.bits(&members[family.mates[1]], parent);
                dichotomous(&own, [&first, &second], settings.cr1, settings.cr2, &mut random)
            }
            Operators::Nsga2 => crossed_and_mutated(&own, &first, &mut random),
        };
        let mut birth = Birth { iteration, members, aim: family.aim, random, evaluations: 1, monitor };
        let children = problem.develop(parent, bits, &mut birth)?;
        Ok(Brood { rival, children, evaluations: birth.evaluations })
    };
    (0..settings.population).into_par_iter().with_min_len(problem.children_per_task()).map(brood).collect()
}

fn points<const M: usize, P: Problem<M>>(problem: &P, members: &[P::Individual]) -> Vec<[f64; M]> {
    members.iter().map(|member| problem.objectives(member)).collect()
}

/// The items at `indices`, in that order.
fn picked<T>(items: Vec<T>, indices: &[usize]) -> Vec<T> {
    let mut items: Vec<Option<T>> = items.into_iter().map(Some).collect();
    indices.iter().filter_map(|&index| items[index].take()).collect()
}
