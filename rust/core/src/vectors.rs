//! Choosing vector instructions at run time.

use std::sync::LazyLock;

use multiversion::multiversion;

#[derive(Clone, Copy)]
enum Level {
    Baseline,
    Avx2,
    Widest,
}

static LEVEL: LazyLock<Level> = LazyLock::new(|| match std::env::var("PROCMINE_SIMD").as_deref() {
    Ok("off") => Level::Baseline,
    Ok("avx2") => Level::Avx2,
    _ => Level::Widest,
});

/// Runs `job` compiled for the widest vectors that this processor has. `PROCMINE_SIMD=avx2` rules out AVX-512, and
/// `PROCMINE_SIMD=off` AVX2 as well. The closure, and whatever it calls to be vectorised, must be `#[inline(always)]`.
#[inline]
pub fn vectorised<T>(job: impl FnOnce() -> T) -> T {
    match *LEVEL {
        Level::Baseline => job(),
        Level::Avx2 => with_avx2(job),
        Level::Widest => with_widest(job),
    }
}

#[multiversion(targets("x86_64+avx+avx2"))]
fn with_avx2<T>(job: impl FnOnce() -> T) -> T {
    job()
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl+avx512vbmi", "x86_64+avx+avx2"))]
fn with_widest<T>(job: impl FnOnce() -> T) -> T {
    job()
}

/// Whether AVX-512's shuffles of 64 bytes are there and switched on.
#[cfg(target_arch = "x86_64")]
pub(crate) fn has_byte_shuffles() -> bool {
    matches!(*LEVEL, Level::Widest) && is_x86_feature_detected!("avx512vbmi") && is_x86_feature_detected!("avx512bw")
}
