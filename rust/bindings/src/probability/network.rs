//! A network and its queries.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1};
use procmine_core::probability::inference::{self, Conditional, Joint};
use procmine_core::probability::{self, State, UNOBSERVED};
use procmine_core::{Monitor, Result};
use pyo3::prelude::*;

use super::Array;
use crate::boundary::{guarded, run};

/// A query on so few nodes, with so few multiplications, is over before another thread would have woken up.
const INLINE_NODES: usize = 1_000;
const INLINE_WORK: f64 = 1e6;

/// Nodes with their states.
type Observed = Vec<(usize, State)>;

#[pyclass(frozen, module = "procmine._core.probability")]
pub struct Shape(pub Arc<probability::Shape>);

#[pymethods]
impl Shape {
    #[new]
    fn new(names: Vec<String>, sizes: Vec<usize>, parents: Vec<Vec<usize>>, memory_limit: usize) -> PyResult<Self> {
        guarded(|| probability::Shape::new(names, sizes, parents, memory_limit)).map(|shape| Self(Arc::new(shape)))
    }

    #[getter]
    fn order(&self) -> Vec<usize> {
        self.0.order().to_vec()
    }
}

#[pyclass(frozen, module = "procmine._core.probability")]
pub struct Network(pub probability::Network);

impl Network {
    fn row(&self, observed: &Observed) -> Vec<State> {
        let mut row = vec![UNOBSERVED; self.0.shape().nodes()];
        observed.iter().for_each(|&(node, state)| row[node] = state);
        row
    }

    fn query<Q: Send, T: Send>(
        &self,
        py: Python<'_>,
        plan: impl FnOnce(&Monitor) -> Result<Q> + Send,
        work: impl FnOnce(&Q) -> f64,
        answer: impl FnOnce(&Q, &Monitor) -> Result<T> + Send,
    ) -> PyResult<T> {
        let unwatched = &Monitor::default();
        let is_small = self.0.shape().nodes() <= INLINE_NODES;
        let planned = if is_small { guarded(|| plan(unwatched)) } else { run(py, None, plan) }?;
        if work(&planned) <= INLINE_WORK {
            guarded(|| answer(&planned, unwatched))
        } else {
            run(py, None, move |monitor| answer(&planned, monitor))
        }
    }
}

#[pymethods]
impl Network {
    #[new]
    fn new(shape: &Shape, parameters: PyReadonlyArray1<f64>) -> PyResult<Self> {
        let parameters = parameters.to_vec()?;
        guarded(|| probability::Network::new(shape.0.clone(), parameters)).map(Self)
    }

    #[getter]
    fn parents(&self) -> Vec<Vec<usize>> {
        self.0.shape().parents().to_vec()
    }

    #[getter]
    fn memory_limit(&self) -> usize {
        self.0.shape().memory_limit()
    }

    fn table<'py>(&self, py: Python<'py>, node: usize) -> Array<'py, f64> {
        PyArray1::from_slice(py, &self.0.parameters()[self.0.shape().table(node)])
    }

    fn probability(&self, py: Python<'_>, target: Observed, evidence: Observed) -> PyResult<f64> {
        let plan = |monitor: &Monitor| Conditional::plan(&self.0, &self.row(&target), &self.row(&evidence), monitor);
        self.query(py, plan, Conditional::work, Conditional::answer)
    }

    fn joint<'py>(&self, py: Python<'py>, nodes: Vec<usize>, evidence: Observed) -> PyResult<Array<'py, f64>> {
        let plan = |monitor: &Monitor| Joint::plan(&self.0, &nodes, &self.row(&evidence), monitor);
        Ok(self.query(py, plan, Joint::work, Joint::answer)?.into_pyarray(py))
    }

    fn posteriors<'py>(
        &self,
        py: Python<'py>,
        cells: PyReadonlyArray1<State>,
        nodes: Vec<usize>,
    ) -> PyResult<(Array<'py, f64>, Array<'py, f64>)> {
        let cells = cells.as_slice()?;
        let found = run(py, None, |monitor| inference::posteriors(&self.0, cells, &nodes, monitor))?;
        Ok((found.log_evidence.into_pyarray(py), found.marginals.into_pyarray(py)))
    }

    fn most_probable(&self, py: Python<'_>, evidence: Observed) -> PyResult<(Vec<State>, f64)> {
        run(py, None, |monitor| inference::most_probable(&self.0, &self.row(&evidence), monitor))
    }

    fn sample<'py>(&self, py: Python<'py>, evidence: Observed, count: usize, seed: u64) -> PyResult<Array<'py, State>> {
        let cells = run(py, None, |monitor| inference::sample(&self.0, &self.row(&evidence), count, seed, monitor))?;
        Ok(cells.into_pyarray(py))
    }
}
