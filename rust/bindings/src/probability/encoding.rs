//! Logs and columns as rows of states.

use numpy::{IntoPyArray, PyReadwriteArray2, PyUntypedArrayMethods};
use procmine_core::probability::State;
use procmine_core::probability::encoding::{self, Column};
use pyo3::prelude::*;

use super::Array;
use crate::boundary::{guarded, run};
use crate::logs::arrow::Series;
use crate::variants::Variants;

#[pyfunction]
pub fn fill_rows(
    py: Python<'_>,
    mut cells: PyReadwriteArray2<State>,
    columns: Vec<(Series, usize, Vec<String>, [State; 2])>,
) -> PyResult<Vec<usize>> {
    let columns: Vec<_> = columns
        .iter()
        .map(|(series, node, states, truths)| Column { pieces: series.pieces(), node: *node, states, truths: *truths })
        .collect();
    let (width, cells) = (cells.shape()[1], cells.as_slice_mut()?);
    run(py, None, |monitor| encoding::fill_rows(cells, width, &columns, monitor))
}

#[pyfunction]
pub fn presence<'py>(py: Python<'py>, log: &Variants, activities: Vec<Option<String>>) -> PyResult<Array<'py, bool>> {
    Ok(guarded(|| Ok(encoding::presence(&log.0, &activities)))?.into_pyarray(py))
}
