//! Telling the values of a column of text apart. A null counts as the empty text.

use arrow_array::{Array, StringViewArray};
use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::{Monitor, Result};

const RECENT_BITS: u32 = 8;

#[inline]
pub(super) fn text(texts: &StringViewArray, row: usize) -> &str {
    if texts.is_null(row) { "" } else { texts.value(row) }
}

/// The distinct values in order of first appearance, and the position of each row's value among them.
pub fn coded(texts: &StringViewArray, monitor: &Monitor) -> Result<(StringViewArray, Vec<u32>)> {
    let share = texts.len().div_ceil(rayon::current_num_threads()).max(1 << 14);
    let mut codes = vec![0; texts.len()];
    let code_share = |(index, codes): (usize, &mut [u32])| {
        let mut known = IndexSet::<&str, FxBuildHasher>::default();
        // Equal views are equal texts, which spares most rows the look at their text.
        let mut recent = [None; 1 << RECENT_BITS];
        for (code, row) in codes.iter_mut().zip(index * share..) {
            let view = if texts.is_null(row) { 0 } else { texts.views()[row] };
            let hash = (view as u64 ^ (view >> 64) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            let slot = &mut recent[(hash >> (64 - RECENT_BITS)) as usize];
            *code = match *slot {
                Some((seen, code)) if seen == view => code,
                _ => monitor.check().map(|()| known.insert_full(text(texts, row)).0 as u32)?,
            };
            *slot = Some((view, *code));
        }
        Ok(known)
    };
    let shares: Vec<_> = codes.par_chunks_mut(share).enumerate().map(code_share).collect::<Result<_>>()?;
    let mut shares = shares.into_iter();
    let mut known = shares.next().unwrap_or_default();
    for (texts, codes) in shares.zip(codes.chunks_mut(share).skip(1)) {
        let recode = texts.into_iter().map(|text| monitor.check().map(|()| known.insert_full(text).0 as u32));
        let recode = recode.collect::<Result<Vec<_>>>()?;
        codes.iter_mut().for_each(|code| *code = recode[*code as usize]);
    }
    Ok((array(known, monitor)?, codes))
}

/// `texts` as a column.
pub fn array<T: AsRef<str>>(texts: impl IntoIterator<Item = T>, monitor: &Monitor) -> Result<StringViewArray> {
    let array = StringViewArray::from_iter_values(texts.into_iter().take_while(|_| monitor.check().is_ok()));
    monitor.check().map(|()| array)
}

/// Which of `buckets` each value belongs in. The answer is the same on every machine.
pub fn buckets(texts: &StringViewArray, buckets: u32) -> Vec<u32> {
    let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29);
    let hash = |row| mix(text(texts, row).bytes().fold(1, mix), 0) as u32;
    let rows = (0..texts.len()).into_par_iter().with_min_len(4096);
    rows.map(|row| ((u64::from(hash(row)) * u64::from(buckets)) >> 32) as u32).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbered_names_fill_the_buckets_evenly() {
        let names = StringViewArray::from_iter_values((0..16_000).map(|number| format!("{number:05}")));
        let mut sizes = [0; 16];
        buckets(&names, 16).iter().for_each(|&bucket| sizes[bucket as usize] += 1);
        assert!(sizes.iter().all(|size| (850..1150).contains(size)), "{sizes:?}");
    }

    #[test]
    fn codes_follow_first_appearance_across_threads() {
        let name = |row: u32| format!("a name longer than a view, {}", row % 30_000);
        let texts = StringViewArray::from_iter_values((0..70_000).map(name));
        let (names, codes) = coded(&texts, &Monitor::default()).unwrap();
        assert!(names == texts.slice(0, 30_000) && codes.into_iter().eq((0..70_000).map(|row| row % 30_000)));
    }
}
