//! A streaming reader for CSV and its kin, which reads rows as a spreadsheet would.
//!
//! A block is cut at line ends and the pieces are split into fields in parallel, each on the guess that it starts
//! outside quotes. Where the guess was wrong, the rest is split in turn. Then the columns are filled in parallel.

mod column;
mod rows;

use memchr::memchr;
use rayon::prelude::*;

pub use column::Column;
use column::Filling;
use rows::Piece;

use crate::{Monitor, Result};

const PIECE_BYTES: usize = 1 << 17;

/// The shape of a table's rows.
#[derive(Debug, Clone)]
pub struct Layout {
    /// The byte between fields.
    pub separator: u8,
    /// The number of fields in a row.
    pub width: usize,
    /// The header as it is written, without its line end. A row that repeats it is left out.
    pub header: Vec<u8>,
}

/// A run of rows, without the blank ones.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Table {
    /// One for each field of the header.
    pub columns: Vec<Column>,
    /// The number that a spreadsheet shows beside each row.
    pub numbers: Vec<u64>,
    /// How many rows were left out because their fields do not match the header.
    pub ragged: u64,
    /// The number and text of the first of them.
    pub first_ragged: Option<(u64, String)>,
    /// How many rows were left out because they repeat the header.
    pub repeats: u64,
    /// How many rows had spaces around a field that is not in quotes.
    pub trimmed: u64,
}

/// Reads the rows below a header, a block at a time.
pub struct Reader {
    layout: Layout,
    table: Table,
    columns: Vec<Filling>,
    next_row: u64,
    unfinished: Vec<u8>,
}

impl Reader {
    /// A reader whose first row has the number `first_row`.
    pub fn new(layout: Layout, first_row: u64) -> Self {
        let columns = (0..layout.width).map(|_| Filling::new()).collect();
        Self { layout, table: Table::default(), columns, next_row: first_row, unfinished: Vec::new() }
    }

    /// Reads the next block, which may start and end anywhere.
    pub fn feed(&mut self, block: &[u8], is_last: bool, monitor: &Monitor) -> Result<()> {
        let mut texts = pieces(block);
        let first = [&std::mem::take(&mut self.unfinished), texts[0]].concat();
        let mut before = texts[0].len();
        texts[0] = &first;
        let ends_file = |index: usize| is_last && index + 1 == texts.len();
        let split = |(index, text): (usize, &&[u8])| rows::split(text, &self.layout, ends_file(index), monitor);
        let mut split: Vec<_> = texts.par_iter().enumerate().map(split).collect();

        let whole = split.iter().zip(&texts).take_while(|(piece, text)| piece.consumed == text.len()).count();
        let rest;
        if whole + 1 < texts.len() {
            before += texts[1..=whole].iter().map(|text| text.len()).sum::<usize>();
            rest = [texts[whole], &block[before..]].concat();
            texts.splice(whole.., [&rest[..]]);
            split.splice(whole.., [rows::split(&rest, &self.layout, is_last, monitor)]);
        }
        monitor.check()?;
        split.iter().try_for_each(|piece| self.count_rows(piece))?;
        self.columns.par_iter_mut().with_max_len(1).enumerate().try_for_each(|(index, column)| {
            split.iter().zip(&texts).try_for_each(|(piece, text)| column.extend(text, &piece.columns[index]))
        })?;
        self.unfinished = texts[texts.len() - 1][split[split.len() - 1].consumed..].to_vec();
        Ok(())
    }

    /// Hands over the rows so far.
    pub fn take(&mut self) -> Table {
        Table { columns: self.columns.iter_mut().map(Filling::take).collect(), ..std::mem::take(&mut self.table) }
    }

    fn count_rows(&mut self, piece: &Piece) -> Result<()> {
        let (table, first) = (&mut self.table, self.next_row);
        table.numbers.extend(piece.kept.iter().map(|&row| first + u64::from(row)));
        if let Some((row, text)) = &piece.first_ragged {
            table.first_ragged.get_or_insert_with(|| (first + u64::from(*row), text.clone()));
        }
        table.ragged += piece.ragged;
        table.repeats += piece.repeats;
        table.trimmed += piece.trimmed;
        self.next_row += u64::from(piece.rows);
        piece.fault.map_or(Ok(()), |fault| Err(fault.in_row(self.next_row)))
    }
}

/// Cuts `block` after line feeds, into at least one piece.
fn pieces(mut block: &[u8]) -> Vec<&[u8]> {
    let mut pieces = Vec::new();
    while let Some(end) = block.get(PIECE_BYTES..).and_then(|rest| memchr(b'\n', rest)) {
        pieces.extend(block.split_off(..=PIECE_BYTES + end));
    }
    pieces.push(block);
    pieces
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::log::columns::NO_ROW;

    fn read(text: &[u8], block: usize) -> Result<Table> {
        let mut reader = Reader::new(Layout { separator: b',', width: 2, header: b"x,y".into() }, 1);
        text.chunks(block).try_for_each(|block| reader.feed(block, false, &Monitor::default()))?;
        reader.feed(b"", true, &Monitor::default()).map(|()| reader.take())
    }

    fn cells(column: &Column) -> Vec<&str> {
        column.codes.iter().map(|&code| if code == NO_ROW { "" } else { column.words.value(code as usize) }).collect()
    }

    #[test]
    fn irregular_rows_are_read_or_reported() {
        let text = "5\" disk, \" a,\"\"b\" \r\r,\nshort\n1,2,3\n\u{feff}x,y\r\n\"1\n\"\u{a0},2\n1\t, 2,,\ncut";
        let table = read(text.as_bytes(), 100).unwrap();
        assert_eq!(cells(&table.columns[0]), ["5\" disk", "short", "1\n", "1"]);
        assert_eq!(cells(&table.columns[1]), [" a,\"b", "", "2", "2"]);
        assert_eq!((table.numbers, table.first_ragged), (vec![1, 4, 7, 8], Some((5, "1,2,3".into()))));
        assert_eq!((table.ragged, table.repeats, table.trimmed), (2, 1, 1));
    }

    #[test]
    fn a_piece_may_end_inside_quotes() {
        let text: String = (0..40_000).map(|row| format!("{row},\"a\nb\nc\"\r\n")).collect();
        let table = read(text.as_bytes(), usize::MAX).unwrap();
        assert!(table.numbers.len() == 40_000 && table == read(text.as_bytes(), 1001).unwrap());
    }

    #[test]
    fn any_text_reads_the_same_in_any_block_size() {
        let mut random = crate::random::stream(0, 0);
        for _ in 0..3000 {
            let symbols = ["a", "é", ",", ",", "\"", "\"", " ", "\u{a0}", "\n", "\r"];
            let text: String = (0..24).map(|_| symbols[random.random_range(0..symbols.len())]).collect();
            assert!(read(text.as_bytes(), 100).ok() == read(text.as_bytes(), 3).ok(), "{text:?}");
        }
    }
}
