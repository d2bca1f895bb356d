//! The kinds of number that inference runs on. None fuses a multiply with an add, so every CPU gives the same bits.

use std::array::from_fn;

/// A probability of evidence below this may have lost digits to underflow, and is computed again as a [`Wide`].
/// Above it, whatever underflowed on the way is too small to matter.
pub const SAFE_MINIMUM: f64 = 1e-200;

/// The lanes of a [`Vector`], which no other number exceeds.
pub const LANES: usize = 8;

/// One or more probabilities that are added and multiplied together.
pub trait Number: Copy + Send + Sync {
    const ZERO: Self;
    const LANES: usize = 1;

    fn from_lanes(probability: impl Fn(usize) -> f64) -> Self;
    fn lane(self, lane: usize) -> Wide;
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;

    #[inline(always)]
    fn splat(probability: f64) -> Self {
        Self::from_lanes(|_| probability)
    }

    #[inline(always)]
    fn plain_lane(self, lane: usize) -> f64 {
        self.lane(lane).to_f64()
    }
}

/// A [`Number`] that derivatives can be taken in.
pub trait Differentiable: Number {
    /// Whether a lane is far enough from underflow to be trusted.
    fn is_reliable(self, lane: usize) -> bool;
    /// The inverse of each reliable lane, and zero in the others.
    fn reliable_inverse(self) -> Self;
}

impl Number for f64 {
    const ZERO: Self = 0.0;

    #[inline(always)]
    fn from_lanes(probability: impl Fn(usize) -> f64) -> Self {
        probability(0)
    }
    fn lane(self, _: usize) -> Wide {
        Wide::new(self, 0)
    }
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self + other
    }
    #[inline(always)]
    fn times(self, other: Self) -> Self {
        self * other
    }
    #[inline(always)]
    fn plain_lane(self, _: usize) -> f64 {
        self
    }
}

impl Differentiable for f64 {
    fn is_reliable(self, _: usize) -> bool {
        self >= SAFE_MINIMUM
    }
    fn reliable_inverse(self) -> Self {
        if self.is_reliable(0) { 1.0 / self } else { 0.0 }
    }
}

/// A cache line of probabilities, one for each of eight rows.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
pub struct Vector([f64; LANES]);

impl Vector {
    /// The share that each lane is of `whole`, and zero where that is zero.
    #[inline(always)]
    pub fn shares_of(mut self, whole: Self) -> [f64; LANES] {
        for lane in 0..LANES {
            self.0[lane] /= whole.0[lane].max(f64::MIN_POSITIVE);
        }
        self.0
    }
}

impl Number for Vector {
    const ZERO: Self = Self([0.0; LANES]);
    const LANES: usize = LANES;

    #[inline(always)]
    fn from_lanes(probability: impl Fn(usize) -> f64) -> Self {
        Self(from_fn(probability))
    }
    fn lane(self, lane: usize) -> Wide {
        Wide::new(self.0[lane], 0)
    }
    #[inline(always)]
    fn plus(mut self, other: Self) -> Self {
        for lane in 0..Self::LANES {
            self.0[lane] += other.0[lane];
        }
        self
    }
    #[inline(always)]
    fn times(mut self, other: Self) -> Self {
        for lane in 0..Self::LANES {
            self.0[lane] *= other.0[lane];
        }
        self
    }
    #[inline(always)]
    fn plain_lane(self, lane: usize) -> f64 {
        self.0[lane]
    }
}

impl Differentiable for Vector {
    fn is_reliable(self, lane: usize) -> bool {
        self.0[lane].is_reliable(0)
    }
    fn reliable_inverse(self) -> Self {
        Self(self.0.map(f64::reliable_inverse))
    }
}

/// `mantissa * 2^(256 * scale)`, which cannot underflow. The mantissa is zero or within a factor 2^128 of 1.
#[derive(Debug, Clone, Copy)]
pub struct Wide {
    mantissa: f64,
    scale: i32,
}

const SCALE_BITS: i32 = 256;
const HALF_STEP: f64 = f64::from_bits((1023 + SCALE_BITS as u64 / 2) << 52);
const STEP: f64 = HALF_STEP * HALF_STEP;

