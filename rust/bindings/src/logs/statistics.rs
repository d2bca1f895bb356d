//! The statistics of a log, as polars frames.

use numpy::PyReadonlyArray1;
use procmine_core::log::columns::ticks_or_gaps;
use procmine_core::log::statistics::{self, Table, Times};
use procmine_core::{Error, Monitor, Result};
use pyo3::prelude::*;

use super::arrow::{Series, to_frame};
use super::run_on_rows;
use crate::variants::Variants;

/// The variant of each case, and the end and perhaps the start of each event.
type GivenTimes<'py> = (PyReadonlyArray1<'py, u32>, Series, Option<Series>);

#[pyfunction]
#[pyo3(signature = (kind, variants, times = None))]
fn statistic<'py>(
    py: Python<'py>,
    kind: &str,
    variants: &Variants,
    times: Option<GivenTimes<'py>>,
) -> PyResult<Bound<'py, PyAny>> {
    let log = &variants.0;
    let times = times.as_ref().map(|(cases, ends, starts)| cases.as_slice().map(|cases| (cases, ends, starts)));
    let times = times.transpose()?;
    let table = |monitor: &Monitor| -> Result<Table> {
        let micros = |column: &Series| ticks_or_gaps(&column.whole(monitor)?, true, monitor);
        let times = times.map(|(variant_of_case, ends, starts)| {
            Ok(Times { variant_of_case, ends: micros(ends)?, starts: starts.as_ref().map(micros).transpose()? })
        });
        match (kind, times.transpose()?.as_ref()) {
            ("variants", _) => statistics::variants(log, monitor),
            ("activities", times) => statistics::activities(log, times, monitor),
            ("rework", _) => statistics::rework(log, monitor),
            ("directly_follows", times) => statistics::directly_follows(log, times, false, monitor),
            ("bottlenecks", times) => statistics::directly_follows(log, times, true, monitor),
            ("case_durations", Some(times)) => statistics::case_durations(log, times, monitor),
            _ => Err(Error::Option(format!("unknown statistic {kind}"))),
        }
    };
    to_frame(py, run_on_rows(py, times.map_or(log.steps(), |(_, ends, _)| ends.len()), table)?)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(statistic, module)?)
}
