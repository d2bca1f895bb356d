//! Learning a network.

use numpy::{PyArray1, PyArrayMethods};
use procmine_core::probability::learning::{self, Estimator, Fitted, Score, Search};
use procmine_core::probability::{Rows, State};
use procmine_core::{Monitor, Result};
use pyo3::prelude::*;

use super::network::{Network, Shape};
use crate::boundary::run;
use crate::variants::Variants;

/// The fields of the Python tuple of the same name.
#[derive(FromPyObject)]
struct Estimation {
    smoothing: f64,
    activities: Vec<bool>,
    exclusive: Vec<(usize, usize)>,
    rounds: usize,
    tolerance: f64,
    seed: u64,
}

#[pyclass(frozen, module = "procmine._core.probability")]
pub struct Learner {
    sizes: Vec<usize>,
    cells: Py<PyArray1<State>>,
    weights: Py<PyArray1<f64>>,
    estimator: Estimator,
    progress: Option<Py<PyAny>>,
}

impl Learner {
    fn finish(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&Rows, &Monitor) -> Result<Fitted> + Send,
    ) -> PyResult<(Network, Vec<f64>)> {
        let (cells, weights) = (self.cells.bind(py).readonly(), self.weights.bind(py).readonly());
        let (cells, weights) = (cells.as_slice()?, weights.as_slice()?);
        let merged = |monitor: &Monitor| job(&Rows::merge(&self.sizes, cells, Some(weights), monitor)?.0, monitor);
        run(py, self.progress.as_ref(), merged).map(|fitted| (Network(fitted.network), fitted.history))
    }
}

#[pymethods]
impl Learner {
    #[new]
    fn new(
        sizes: Vec<usize>,
        cells: Py<PyArray1<State>>,
        weights: Py<PyArray1<f64>>,
        estimation: Estimation,
        progress: Option<Py<PyAny>>,
    ) -> Self {
        let Estimation { smoothing, activities, exclusive, rounds, tolerance, seed } = estimation;
        let estimator = Estimator { smoothing, activities, exclusive, rounds, tolerance, seed };
        Self { sizes, cells, weights, estimator, progress }
    }

    fn fit(&self, py: Python<'_>, shape: &Shape) -> PyResult<(Network, Vec<f64>)> {
        self.finish(py, |rows, monitor| self.estimator.fit(shape.0.clone(), rows, monitor))
    }

    fn refit(&self, py: Python<'_>, network: &Network) -> PyResult<(Network, Vec<f64>)> {
        self.finish(py, |rows, monitor| self.estimator.refit(&network.0, rows, monitor))
    }

    fn learn(
        &self,
        py: Python<'_>,
        start: &Shape,
        order: Vec<usize>,
        bic: bool,
        max_parents: usize,
    ) -> PyResult<(Network, Vec<f64>)> {
        let search = Search { order, score: if bic { Score::Bic } else { Score::Bdeu }, max_parents };
        self.finish(py, |rows, monitor| learning::learn(start.0.clone(), rows, &search, &self.estimator, monitor))
    }
}

#[pyfunction]
pub fn activity_order(py: Python<'_>, log: &Variants) -> PyResult<Vec<usize>> {
    run(py, None, |monitor| learning::activity_order(&log.0, monitor))
}

#[pyfunction]
pub fn paper_parents(
    py: Python<'_>,
    log: &Variants,
    exclusive: Option<Vec<(usize, usize)>>,
) -> PyResult<Vec<Vec<usize>>> {
    run(py, None, |monitor| learning::paper_parents(&log.0, exclusive.as_deref(), monitor))
}
