//! Bit strings packed into machine words.

use std::ops::Range;

use super::words::{self, Ones, WORD};

/// A bit string of fixed length. The unused bits of its last word are always 0, so equal strings hash alike.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bits {
    len: usize,
    words: Vec<u64>,
}

impl Bits {
    /// `len` zeros.
    pub fn zeros(len: usize) -> Self {
        Self { len, words: vec![0; len.div_ceil(WORD)] }
    }

    /// `len` bits, of which those at `indices` are 1.
    pub fn from_ones(len: usize, indices: impl IntoIterator<Item = usize>) -> Self {
        let mut bits = Self::zeros(len);
        indices.into_iter().for_each(|index| bits.set(index, true));
        bits
    }

    /// `len` bits, each given by `bit(index)`, called in order.
    pub fn from_fn(len: usize, mut bit: impl FnMut(usize) -> bool) -> Self {
        let word = |first: usize| (first..len.min(first + WORD)).fold(0, |w, i| w | u64::from(bit(i)) << (i % WORD));
        Self { len, words: (0..len).step_by(WORD).map(word).collect() }
    }

    /// `len` bits from their words, lowest bit first. Missing words are 0, and bits past `len` are dropped.
    pub fn from_words(len: usize, mut words: Vec<u64>) -> Self {
        words.resize(len.div_ceil(WORD), 0);
        if let Some(last) = words.last_mut() {
            *last &= u64::MAX >> (len.wrapping_neg() % WORD);
        }
        Self { len, words }
    }

    /// The number of bits.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether the length is 0.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The words, lowest bit first.
    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// One bit.
    #[inline]
    pub fn get(&self, index: usize) -> bool {
        debug_assert!(index < self.len);
        words::holds(&self.words, index)
    }

    /// Sets one bit.
    #[inline]
    pub fn set(&mut self, index: usize, value: bool) {
        assert!(index < self.len);
        let word = &mut self.words[index / WORD];
        *word = *word & !(1 << (index % WORD)) | u64::from(value) << (index % WORD);
    }

    /// Inverts one bit.
    #[inline]
    pub fn flip(&mut self, index: usize) {
        self.set(index, !self.get(index));
    }

    /// The number of ones.
    pub fn count_ones(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The indices of the ones, ascending.
    #[inline]
    pub fn ones(&self) -> Ones<'_> {
        self.ones_in(0..self.len)
    }

    /// The indices of the ones within `range`, ascending.
    #[inline]
    pub fn ones_in(&self, range: Range<usize>) -> Ones<'_> {
        words::ones_in(&self.words, range)
    }

    /// Sets every bit that `other`, of the same length, has set.
    pub fn union_with(&mut self, other: &Self) {
        assert_eq!(self.len, other.len);
        words::unite(&mut self.words, &other.words);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_range_lists_its_own_ones_across_word_boundaries() {
        for len in [0, 1, 63, 64, 65, 130] {
            let bits = Bits::from_fn(len, |index| index % 3 != 1);
            assert_eq!(bits, Bits::from_ones(len, bits.ones()));
            for (start, end) in (0..=len).flat_map(|start| (start..=len).map(move |end| (start, end))) {
                assert!(bits.ones_in(start..end).eq((start..end).filter(|index| index % 3 != 1)));
            }
        }
    }

    #[test]
    fn bits_past_the_length_are_dropped() {
        for len in [0, 1, 63, 64, 65, 128] {
            assert_eq!(Bits::from_words(len, vec![u64::MAX; 3]).count_ones(), len);
        }
    }
}
