//! `procmine._core.formats`: model files.

use procmine_core::formats::markings::Markings;
use procmine_core::formats::{self, pnml};
use pyo3::prelude::*;

use crate::boundary::guarded;
use crate::net::Net;

type NamedTokens = Option<Vec<(String, u32)>>;

#[pyfunction]
fn read_model(content: &[u8], initial: NamedTokens, terminal: NamedTokens) -> PyResult<Net> {
    guarded(|| formats::read_model(content, &Markings { initial, terminal })).map(Net)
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
    module.add_function(wrap_pyfunction!(read_model, module)?)?;
    module.add_function(wrap_pyfunction!(mark, module)?)?;
    module.add_function(wrap_pyfunction!(write_pnml, module)?)
}
