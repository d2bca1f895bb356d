//! Boosted trees.

use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use procmine_core::probability::boosting::{self, Binned, Examples, NODES, SPLITS, Tree};
use pyo3::prelude::*;

use super::Array;
use crate::boundary::run;

type Parts = ([u32; SPLITS], [u64; SPLITS], [f64; NODES]);

#[pyclass(frozen, module = "procmine._core.probability")]
pub struct Forest(boosting::Forest);

fn binned<'a>(rows: &'a PyReadonlyArray2<u8>) -> PyResult<Binned<'a>> {
    Ok(Binned { cells: rows.as_slice()?, width: rows.shape()[1] })
}

#[pymethods]
impl Forest {
    #[new]
    fn new(base: f64, trees: Vec<Parts>) -> Self {
        let trees = trees.into_iter().map(|(features, right, values)| Tree { features, right, values }).collect();
        Self(boosting::Forest { base, trees })
    }

    fn __getnewargs__(&self) -> (f64, Vec<Parts>) {
        (self.0.base, self.0.trees.iter().map(|tree| (tree.features, tree.right, tree.values)).collect())
    }

    #[staticmethod]
    fn fit(
        py: Python<'_>,
        rows: PyReadonlyArray2<u8>,
        unordered: Vec<bool>,
        outcomes: PyReadonlyArray1<bool>,
        cases: PyReadonlyArray1<u32>,
        seed: u64,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let (rows, outcomes, cases) = (binned(&rows)?, outcomes.as_slice()?, cases.as_slice()?);
        let examples = Examples { rows, unordered: &unordered, outcomes, cases };
        run(py, progress.as_ref(), |monitor| boosting::Forest::fit(examples, seed, monitor)).map(Self)
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        rows: PyReadonlyArray2<u8>,
        with_effects: bool,
    ) -> PyResult<(Array<'py, f64>, Array<'py, f64>)> {
        let rows = binned(&rows)?;
        let (chances, effects) = run(py, None, |monitor| self.0.predict(rows, with_effects, monitor))?;
        Ok((chances.into_pyarray(py), effects.into_pyarray(py)))
    }
}
