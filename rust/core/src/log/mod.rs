//! Event logs, reduced to what control flow needs: counted variants and their follows counts.

mod follows;
mod variants;

pub use follows::Follows;
pub use variants::{Activity, MAX_ACTIVITIES, Variants};
