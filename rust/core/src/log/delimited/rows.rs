//! Splits text into rows and fields. A quote opens only at the start of a field, and closes only at its end.

use memchr::memchr;

use super::Layout;
use crate::log::{MAX_FIELD_BYTES, wrong_encoding};
use crate::{Error, Monitor};

const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();
/// Short rows are filled up, so without a limit a wide header would multiply the size of a file.
const MAX_CELLS_PER_BYTE: usize = 8;

/// Where a field lies, without the spaces and quotes around it. Inside quotes, a quote is doubled.
#[derive(Clone, Copy, Default)]
pub struct Field {
    pub start: u32,
    length_and_quotes: u32,
}

impl Field {
    #[inline]
    fn new(start: usize, end: usize, is_quoted: bool) -> Self {
        Self { start: start as u32, length_and_quotes: ((end - start) as u32) << 1 | u32::from(is_quoted) }
    }

    #[inline]
    pub fn len(self) -> usize {
        (self.length_and_quotes >> 1) as usize
    }

    #[inline]
    pub fn is_quoted(self) -> bool {
        self.length_and_quotes & 1 == 1
    }
}

#[derive(Clone, Copy)]
pub enum Fault {
    TooLong,
    TooShort,
    OpenQuote,
    Encoding,
}

impl Fault {
    pub fn in_row(self, row: u64) -> Error {
        match self {
            Fault::TooLong => Error::Limit(format!(
                "row {row} is longer than the limit of {MAX_FIELD_BYTES} bytes; look for a quote that is never closed"
            )),
            Fault::TooShort => Error::Limit(format!(
                "the rows before {row} are so much shorter than the header that they pass the limit of \
                 {MAX_CELLS_PER_BYTE} cells for each byte"
            )),
            Fault::OpenQuote => Error::Log(format!("a quote in row {row} is never closed, or the file is cut off")),
            Fault::Encoding => wrong_encoding(),
        }
    }
}

/// The whole rows at the start of a text, up to the first fault. Rows are counted from zero.
#[derive(Default)]
pub struct Piece {
    pub columns: Vec<Vec<Field>>,
    pub kept: Vec<u32>,
    pub rows: u32,
    pub consumed: usize,
    pub ragged: u64,
    pub first_ragged: Option<(u32, String)>,
    pub repeats: u64,
    pub trimmed: u64,
    pub fault: Option<Fault>,
}

/// Unless the text `ends_file`, a last row that may go on is left over.
pub fn split(text: &[u8], layout: &Layout, ends_file: bool, monitor: &Monitor) -> Piece {
    let expected = memchr::memchr_iter(b'\n', text).count().min(text.len() / layout.width.max(1)) + 1;
    let columns = (0..layout.width).map(|_| Vec::with_capacity(expected)).collect();
    let (mut piece, mut fields) = (Piece { columns, ..Piece::default() }, Vec::new());
    let mut ends = Ends { text, separator: layout.separator, scanned: 0, found: 0 };
    while piece.consumed < text.len() && piece.fault.is_none() && monitor.check().is_ok() {
        let row = split_row(&mut ends, piece.consumed, &mut fields);
        let (content, after) = (&text[piece.consumed..row.end], &text[row.end..]);
        if content.len() > MAX_FIELD_BYTES {
            piece.fault = Some(Fault::TooLong);
        } else if !ends_file && matches!(after, [] | [b'\r']) {
            break;
        } else if row.in_quotes {
            piece.fault = Some(Fault::OpenQuote);
        } else if piece.kept.len() * layout.width > (1 << 18) + MAX_CELLS_PER_BYTE * piece.consumed {
            piece.fault = Some(Fault::TooShort);
        } else {
            piece.add_row(content, &mut fields, layout, row.is_padded, after.is_empty());
            piece.consumed = row.end + if after.starts_with(b"\r\n") { 2 } else { after.len().min(1) };
        }
    }
    if str::from_utf8(&text[..piece.consumed]).is_err() {
        piece.fault = Some(Fault::Encoding);
    }
    piece
}

impl Piece {
    #[inline]
    fn add_row(&mut self, content: &[u8], fields: &mut Vec<Field>, layout: &Layout, is_padded: bool, ends_file: bool) {
        let is_filled = |field: &Field| field.len() > 0;
        // Programs may drop empty fields at the end of a row, but a short last line is a sign of a cut.
        let is_ragged = fields.iter().skip(layout.width).any(is_filled) || (ends_file && fields.len() < layout.width);
        // Old programs end a file with Ctrl-Z, and files that were joined bring their byte order marks along.
        let is_blank = !fields.iter().any(is_filled) || content == b"\x1a";
        if content.strip_prefix("\u{feff}".as_bytes()).unwrap_or(content) == layout.header {
            self.repeats += 1;
        } else if is_ragged && !is_blank {
            self.ragged += 1;
            self.first_ragged.get_or_insert_with(|| (self.rows, String::from_utf8_lossy(content).into_owned()));
        } else if !is_blank {
            fields.resize(layout.width, Field::default());
            self.columns.iter_mut().zip(fields).for_each(|(column, field)| column.push(*field));
            self.kept.push(self.rows);
            self.trimmed += u64::from(is_padded);
        }
        self.rows += 1;
    }
}

