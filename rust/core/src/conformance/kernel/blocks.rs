//! Rows of costs, in blocks whose loops become vector instructions.

/// Costs in one block of a row.
pub const LANES: usize = 32;

pub type Block<C> = [C; LANES];

/// An unsigned cost that saturates.
pub trait Cost: Copy + Ord + Into<u32> + From<u8> + std::ops::Sub<Output = Self> + Send + Sync + 'static {
    const INFINITE: Self;
    fn plus(self, other: Self) -> Self;
}

macro_rules! saturating_cost {
    ($($width:ty),*) => {$(
        impl Cost for $width {
            const INFINITE: Self = Self::MAX;
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.saturating_add(other)
            }
        }
    )*};
}
saturating_cost!(u8, u16, u32);

/// Lane by lane, the less of two blocks with a toll on each.
#[inline(always)]
pub fn cheaper<C: Cost>(mut first: Block<C>, first_toll: C, second: Block<C>, second_toll: C) -> Block<C> {
    for lane in 0..LANES {
        first[lane] = first[lane].plus(first_toll).min(second[lane].plus(second_toll));
    }
    first
}

/// Lowers each cost of `row` to that of `via` plus `toll`, where that is less.
#[inline(always)]
pub fn relax<C: Cost>(row: &mut [Block<C>], via: &[Block<C>], toll: C) {
    for block in 0..row.len() {
        row[block] = cheaper(row[block], C::from(0), via[block], toll);
    }
}
