//! The limits of one exploration on one thread.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::{Error, Monitor, Result};

/// Work is counted in looks at a token or a transition. Visiting a state of a small net takes about this many.
pub const WORK_PER_STATE: usize = 64;

/// It outlives the caches that it measures: a new cache has all the memory again, but only the work that is left.
#[repr(align(128))] // the meters of two threads must not share a cache line
pub struct Meter<'a> {
    pub monitor: &'a Monitor,
    max_bytes: usize,
    /// Atomic only so that a cache can move between threads. One thread at a time spends.
    work_left: AtomicUsize,
}

impl<'a> Meter<'a> {
    pub fn new(max_bytes: usize, work: usize, monitor: &'a Monitor) -> Self {
        Self { monitor, max_bytes, work_left: work.into() }
    }

    #[inline]
    pub fn work_left(&self) -> usize {
        self.work_left.load(Relaxed)
    }

    #[inline]
    pub fn set_work_left(&self, work: usize) {
        self.work_left.store(work, Relaxed);
    }

    #[inline]
    pub fn spend(&self, work: usize) {
        self.set_work_left(self.work_left().saturating_sub(work));
    }

    #[inline]
    pub fn is_spent(&self) -> bool {
        self.work_left() == 0
    }

    /// Fails if the job is cancelled, has no work left, or may not take `bytes`.
    #[inline]
    pub fn check(&self, bytes: usize) -> Result<()> {
        if bytes > self.max_bytes || self.is_spent() {
            let option = if self.is_spent() { "max_states" } else { "max_memory" };
            return Err(Error::Limit(format!("the model has too many states to follow the cases; raise {option}")));
        }
        self.monitor.check()
    }
}
