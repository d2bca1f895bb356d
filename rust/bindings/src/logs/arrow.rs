//! Columns to and from polars, without a copy, through Arrow's PyCapsule interface.

use arrow_array::cast::AsArray;
use arrow_array::ffi::to_ffi;
use arrow_array::ffi_stream::ArrayStreamReader;
use arrow_array::{ArrayReader, ArrayRef, StringViewArray, StructArray, new_empty_array};
use procmine_core::log::columns::joined;
use procmine_core::log::statistics::Table;
use procmine_core::{Monitor, Result};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyCapsule, PyType};

/// A polars `Series`, in one piece or more.
pub struct Series(Vec<ArrayRef>);

impl Series {
    pub fn len(&self) -> usize {
        self.0.iter().map(|piece| piece.len()).sum()
    }

    pub fn pieces(&self) -> &[ArrayRef] {
        &self.0
    }

    pub fn whole(&self, monitor: &Monitor) -> Result<ArrayRef> {
        joined(&self.0, monitor)
    }

    pub fn texts(&self, monitor: &Monitor) -> Result<StringViewArray> {
        Ok(self.whole(monitor)?.as_string_view().clone())
    }
}

impl FromPyObject<'_, '_> for Series {
    type Error = PyErr;

    fn extract(series: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let py = series.py();
        // The interface cannot carry every name.
        let unnamed = series.call_method1(intern!(py, "alias"), ("",))?;
        let capsule = unnamed.call_method0(intern!(py, "__arrow_c_stream__"))?.cast_into::<PyCapsule>()?;
        let stream = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
        // SAFETY: a capsule of this name holds a stream, which its consumer may move out.
        let reader = unsafe { ArrayStreamReader::from_raw(stream.as_ptr().cast()) }.map_err(value_error)?;
        let field = reader.field().clone();
        let pieces = reader.map(|piece| piece.map_err(value_error)).collect::<PyResult<Vec<_>>>()?;
        Ok(Self(if pieces.is_empty() { vec![new_empty_array(field.data_type())] } else { pieces }))
    }
}

#[pyclass(frozen, module = "procmine._core.logs")]
struct Exported(ArrayRef);

#[pymethods]
impl Exported {
    #[pyo3(signature = (_requested_schema = None))]
    fn __arrow_c_array__<'py>(
        &self,
        py: Python<'py>,
        _requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<(Bound<'py, PyCapsule>, Bound<'py, PyCapsule>)> {
        let (array, schema) = to_ffi(&self.0.to_data()).map_err(value_error)?;
        Ok((
            PyCapsule::new_with_value(py, schema, c"arrow_schema")?,
            PyCapsule::new_with_value(py, array, c"arrow_array")?,
        ))
    }
}

pub fn to_series(py: Python<'_>, array: ArrayRef) -> PyResult<Bound<'_, PyAny>> {
    static SERIES: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    SERIES.import(py, "polars", "Series")?.call1(("", Exported(array)))
}

pub fn to_frame(py: Python<'_>, table: Table) -> PyResult<Bound<'_, PyAny>> {
    static FRAME: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    let columns = StructArray::try_from(table).map_err(value_error)?;
    FRAME.import(py, "polars", "DataFrame")?.call1((Exported(std::sync::Arc::new(columns)),))
}

fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}
