//! Seeded randomness that is the same on every platform.

use rand::SeedableRng;

/// The generator behind every seeded result.
pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// The generator for one numbered task of a seeded job. A stream per task keeps results independent of threads.
pub fn stream(seed: u64, task: u64) -> Random {
    let scrambled = rand::Rng::next_u64(&mut Random::seed_from_u64(seed));
    Random::seed_from_u64(scrambled ^ task.wrapping_mul(0xD1B5_4A32_D192_ED03))
}
