//! Model files: PNML and BPMN.

pub mod bpmn;
pub mod markings;
pub(crate) mod names;
pub mod pnml;
pub(crate) mod xml;

use crate::model::net::PetriNet;
use crate::{Error, Result};
use markings::Markings;

/// The net in a PNML or BPMN file, told apart by content.
///
/// The `markings` that are stated take the place of a PNML file's. `process` picks one of a BPMN file's processes.
pub fn read_model(bytes: &[u8], markings: &Markings, process: Option<&str>) -> Result<PetriNet> {
    let text = xml::decode(bytes)?;
    let document = xml::Document::parse(&text)?;
    let root = document.root();
    match root.name() {
        "pnml" if process.is_some() => Err(Error::Option("process= is for BPMN, and this file is PNML".into())),
        "pnml" => pnml::read(root, markings),
        "definitions" if markings.initial.is_some() || markings.terminal.is_some() => {
            Err(Error::Option("markings are for PNML, and this file is BPMN".into()))
        }
        "definitions" => bpmn::read(root, process),
        "log" | "WorkflowLog" => Err(Error::Model("it is an event log, not a model".into())),
        other => {
            Err(Error::Model(format!("it is neither PNML nor BPMN 2.0: its root element is {}", names::quoted(other))))
        }
    }
}
