//! The search as published: causality matrices that are judged by completeness and generalization.

mod measures;
mod penalty;

use std::borrow::Cow;

pub use measures::{Measures, Scores};
use rand::RngExt;
use rayon::prelude::*;

use crate::evolution::{Birth, Evolved, Problem, Settings, evolve};
use crate::log::Variants;
use crate::model::bits::Bits;
use crate::model::matrix::Matrix;
use crate::random::stream;
use crate::{Monitor, Result};

/// Roughly the bits that one thread should score before it pays to share the work.
const BITS_PER_TASK: usize = 20_000;

/// A member of the front.
pub struct PaperModel {
    /// The matrix as it evolved.
    pub matrix: Matrix,
    /// The paper's measures of that matrix.
    pub scores: Scores,
}

/// Evolves a front of matrices, the most complete first.
pub fn search(log: &Variants, settings: &Settings, penalty: bool, monitor: &Monitor) -> Result<Evolved<PaperModel, 2>> {
    let problem = PaperProblem { measures: Measures::new(log, penalty)?, penalty };
    let Evolved { front, history } = evolve(&problem, settings, monitor)?;
    let model = |candidate: &Candidate| {
        let matrix = problem.measures.matrix(&candidate.genome);
        PaperModel { scores: problem.measures.scores(&matrix), matrix }
    };
    Ok(Evolved { front: front.iter().map(model).collect(), history })
}

struct PaperProblem<'a> {
    measures: Measures<'a>,
    penalty: bool,
}

#[derive(Clone)]
struct Candidate {
    genome: Bits,
    objectives: [f64; 2],
}

impl PaperProblem<'_> {
    fn scored(&self, genome: Bits) -> Candidate {
        Candidate { objectives: self.measures.objectives(&genome), genome }
    }
}

impl Problem<2> for PaperProblem<'_> {
    type Individual = Candidate;
    type Aim = ();

    fn start(&self, settings: &Settings, monitor: &Monitor) -> Result<Vec<Candidate>> {
        let pairs = self.measures.pairs();
        let candidate = |index: usize| {
            monitor.check()?;
            let mut random = stream(settings.seed, index as u64);
            Ok(self.scored(Bits::from_fn(pairs.len(), |pair| random.random::<f64>() < pairs[pair].dependency())))
        };
        (0..settings.population).into_par_iter().with_min_len(self.children_per_task()).map(candidate).collect()
    }

    fn bits<'a>(&self, mate: &'a Candidate, _: &Candidate) -> Cow<'a, Bits> {
        Cow::Borrowed(&mate.genome)
    }

    fn develop(&self, _: &Candidate, bits: Bits, _: &mut Birth<Candidate>) -> Result<Vec<Candidate>> {
        Ok(vec![self.scored(bits)])
    }

    fn objectives(&self, candidate: &Candidate) -> [f64; 2] {
        candidate.objectives
    }

    fn reference(&self) -> [f64; 2] {
        [0.0; 2]
    }

    fn children_per_task(&self) -> usize {
        if self.penalty { 1 } else { BITS_PER_TASK.div_ceil(self.measures.pairs().len().max(1)) }
    }
}
