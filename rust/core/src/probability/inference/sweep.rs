//! A circuit run over many rows, in vector lanes and on all threads, with the same bits on any number of them.

use std::ops::Range;

use rayon::prelude::*;
use smallvec::SmallVec;

use super::circuit::Circuit;
use super::number::{Differentiable, LANES, Number, SAFE_MINIMUM, Vector, Wide};
use super::pass::Pass;
use crate::probability::{Rows, State};
use crate::{Monitor, Result, random};

/// Rows are cut into chunks by their number alone, so that counts are always added up in the same order.
const MAX_CHUNKS: usize = 64;
/// Less work than this, in terms, is not worth waking another thread for.
const TERMS_PER_THREAD: usize = 200_000;
/// The most draws for one row. It is a power of two, so that the weights of the draws add up exactly.
const MAX_DRAWS: usize = 8;

/// What a sweep finds besides the probability of each row.
#[derive(Clone, Copy)]
pub enum Goal<'a> {
    /// The posterior of each state of these nodes, of which there may be none.
    Marginals(&'a [usize]),
    /// How often each parameter is expected to be used.
    Counts,
    /// Complete rows, drawn from the posterior of each row with this seed.
    Completions(u64),
}

/// The result of a sweep. An impossible row adds no counts and no completions.
#[derive(Default)]
pub struct Swept {
    /// The natural logarithm of the probability of each row.
    pub log_evidence: Vec<f64>,
    pub counts: Vec<f64>,
    pub completions: Vec<State>,
    pub completion_weights: Vec<f64>,
}

/// Runs `circuit`, with these `parameters` of its network, on all `rows`. Marginals go to the start of `columns`,
/// of which there is one for each state that is asked for. They hold zeros, and an impossible row leaves it so.
pub fn sweep(
    circuit: &Circuit,
    parameters: &[f64],
    rows: &Rows,
    goal: Goal,
    columns: &mut [&mut [f64]],
    monitor: &Monitor,
) -> Result<Swept> {
    let shape = &circuit.shape;
    let smallest =
        |node| parameters[shape.table(node)].iter().fold(1.0, |low, &p| if p > 0.0 { p.min(low) } else { low });
    let may_underflow = (0..shape.nodes()).map(smallest).product::<f64>() < 2.0 * SAFE_MINIMUM;
    let job = Job { circuit, parameters, rows, goal, may_underflow, monitor };
    if rows.len() > 2 && job.workers_that_fit::<Vector>() > 0 {
        job.run::<Vector>(columns)
    } else {
        job.run::<f64>(columns)
    }
}

struct Job<'a> {
    circuit: &'a Circuit,
    parameters: &'a [f64],
    rows: &'a Rows,
    goal: Goal<'a>,
    /// Whether a possible row can be too improbable for plain numbers. If not, a row that seems so is impossible.
    may_underflow: bool,
    monitor: &'a Monitor,
}

/// The part of a result that belongs to some consecutive rows.
struct Chunk<'a> {
    first_row: usize,
    log_evidence: &'a mut [f64],
    marginals: Vec<&'a mut [f64]>,
    rest: Swept,
}

