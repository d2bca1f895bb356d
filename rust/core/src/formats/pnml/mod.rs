//! PNML, in the dialects of ProM, WoPeD, pm4py and the standard.

mod reader;
mod writer;

pub(super) use reader::read;
pub use writer::write;

/// The `tool` of our own `<toolspecific>` elements.
const TOOL: &str = "procmine";
/// What ProM, and every tool after it, gives as the activity of a silent transition.
const SILENT: &str = "$invisible$";
