//! Operations on whole columns.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use procmine_core::log::{cases, columns, dates, texts, values};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arrow::{Series, to_series};
use super::run_on_rows;
use crate::boundary::run;

type Array<'py, T> = Bound<'py, PyArray1<T>>;

#[pyfunction]
fn gather<'py>(py: Python<'py>, column: Series, rows: PyReadonlyArray1<u32>) -> PyResult<Bound<'py, PyAny>> {
    let rows = rows.as_slice()?;
    to_series(py, run(py, None, move |monitor| columns::gather(&column.whole(monitor)?, rows, monitor))?)
}

#[pyfunction]
fn coded(py: Python<'_>, text: Series) -> PyResult<(Bound<'_, PyAny>, Array<'_, u32>)> {
    let (names, codes) = run(py, None, |monitor| texts::coded(&text.texts(monitor)?, monitor))?;
    Ok((to_series(py, Arc::new(names))?, codes.into_pyarray(py)))
}

#[pyfunction]
fn case_buckets(py: Python<'_>, names: Series, buckets: u32) -> PyResult<Array<'_, u32>> {
    Ok(run(py, None, |monitor| Ok(texts::buckets(&names.texts(monitor)?, buckets)))?.into_pyarray(py))
}

#[pyfunction]
fn infer_values(py: Python<'_>, text: Series) -> PyResult<Option<Bound<'_, PyAny>>> {
    let values = run(py, None, |monitor| Ok(values::infer(&text.texts(monitor)?, monitor)))?;
    values.map(|values| to_series(py, values)).transpose()
}

#[pyfunction]
fn parse_dates<'py>(py: Python<'py>, text: Series, order: &str) -> PyResult<Bound<'py, PyAny>> {
    let order = match order {
        "year-first" => dates::Order::YearFirst,
        "day-first" => dates::Order::DayFirst,
        "month-first" => dates::Order::MonthFirst,
        _ => return Err(PyValueError::new_err(format!("unknown date order {order}"))),
    };
    to_series(py, run(py, None, |monitor| dates::parse_all(&text.texts(monitor)?, order, monitor))?)
}

#[pyfunction]
fn iso_micros(text: &str) -> Option<i64> {
    dates::parse(text.as_bytes(), dates::Order::YearFirst).map(|moment| moment.micros)
}

#[pyfunction]
fn order_rows<'py>(
    py: Python<'py>,
    case_of_row: PyReadonlyArray1<u32>,
    times: Series,
) -> PyResult<(Array<'py, u32>, Array<'py, i64>)> {
    let case_of_row = case_of_row.as_slice()?;
    let (rows, offsets) = run(py, None, |monitor| {
        cases::order(case_of_row, &columns::ticks_or_gaps(&times.whole(monitor)?, false, monitor)?, monitor)
    })?;
    Ok((rows.into_pyarray(py), offsets.into_pyarray(py)))
}

#[pyfunction]
fn case_of_event<'py>(py: Python<'py>, offsets: PyReadonlyArray1<i64>) -> PyResult<Array<'py, u32>> {
    let offsets = offsets.as_slice()?;
    let events = offsets.last().map_or(0, |&events| events as usize);
    Ok(run_on_rows(py, events, |monitor| cases::case_of_event(offsets, monitor))?.into_pyarray(py))
}

#[pyfunction]
fn pair_starts<'py>(
    py: Python<'py>,
    case_of_row: PyReadonlyArray1<u32>,
    activities: PyReadonlyArray1<u32>,
    instances: PyReadonlyArray1<u32>,
    steps: PyReadonlyArray1<i8>,
) -> PyResult<Array<'py, u32>> {
    let (case_of_row, activities) = (case_of_row.as_slice()?, activities.as_slice()?);
    let (instances, steps) = (instances.as_slice()?, steps.as_slice()?);
    let pair = |monitor: &_| cases::pair_starts(case_of_row, activities, instances, steps, monitor);
    Ok(run_on_rows(py, steps.len(), pair)?.into_pyarray(py))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(case_buckets, module)?)?;
    module.add_function(wrap_pyfunction!(case_of_event, module)?)?;
    module.add_function(wrap_pyfunction!(coded, module)?)?;
    module.add_function(wrap_pyfunction!(gather, module)?)?;
    module.add_function(wrap_pyfunction!(infer_values, module)?)?;
    module.add_function(wrap_pyfunction!(iso_micros, module)?)?;
    module.add_function(wrap_pyfunction!(order_rows, module)?)?;
    module.add_function(wrap_pyfunction!(pair_starts, module)?)?;
    module.add_function(wrap_pyfunction!(parse_dates, module)?)
}
