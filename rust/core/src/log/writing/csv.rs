//! Rows of CSV that are inert in a spreadsheet.

use arrow_array::ArrayRef;

use super::{Cells, any_byte, write_instant};
use crate::log::spreadsheet::needs_apostrophe;
use crate::{Error, Monitor, Result};

/// A column of texts or instants.
pub struct Column {
    /// A null is an empty field.
    pub values: ArrayRef,
    /// Whether the texts are users' own, and not numbers or the like that can stand as they are.
    pub is_text: bool,
    /// Whether every text gets quotes.
    pub is_quoted: bool,
}

/// The lines of these columns, which are equally long.
pub fn rows(columns: &[Column], monitor: &Monitor) -> Result<Vec<u8>> {
    let cells = columns.iter().map(|column| Cells::of(&column.values)).collect::<Result<Vec<_>>>()?;
    let mut out = Vec::new();
    for row in 0..columns.first().map_or(0, |column| column.values.len()) {
        monitor.check()?;
        for (column, cells) in columns.iter().zip(&cells) {
            match *cells {
                _ if column.values.is_null(row) => {}
                Cells::Texts(texts) if column.is_text => write_text(&mut out, texts.value(row), column.is_quoted),
                Cells::Texts(texts) => out.extend(texts.value(row).as_bytes()),
                Cells::Instants { ticks, are_nanos } => write_instant(&mut out, ticks[row], are_nanos, 0)?,
                Cells::Lists(_) => return Err(Error::Log("a list must be joined before it is written".into())),
            }
            out.push(b',');
        }
        out.pop();
        out.push(b'\n');
    }
    Ok(out)
}

fn write_text(out: &mut Vec<u8>, text: &str, is_quoted: bool) {
    let apostrophe = if needs_apostrophe(text) { "'" } else { "" };
    // Spaces at the edge of a field count only inside quotes.
    let is_padded = text.ends_with(char::is_whitespace)
        || (apostrophe.is_empty() && text.starts_with(|first: char| first.is_whitespace() || first == '\x1a'));
    if is_quoted || is_padded || text.is_empty() || any_byte(text, |byte| matches!(byte, b',' | b'"' | b'\r' | b'\n')) {
        for piece in ["\"", apostrophe, &text.replace('"', "\"\""), "\""] {
            out.extend(piece.as_bytes());
        }
    } else {
        out.extend(apostrophe.as_bytes());
        out.extend(text.as_bytes());
    }
}
