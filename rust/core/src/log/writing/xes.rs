//! The attributes, events and traces of XES.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};

use super::{Cells, any_byte, write_instant};
use crate::{Monitor, Result};

/// An attribute of the log, of cases or of events.
pub struct Attribute {
    /// Its name.
    pub key: String,
    /// Its XES type, which is the name of its element.
    pub kind: String,
    /// Texts, lists of texts or instants. A null gives no element.
    pub values: ArrayRef,
}

/// The elements of the log's own attributes, which have one value each.
pub fn log_attributes(attributes: &[Attribute]) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    Elements::new(attributes, "\t")?.write(&mut out, 0)?;
    Ok(out)
}

/// A trace for each row of `cases`, with as many of the next rows of `events` as `sizes` says.
pub fn traces(cases: &[Attribute], events: &[Attribute], sizes: &[i64], monitor: &Monitor) -> Result<Vec<u8>> {
    let (cases, events) = (Elements::new(cases, "\t\t")?, Elements::new(events, "\t\t\t")?);
    let (mut out, mut rows) = (Vec::new(), 0..);
    for (case, &size) in sizes.iter().enumerate() {
        out.extend(b"\t<trace>\n");
        cases.write(&mut out, case)?;
        for event in rows.by_ref().take(size as usize) {
            monitor.check()?;
            out.extend(b"\t\t<event>\n");
            events.write(&mut out, event)?;
            out.extend(b"\t\t</event>\n");
        }
        out.extend(b"\t</trace>\n");
    }
    Ok(out)
}

/// Whether a column of text has a character that XML cannot hold.
pub fn has_forbidden(texts: &dyn Array, monitor: &Monitor) -> Result<bool> {
    let is_forbidden =
        |character| matches!(character, '\0'..'\t' | '\x0b' | '\x0c' | '\x0e'..' ' | '\u{fffe}' | '\u{ffff}');
    for text in texts.as_string_view().iter().flatten() {
        monitor.check()?;
        if any_byte(text, |byte| byte < b' ' || byte == 0xEF) && text.contains(is_forbidden) {
            return Ok(true);
        }
    }
    Ok(false)
}

struct Elements<'a>(Vec<Element<'a>>);

struct Element<'a> {
    /// The text up to the value.
    opening: Vec<u8>,
    cells: Cells<'a>,
    attribute: &'a Attribute,
}

impl<'a> Elements<'a> {
    fn new(attributes: &'a [Attribute], indent: &str) -> Result<Self> {
        let element = |attribute: &'a Attribute| {
            let cells = Cells::of(&attribute.values)?;
            let mut opening = format!("{indent}<{} key=\"", attribute.kind).into_bytes();
            write_text(&mut opening, &attribute.key);
            opening.extend(if matches!(cells, Cells::Lists(_)) { "\"><values>" } else { "\" value=\"" }.as_bytes());
            Ok(Element { opening, cells, attribute })
        };
        attributes.iter().map(element).collect::<Result<_>>().map(Self)
    }

    fn write(&self, out: &mut Vec<u8>, row: usize) -> Result<()> {
        for Element { opening, cells, attribute } in self.0.iter().filter(|each| each.attribute.values.is_valid(row)) {
            out.extend(opening);
            match *cells {
                Cells::Texts(texts) => {
                    write_text(out, texts.value(row));
                    if texts.value(row).ends_with("inf") && attribute.kind == "float" {
                        out.truncate(out.len() - "inf".len());
                        out.extend(b"Infinity");
                    }
                }
                Cells::Instants { ticks, are_nanos } => write_instant(out, ticks[row], are_nanos, 3)?,
                Cells::Lists(lists) => {
                    for item in lists.value(row).as_string_view().iter().flatten() {
                        out.extend(b"<string key=\"item\" value=\"");
                        write_text(out, item);
                        out.extend(b"\"/>");
                    }
                    out.extend(b"</values></list>\n");
                    continue;
                }
            }
            out.extend(b"\"/>\n");
        }
        Ok(())
    }
}

#[inline]
fn write_text(out: &mut Vec<u8>, text: &str) {
    if !any_byte(text, |byte| byte < b' ' || matches!(byte, b'&' | b'<' | b'>' | b'"')) {
        return out.extend(text.as_bytes());
    }
    for byte in text.bytes() {
        match byte {
            b'&' => out.extend(b"&amp;"),
            b'<' => out.extend(b"&lt;"),
            b'>' => out.extend(b"&gt;"),
            b'"' => out.extend(b"&quot;"),
            // A parser turns a tab or a line end in an attribute into a space, unless it is a reference.
            b'\t' | b'\n' | b'\r' => out.extend(format!("&#{byte};").as_bytes()),
            _ => out.push(byte),
        }
    }
}
