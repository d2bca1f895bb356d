//! Event logs: the hot loops of reading, filtering, summarising and writing them, and their counted variants.

pub mod cases;
pub mod columns;
pub mod dates;
pub mod delimited;
pub mod filters;
mod follows;
pub mod gzip;
pub mod sheet;
pub mod spreadsheet;
pub mod statistics;
pub mod texts;
pub mod values;
mod variants;
pub mod writing;
pub mod xml;

pub use follows::Follows;
pub use variants::{Activity, MAX_ACTIVITIES, Variants};

use crate::Error;

/// The most bytes in one XML tag or one row of delimited text.
pub const MAX_FIELD_BYTES: usize = 1 << 20;

fn wrong_encoding() -> Error {
    Error::Log("the text is not in the encoding that it seems to have; name it with encoding= (--encoding)".into())
}

fn too_many_events() -> Error {
    Error::Limit("the log has too many events to hold at once; stream it".into())
}
