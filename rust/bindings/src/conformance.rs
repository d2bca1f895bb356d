//! `procmine._core.conformance`: holding a log against a model.

use numpy::{PyArray1, PyReadonlyArray1};
use procmine_core::conformance::simulation::Simulation;
use procmine_core::conformance::soundness::{self, Flaw};
use procmine_core::conformance::{self as core, Budget, Method};
use procmine_core::model::net::Tokens;
use pyo3::prelude::*;

use crate::boundary::{guarded, run};
use crate::net::Net;
use crate::variants::Variants;

type Array<'py, T> = Bound<'py, PyArray1<T>>;

#[pyclass(frozen, module = "procmine._core.conformance")]
struct Check(core::Check);

#[pyclass(frozen, module = "procmine._core.conformance")]
struct Aligned(core::Aligned);

#[pymethods]
impl Check {
    #[new]
    fn new(
        log: &Variants,
        running: PyReadonlyArray1<u64>,
        net: &Net,
        states: usize,
        megabytes: usize,
    ) -> PyResult<Self> {
        let running = running.as_slice()?;
        guarded(|| core::Check::new(&log.0, running, &net.0, Budget { states, megabytes })).map(Self)
    }

    #[getter]
    fn activities(&self) -> &[String] {
        self.0.activities()
    }

    fn align(&self, py: Python<'_>, search: bool, progress: Option<Py<PyAny>>) -> PyResult<Aligned> {
        let method = if search { Method::Search } else { Method::Auto };
        run(py, progress.as_ref(), |monitor| self.0.align(method, monitor)).map(Aligned)
    }

    fn fitness(&self, aligned: &Aligned) -> (f64, f64) {
        self.0.fitness(&aligned.0)
    }

    fn pooled_fitness(&self, aligned: &Aligned) -> f64 {
        self.0.pooled_fitness(&aligned.0)
    }

    fn moves<'py>(&self, py: Python<'py>, aligned: &Aligned) -> (Array<'py, u8>, Array<'py, u16>, Array<'py, i64>) {
        let moves = self.0.moves(&aligned.0);
        (
            PyArray1::from_iter(py, moves.items().iter().map(|step| step.kind as u8)),
            PyArray1::from_iter(py, moves.items().iter().map(|step| step.activity)),
            PyArray1::from_iter(py, moves.offsets().iter().map(|&offset| offset as i64)),
        )
    }

    fn precision(&self, py: Python<'_>, aligned: &Aligned) -> PyResult<f64> {
        run(py, None, |monitor| self.0.precision(&aligned.0, monitor))
    }

    fn prefix_precision(&self, py: Python<'_>) -> PyResult<(f64, f64)> {
        run(py, None, |monitor| self.0.prefix_precision(monitor))
    }

    fn firings(&self, py: Python<'_>, aligned: &Aligned) -> PyResult<Vec<u64>> {
        run(py, None, |monitor| self.0.firings(&aligned.0, monitor))
    }

    fn generalization(&self, firings: Vec<u64>) -> f64 {
        self.0.generalization(&firings)
    }

    fn replay_tokens<'py>(&self, py: Python<'py>, progress: Option<Py<PyAny>>) -> PyResult<Array<'py, u64>> {
        let rows = run(py, progress.as_ref(), |monitor| self.0.replay_tokens(monitor))?;
        Ok(PyArray1::from_iter(
            py,
            rows.iter().flat_map(|row| [row.missing, row.remaining, row.consumed, row.produced]),
        ))
    }
}

#[pymethods]
impl Aligned {
    fn costs<'py>(&self, py: Python<'py>) -> Array<'py, u32> {
        PyArray1::from_slice(py, &self.0.costs)
    }

    fn worst_costs<'py>(&self, py: Python<'py>) -> Array<'py, u32> {
        PyArray1::from_slice(py, &self.0.worst_costs)
    }

    fn status<'py>(&self, py: Python<'py>) -> Array<'py, u8> {
        PyArray1::from_iter(py, self.0.status.iter().map(|&status| status as u8))
    }
}

#[pyfunction]
fn simplicity(net: &Net) -> f64 {
    core::simplicity(&net.0)
}

/// The kind of flaw, the firings that show it, the transitions to blame and the tokens to blame.
type FlawRow = (&'static str, Vec<u32>, Vec<u32>, Tokens);

#[pyfunction]
fn find_flaw(py: Python<'_>, net: &Net) -> PyResult<Option<FlawRow>> {
    Ok(run(py, None, |monitor| soundness::find_flaw(&net.0, monitor))?.map(|flaw| match flaw {
        Flaw::Unbounded { sequence, repeatable, place } => {
            let repeated = sequence[sequence.len() - repeatable..].to_vec();
            ("unbounded", sequence, repeated, vec![(place, 1)])
        }
        Flaw::Deadlock(sequence, tokens) => ("deadlock", sequence, Vec::new(), tokens),
        Flaw::TokensLeft(sequence, tokens) => ("tokens left", sequence, Vec::new(), tokens),
        Flaw::Livelock(sequence, tokens) => ("livelock", sequence, Vec::new(), tokens),
        Flaw::FinalNotTerminal(transitions) => ("goes on", Vec::new(), transitions, Vec::new()),
        Flaw::DeadTransitions(transitions) => ("dead transitions", Vec::new(), transitions, Vec::new()),
    }))
}

#[pyfunction]
fn play_out<'py>(
    py: Python<'py>,
    net: &Net,
    cases: usize,
    noise: f64,
    max_length: usize,
    seed: u64,
) -> PyResult<(Array<'py, u16>, Array<'py, i64>)> {
    let traces = run(py, None, |monitor| Simulation { cases, noise, max_length, seed }.play_out(&net.0, monitor))?;
    let offsets = traces.offsets().iter().map(|&offset| offset as i64);
    Ok((PyArray1::from_slice(py, traces.items()), PyArray1::from_iter(py, offsets)))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Check>()?;
    module.add_class::<Aligned>()?;
    module.add_function(wrap_pyfunction!(simplicity, module)?)?;
    module.add_function(wrap_pyfunction!(find_flaw, module)?)?;
    module.add_function(wrap_pyfunction!(play_out, module)?)
}
