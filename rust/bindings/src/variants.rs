//! `procmine._core.variants`: counted variants, the input of every control-flow algorithm.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use procmine_core::log::{self, filters, statistics};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::boundary::run;
use crate::logs::run_on_rows;

type Array<'py, T> = Bound<'py, PyArray1<T>>;
type Flags<'py> = PyReadonlyArray1<'py, bool>;

#[pyclass(frozen, eq, module = "procmine._core.variants")]
#[derive(PartialEq)]
pub struct Variants(pub log::Variants);

#[pymethods]
impl Variants {
    #[new]
    fn new(
        py: Python<'_>,
        names: Vec<String>,
        codes: PyReadonlyArray1<u32>,
        offsets: PyReadonlyArray1<u64>,
        counts: PyReadonlyArray1<u64>,
    ) -> PyResult<Self> {
        // Arrays that were pickled out of band, as Dask does it, may lie at any address, and a copy is aligned.
        let (codes, offsets, counts) =
            (codes.call_method0("copy")?, offsets.call_method0("copy")?, counts.call_method0("copy")?);
        Ok(count_variants(py, names, codes.extract()?, offsets.extract()?, Some(counts.extract()?))?.0)
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (self.activities(), self.codes(py), self.offsets(py), self.counts(py)).into_pyobject(py)
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    #[getter]
    fn activities(&self) -> &[String] {
        self.0.activities()
    }

    #[getter]
    fn cases(&self) -> u64 {
        self.0.cases()
    }

    #[getter]
    fn events(&self) -> u64 {
        self.0.events()
    }

    fn codes<'py>(&self, py: Python<'py>) -> Array<'py, u32> {
        PyArray1::from_iter(py, self.0.iter().flat_map(|(trace, _)| trace).map(|&code| u32::from(code)))
    }

    fn offsets<'py>(&self, py: Python<'py>) -> Array<'py, u64> {
        let ends = self.0.iter().scan(0, |end, (trace, _)| {
            *end += trace.len() as u64;
            Some(*end)
        });
        PyArray1::from_iter(py, [0].into_iter().chain(ends))
    }

    fn counts<'py>(&self, py: Python<'py>) -> Array<'py, u64> {
        PyArray1::from_slice(py, self.0.counts())
    }

    fn cases_with_activity(&self) -> Vec<u64> {
        self.0.cases_with_activity()
    }

    fn by_frequency<'py>(&self, py: Python<'py>) -> Array<'py, usize> {
        statistics::by_frequency(&self.0).into_pyarray(py)
    }

    fn containing<'py>(&self, py: Python<'py>, named: Flags) -> PyResult<Array<'py, bool>> {
        let named = named.as_slice()?;
        Ok(run_on_rows(py, self.0.steps(), |monitor| filters::containing(&self.0, named, monitor))?.into_pyarray(py))
    }

    fn at_edge<'py>(&self, py: Python<'py>, named: Flags, last: bool) -> PyResult<Array<'py, bool>> {
        let named = named.as_slice()?;
        Ok(run_on_rows(py, self.0.len(), |monitor| filters::at_edge(&self.0, named, last, monitor))?.into_pyarray(py))
    }

    fn following<'py>(
        &self,
        py: Python<'py>,
        first: Flags,
        second: Flags,
        directly: bool,
    ) -> PyResult<Array<'py, bool>> {
        let named = [first.as_slice()?, second.as_slice()?];
        let passes = run_on_rows(py, self.0.steps(), |monitor| filters::following(&self.0, named, directly, monitor))?;
        Ok(passes.into_pyarray(py))
    }

    fn recounted<'py>(&self, py: Python<'py>, counts: PyReadonlyArray1<u64>) -> PyResult<(Self, Array<'py, u32>)> {
        let counts = counts.as_slice()?;
        let (fewer, position) = run_on_rows(py, self.0.steps(), |monitor| self.0.recounted(counts, monitor))?;
        Ok((Self(fewer), position.into_pyarray(py)))
    }

    fn projected<'py>(&self, py: Python<'py>, kept: Flags) -> PyResult<(Self, Array<'py, u32>)> {
        let kept = kept.as_slice()?;
        let (fewer, position) = run(py, None, |monitor| self.0.projected(kept, monitor))?;
        Ok((Self(fewer), position.into_pyarray(py)))
    }
}

#[pyfunction]
#[pyo3(signature = (names, codes, offsets, counts = None))]
fn count_variants<'py>(
    py: Python<'py>,
    names: Vec<String>,
    codes: PyReadonlyArray1<u32>,
    offsets: PyReadonlyArray1<u64>,
    counts: Option<PyReadonlyArray1<u64>>,
) -> PyResult<(Variants, Array<'py, u32>)> {
    let (codes, offsets) = (codes.as_slice()?, offsets.as_slice()?);
    let counts = counts.as_ref().map(|counts| counts.as_slice()).transpose()?;
    let (variants, variant_of_case) =
        run(py, None, |monitor| log::Variants::from_cases(&names, codes, offsets, counts, monitor))?;
    Ok((Variants(variants), variant_of_case.into_pyarray(py)))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Variants>()?;
    module.add_function(wrap_pyfunction!(count_variants, module)?)
}
