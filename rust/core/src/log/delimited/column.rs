//! A column of a text table, as codes into its words, so that a value that recurs is typed and copied only once.

use std::hash::Hasher;

use arrow_array::builder::{ArrayBuilder, StringViewBuilder};
use arrow_array::{ArrayRef, StringViewArray};
use memchr::memchr;
use rustc_hash::FxHasher;

use super::rows::Field;
use crate::log::columns::{NO_ROW, gather};
use crate::log::spreadsheet::without_apostrophe;
use crate::log::{texts, too_many_events, wrong_encoding};
use crate::{Monitor, Result};

/// Only recent words are remembered, which keeps the table in the fastest cache. So a word may be listed twice.
const SLOTS: usize = 1 << 11;

/// The cells of one column.
#[derive(Debug, Clone, PartialEq)]
pub struct Column {
    /// For each row, the position of its word, or [`NO_ROW`] if its cell is empty.
    pub codes: Vec<u32>,
    /// The values that the codes stand for.
    pub words: StringViewArray,
    /// Whether any cell was in quotes.
    pub has_quotes: bool,
    has_apostrophes: bool,
}

impl Column {
    /// The text of each row.
    pub fn texts(&self, monitor: &Monitor) -> Result<ArrayRef> {
        if !self.has_apostrophes {
            return gather(&self.words, &self.codes, monitor);
        }
        gather(&texts::array(self.words.iter().flatten().map(without_apostrophe), monitor)?, &self.codes, monitor)
    }
}

/// A column that is still being read.
pub struct Filling {
    codes: Vec<u32>,
    words: StringViewBuilder,
    has_quotes: bool,
    has_apostrophes: bool,
    recent: Vec<u32>,
}

impl Filling {
    pub fn new() -> Self {
        let (words, recent) = (StringViewBuilder::with_capacity(0), vec![NO_ROW; SLOTS]);
        Self { codes: Vec::new(), words, has_quotes: false, has_apostrophes: false, recent }
    }

    /// Hands over the cells so far.
    pub fn take(&mut self) -> Column {
        let Self { codes, mut words, has_quotes, has_apostrophes, .. } = std::mem::replace(self, Self::new());
        Column { codes, words: words.finish(), has_quotes, has_apostrophes }
    }

    pub fn extend(&mut self, text: &[u8], fields: &[Field]) -> Result<()> {
        if self.codes.len() + fields.len() >= NO_ROW as usize {
            return Err(too_many_events());
        }
        self.codes.reserve(fields.len());
        for field in fields {
            let word = &text[field.start as usize..][..field.len()];
            self.has_quotes |= field.is_quoted();
            let code = match word {
                [] => Some(NO_ROW),
                _ if field.is_quoted() && memchr(b'"', word).is_some() => self.code(&with_single_quotes(word)),
                _ => self.code(word),
            };
            self.codes.push(code.ok_or_else(wrong_encoding)?);
        }
        Ok(())
    }

    /// `None` if the word is not UTF-8.
    #[inline(always)]
    fn code(&mut self, word: &[u8]) -> Option<u32> {
        let mut hasher = FxHasher::default();
        hasher.write(word);
        let slot = &mut self.recent[hasher.finish() as usize % SLOTS];
        if *slot == NO_ROW || !same(self.words.get_value(*slot as usize), word) {
            *slot = self.words.len() as u32;
            self.has_apostrophes |= word.starts_with(b"'");
            self.words.append_value(str::from_utf8(word).ok()?);
        }
        Some(*slot)
    }
}

fn with_single_quotes(word: &[u8]) -> Vec<u8> {
    let mut is_second = true;
    let keep = |byte: &u8| {
        is_second ^= *byte == b'"';
        *byte != b'"' || is_second
    };
    word.iter().copied().filter(keep).collect()
}

/// Whether two values are equal. Most are so short that a call of `memcmp` would cost more than comparing them.
#[inline(always)]
fn same(one: &[u8], other: &[u8]) -> bool {
    fn edges<const N: usize>(text: &[u8]) -> (Option<&[u8; N]>, Option<&[u8; N]>) {
        (text.first_chunk(), text.last_chunk())
    }
    one.len() == other.len()
        && match one.len() {
            1..4 => [0, one.len() / 2, one.len() - 1].iter().all(|&at| one[at] == other[at]),
            4..8 => edges::<4>(one) == edges(other),
            8..=16 => edges::<8>(one) == edges(other),
            _ => one == other,
        }
}

#[cfg(test)]
mod tests {
    use super::same;

    #[test]
    fn values_that_differ_in_any_byte_or_in_length_are_not_the_same() {
        for length in 0..20 {
            let one = vec![b'a'; length];
            assert!(same(&one, &one.clone()) && !same(&one, &vec![b'a'; length + 1]));
            for at in 0..length {
                let mut other = one.clone();
                other[at] = b'b';
                assert!(!same(&one, &other), "{length} {at}");
            }
        }
    }
}
