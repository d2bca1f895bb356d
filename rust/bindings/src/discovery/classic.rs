//! The miners that give one model.

use procmine_core::discovery::causal::{genetic, heuristics};
use procmine_core::discovery::{inductive, require_events};
use pyo3::prelude::*;

use super::settings::Settings;
use crate::boundary::run;
use crate::net::Net;
use crate::variants::Variants;

#[pyfunction]
fn mine_inductive(py: Python<'_>, log: &Variants, noise: f64, progress: Option<Py<PyAny>>) -> PyResult<(Net, String)> {
    run(py, progress.as_ref(), |monitor| {
        require_events(&log.0)?;
        let tree = inductive::mine(&log.0, noise, monitor)?;
        Ok((Net(tree.to_net(log.0.activities())), tree.to_text(log.0.activities())))
    })
}

#[pyfunction]
fn mine_heuristics(
    py: Python<'_>,
    log: &Variants,
    thresholds: [f64; 4],
    sound: bool,
    progress: Option<Py<PyAny>>,
) -> PyResult<Net> {
    let [dependency, parallel, short_loop, noise] = thresholds;
    let thresholds = heuristics::Thresholds { dependency, parallel, short_loop, noise };
    run(py, progress.as_ref(), |monitor| heuristics::mine(&log.0, &thresholds, sound, monitor).map(Net))
}

#[pyfunction]
fn mine_genetic(
    py: Python<'_>,
    log: &Variants,
    settings: &Settings,
    precision_weight: f64,
    progress: Option<Py<PyAny>>,
) -> PyResult<Net> {
    run(py, progress.as_ref(), |monitor| genetic::mine(&log.0, &settings.0, precision_weight, monitor).map(Net))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(mine_inductive, module)?)?;
    module.add_function(wrap_pyfunction!(mine_heuristics, module)?)?;
    module.add_function(wrap_pyfunction!(mine_genetic, module)?)
}
