//! Makes delimited text regular, so that a strict CSV parser reads it as a spreadsheet would.
//!
//! It settles line ends, blank lines, stray quotes, spaces around fields and ragged rows, and numbers the rows.

use memchr::{memchr, memchr2_iter, memchr3};

use super::MAX_FIELD_BYTES;
use crate::{Error, Monitor, Result};

/// The shape of a table's rows.
#[derive(Debug, Clone, Copy)]
pub struct Layout {
    /// The byte between fields.
    pub separator: u8,
    /// The number of fields in a row.
    pub width: usize,
}

/// The whole rows at the start of a block of text.
#[derive(Debug, Default, PartialEq)]
pub struct Rows {
    /// The rows as regular CSV, or `None` if the consumed text is regular as it stands.
    pub rewritten: Option<Vec<u8>>,
    /// How many bytes of the block they took.
    pub consumed: usize,
    /// The line on which each row starts.
    pub lines: Vec<u64>,
    /// The line that follows them.
    pub next_line: u64,
    /// The line and text of each row that was left out because its fields do not match the header.
    pub ragged: Vec<(u64, String)>,
    /// How many rows had spaces around a field that is not in quotes.
    pub trimmed: u64,
    /// For each column, whether any of its fields is in quotes.
    pub quoted: Vec<bool>,
}

/// Tidies the whole rows of `text`, which starts on `line`. Unless the block `is_last`, a partial row is left over.
pub fn tidy(text: &[u8], layout: Layout, mut line: u64, is_last: bool, monitor: &Monitor) -> Result<Rows> {
    let mut rows = Rows { quoted: vec![false; layout.width], ..Rows::default() };
    let mut fields = Vec::new();
    while rows.consumed < text.len() {
        monitor.check()?;
        let rest = &text[rows.consumed..];
        let row = scan_row(rest, layout.separator, &mut fields);
        if row.length > MAX_FIELD_BYTES {
            return Err(Error::Limit(format!(
                "row {line} is longer than the limit of {MAX_FIELD_BYTES} bytes; look for a quote that is never closed"
            )));
        }
        let (content, ending) = rest.split_at(row.length);
        let ending = &ending[..if ending.starts_with(b"\r\n") { 2 } else { ending.len().min(1) }];
        if !is_last && row.length + 1 >= rest.len() {
            break;
        }
        if row.in_quotes {
            return Err(Error::Log(format!("a quote in row {line} is never closed, or the file is cut off")));
        }

        rows.quoted.iter_mut().zip(&fields).for_each(|(quoted, field)| *quoted |= field.is_quoted);
        let is_blank = content.iter().all(|&byte| byte == layout.separator || b" \t\x1a".contains(&byte));
        if row.is_regular && !row.is_padded && row.width == layout.width && !is_blank && ending != b"\r" {
            if let Some(rewritten) = &mut rows.rewritten {
                rewritten.extend_from_slice(&rest[..row.length + ending.len()]);
            }
            rows.lines.push(line);
        } else {
            let rewritten = rows.rewritten.get_or_insert_with(|| text[..rows.consumed].to_vec());
            split_row(content, layout.separator, &mut fields);
            let too_long = fields.iter().skip(layout.width).any(|field| !field.text.trim_ascii().is_empty());
            // Programs may drop empty fields at the end of a row, but a short last line is a sign of a cut.
            let cut_off = row.width < layout.width && ending.is_empty();
            if !is_blank && (too_long || cut_off) {
                rows.ragged.push((line, String::from_utf8_lossy(content).into_owned()));
            } else if !is_blank {
                write_row(&fields, layout, rewritten);
                rows.trimmed += u64::from(row.is_padded);
                rows.lines.push(line);
            }
        }
        line += 1 + row.inner_lines;
        rows.consumed += row.length + ending.len();
    }
    rows.next_line = line;
    Ok(rows)
}

#[derive(Default)]
struct Row {
    /// Bytes before the line end.
    length: usize,
    width: usize,
    inner_lines: u64,
    is_regular: bool,
    is_padded: bool,
    in_quotes: bool,
}

/// A field, without the quotes around it. Inside quotes, a quote is doubled.
struct Field<'a> {
    text: &'a [u8],
    is_quoted: bool,
}

/// Measures the first row of `text`, and splits it into `fields` only if it has a quote.
fn scan_row<'a>(text: &'a [u8], separator: u8, fields: &mut Vec<Field<'a>>) -> Row {
    let length = memchr3(b'\n', b'\r', b'"', text).unwrap_or(text.len());
    if text.get(length) == Some(&b'"') {
        return split_row(text, separator, fields);
    }
    fields.clear();
    let row = &text[..length];
    // No early exit, so that the loop is vectorised.
    let touches = |(&a, &b): (&u8, &u8)| ((a == b' ') & (b == separator)) | ((a == separator) & (b == b' '));
    let space_at_separator = row.iter().zip(row.iter().skip(1)).map(touches).fold(false, |any, one| any | one);
    Row {
        length,
        width: 1 + memchr::memchr_iter(separator, row).count(),
        is_regular: true,
        is_padded: space_at_separator || row.starts_with(b" ") || row.ends_with(b" "),
        ..Row::default()
    }
}