impl Wide {
    #[inline]
    fn new(mut mantissa: f64, mut scale: i32) -> Self {
        while mantissa < 1.0 / HALF_STEP && mantissa > 0.0 {
            (mantissa, scale) = (mantissa * STEP, scale - 1);
        }
        while mantissa >= HALF_STEP && mantissa.is_finite() {
            (mantissa, scale) = (mantissa / STEP, scale + 1);
        }
        Self { mantissa, scale }
    }

    pub fn is_zero(self) -> bool {
        self.mantissa == 0.0
    }

    pub fn to_f64(self) -> f64 {
        if self.scale == 0 { self.mantissa } else { libm::scalbn(self.mantissa, self.scale.saturating_mul(SCALE_BITS)) }
    }

    /// The natural logarithm, which is minus infinity for zero.
    pub fn ln(self) -> f64 {
        libm::log(self.mantissa) + f64::from(self.scale) * f64::from(SCALE_BITS) * std::f64::consts::LN_2
    }

    /// The share that this is of `whole`, which is not zero.
    pub fn share_of(self, whole: Self) -> f64 {
        Self { mantissa: self.mantissa / whole.mantissa, scale: self.scale - whole.scale }.to_f64().min(1.0)
    }
}

impl Number for Wide {
    const ZERO: Self = Self { mantissa: 0.0, scale: 0 };

    fn from_lanes(probability: impl Fn(usize) -> f64) -> Self {
        Self::new(probability(0), 0)
    }
    fn lane(self, _: usize) -> Wide {
        self
    }
    #[inline]
    fn plus(self, other: Self) -> Self {
        if self.is_zero() || other.is_zero() {
            return if self.is_zero() { other } else { self };
        }
        let (large, small) = if self.scale >= other.scale { (self, other) } else { (other, self) };
        match large.scale - small.scale {
            0 => Self::new(large.mantissa + small.mantissa, large.scale),
            1 => Self::new(large.mantissa + small.mantissa / STEP, large.scale),
            _ => large,
        }
    }
    #[inline]
    fn times(self, other: Self) -> Self {
        Self::new(self.mantissa * other.mantissa, self.scale + other.scale)
    }
}

impl Differentiable for Wide {
    fn is_reliable(self, _: usize) -> bool {
        !self.is_zero()
    }
    fn reliable_inverse(self) -> Self {
        if self.is_zero() { Self::ZERO } else { Self::new(1.0 / self.mantissa, -self.scale) }
    }
}

/// A probability for which adding keeps the larger one. Sums of these find the most probable explanation.
#[derive(Debug, Clone, Copy)]
pub struct Largest(Wide);

impl Number for Largest {
    const ZERO: Self = Self(Wide::ZERO);

    fn from_lanes(probability: impl Fn(usize) -> f64) -> Self {
        Self(Wide::from_lanes(probability))
    }
    fn lane(self, _: usize) -> Wide {
        self.0
    }
    #[inline]
    fn plus(self, other: Self) -> Self {
        let rank = |Self(number): Self| (!number.is_zero(), number.scale, number.mantissa);
        if rank(other) > rank(self) { other } else { self }
    }
    #[inline]
    fn times(self, other: Self) -> Self {
        Self(self.0.times(other.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_numbers_keep_their_digits_far_below_the_range_of_a_double() {
        let tiny = (0..1000).fold(Wide::splat(1.0), |product, _| product.times(Wide::splat(1e-5)));
        assert!((tiny.ln() / (1000.0 * 1e-5f64.ln()) - 1.0).abs() < 1e-14);
        for exponent in 0..300 {
            let factor = 0.1f64.powi(exponent);
            let smaller = tiny.times(Wide::splat(factor));
            let share = smaller.share_of(tiny.plus(smaller));
            assert!((share * (1.0 + factor) / factor - 1.0).abs() < 1e-14);
        }
        assert!((tiny.times(tiny.reliable_inverse()).to_f64() - 1.0).abs() < 1e-15);
    }
}
