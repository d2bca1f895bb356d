//! A column of text, borrowed from one buffer.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{Error, Monitor, Result};

/// Values laid end to end.
pub struct Texts<'a> {
    bytes: &'a [u8],
    offsets: Vec<usize>,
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
        Ok(Self { bytes, offsets })
    }

    /// A number for each value, the same for equal ones, counted from zero in order of first appearance.
    pub fn numbers(&self, monitor: &Monitor) -> Result<Vec<u32>> {
        let mut known = FxHashMap::<&[u8], u32>::default();
        let mut numbers = Vec::with_capacity(self.offsets.len());
        let mut previous = None;
        for span in self.offsets.windows(2) {
            let text = &self.bytes[span[0]..span[1]];
            let number = match previous {
                Some((same, number)) if same == text => number,
                _ => {
                    monitor.check()?;
                    let next = known.len() as u32;
                    *known.entry(text).or_insert(next)
                }
            };
            previous = Some((text, number));
            numbers.push(number);
        }
        Ok(numbers)
    }

    /// The values, in parallel.
    pub fn par_iter(&self) -> impl IndexedParallelIterator<Item = &'a [u8]> {
        self.offsets.par_windows(2).with_min_len(4096).map(|span| &self.bytes[span[0]..span[1]])
    }
}