/// Splits the first row of `text`. A quote opens only at the start of a field, and closes only at its end.
fn split_row<'a>(text: &'a [u8], separator: u8, fields: &mut Vec<Field<'a>>) -> Row {
    let padding = |at: usize| text[at..].iter().take_while(|&&byte| byte == b' ' && separator != b' ').count();
    let ends_field = |at: usize| text.get(at).is_none_or(|&byte| [separator, b'\n', b'\r'].contains(&byte));
    let mut row = Row { is_regular: true, ..Row::default() };
    fields.clear();
    loop {
        let start = row.length;
        let open = start + padding(start);
        let plain_end = || start + memchr3(separator, b'\n', b'\r', &text[start..]).unwrap_or(text.len() - start);
        let mut quoted = None;
        if text.get(open) == Some(&b'"') {
            let Some(close) = closing_quote(text, open) else {
                return Row { length: text.len(), in_quotes: true, ..row };
            };
            let end = close + 1 + padding(close + 1);
            quoted = ends_field(end).then_some((close, end));
        }
        if let Some((close, end)) = quoted {
            let inside = &text[open + 1..close];
            let breaks = memchr2_iter(b'\n', b'\r', inside).filter(|&at| !inside[at..].starts_with(b"\r\n"));
            row.inner_lines += breaks.count() as u64;
            row.is_regular &= open == start && end == close + 1;
            row.length = end;
            fields.push(Field { text: inside, is_quoted: true });
        } else {
            row.length = plain_end();
            row.is_regular &= memchr(b'"', &text[start..row.length]).is_none();
            let padded = &text[open..row.length];
            let field = &padded[..padded.iter().rposition(|&byte| byte != b' ').map_or(0, |last| last + 1)];
            row.is_padded |= field.len() < row.length - start;
            fields.push(Field { text: field, is_quoted: false });
        }
        if text.get(row.length) != Some(&separator) || row.length > MAX_FIELD_BYTES {
            return Row { width: fields.len(), ..row };
        }
        row.length += 1;
    }
}

fn closing_quote(text: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += 1 + memchr(b'"', &text[at + 1..])?;
        if text.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 1;
    }
}

fn write_row(fields: &[Field], layout: Layout, out: &mut Vec<u8>) {
    for column in 0..layout.width {
        if column > 0 {
            out.push(layout.separator);
        }
        let Some(field) = fields.get(column).filter(|field| !field.text.is_empty()) else { continue };
        out.push(b'"');
        for &byte in field.text {
            out.extend(std::iter::repeat_n(byte, if byte == b'"' && !field.is_quoted { 2 } else { 1 }));
        }
        out.push(b'"');
    }
    out.push(b'\n');
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tidied(text: &str, is_last: bool) -> Result<Rows> {
        tidy(text.as_bytes(), Layout { separator: b',', width: 2 }, 1, is_last, &Monitor::default())
    }

    #[test]
    fn regular_text_is_not_copied() {
        let rows = tidied("a,b\r\n\"x\ny\",\"\"\"\"\nc,d", true).unwrap();
        assert_eq!((rows.rewritten, rows.lines), (None, vec![1, 2, 4]));
    }

    #[test]
    fn irregular_rows_are_rewritten_or_reported() {
        let rows = tidied("5\" disk, \"a,b\" \r\r,\nshort\n1,2,3\n1,2,,\n", true).unwrap();
        assert_eq!(rows.rewritten.unwrap(), b"\"5\"\" disk\",\"a,b\"\n\"short\",\n\"1\",\"2\"\n");
        assert_eq!((rows.lines, rows.ragged), (vec![1, 4, 6], vec![(5, "1,2,3".into())]));
    }

    #[test]
    fn spaces_around_a_field_count_only_inside_quotes() {
        let rows = tidied("a , b c\n\" a\",b \n", true).unwrap();
        assert_eq!((&rows.rewritten.unwrap()[..], rows.trimmed), (&b"\"a\",\"b c\"\n\" a\",\"b\"\n"[..], 2));
    }

    #[test]
    fn a_partial_row_waits_for_the_next_block() {
        assert_eq!(tidied("a,b\nc,\"d\n", false).unwrap().consumed, 4);
        assert_eq!(tidied("a,b\nc,d\r", false).unwrap().consumed, 4);
        assert!(tidied("a,b\nc,\"d\n", true).is_err());
    }
}
