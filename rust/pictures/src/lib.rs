//! Laying out and painting diagrams. The libraries for that are slow to compile, so they stay out of the core.

pub mod layout;
pub mod painting;

use procmine_core::Error;

fn cannot_draw(cause: impl std::fmt::Display) -> Error {
    Error::Model(format!("the picture cannot be drawn: {cause}"))
}
