//! The private extension module `procmine._core`. It converts arguments and results, and holds no logic.

use pyo3::prelude::*;

mod boundary;
mod conformance;
mod discovery;
mod formats;
mod logs;
mod net;
mod pictures;
mod probability;
mod variants;

type Register = fn(&Bound<'_, PyModule>) -> PyResult<()>;

#[pymodule]
fn _core(core: &Bound<'_, PyModule>) -> PyResult<()> {
    let py = core.py();
    let areas: [(&str, Register); 8] = [
        ("variants", variants::register),
        ("logs", logs::register),
        ("net", net::register),
        ("formats", formats::register),
        ("pictures", pictures::register),
        ("conformance", conformance::register),
        ("discovery", discovery::register),
        ("probability", probability::register),
    ];
    for (name, register) in areas {
        let path = format!("procmine._core.{name}");
        let area = PyModule::new(py, &path)?;
        register(&area)?;
        core.add(name, &area)?;
        // `import` and pickle find a native submodule only through sys.modules.
        py.import("sys")?.getattr("modules")?.set_item(path, area)?;
    }
    Ok(())
}
