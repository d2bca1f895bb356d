//! `procmine._core.probability`: Bayesian networks, Markov chains and boosted trees.

use numpy::PyArray1;
use pyo3::prelude::*;

mod chain;
mod encoding;
mod forest;
mod formats;
mod learning;
mod network;

type Array<'py, T> = Bound<'py, PyArray1<T>>;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<chain::Chain>()?;
    module.add_class::<forest::Forest>()?;
    module.add_class::<learning::Learner>()?;
    module.add_class::<network::Network>()?;
    module.add_class::<network::Shape>()?;
    module.add_function(wrap_pyfunction!(encoding::fill_rows, module)?)?;
    module.add_function(wrap_pyfunction!(encoding::presence, module)?)?;
    module.add_function(wrap_pyfunction!(formats::read_network, module)?)?;
    module.add_function(wrap_pyfunction!(formats::stand_ins, module)?)?;
    module.add_function(wrap_pyfunction!(formats::write_network, module)?)?;
    module.add_function(wrap_pyfunction!(learning::activity_order, module)?)?;
    module.add_function(wrap_pyfunction!(learning::paper_parents, module)?)
}
