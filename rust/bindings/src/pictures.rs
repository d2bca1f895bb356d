//! `procmine._core.pictures`: laying out and painting diagrams.

use std::path::PathBuf;

use procmine_pictures::layout::{self, Placed, Point};
use procmine_pictures::painting;
use pyo3::prelude::*;

use crate::boundary::Pending;

type PlacedRow = (Vec<Point>, Vec<(Vec<Point>, Option<Point>)>, (Point, Point));

#[pyclass(frozen, module = "procmine._core.pictures")]
struct Placing(Pending<Option<Placed>>);

#[pymethods]
impl Placing {
    #[new]
    fn new(request: String) -> PyResult<Self> {
        Pending::start(move || layout::place(&request)).map(Self)
    }

    fn wait(&self, py: Python<'_>) -> PyResult<Option<PlacedRow>> {
        Ok(self.0.wait(py)?.map(|placed| (placed.centres, placed.routes, placed.bounds)))
    }
}

#[pyfunction]
fn png(py: Python<'_>, svg: String, font: PathBuf) -> PyResult<Vec<u8>> {
    Pending::start(move || painting::png(&svg, &font))?.wait(py)
}

#[pyfunction]
fn pdf(py: Python<'_>, svg: String, font: PathBuf) -> PyResult<Vec<u8>> {
    Pending::start(move || painting::pdf(&svg, &font))?.wait(py)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Placing>()?;
    module.add_function(wrap_pyfunction!(png, module)?)?;
    module.add_function(wrap_pyfunction!(pdf, module)?)
}
