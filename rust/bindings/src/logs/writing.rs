//! The text of XES and CSV files, and gzip around it.

use numpy::PyReadonlyArray1;
use procmine_core::log::gzip;
use procmine_core::log::writing::{csv, xes};
use procmine_core::{Monitor, Result};
use pyo3::prelude::*;

use super::arrow::Series;
use super::run_on_rows;
use crate::boundary::{guarded, run};

/// The key, the XES type and the values of each attribute.
type Attributes = Vec<(String, String, Series)>;

fn attributes(given: Attributes, monitor: &Monitor) -> Result<Vec<xes::Attribute>> {
    given
        .into_iter()
        .map(|(key, kind, values)| Ok(xes::Attribute { key, kind, values: values.whole(monitor)? }))
        .collect()
}

#[pyfunction]
fn xes_log_attributes(given: Attributes) -> PyResult<Vec<u8>> {
    guarded(|| xes::log_attributes(&attributes(given, &Monitor::default())?))
}

#[pyfunction]
fn xes_traces(
    py: Python<'_>,
    cases: Attributes,
    events: Attributes,
    sizes: PyReadonlyArray1<i64>,
) -> PyResult<Vec<u8>> {
    let sizes = sizes.as_slice()?;
    run(py, None, |monitor| xes::traces(&attributes(cases, monitor)?, &attributes(events, monitor)?, sizes, monitor))
}

#[pyfunction]
fn xml_forbids(py: Python<'_>, text: Series) -> PyResult<bool> {
    run_on_rows(py, text.len(), |monitor| {
        text.pieces().iter().try_fold(false, |found, piece| Ok(found || xes::has_forbidden(piece, monitor)?))
    })
}

#[pyfunction]
fn csv_lines(py: Python<'_>, columns: Vec<(Series, bool, bool)>) -> PyResult<Vec<u8>> {
    run(py, None, |monitor| {
        let column = |(values, is_text, is_quoted): (Series, _, _)| {
            Ok(csv::Column { values: values.whole(monitor)?, is_text, is_quoted })
        };
        csv::rows(&columns.into_iter().map(column).collect::<Result<Vec<_>>>()?, monitor)
    })
}

#[pyclass(module = "procmine._core.logs")]
#[derive(Default)]
struct Gzip(gzip::Packer);

#[pymethods]
impl Gzip {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn pack(&mut self, py: Python<'_>, block: Option<&[u8]>) -> PyResult<Vec<u8>> {
        Ok(py.detach(|| self.0.pack(block))?)
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Gzip>()?;
    module.add_function(wrap_pyfunction!(csv_lines, module)?)?;
    module.add_function(wrap_pyfunction!(xes_log_attributes, module)?)?;
    module.add_function(wrap_pyfunction!(xes_traces, module)?)?;
    module.add_function(wrap_pyfunction!(xml_forbids, module)?)
}
