//! Event logs: the hot loops of reading them, and their reduction to counted variants and follows counts.

pub mod cases;
pub mod dates;
pub mod delimited;
mod follows;
mod gzip;
mod texts;
pub mod values;
mod variants;
pub mod xml;

pub use follows::Follows;
pub use gzip::gunzip;
pub use texts::Texts;
pub use variants::{Activity, MAX_ACTIVITIES, Variants};

/// The most bytes in one XML tag or one row of delimited text.
pub const MAX_FIELD_BYTES: usize = 1 << 20;

fn wrong_encoding() -> crate::Error {
    crate::Error::Log(
        "the text is not in the encoding that it seems to have; name it with encoding= (--encoding)".into(),
    )
}
