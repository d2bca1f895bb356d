//! The forward pass with AVX-512 byte shuffles. A row of up to 256 costs stays in registers, and a pass takes a few
//! instructions whatever its sources are.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::blocks::{Block, Cost, LANES};
use super::tables::{Sources, Tables};
use crate::log::Activity;
use crate::vectors::has_byte_shuffles;

/// Up to this many shuffles an event, it is quicker to give every activity as many than to branch.
const PADDED: usize = 4;

type Bytes = [Block<u8>; 2];

/// The passes of each activity. It is made only where the processor has the instructions.
pub struct Shuffles {
    vectors: usize,
    /// The sources and the tolls of each vector of each pass.
    passes: Vec<[__m512i; 2]>,
    first_pass: Vec<u32>,
}

impl Shuffles {
    /// The blocks that a row of `lanes` costs must have for shuffling, if that is possible.
    pub fn blocks<C: Cost>(lanes: usize) -> Option<usize> {
        (size_of::<C>() == 1 && lanes <= 256 && has_byte_shuffles()).then(|| lanes.max(64).next_power_of_two() / LANES)
    }

    pub fn new(tables: &Tables<u8>) -> Self {
        assert!(has_byte_shuffles());
        let vectors = tables.blocks / 2;
        let most = (0..tables.activities()).map(|activity| tables.passes(activity).len()).max().unwrap_or(0);
        let fewest = most.min(PADDED / vectors);
        let (mut passes, mut first_pass) = (Vec::with_capacity(tables.activities() * most * vectors), vec![0]);
        for own in (0..tables.activities()).map(|activity| tables.passes(activity)) {
            for pass in own.iter().cycle().take(own.len().max(fewest)) {
                for block in (0..tables.blocks).step_by(2) {
                    let sources = [block, block + 1].map(|block| match pass.sources {
                        Sources::One(state) => [state as u8; LANES],
                        Sources::Each(first) => tables.sources[first as usize + block].map(|state| state as u8),
                    });
                    let tolls = [block, block + 1].map(|block| tables.tolls[pass.tolls as usize + block]);
                    passes.push([vector(sources), vector(tolls)]);
                }
            }
            first_pass.push((passes.len() / vectors) as u32);
        }
        Self { vectors, passes, first_pass }
    }

    /// Fills in the `rows` after the first, one for each of `events`.
    #[inline]
    pub fn advance(&self, rows: &mut [Block<u8>], events: &[Activity]) {
        // SAFETY: `new` has checked that the processor has these features.
        unsafe {
            match self.vectors {
                1 => self.advance_in::<1>(rows, events),
                2 => self.advance_in::<2>(rows, events),
                _ => self.advance_in::<4>(rows, events),
            }
        }
    }

    #[target_feature(enable = "avx512bw,avx512vbmi")]
    fn advance_in<const VECTORS: usize>(&self, rows: &mut [Block<u8>], events: &[Activity]) {
        let (rows, _) = rows.as_chunks_mut::<2>().0.as_chunks_mut::<VECTORS>();
        let (passes, _) = self.passes.as_chunks::<VECTORS>();
        let mut row = rows[0].map(vector);
        for (stored, &activity) in rows[1..].iter_mut().zip(events) {
            let before = row;
            for costs in &mut row {
                *costs = _mm512_adds_epu8(*costs, _mm512_set1_epi8(1));
            }
            let (first, end) = (self.first_pass[activity as usize], self.first_pass[activity as usize + 1]);
            for pass in &passes[first as usize..end as usize] {
                for (costs, &[sources, tolls]) in row.iter_mut().zip(pass) {
                    *costs = _mm512_min_epu8(*costs, _mm512_adds_epu8(pick(&before, sources), tolls));
                }
            }
            *stored = row.map(bytes);
        }
    }
}

/// For each byte of `lanes`, that byte of `row`.
#[inline]
#[target_feature(enable = "avx512bw,avx512vbmi")]
fn pick(row: &[__m512i], lanes: __m512i) -> __m512i {
    if let [only] = *row {
        return _mm512_permutexvar_epi8(lanes, only);
    }
    let low = _mm512_permutex2var_epi8(row[0], lanes, row[1]);
    let [_, _, third, fourth] = *row else { return low };
    _mm512_mask_blend_epi8(_mm512_movepi8_mask(lanes), low, _mm512_permutex2var_epi8(third, lanes, fourth))
}

#[inline(always)]
fn vector(bytes: Bytes) -> __m512i {
    // SAFETY: both types are 64 bytes of which every value is valid.
    unsafe { transmute(bytes) }
}

#[inline(always)]
fn bytes(vector: __m512i) -> Bytes {
    // SAFETY: both types are 64 bytes of which every value is valid.
    unsafe { transmute(vector) }
}
