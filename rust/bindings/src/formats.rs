//! `procmine._core.formats`: model files.

use procmine_core::formats::bpmn::{self, Geometry, Symbol};
use procmine_core::formats::markings::Markings;
use procmine_core::formats::{self, pnml};
use pyo3::prelude::*;

use crate::boundary::{guarded, run};
use crate::net::Net;

type NamedTokens = Option<Vec<(String, u32)>>;

#[pyclass(frozen, module = "procmine._core.formats")]
struct Flowchart(bpmn::Flowchart);

#[pymethods]
impl Flowchart {
    #[new]
    fn new(py: Python<'_>, net: &Net) -> PyResult<Self> {
        run(py, None, |monitor| bpmn::Flowchart::of(&net.0, monitor)).map(Self)
    }

    /// The shape and the label of each node.
    #[getter]
    fn nodes(&self) -> Vec<(&str, &str)> {
        let rows = self.0.nodes.iter().map(|symbol| match symbol {
            Symbol::Start => ("start", ""),
            Symbol::End => ("end", ""),
            Symbol::Task(label) => ("box", label.as_str()),
            Symbol::Exclusive => ("exclusive", ""),
            Symbol::Parallel => ("parallel", ""),
        });
        rows.collect()
    }

    #[getter]
    fn flows(&self) -> &[(usize, usize)] {
        &self.0.flows
    }

    fn write_bpmn(&self, bounds: Vec<[f64; 4]>, waypoints: Vec<Vec<(f64, f64)>>) -> PyResult<Vec<u8>> {
        guarded(|| Ok(bpmn::write(&self.0, &Geometry { bounds, waypoints }).into_bytes()))
    }
}

#[pyfunction]
fn read_model(
    py: Python<'_>,
    content: &[u8],
    initial: NamedTokens,
    terminal: NamedTokens,
    process: Option<&str>,
) -> PyResult<Net> {
    py.detach(|| guarded(|| formats::read_model(content, &Markings { initial, terminal }, process))).map(Net)
}

#[pyfunction]
fn mark(net: &Net, initial: NamedTokens, terminal: NamedTokens) -> PyResult<Net> {
    guarded(|| Markings { initial, terminal }.mark(&net.0)).map(Net)
}

#[pyfunction]
fn write_pnml(net: &Net) -> PyResult<Vec<u8>> {
    guarded(|| Ok(pnml::write(&net.0).into_bytes()))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Flowchart>()?;
    module.add_function(wrap_pyfunction!(read_model, module)?)?;
    module.add_function(wrap_pyfunction!(mark, module)?)?;
    module.add_function(wrap_pyfunction!(write_pnml, module)?)
}
