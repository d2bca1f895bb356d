//! Finding models for a log.

pub mod replay;
