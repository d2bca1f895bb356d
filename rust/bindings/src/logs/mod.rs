//! `procmine._core.logs`: the hot loops of reading, summarising and writing event logs.

pub mod arrow;
mod columns;
mod reading;
mod statistics;
mod writing;

use procmine_core::log::{self, columns::STEP};
use procmine_core::{Monitor, Result};
use pyo3::prelude::*;

use crate::boundary::run_unless;

/// Runs a job that uses no threads on up to [`STEP`] rows. One so short is done sooner than it is handed to the pool.
pub fn run_on_rows<T: Send>(
    py: Python<'_>,
    rows: usize,
    job: impl FnOnce(&Monitor) -> Result<T> + Send,
) -> PyResult<T> {
    run_unless(rows <= STEP, py, job)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("MAX_ACTIVITIES", log::MAX_ACTIVITIES)?;
    module.add("MAX_ATTRIBUTES", log::xml::MAX_ATTRIBUTES)?;
    [columns::register, reading::register, statistics::register, writing::register]
        .iter()
        .try_for_each(|add| add(module))
}
