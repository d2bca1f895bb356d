//! A network and its queries.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1};
use procmine_core::probability::inference::{self, Conditional, Joint};
use procmine_core::probability::{self, State, UNOBSERVED};
use procmine_core::{Monitor, Result};
use pyo3::prelude::*;

use super::Array;
use crate::boundary::{guarded, run, run_unless};

/// The most nodes, and the most multiplications, of a query that runs without the pool.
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
        let planned = run_unless(self.0.shape().nodes() <= INLINE_NODES, py, plan)?;
        run_unless(work(&planned) <= INLINE_WORK, py, move |monitor| answer(&planned, monitor))
    }
}

#[pymethods]
impl Network {
    #[new]
    fn new(shape: &Shape, tables: Vec<PyReadonlyArray1<f64>>) -> PyResult<Self> {
        let tables = tables.iter().map(|table| table.as_slice()).collect::<std::result::Result<Vec<_>, _>>()?;
        guarded(|| probability::Network::from_tables(shape.0.clone(), &tables)).map(Self)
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
        PyArray1::from_slice(py, self.0.table(node))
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
        let sizes = self.0.shape().sizes();
        let states: usize = nodes.iter().flat_map(|&node| sizes.get(node)).sum();
        // NumPy asks the system for huge pages, which are ten times as quick to come by.
        let marginals = PyArray1::zeros(py, states * (cells.len() / sizes.len()), false);
        let mut borrowed = marginals.readwrite();
        let answers = borrowed.as_slice_mut()?;
        let log_evidence = run(py, None, |monitor| inference::posteriors(&self.0, cells, &nodes, answers, monitor))?;
        Ok((log_evidence.into_pyarray(py), marginals))
    }

    fn most_probable(&self, py: Python<'_>, evidence: Observed) -> PyResult<(Vec<State>, f64)> {
        run(py, None, |monitor| inference::most_probable(&self.0, &self.row(&evidence), monitor))
    }

    fn sample<'py>(&self, py: Python<'py>, evidence: Observed, count: usize, seed: u64) -> PyResult<Array<'py, State>> {
        let cells = run(py, None, |monitor| inference::sample(&self.0, &self.row(&evidence), count, seed, monitor))?;
        Ok(cells.into_pyarray(py))
    }
}
