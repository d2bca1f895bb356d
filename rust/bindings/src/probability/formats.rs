//! Networks in the formats of other programs.

use procmine_core::probability::formats::{self, Fault, Format};
use procmine_core::{Error, Monitor, Result};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};

use super::network::Network;
use crate::boundary::{guarded, run_unless};

/// The most text that is read, and the most numbers that are written, without the pool.
const INLINE_BYTES: usize = 1 << 20;
const INLINE_PARAMETERS: usize = 1 << 16;

/// The fields of the Python class of the same name.
#[derive(FromPyObject)]
pub struct Variable {
    name: String,
    states: Vec<String>,
    cuts: Vec<f64>,
}

type Fields<'py> = (String, Bound<'py, PyTuple>, Bound<'py, PyTuple>);

fn from_python(variables: Vec<Variable>) -> Vec<formats::Variable> {
    variables.into_iter().map(|Variable { name, states, cuts }| formats::Variable { name, states, cuts }).collect()
}

fn into_python(py: Python<'_>, variables: Vec<formats::Variable>) -> PyResult<Vec<Fields<'_>>> {
    variables.into_iter().map(|v| Ok((v.name, PyTuple::new(py, v.states)?, PyTuple::new(py, v.cuts)?))).collect()
}

fn named(format: &str) -> Result<Format> {
    match format {
        "bif" => Ok(Format::Bif),
        "hugin" => Ok(Format::Hugin),
        "xmlbif" => Ok(Format::XmlBif),
        _ => Err(Error::Option(format!("there is no format '{format}'"))),
    }
}

#[pyfunction]
pub fn read_network<'py>(
    py: Python<'py>,
    format: &str,
    text: &str,
    memory_limit: usize,
    unknown: Bound<'py, PyAny>,
) -> PyResult<(Vec<Fields<'py>>, Vec<String>, Network)> {
    let read = |monitor: &Monitor| Ok(named(format)?.read(text, memory_limit, monitor));
    let contents = match run_unless(text.len() <= INLINE_BYTES, py, read)? {
        Ok(contents) => contents,
        Err(Fault::Unknown { kind, name, known }) => {
            return Err(PyErr::from_value(unknown.call1((kind, name, known))?));
        }
        Err(Fault::Other(error)) => return guarded(|| Err(error)),
    };
    Ok((into_python(py, contents.variables)?, contents.aliases, Network(contents.network)))
}

#[pyfunction]
pub fn write_network<'py>(
    py: Python<'py>,
    format: &str,
    variables: Vec<Variable>,
    aliases: Vec<String>,
    network: &Network,
) -> PyResult<Bound<'py, PyBytes>> {
    let (variables, is_small) = (from_python(variables), network.0.parameters().len() <= INLINE_PARAMETERS);
    let text = run_unless(is_small, py, |monitor| named(format)?.write(&variables, &aliases, &network.0, monitor))?;
    Ok(PyBytes::new(py, text.as_bytes()))
}

#[pyfunction]
pub fn stand_ins(py: Python<'_>, variables: Vec<Variable>, aliases: Vec<String>) -> PyResult<Vec<Fields<'_>>> {
    into_python(py, guarded(|| Ok(formats::stand_ins(&from_python(variables), &aliases)))?)
}