struct Row {
    /// The position of the line end.
    end: usize,
    is_padded: bool,
    in_quotes: bool,
}

#[inline]
fn split_row(ends: &mut Ends, first: usize, fields: &mut Vec<Field>) -> Row {
    let Ends { text, separator, .. } = *ends;
    let (mut start, mut is_padded) = (first, false);
    fields.clear();
    loop {
        let mut end = ends.next_from(start);
        let may_need_care = |byte: u8| byte <= b'"' || byte == NO_BREAK_SPACE[0] || byte == NO_BREAK_SPACE[1];
        if end == start || !(may_need_care(text[start]) | may_need_care(text[end - 1])) {
            fields.push(Field::new(start, end, false));
        } else if let Some((field, after)) = awkward_field(text, start, end, separator) {
            is_padded |= !field.is_quoted() && field.len() < end - start;
            fields.push(field);
            end = after;
        } else {
            return Row { end: text.len(), is_padded, in_quotes: true };
        }
        if text.get(end) != Some(&separator) || end - first > MAX_FIELD_BYTES {
            return Row { end, is_padded, in_quotes: false };
        }
        start = end + 1;
    }
}

/// The field that starts at `start` and would end at `end` if it had no quotes, and where it does end.
/// `None` if its quote is never closed.
fn awkward_field(text: &[u8], start: usize, end: usize, separator: u8) -> Option<(Field, usize)> {
    let (open, trimmed_end) = trimmed(text, start, end);
    if open < end && text[open] == b'"' {
        let close = closing_quote(text, open)?;
        let after = close + 1 + text[close + 1..].iter().take_while(|&&byte| !is_end(byte, separator)).count();
        // A block may end in the middle of a no-break space.
        if matches!(text[trimmed(text, close + 1, after).0..after], [] | [0xC2]) {
            return Some((Field::new(open + 1, close, true), after));
        }
    }
    Some((Field::new(open, trimmed_end, false), end))
}

fn trimmed(text: &[u8], start: usize, end: usize) -> (usize, usize) {
    let mut field = &text[start..end];
    while let [b' ' | b'\t', rest @ ..] | [0xC2, 0xA0, rest @ ..] = field {
        field = rest;
    }
    let start = end - field.len();
    while let [rest @ .., b' ' | b'\t'] | [rest @ .., 0xC2, 0xA0] = field {
        field = rest;
    }
    (start, start + field.len())
}

#[inline]
fn is_end(byte: u8, separator: u8) -> bool {
    (byte == separator) | (byte == b'\n') | (byte == b'\r')
}

/// The separators and line ends of a text. Fields are too short for `memchr` to pay, so many are found at once.
struct Ends<'a> {
    text: &'a [u8],
    separator: u8,
    scanned: usize,
    /// A bit for each end that is still to come among the last 64 bytes scanned.
    found: u64,
}

impl Ends<'_> {
    /// The first end at or after `start`, which must lie beyond the last answer, or else the length of the text.
    #[inline(always)]
    fn next_from(&mut self, start: usize) -> usize {
        loop {
            while self.found == 0 {
                if self.scanned >= self.text.len() {
                    return self.text.len();
                }
                self.found = end_bits(&self.text[self.scanned..], self.separator);
                self.scanned += 64;
            }
            let end = self.scanned - 64 + self.found.trailing_zeros() as usize;
            self.found &= self.found - 1;
            if end >= start {
                return end;
            }
        }
    }
}

/// A bit for each end among the first 64 bytes.
fn end_bits(text: &[u8], separator: u8) -> u64 {
    let mut flags = [0; 64];
    let mut mark =
        |bytes: &[u8]| flags.iter_mut().zip(bytes).for_each(|(flag, &byte)| *flag = is_end(byte, separator).into());
    // With a fixed length, the compiler uses vector instructions.
    match text.first_chunk::<64>() {
        Some(bytes) => mark(bytes),
        None => mark(text),
    }
    // The product gathers the lowest bit of each of eight bytes in its highest byte.
    let gathered = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | gathered(eight))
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
