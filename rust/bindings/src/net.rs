//! `procmine._core.net`: Petri nets.

use procmine_core::model::net::{PetriNet, Tokens, Transition};
use pyo3::prelude::*;

use crate::boundary::guarded;

/// Id, label, inputs and outputs.
type TransitionRow = (String, Option<String>, Tokens, Tokens);

#[pyclass(frozen, eq, hash, module = "procmine._core.net")]
#[derive(PartialEq, Hash)]
pub struct Net(pub PetriNet);

#[pymethods]
impl Net {
    #[new]
    fn new(
        places: Vec<String>,
        transitions: Vec<TransitionRow>,
        initial_marking: Tokens,
        final_marking: Tokens,
    ) -> PyResult<Self> {
        let transitions =
            transitions.into_iter().map(|(id, label, inputs, outputs)| Transition { id, label, inputs, outputs });
        guarded(|| PetriNet::new(places, transitions.collect(), initial_marking, final_marking)).map(Self)
    }

    fn __getnewargs__(&self) -> (&[String], Vec<TransitionRow>, Tokens, Tokens) {
        (self.places(), self.transitions(), self.initial_marking(), self.final_marking())
    }

    #[getter]
    fn places(&self) -> &[String] {
        self.0.places()
    }

    #[getter]
    fn transitions(&self) -> Vec<TransitionRow> {
        self.0.transitions().iter().cloned().map(|t| (t.id, t.label, t.inputs, t.outputs)).collect()
    }

    #[getter]
    fn initial_marking(&self) -> Tokens {
        self.0.initial_marking().clone()
    }

    #[getter]
    fn final_marking(&self) -> Tokens {
        self.0.final_marking().clone()
    }

    #[getter]
    fn arcs(&self) -> usize {
        self.0.arcs()
    }

    #[getter]
    fn activities(&self) -> Vec<&str> {
        self.0.activities()
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Net>()
}
