//! A column of text, borrowed from one buffer.

use std::borrow::Cow;

use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::{Error, Monitor, Result};

/// Values laid end to end.
pub struct Texts<'a> {
    bytes: &'a [u8],
    offsets: Cow<'a, [usize]>,
}

impl<'a> Texts<'a> {
    /// Cuts `bytes` into values of the given lengths.
    pub fn new(bytes: &'a [u8], lengths: &[u32]) -> Result<Self> {
        let mut end = 0;
        let mut offsets = Vec::with_capacity(lengths.len() + 1);
        offsets.push(0);
        offsets.extend(lengths.iter().map(|&length| {
            end += length as usize;
            end
        }));
        if end != bytes.len() {
            return Err(Error::Log("the lengths do not match the text".into()));
        }
        Ok(Self { bytes, offsets: offsets.into() })
    }

    pub(super) fn from_offsets(bytes: &'a [u8], offsets: &'a [usize]) -> Self {
        Self { bytes, offsets: offsets.into() }
    }

    /// The values, end to end.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The values.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &'a [u8]> {
        self.offsets.windows(2).map(|span| &self.bytes[span[0]..span[1]])
    }

    /// A number for each value, the same for equal ones, counted from zero in order of first appearance,
    /// and the position of each number's first value.
    pub fn numbers(&self, monitor: &Monitor) -> Result<(Vec<u32>, Vec<u32>)> {
        let length = self.offsets.len() - 1;
        let share = length.div_ceil(rayon::current_num_threads()).max(1 << 14);
        let mut numbers = vec![0; length];
        let number_share = |(index, numbers): (usize, &mut [u32])| {
            let mut known = IndexSet::<&[u8], FxBuildHasher>::default();
            let mut previous = None;
            for (number, span) in numbers.iter_mut().zip(self.offsets[index * share..].windows(2)) {
                let text = &self.bytes[span[0]..span[1]];
                *number = match previous {
                    Some((last, number)) if same(last, text) => number,
                    _ => monitor.check().map(|()| known.insert_full(text).0 as u32)?,
                };
                previous = Some((text, *number));
            }
            Ok(known)
        };
        let shares: Vec<_> = numbers.par_chunks_mut(share).enumerate().map(number_share).collect::<Result<_>>()?;
        let mut shares = shares.into_iter();
        let mut known = shares.next().unwrap_or_default();
        for (texts, numbers) in shares.zip(numbers.chunks_mut(share).skip(1)) {
            monitor.check()?;
            let renumbered: Vec<_> = texts.into_iter().map(|text| known.insert_full(text).0 as u32).collect();
            numbers.iter_mut().for_each(|number| *number = renumbered[*number as usize]);
        }
        let mut firsts = Vec::with_capacity(known.len());
        for (position, &number) in numbers.iter().enumerate() {
            if number as usize == firsts.len() {
                firsts.push(position as u32);
            }
        }
        Ok((numbers, firsts))
    }

    /// The values, in parallel.
    pub fn par_iter(&self) -> impl IndexedParallelIterator<Item = &'a [u8]> {
        self.offsets.par_windows(2).with_min_len(4096).map(|span| &self.bytes[span[0]..span[1]])
    }
}

/// Whether two values are equal. Most are so short that a call of `memcmp` would cost more than comparing them.
#[inline(always)]
pub(super) fn same(one: &[u8], other: &[u8]) -> bool {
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
