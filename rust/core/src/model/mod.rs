//! Process models in their several forms.

pub mod automaton;
pub mod bits;
pub mod machine;
pub mod matrix;
pub mod net;
pub mod tree;
pub mod words;
