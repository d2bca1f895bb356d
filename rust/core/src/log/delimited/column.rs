//! A column of a text table, as codes into its words, so that a value that recurs is typed and copied only once.

use std::hash::Hasher;

use memchr::memchr;
use rustc_hash::FxHasher;

use super::rows::Field;
use crate::log::Texts;
use crate::log::texts::same;
use crate::{Error, Result};

/// Only recent words are remembered, which keeps the table in the fastest cache. So a word may be listed twice.
const SLOTS: usize = 1 << 11;

/// The cells of one column.
#[derive(Debug, Clone, PartialEq)]
pub struct Column {
    /// For each row, zero if its cell is empty, and else the position of its word, counted from one.
    pub codes: Vec<u32>,
    /// Whether any cell was in quotes.
    pub has_quotes: bool,
    bytes: Vec<u8>,
    offsets: Vec<usize>,
    recent: Vec<u32>,
}

impl Default for Column {
    fn default() -> Self {
        Self { codes: Vec::new(), has_quotes: false, bytes: Vec::new(), offsets: vec![0], recent: vec![0; SLOTS] }
    }
}

impl Column {
    /// The values that the codes stand for.
    pub fn words(&self) -> Texts<'_> {
        Texts::from_offsets(&self.bytes, &self.offsets)
    }

    pub(super) fn extend(&mut self, text: &[u8], fields: &[Field]) -> Result<()> {
        if self.codes.len() + fields.len() >= u32::MAX as usize {
            return Err(Error::Limit("the log has too many events to hold at once; stream it".into()));
        }
        self.codes.reserve(fields.len());
        for field in fields {
            let word = &text[field.start as usize..][..field.len()];
            self.has_quotes |= field.is_quoted();
            let code = match word {
                [] => 0,
                _ if field.is_quoted() && memchr(b'"', word).is_some() => self.code(&with_single_quotes(word)),
                _ => self.code(word),
            };
            self.codes.push(code);
        }
        Ok(())
    }

    #[inline(always)]
    fn code(&mut self, word: &[u8]) -> u32 {
        let mut hasher = FxHasher::default();
        hasher.write(word);
        let slot = &mut self.recent[hasher.finish() as usize % SLOTS];
        let known = *slot as usize;
        if known == 0 || !same(&self.bytes[self.offsets[known - 1]..self.offsets[known]], word) {
            *slot = self.offsets.len() as u32;
            self.bytes.extend_from_slice(word);
            self.offsets.push(self.bytes.len());
        }
        *slot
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
