//! Finding models for a log.

pub mod inductive;
pub mod replay;
