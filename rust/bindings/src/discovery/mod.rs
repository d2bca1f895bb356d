//! `procmine._core.discovery`: the search and the other miners.

mod classic;
mod evolution;
mod settings;

use procmine_core::conformance::{Budget, score};
use procmine_core::discovery::paper::{self, Measures, Scores};
use procmine_core::discovery::{causality, notation, replay};
use procmine_core::evolution::Iteration;
use procmine_core::model::matrix::Matrix;
use pyo3::prelude::*;
use rayon::prelude::*;
use settings::Settings;

use crate::boundary::{guarded, run};
use crate::net::Net;
use crate::variants::Variants;

/// The arcs of a matrix, as pairs of activity codes.
type Arcs = Vec<(usize, usize)>;
/// A matrix and its four measures.
type PaperRow = (Arcs, [f64; 4]);
/// A net, its fitness and its precision.
type ScoredRow = (Net, f64, f64);
/// For each iteration: evaluations, front size, hypervolume and the best of each objective.
type History<const M: usize> = Vec<(u64, usize, f64, [f64; M])>;

#[pyfunction]
fn search_replay(
    py: Python<'_>,
    log: &Variants,
    settings: &Settings,
    progress: Option<Py<PyAny>>,
) -> PyResult<(Vec<ScoredRow>, History<3>)> {
    run(py, progress.as_ref(), |monitor| {
        let outcome = replay::search(&log.0, &settings.0, monitor)?;
        Ok((outcome.models.into_iter().map(scored_row).collect(), history_rows(outcome.history)))
    })
}

#[pyfunction]
fn models_of_matrices(py: Python<'_>, log: &Variants, matrices: Vec<Arcs>) -> PyResult<Vec<ScoredRow>> {
    run(py, None, |monitor| {
        let matrices = matrices.into_par_iter().map(|arcs| Matrix::from_arcs(log.0.activities().len(), arcs));
        matrices.map(|matrix| replay::model_of_matrix(&log.0, &matrix, monitor).map(scored_row)).collect()
    })
}

#[pyfunction]
fn search_paper(
    py: Python<'_>,
    log: &Variants,
    settings: &Settings,
    penalty: bool,
    progress: Option<Py<PyAny>>,
) -> PyResult<(Vec<PaperRow>, History<2>)> {
    run(py, progress.as_ref(), |monitor| {
        let outcome = paper::search(&log.0, &settings.0, penalty, monitor)?;
        let rows = outcome.front.into_iter().map(|m| (m.matrix.arcs().collect(), scores_row(m.scores)));
        Ok((rows.collect(), history_rows(outcome.history)))
    })
}

#[pyfunction]
fn paper_scores(py: Python<'_>, log: &Variants, arcs: Arcs, penalty: bool) -> PyResult<[f64; 4]> {
    run(py, None, |_| {
        let matrix = Matrix::from_arcs(log.0.activities().len(), arcs);
        Ok(scores_row(Measures::new(&log.0, penalty)?.scores(&matrix)))
    })
}

#[pyfunction]
fn dependencies(py: Python<'_>, log: &Variants) -> PyResult<Vec<(usize, usize, u64, f64)>> {
    run(py, None, |_| {
        Ok(Measures::new(&log.0, false)?.pairs().iter().map(|p| (p.from, p.to, p.count, p.dependency())).collect())
    })
}

#[pyfunction]
fn score_nets(
    py: Python<'_>,
    log: &Variants,
    nets: Vec<Bound<'_, Net>>,
    progress: Option<Py<PyAny>>,
) -> PyResult<Vec<(f64, f64)>> {
    let nets: Vec<&Net> = nets.iter().map(Bound::get).collect();
    run(py, progress.as_ref(), |monitor| {
        monitor.begin((nets.len() * log.0.len()) as u64);
        let scores = |net: &&Net| score(&log.0, &net.0, Budget::default(), monitor).map(|s| (s.fitness, s.precision));
        nets.par_iter().map(scores).collect()
    })
}

#[pyfunction]
fn mutant(py: Python<'_>, log: &Variants, flips: Vec<usize>) -> PyResult<Option<Net>> {
    run(py, None, |monitor| Ok(replay::mutant(&log.0, &flips, monitor)?.map(Net)))
}

#[pyfunction]
fn causal_arcs(net: &Net) -> PyResult<Arcs> {
    guarded(|| Ok(causality::causal_matrix(&net.0).arcs().collect()))
}

#[pyfunction]
fn write_nets(nets: Vec<PyRef<'_, Net>>, activities: Vec<String>) -> PyResult<Vec<String>> {
    guarded(|| Ok(nets.iter().map(|net| notation::write(&net.0, &activities)).collect()))
}

#[pyfunction]
fn read_nets(py: Python<'_>, lines: Vec<String>, activities: Vec<String>) -> PyResult<Vec<Net>> {
    run(py, None, |monitor| {
        lines.iter().map(|line| monitor.check().and_then(|()| notation::read(line, &activities)).map(Net)).collect()
    })
}

fn scored_row(model: replay::Scored) -> ScoredRow {
    (Net(model.net), model.fitness, model.precision)
}

fn scores_row(scores: Scores) -> [f64; 4] {
    [scores.completeness, scores.generalization, scores.preciseness, scores.simplicity]
}

fn history_rows<const M: usize>(history: Vec<Iteration<M>>) -> History<M> {
    history.into_iter().map(|row| (row.evaluations, row.front_size, row.hypervolume, row.best)).collect()
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("USUAL_FITNESS", replay::USUAL_FITNESS)?;
    module.add("COMMON_SHARE", replay::COMMON_SHARE)?;
    module.add_class::<Settings>()?;
    module.add_function(wrap_pyfunction!(search_replay, module)?)?;
    module.add_function(wrap_pyfunction!(models_of_matrices, module)?)?;
    module.add_function(wrap_pyfunction!(search_paper, module)?)?;
    module.add_function(wrap_pyfunction!(paper_scores, module)?)?;
    module.add_function(wrap_pyfunction!(dependencies, module)?)?;
    module.add_function(wrap_pyfunction!(score_nets, module)?)?;
    module.add_function(wrap_pyfunction!(mutant, module)?)?;
    module.add_function(wrap_pyfunction!(causal_arcs, module)?)?;
    module.add_function(wrap_pyfunction!(write_nets, module)?)?;
    module.add_function(wrap_pyfunction!(read_nets, module)?)?;
    classic::register(module)?;
    evolution::register(module)
}
