//! The readers of gzip, XML, delimited text and sheets.

use std::io::{self, Read};
use std::sync::{Mutex, PoisonError};

use arrow_array::StringViewArray;
use numpy::{IntoPyArray, PyArray1};
use procmine_core::log::columns::gather;
use procmine_core::log::{delimited, gzip, sheet, spreadsheet, texts, values, xml};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList};

use super::arrow::to_series;
use super::run_on_rows;
use crate::boundary::run;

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
        Self(Mutex::new(Box::new(gzip::unpacked(PythonFile(file)))))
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

#[pyclass(frozen, get_all, module = "procmine._core.logs")]
struct XmlContent {
    cases: Py<XmlColumns>,
    events: Py<XmlColumns>,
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
        let words = run_on_rows(py, words.len(), |monitor| texts::array(words, monitor))?;
        let offsets = PyArray1::from_iter(py, first_events.into_iter().chain([events.rows]).map(i64::from)).unbind();
        let owned = |columns| Py::new(py, XmlColumns { columns, words: words.clone() });
        let (cases, events) = (owned(cases)?, owned(events)?);
        Ok(Self { cases, events, offsets, classifiers, log_attributes, loose_events, is_mxml })
    }
}

#[pyclass(module = "procmine._core.logs")]
struct XmlColumns {
    columns: xml::Columns,
    words: StringViewArray,
}

#[pymethods]
impl XmlColumns {
    fn __len__(&self) -> usize {
        self.columns.rows as usize
    }

    fn sizes(&self) -> Vec<(&str, u32, usize)> {
        let columns = self.columns.columns.iter();
        columns.map(|(&(key, _), column)| (self.words.value(key as usize), key, column.rows.len())).collect()
    }

    fn take<'py>(&mut self, py: Python<'py>, number: u32) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let values =
            self.columns.columns.iter().filter(|((key, _), _)| *key == number).map(|(_, column)| column.rows.len());
        let rows = values.fold(self.__len__(), usize::max);
        let arrays = run_on_rows(py, rows, |monitor| self.columns.take(number, &self.words, monitor))?;
        arrays.into_iter().map(|array| to_series(py, array)).collect()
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
        let column = |column: delimited::Column| TableColumn { has_quotes: column.has_quotes, column: Some(column) };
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

#[pyclass(module = "procmine._core.logs")]
struct TableColumn {
    #[pyo3(get)]
    has_quotes: bool,
    column: Option<delimited::Column>,
}

#[pymethods]
impl TableColumn {
    fn words(&self, most: usize) -> Vec<&str> {
        self.column.iter().flat_map(|column| column.words.iter().flatten()).take(most).collect()
    }

    fn take<'py>(&mut self, py: Python<'py>, types: &str) -> PyResult<Bound<'py, PyAny>> {
        let column = self.column.take().ok_or_else(|| PyValueError::new_err("the column was taken before"))?;
        let array = run(py, None, move |monitor| {
            let values = match types {
                "any" => values::infer(&column.words, monitor),
                "iso dates" => values::year_first_dates(&column.words, monitor),
                _ => None,
            };
            values.map_or_else(|| column.texts(monitor), |values| gather(&values, &column.codes, monitor))
        })?;
        to_series(py, array)
    }
}

#[pyfunction]
fn sheet_extent(xml: &[u8]) -> (u64, u64, u64) {
    sheet::extent(xml)
}

#[pyfunction]
fn without_apostrophe(text: &str) -> &str {
    spreadsheet::without_apostrophe(text)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Gunzip>()?;
    module.add_class::<Table>()?;
    module.add_class::<TableColumn>()?;
    module.add_class::<TableReader>()?;
    module.add_class::<XmlColumns>()?;
    module.add_class::<XmlContent>()?;
    module.add_class::<XmlReader>()?;
    module.add_function(wrap_pyfunction!(sheet_extent, module)?)?;
    module.add_function(wrap_pyfunction!(without_apostrophe, module)?)
}
