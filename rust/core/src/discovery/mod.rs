//! Finding models for a log.

pub mod causal;
pub mod causality;
pub mod dependency;
pub mod inductive;
pub mod notation;
pub mod paper;
pub mod replay;
mod sublog;

use crate::log::Variants;
use crate::{Error, Result};

/// Fails if there is nothing to mine.
pub fn require_events(log: &Variants) -> Result<()> {
    if log.longest() > 0 {
        return Ok(());
    }
    Err(Error::Log("the log has no events, so there is nothing to discover; check the file and any filters".into()))
}
