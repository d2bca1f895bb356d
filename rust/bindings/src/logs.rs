//! `procmine._core.logs`: the hot loops of reading event logs.

use std::io::{self, Read};
use std::sync::{Mutex, PoisonError};

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use procmine_core::log::values::{self, Values};
use procmine_core::log::{self, Texts, cases, dates, delimited, xml};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList};

use crate::boundary::run;

type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// A Python binary file.
struct PythonFile(Py<PyAny>);

impl Read for PythonFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Python::attach(|py| {
            let bytes = self.0.call_method1(py, "read", (buffer.len(),))?;
            bytes.extract::<&[u8]>(py).map_err(PyErr::from)?.read(buffer)
        })
    }
}

#[pyclass(frozen, module = "procmine._core.logs")]
struct Gunzip(Mutex<Box<dyn Read + Send>>);

#[pymethods]
impl Gunzip {
    #[new]
    fn new(file: Py<PyAny>) -> Self {
        Self(Mutex::new(Box::new(log::gunzip(PythonFile(file)))))
    }

    fn read<'py>(&self, py: Python<'py>, size: usize) -> PyResult<Bound<'py, PyBytes>> {
        let mut filled = 0;
        let block = PyBytes::new_with(py, size, |buffer| {
            py.detach(|| {
                let mut source = self.0.lock().unwrap_or_else(PoisonError::into_inner);
                while filled < size {
                    match source.read(&mut buffer[filled..])? {
                        0 => break,
                        count => filled += count,
                    }
                }
                Ok(())
            })
        })?;
        Ok(if filled == size { block } else { PyBytes::new(py, &block.as_bytes()[..filled]) })
    }
}

type Column<'py> = (String, String, Array<'py, u32>, Array<'py, i64>);

#[pyclass(frozen, get_all, module = "procmine._core.logs")]
struct XmlContent {
    words: Py<PyList>,
    case_columns: Py<PyList>,
    event_columns: Py<PyList>,
    offsets: Py<PyArray1<i64>>,
    classifiers: Vec<(String, String)>,
    log_attributes: Vec<(String, String)>,
    loose_events: u64,
    is_mxml: bool,
}

impl XmlContent {
    fn new(py: Python<'_>, content: xml::Content) -> PyResult<Self> {
        let xml::Content { words, cases, events, first_events, classifiers, log_attributes, loose_events, is_mxml } =
            content;
        let offsets = PyArray1::from_iter(py, first_events.into_iter().chain([events.rows]).map(i64::from)).unbind();
        let column = |((key, kind), column): ((u32, xml::Kind), xml::Column)| -> Column {
            let key = words[key as usize].to_string();
            (key, format!("{kind:?}"), column.rows.into_pyarray(py), column.values.into_pyarray(py))
        };
        Ok(Self {
            case_columns: PyList::new(py, cases.columns.into_iter().map(column))?.unbind(),
            event_columns: PyList::new(py, events.columns.into_iter().map(column))?.unbind(),
            words: PyList::new(py, words.iter().map(AsRef::<str>::as_ref))?.unbind(),
            offsets,
            classifiers,
            log_attributes,
            loose_events,
            is_mxml,
        })
    }
}

#[pyclass(module = "procmine._core.logs")]
#[derive(Default)]
struct XmlReader(xml::Reader);

#[pymethods]
impl XmlReader {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn feed(&mut self, py: Python<'_>, block: &[u8]) -> PyResult<()> {
        run(py, None, |monitor| self.0.feed(block, monitor))
    }

    fn feed_and_take(&mut self, py: Python<'_>, block: &[u8]) -> PyResult<Option<XmlContent>> {
        let content = run(py, None, |monitor| self.0.feed_and_take(block, monitor))?;
        content.map(|content| XmlContent::new(py, content)).transpose()
    }

    fn finish(&mut self, py: Python<'_>) -> PyResult<XmlContent> {
        XmlContent::new(py, run(py, None, |_| std::mem::take(&mut self.0).finish())?)
    }
}

#[pyclass(module = "procmine._core.logs")]
struct TableReader(delimited::Reader);

#[pymethods]
impl TableReader {
    #[new]
    fn new(separator: u8, width: usize, header: Vec<u8>, first_row: u64) -> Self {
        Self(delimited::Reader::new(delimited::Layout { separator, width, header }, first_row))
    }

    fn feed(&mut self, py: Python<'_>, block: &[u8], is_last: bool) -> PyResult<()> {
        run(py, None, |monitor| self.0.feed(block, is_last, monitor))
    }

    fn take(&mut self, py: Python<'_>) -> PyResult<Table> {
        let delimited::Table { columns, numbers, ragged, first_ragged, repeats, trimmed } = self.0.take();
        let column = |mut column: delimited::Column| {
            let codes = std::mem::take(&mut column.codes).into_pyarray(py).unbind();
            TableColumn { codes, column }
        };
        let columns = PyList::new(py, columns.into_iter().map(column))?.unbind();
        Ok(Table { columns, numbers: numbers.into_pyarray(py).unbind(), ragged, first_ragged, repeats, trimmed })
    }
}

#[pyclass(frozen, get_all, module = "procmine._core.logs")]
struct Table {
    columns: Py<PyList>,
    numbers: Py<PyArray1<u64>>,
    ragged: u64,
    first_ragged: Option<(u64, String)>,
    repeats: u64,
    trimmed: u64,
}

#[pyclass(frozen, module = "procmine._core.logs")]
struct TableColumn {
    #[pyo3(get)]
    codes: Py<PyArray1<u32>>,
    column: delimited::Column,
}

#[pymethods]
impl TableColumn {
    #[getter]
    fn has_quotes(&self) -> bool {
        self.column.has_quotes
    }

