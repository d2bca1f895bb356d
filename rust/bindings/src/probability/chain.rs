//! A Markov chain.

use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1};
use procmine_core::probability;
use pyo3::prelude::*;

use super::Array;
use crate::boundary::{guarded, run};
use crate::variants::Variants;

#[pyclass(frozen, module = "procmine._core.probability")]
pub struct Chain(probability::Chain);

#[pymethods]
impl Chain {
    #[new]
    fn new(names: Vec<String>, table: PyReadonlyArray1<f64>) -> PyResult<Self> {
        let table = table.to_vec()?;
        guarded(|| probability::Chain::new(&names, table)).map(Self)
    }

    #[staticmethod]
    fn fit(py: Python<'_>, log: &Variants) -> PyResult<Self> {
        run(py, None, |_| probability::Chain::fit(&log.0)).map(Self)
    }

    fn table<'py>(&self, py: Python<'py>) -> Array<'py, f64> {
        PyArray1::from_slice(py, self.0.table())
    }

    fn after(&self, py: Python<'_>, state: usize, steps: u64) -> PyResult<Vec<f64>> {
        run(py, None, |monitor| self.0.after(state, steps, monitor))
    }

    fn reach(&self, py: Python<'_>, target: usize) -> PyResult<Vec<f64>> {
        run(py, None, |monitor| self.0.reach(target, monitor))
    }

    fn remaining(&self, py: Python<'_>, costs: Vec<f64>) -> PyResult<Vec<f64>> {
        run(py, None, |monitor| self.0.remaining(&costs, monitor))
    }

    fn visited_together<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, f64>> {
        Ok(run(py, None, |monitor| self.0.visited_together(monitor))?.into_pyarray(py))
    }

    fn likeliest(&self, py: Python<'_>, state: usize, count: usize) -> PyResult<Vec<(Vec<usize>, f64)>> {
        run(py, None, |monitor| self.0.likeliest(state, count, monitor))
    }
}