impl Job<'_> {
    fn workers_that_fit<N>(&self) -> usize {
        let recorded = size_of_val(&self.circuit.terms[..]) + size_of_val(&self.circuit.bounds[..]);
        let fallback = if self.may_underflow { size_of::<Wide>() } else { 0 };
        let per_worker = 2 * (size_of::<N>() + fallback) * self.circuit.slots();
        self.circuit.shape.memory_limit().saturating_sub(recorded) / per_worker
    }

    fn run<N: Differentiable>(&self, columns: &mut [&mut [f64]]) -> Result<Swept> {
        let rows = self.rows.len();
        let count_entries = if let Goal::Counts = self.goal { self.parameters.len() } else { 0 };
        let most_chunks = (self.circuit.shape.memory_limit() / 64 / count_entries.max(1)).clamp(1, MAX_CHUNKS);
        let least_rows = if count_entries > 0 { 8 * N::LANES } else { N::LANES };
        let chunk_rows = rows.div_ceil(most_chunks).next_multiple_of(least_rows).max(least_rows);

        let mut log_evidence = vec![0.0; rows];
        let mut columns: Vec<_> = columns.iter_mut().map(|column| column.chunks_mut(chunk_rows)).collect();
        let mut chunks: Vec<Chunk> = (log_evidence.chunks_mut(chunk_rows).enumerate())
            .map(|(index, log_evidence)| Chunk {
                first_row: index * chunk_rows,
                log_evidence,
                marginals: columns.iter_mut().flat_map(Iterator::next).collect(),
                rest: Swept { counts: vec![0.0; count_entries], ..Swept::default() },
            })
            .collect();
        let worthwhile = rows * self.circuit.terms.len() / TERMS_PER_THREAD;
        let workers = rayon::current_num_threads().min(self.workers_that_fit::<N>()).min(worthwhile).max(1);
        let share = chunks.len().div_ceil(workers).max(1);
        chunks.par_chunks_mut(share).try_for_each(|chunks| self.work::<N>(chunks))?;

        let mut all = Swept { counts: vec![0.0; count_entries], ..Swept::default() };
        for Chunk { rest, .. } in chunks {
            all.counts.iter_mut().zip(rest.counts).for_each(|(total, count)| *total += count);
            all.completions.extend(rest.completions);
            all.completion_weights.extend(rest.completion_weights);
        }
        Ok(Swept { log_evidence, ..all })
    }

    fn work<N: Differentiable>(&self, chunks: &mut [Chunk]) -> Result<()> {
        let mut pass = Pass::<N>::new(self.circuit, self.parameters);
        let mut fallback = None::<Pass<Wide>>;
        for chunk in chunks {
            let end = chunk.first_row + chunk.log_evidence.len();
            for first in (chunk.first_row..end).step_by(N::LANES) {
                let unreliable = self.visit(&mut pass, first..end.min(first + N::LANES), chunk)?;
                for row in unreliable.into_iter().filter(|_| self.may_underflow) {
                    let fallback = fallback.get_or_insert_with(|| Pass::new(self.circuit, self.parameters));
                    self.visit(fallback, row..row + 1, chunk)?;
                }
            }
            if let Goal::Counts = self.goal {
                pass.drain_counts(&mut chunk.rest.counts);
                fallback.iter_mut().for_each(|fallback| fallback.drain_counts(&mut chunk.rest.counts));
            }
        }
        Ok(())
    }

    /// Answers at most one row a lane. Returns those that came out as zero or too close to it, marked impossible.
    fn visit<N: Differentiable>(
        &self,
        pass: &mut Pass<N>,
        rows: Range<usize>,
        chunk: &mut Chunk,
    ) -> Result<Vec<usize>> {
        self.monitor.check()?;
        let lanes = (0..N::LANES).map(|lane| self.rows.row((rows.start + lane).min(rows.end - 1)));
        let evidence = pass.forward(&lanes.collect::<SmallVec<[_; LANES]>>(), self.monitor)?;
        let weights = &self.rows.weights()[rows.clone()];
        if (0..rows.len()).any(|lane| evidence.is_reliable(lane)) {
            match self.goal {
                Goal::Marginals([]) | Goal::Completions(_) => {}
                Goal::Marginals(nodes) => {
                    pass.backward(N::splat(1.0), self.monitor)?;
                    pass.write_marginals(
                        nodes,
                        &mut chunk.marginals,
                        rows.start - chunk.first_row..rows.end - chunk.first_row,
                    );
                }
                Goal::Counts => pass.backward(N::from_lanes(|l| *weights.get(l).unwrap_or(&0.0)), self.monitor)?,
            }
        }
        let mut unreliable = Vec::new();
        for (lane, row) in rows.enumerate() {
            let index = row - chunk.first_row;
            if !evidence.is_reliable(lane) {
                chunk.log_evidence[index] = f64::NEG_INFINITY;
                unreliable.push(row);
                continue;
            }
            chunk.log_evidence[index] = evidence.lane(lane).ln().min(0.0);
            if let Goal::Completions(seed) = self.goal {
                self.complete(pass, lane, row, seed, &mut chunk.rest);
            }
        }
        Ok(unreliable)
    }

    fn complete<N: Number>(&self, pass: &Pass<N>, lane: usize, row: usize, seed: u64, into: &mut Swept) {
        let (weight, mut random) = (self.rows.weights()[row], random::stream(seed, row as u64));
        // More draws than cases would pass off a guess as many observations of it.
        let draws = 1 << (weight as usize).clamp(1, MAX_DRAWS).ilog2();
        for _ in 0..draws {
            let start = into.completions.len();
            into.completions.extend_from_slice(self.rows.row(row));
            pass.draw(lane, &mut into.completions[start..], &mut random);
            into.completion_weights.push(weight / f64::from(draws));
        }
    }
}