    fn words<'py>(&self, py: Python<'py>, most: usize) -> PyResult<Bound<'py, PyList>> {
        PyList::new(py, self.column.words().iter().take(most).map(String::from_utf8_lossy))
    }

    fn packed_words<'py>(&self, py: Python<'py>) -> (Bound<'py, PyBytes>, Array<'py, u32>) {
        let words = self.column.words();
        (PyBytes::new(py, words.bytes()), PyArray1::from_iter(py, words.iter().map(|word| word.len() as u32)))
    }

    fn values(&self, py: Python<'_>, only_iso_dates: bool) -> PyResult<Option<Vec<Py<PyAny>>>> {
        let infer = if only_iso_dates { values::year_first_dates } else { values::infer };
        Ok(run(py, None, |_| Ok(infer(&self.column.words())))?.map(|values| arrays(py, values)))
    }
}

fn arrays(py: Python<'_>, values: Values) -> Vec<Py<PyAny>> {
    fn array<T: numpy::Element>(py: Python<'_>, values: Vec<T>) -> Py<PyAny> {
        values.into_pyarray(py).into_any().unbind()
    }
    match values {
        Values::Integers(values) => vec![array(py, values)],
        Values::Floats(values) => vec![array(py, values)],
        Values::Booleans(values) => vec![array(py, values)],
        Values::Dates(micros, nanos) => vec![array(py, micros), array(py, nanos)],
    }
}

#[pyfunction]
fn infer_values(py: Python<'_>, text: &[u8], lengths: PyReadonlyArray1<u32>) -> PyResult<Option<Vec<Py<PyAny>>>> {
    let lengths = lengths.as_slice()?;
    Ok(run(py, None, |_| Ok(values::infer(&Texts::new(text, lengths)?)))?.map(|values| arrays(py, values)))
}

#[pyfunction]
fn parse_dates<'py>(
    py: Python<'py>,
    text: &[u8],
    lengths: PyReadonlyArray1<u32>,
    order: &str,
) -> PyResult<(Array<'py, i64>, Array<'py, u16>)> {
    let order = match order {
        "year-first" => dates::Order::YearFirst,
        "day-first" => dates::Order::DayFirst,
        "month-first" => dates::Order::MonthFirst,
        _ => return Err(PyValueError::new_err(format!("unknown date order {order}"))),
    };
    let lengths = lengths.as_slice()?;
    let (micros, nanos) = run(py, None, |_| Ok(dates::parse_all(&Texts::new(text, lengths)?, order)))?;
    Ok((micros.into_pyarray(py), nanos.into_pyarray(py)))
}

#[pyfunction]
fn case_buckets<'py>(
    py: Python<'py>,
    text: &[u8],
    lengths: PyReadonlyArray1<u32>,
    buckets: u32,
) -> PyResult<Array<'py, u32>> {
    let lengths = lengths.as_slice()?;
    Ok(run(py, None, |_| Ok(cases::buckets(&Texts::new(text, lengths)?, buckets)))?.into_pyarray(py))
}

#[pyfunction]
fn number_texts<'py>(
    py: Python<'py>,
    text: &[u8],
    lengths: PyReadonlyArray1<u32>,
) -> PyResult<(Array<'py, u32>, Array<'py, u32>)> {
    let lengths = lengths.as_slice()?;
    let (numbers, firsts) = run(py, None, |monitor| Texts::new(text, lengths)?.numbers(monitor))?;
    Ok((numbers.into_pyarray(py), firsts.into_pyarray(py)))
}

#[pyfunction]
fn order_rows<'py>(
    py: Python<'py>,
    case_of_row: PyReadonlyArray1<u32>,
    times: PyReadonlyArray1<i64>,
) -> PyResult<(Array<'py, u32>, Array<'py, i64>)> {
    let (case_of_row, times) = (case_of_row.as_slice()?, times.as_slice()?);
    let (rows, offsets) = run(py, None, |monitor| cases::order(case_of_row, times, monitor))?;
    Ok((rows.into_pyarray(py), offsets.into_pyarray(py)))
}

#[pyfunction]
fn pair_starts<'py>(
    py: Python<'py>,
    case_of_event: PyReadonlyArray1<u32>,
    activities: PyReadonlyArray1<u32>,
    instances: PyReadonlyArray1<u32>,
    steps: PyReadonlyArray1<i8>,
) -> PyResult<Array<'py, u32>> {
    let (case_of_event, activities) = (case_of_event.as_slice()?, activities.as_slice()?);
    let (instances, steps) = (instances.as_slice()?, steps.as_slice()?);
    let starts = run(py, None, |monitor| cases::pair_starts(case_of_event, activities, instances, steps, monitor))?;
    Ok(starts.into_pyarray(py))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("MAX_ACTIVITIES", log::MAX_ACTIVITIES)?;
    module.add("MAX_ATTRIBUTES", xml::MAX_ATTRIBUTES)?;
    module.add_class::<Gunzip>()?;
    module.add_class::<Table>()?;
    module.add_class::<TableColumn>()?;
    module.add_class::<TableReader>()?;
    module.add_class::<XmlContent>()?;
    module.add_class::<XmlReader>()?;
    module.add_function(wrap_pyfunction!(infer_values, module)?)?;
    module.add_function(wrap_pyfunction!(parse_dates, module)?)?;
    module.add_function(wrap_pyfunction!(case_buckets, module)?)?;
    module.add_function(wrap_pyfunction!(number_texts, module)?)?;
    module.add_function(wrap_pyfunction!(order_rows, module)?)?;
    module.add_function(wrap_pyfunction!(pair_starts, module)?)
}
