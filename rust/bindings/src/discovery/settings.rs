//! The options of a search, converted from Python so that a wrong one is named.

use procmine_core::evolution::{self, Operators};
use procmine_core::{Error, Result};
use pyo3::prelude::*;

use crate::boundary::guarded;

type Value<'a, 'py> = &'a Bound<'py, PyAny>;

#[pyclass(frozen, module = "procmine._core.discovery")]
pub struct Settings(pub evolution::Settings);

#[pymethods]
impl Settings {
    #[new]
    #[pyo3(signature = (*, nsga2, population, iterations, patience, seed, time_limit, cr1 = None, cr2 = None))]
    #[expect(clippy::too_many_arguments)]
    fn new(
        nsga2: bool,
        population: Value,
        iterations: Value,
        patience: Value,
        seed: Value,
        time_limit: Value,
        cr1: Option<Value>,
        cr2: Option<Value>,
    ) -> PyResult<Self> {
        const WHOLE: &str = "a whole number that is not negative";
        guarded(|| {
            let defaults = evolution::Settings::default();
            let settings = evolution::Settings {
                operators: if nsga2 { Operators::Nsga2 } else { Operators::Dichotomous },
                population: option("population", WHOLE, population)?,
                cr1: cr1.map_or(Ok(defaults.cr1), |cr1| option("cr1", "a number", cr1))?,
                cr2: cr2.map_or(Ok(defaults.cr2), |cr2| option("cr2", "a number", cr2))?,
                iterations: option("iterations", WHOLE, iterations)?,
                patience: option("patience", WHOLE, patience)?,
                seed: option("seed", "a whole number from 0 to 2**64 - 1", seed)?,
                time_limit: option("the time limit", "a number of seconds", time_limit)?,
            };
            settings.validate()?;
            Ok(Self(settings))
        })
    }
}

fn option<'py, T: FromPyObjectOwned<'py>>(name: &str, kind: &str, value: Value<'_, 'py>) -> Result<T> {
    value.extract().map_err(|_| Error::Option(format!("{name} must be {kind}, not {value:?}")))
}
