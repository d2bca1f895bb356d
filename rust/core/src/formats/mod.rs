//! Model files: PNML and BPMN.
