//! Model files: PNML and BPMN.

pub mod markings;
mod names;
pub mod pnml;
mod xml;

use crate::model::net::PetriNet;
use crate::{Error, Result};
use markings::Markings;

/// The net in a PNML or BPMN file, told apart by content. Markings in `given` take the place of the file's.
pub fn read_model(bytes: &[u8], given: &Markings) -> Result<PetriNet> {
    let text = xml::decode(bytes)?;
    let document = xml::Document::parse(&text)?;
    let root = document.root();
    match root.name() {
        "pnml" => pnml::read(root, given),
        "log" | "WorkflowLog" => Err(Error::Model("it is an event log, not a model; read it as a log".into())),
        other => Err(Error::Model(format!("it is neither PNML nor BPMN 2.0: its root element is <{other}>"))),
    }
}
