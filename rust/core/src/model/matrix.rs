//! Bit-packed causality matrices.

use super::bits::Bits;
use super::words::WORD;

/// A square matrix of bits, each row padded to whole words. A 1 at (a, b) is an arc from a to b.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Matrix {
    size: usize,
    /// The bits from the start of one row to the start of the next.
    stride: usize,
    bits: Bits,
}

impl Matrix {
    /// A matrix of `size` rows with no arc.
    pub fn zeros(size: usize) -> Self {
        let stride = size.next_multiple_of(WORD);
        Self { size, stride, bits: Bits::zeros(size * stride) }
    }

    /// A matrix of `size` rows with the given arcs.
    pub fn from_arcs(size: usize, arcs: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut matrix = Self::zeros(size);
        arcs.into_iter().for_each(|(from, to)| matrix.set(from, to, true));
        matrix
    }

    /// The number of rows, and of columns.
    #[inline]
    pub fn size(&self) -> usize {
        self.size
    }

    /// Whether there is an arc.
    #[inline]
    pub fn get(&self, from: usize, to: usize) -> bool {
        debug_assert!(to < self.size);
        self.bits.get(from * self.stride + to)
    }

    /// Adds or removes an arc.
    #[inline]
    pub fn set(&mut self, from: usize, to: usize, value: bool) {
        assert!(to < self.size);
        self.bits.set(from * self.stride + to, value);
    }

    /// Where the arcs from `from` lead, ascending.
    #[inline]
    pub fn row(&self, from: usize) -> impl Iterator<Item = usize> + Clone + '_ {
        let first = from * self.stride;
        self.bits.ones_in(first..first + self.size).map(move |index| index - first)
    }

    /// One row as words, laid out as those of a [`Bits`] of length [`Matrix::size`].
    #[inline]
    pub fn row_words(&self, from: usize) -> &[u64] {
        &self.bits.words()[from * self.stride / WORD..][..self.stride / WORD]
    }

    /// Every arc, ascending.
    pub fn arcs(&self) -> impl Iterator<Item = (usize, usize)> + Clone + '_ {
        (0..self.size).flat_map(|from| self.row(from).map(move |to| (from, to)))
    }

    /// The number of arcs.
    pub fn count_arcs(&self) -> usize {
        self.bits.count_ones()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_do_not_leak_into_each_other() {
        for size in [2, 63, 64, 65] {
            let arcs = [(0, size - 1), (1, 0), (size - 1, size - 1)];
            let matrix = Matrix::from_arcs(size, arcs);
            assert!(matrix.arcs().eq(arcs));
            assert!(matrix.row(0).eq([size - 1]));
            assert_eq!(matrix.count_arcs(), 3);
        }
    }
}
