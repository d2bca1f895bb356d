//! A streaming reader for XES and MXML, which turns blocks of UTF-8 into sparse typed columns.
//!
//! A block is cut at the end tags of cases, and the pieces are parsed in parallel, each on the guess that it starts
//! between two cases. Where the guess was wrong, as after a cut inside a comment, the piece is parsed again in turn.

mod arrays;
mod columns;
mod parser;
mod tags;

use memchr::memmem;
use rayon::prelude::*;

pub use columns::{Columns, Content};
use parser::Parser;

use crate::{Monitor, Result};

/// The deepest nesting of elements.
pub const MAX_DEPTH: usize = 64;

/// The most distinct attributes of events, and of cases.
pub const MAX_ATTRIBUTES: usize = 2_000;

const PIECE_BYTES: usize = 1 << 19;

/// Reads one document, a block at a time.
#[derive(Default)]
pub struct Reader {
    parser: Parser,
}

impl Reader {
    /// Reads the next block, which may start and end anywhere.
    pub fn feed(&mut self, block: &[u8], monitor: &Monitor) -> Result<()> {
        let mut pieces = &pieces(block, PIECE_BYTES)[..];
        while let Some((first, rest)) = pieces.split_first() {
            monitor.check()?;
            let Some(guess) = self.parser.between_cases() else {
                self.parser.feed(first)?;
                pieces = rest;
                continue;
            };
            let parse_ahead = |piece: &&[u8]| {
                let mut parser = guess.clone();
                monitor.check().and_then(|()| parser.feed(piece)).ok().map(|()| parser)
            };
            let (outcome, ahead): (_, Vec<_>) =
                rayon::join(|| self.parser.feed(first), || rest.par_iter().map(parse_ahead).collect());
            outcome?;
            for (piece, parsed) in rest.iter().zip(ahead) {
                monitor.check()?;
                match parsed {
                    Some(parsed) if self.parser.stands_at(&guess) => self.parser.absorb(parsed)?,
                    _ => self.parser.feed(piece)?,
                }
            }
            break;
        }
        Ok(())
    }

    /// Reads the next block, and hands over all cases that are whole by its end, if it can tell which those are.
    pub fn feed_and_take(&mut self, block: &[u8], monitor: &Monitor) -> Result<Option<Content>> {
        let (whole, rest) = block.split_at(after_last_case(block).unwrap_or(block.len()));
        self.feed(whole, monitor)?;
        let content = self.parser.take_whole_cases();
        self.feed(rest, monitor)?;
        Ok(content)
    }

    /// What was read and not yet taken. Fails unless the document is complete.
    pub fn finish(self) -> Result<Content> {
        self.parser.finish()
    }
}

/// Cuts `block` into pieces of at most `size` bytes, after the end of a case where there is one.
fn pieces(mut block: &[u8], size: usize) -> Vec<&[u8]> {
    let mut pieces = Vec::new();
    while block.len() > size {
        let (piece, rest) = block.split_at(after_last_case(&block[..size]).unwrap_or(size));
        pieces.push(piece);
        block = rest;
    }
    pieces.push(block);
    pieces
}

/// The position after the last thing that looks like the end tag of a case.
fn after_last_case(text: &[u8]) -> Option<usize> {
    let is_end_tag = |name: &usize| {
        let prefix = text[..*name].iter().rev().take(32).take_while(|&&b| b == b':' || b.is_ascii_alphanumeric());
        text[..name - prefix.count()].ends_with(b"</")
    };
    let last = |name: &str| memmem::rfind_iter(text, name).find(is_end_tag).map(|at| at + name.len());
    last("trace>").or_else(|| last("ProcessInstance>"))
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    fn read(document: &[u8], block: usize) -> Result<Content> {
        let mut reader = Reader::default();
        document.chunks(block).try_for_each(|block| reader.feed(block, &Monitor::default()))?;
        reader.finish()
    }

    fn document(cases: usize) -> String {
        let case = |number| {
            format!(
                "<trace><string key='concept:name' value='{number}'/><!-- {} --><event>\n<string key='concept:name' \
                 value='é &amp; > {}'><int key='n' value='1'/></string><list key='l'><values><id key='i' value='x'/>\
                 </values></list><date key='time:timestamp' value='2024-01-31T10:00:00.000000001Z'/></event></trace>",
                if number % 3 == 0 { "</trace>" } else { "" },
                number % 7
            )
        };
        format!("<?xml version='1.0'?><log>{}</log>", (0..cases).map(case).collect::<String>())
    }

    #[test]
    fn where_blocks_and_pieces_are_cut_changes_nothing() {
        let document = document(12_000);
        let whole = read(document.as_bytes(), usize::MAX).unwrap();
        assert_eq!((whole.cases.rows, whole.events.rows), (12_000, 12_000));
        for block in [61, 4096, 3 * PIECE_BYTES + 1] {
            assert!(read(document.as_bytes(), block).unwrap() == whole, "blocks of {block}");
        }
    }

    #[test]
    fn every_proper_prefix_is_refused() {
        let document = document(2);
        assert!((0..document.len()).all(|end| read(&document.as_bytes()[..end], 50).is_err()));
    }

    #[test]
    fn damaged_documents_read_the_same_in_any_block_size() {
        let mut random = crate::random::stream(0, 0);
        for _ in 0..3000 {
            let mut bytes = document(2).into_bytes();
            for _ in 0..random.random_range(1..4) {
                let (from, to) = (random.random_range(0..bytes.len()), random.random_range(0..bytes.len()));
                bytes[to] = bytes[from];
            }
            assert!(read(&bytes, usize::MAX).ok() == read(&bytes, 13).ok(), "{}", String::from_utf8_lossy(&bytes));
        }
    }
}
