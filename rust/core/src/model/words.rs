//! Sets of small numbers as slices of words, for callers that keep many sets in one buffer.

use std::ops::Range;

/// The bits in a word.
pub const WORD: usize = u64::BITS as usize;

/// Whether one bit is set.
#[inline]
pub fn holds(words: &[u64], bit: usize) -> bool {
    words[bit / WORD] >> (bit % WORD) & 1 == 1
}

/// Sets one bit.
#[inline]
pub fn insert(words: &mut [u64], bit: usize) {
    words[bit / WORD] |= 1 << (bit % WORD);
}

/// Clears one bit, and says whether it was set.
#[inline]
pub fn take(words: &mut [u64], bit: usize) -> bool {
    let held = holds(words, bit);
    words[bit / WORD] &= !(1 << (bit % WORD));
    held
}

/// Sets every bit that `others` has set.
#[inline]
pub fn unite(words: &mut [u64], others: &[u64]) {
    words.iter_mut().zip(others).for_each(|(word, other)| *word |= other);
}

/// The bits that are set, ascending.
#[inline]
pub fn ones(words: &[u64]) -> Ones<'_> {
    ones_in(words, 0..words.len() * WORD)
}

/// The bits within `range` that are set, ascending.
#[inline]
pub fn ones_in(words: &[u64], range: Range<usize>) -> Ones<'_> {
    let (words, position) = (&words[..range.end.div_ceil(WORD)], range.start / WORD);
    let word = words.get(position).map_or(0, |word| word & u64::MAX << (range.start % WORD));
    Ones { words, position, word, end: range.end }
}

/// The bits that are set in some words.
#[derive(Debug, Clone)]
pub struct Ones<'a> {
    words: &'a [u64],
    position: usize,
    word: u64,
    end: usize,
}

impl Iterator for Ones<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        while self.word == 0 {
            self.position += 1;
            self.word = *self.words.get(self.position)?;
        }
        let index = self.position * WORD + self.word.trailing_zeros() as usize;
        self.word &= self.word - 1;
        (index < self.end).then_some(index)
    }
}
