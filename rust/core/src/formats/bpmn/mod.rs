//! BPMN 2.0, read as a Petri net and written from one.
//!
//! Reading: `elements` (XML to flow nodes), `translation` (flow nodes to a net), `fusion` (fewer silent steps).
//! Writing: `flowchart` (a net to flow nodes), by way of `expressible`, `tasks` and `gateways`, then `writer`.
//! Both ways ask `endings` whether BPMN's "no token is left" and a net's final marking mean the same.

mod elements;
mod endings;
mod expressible;
mod flowchart;
mod fusion;
mod gateways;
mod tasks;
mod translation;
mod writer;

pub use flowchart::{Flowchart, Symbol};
pub(super) use translation::read;
pub use writer::{Geometry, write};

/// The attribute that carries a task's exact name, where XML cannot.
const EXACT_NAME: &str = "procmine:name";
