//! Making a child's bits from its parents', a machine word at a time.

use rand::{Rng, RngExt};

use crate::model::bits::Bits;
use crate::random::Random;

/// How often NSGA-II crosses two parents instead of copying the first.
const CROSSOVER_RATE: f64 = 0.9;

/// A probability in the form that samples 64 bits at once.
#[derive(Debug, Clone, Copy)]
pub struct Chance {
    /// The binary digits after the point, with all ones standing for certainty.
    digits: u64,
}

impl Chance {
    /// A chance of `probability`, which is clamped to the range from 0 to 1.
    pub fn new(probability: f64) -> Self {
        Self { digits: (probability * (u64::MAX as f64)) as u64 }
    }

    /// Keeps each 1 of `lanes` with this chance, independently.
    ///
    /// Each lane compares a uniform number with the probability, digit by digit, and is decided at the first digit
    /// that differs. Half the open lanes are decided by each random word, so a full word takes about seven.
    #[inline]
    pub fn keep(self, lanes: u64, random: &mut Random) -> u64 {
        if self.digits == u64::MAX {
            return lanes;
        }
        let (mut open, mut kept, mut digits) = (lanes, 0, self.digits);
        while open != 0 && digits != 0 {
            let decided = open & random.next_u64();
            kept |= decided & ((digits as i64 >> 63) as u64);
            open ^= decided;
            digits <<= 1;
        }
        kept
    }
}

/// Dichotomous mutation and crossover. Where the two mates agree, the child takes their bit with probability `cr1`.
/// Where they differ, it takes a fair coin with probability `cr2`. Otherwise it keeps the parent's bit.
pub fn dichotomous(parent: &Bits, mates: [&Bits; 2], cr1: f64, cr2: f64, random: &mut Random) -> Bits {
    assert!(mates.iter().all(|mate| mate.len() == parent.len()));
    // Only changes are drawn: a fair coin changes the parent's bit half of the time.
    let (follow, toss) = (Chance::new(cr1), Chance::new(cr2 / 2.0));
    let words = parent.words().iter().zip(mates[0].words()).zip(mates[1].words()).map(|((own, first), second)| {
        let disputed = first ^ second;
        own ^ follow.keep(!disputed & (own ^ first), random) ^ toss.keep(disputed, random)
    });
    Bits::from_words(parent.len(), words.collect())
}

/// NSGA-II's child: uniform crossover nine times in ten, then one flipped bit on average.
pub fn crossed_and_mutated(parent: &Bits, mate: &Bits, random: &mut Random) -> Bits {
    assert_eq!(parent.len(), mate.len());
    let mut child = if random.random_bool(CROSSOVER_RATE) {
        let words = parent.words().iter().zip(mate.words()).map(|(own, other)| own ^ (own ^ other) & random.next_u64());
        Bits::from_words(parent.len(), words.collect())
    } else {
        parent.clone()
    };
    flip_some(&mut child, 1.0, random);
    child
}

/// Flips each bit independently, `expected` of them on average.
pub fn flip_some(bits: &mut Bits, expected: f64, random: &mut Random) {
    // The gaps between flips are geometric, so the cost follows the flips and not the length.
    let log_of_staying = libm::log1p(-(expected / bits.len() as f64).min(1.0));
    if log_of_staying >= 0.0 {
        return;
    }
    let mut index = 0_usize;
    loop {
        index = index.saturating_add((libm::log1p(-random.random::<f64>()) / log_of_staying) as usize);
        if index >= bits.len() {
            return;
        }
        bits.flip(index);
        index += 1;
    }
}

/// A uniform index below `len`, drawn the same way on 32-bit and 64-bit machines.
#[inline]
pub fn any_index(len: usize, random: &mut Random) -> usize {
    random.random_range(0..len as u32) as usize
}

/// Two distinct members other than `parent`. With fewer than three members, some must coincide.
pub fn two_others(parent: usize, members: usize, random: &mut Random) -> [usize; 2] {
    if members < 3 {
        return [parent, (parent + 1) % members];
    }
    let first = any_index(members - 1, random);
    let second = (first + 1 + any_index(members - 2, random)) % (members - 1);
    [first, second].map(|offset| (parent + 1 + offset) % members)
}

/// The better of two random members: the lower rank, then the greater crowding distance.
pub fn tournament(standings: &[(usize, f64)], random: &mut Random) -> usize {
    let (first, second) = (any_index(standings.len(), random), any_index(standings.len(), random));
    let key = |member: usize| (standings[member].0, -standings[member].1);
    if key(second) < key(first) { second } else { first }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::stream;

    #[test]
    fn a_chance_keeps_its_share_of_the_lanes() {
        let random = &mut stream(0, 0);
        for probability in [0.0, 0.01, 0.2, 0.5, 0.9, 1.0] {
            let kept: u32 = (0..4000).map(|_| Chance::new(probability).keep(u64::MAX, random).count_ones()).sum();
            assert!((f64::from(kept) / 256_000.0 - probability).abs() < 0.004, "{probability}: {kept}");
        }
    }

    #[test]
    fn mates_are_distinct_and_every_pair_is_drawn() {
        let random = &mut stream(0, 0);
        let pairs: std::collections::BTreeSet<_> = (0..200).map(|_| two_others(1, 4, random)).collect();
        assert!(pairs.into_iter().eq([[0, 2], [0, 3], [2, 0], [2, 3], [3, 0], [3, 2]]));
    }

    #[test]
    fn one_bit_flips_on_average_whatever_the_length() {
        let random = &mut stream(0, 0);
        for len in [1, 2, 65, 1000] {
            let flips = |_| {
                let mut bits = Bits::zeros(len);
                flip_some(&mut bits, 1.0, random);
                bits.count_ones()
            };
            assert!((0..10_000).map(flips).sum::<usize>().abs_diff(10_000) < 400);
        }
        flip_some(&mut Bits::zeros(0), 1.0, random);
    }

    #[test]
    fn a_tournament_prefers_rank_and_then_room() {
        let (random, mut wins) = (&mut stream(0, 0), [0_u32; 3]);
        (0..9000).for_each(|_| wins[tournament(&[(1, f64::INFINITY), (0, 0.5), (0, 2.0)], random)] += 1);
        assert!(wins.iter().zip([1000, 3000, 5000]).all(|(won, expected)| won.abs_diff(expected) < 200), "{wins:?}");
    }
}
