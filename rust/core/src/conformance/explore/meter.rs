//! The limits of one exploration on one thread.

use std::cell::Cell;

use crate::{Error, Monitor, Result};

/// Work is counted in looks at a token or a transition. Visiting a state of a small net takes about this many.
pub const WORK_PER_STATE: usize = 64;

/// It outlives the caches that it measures: a new cache has all the memory again, but only the work that is left.
pub struct Meter<'a> {
    pub monitor: &'a Monitor,
    pub max_bytes: Cell<usize>,
    work_left: Cell<usize>,
}

impl<'a> Meter<'a> {
    pub fn new(max_bytes: usize, work: usize, monitor: &'a Monitor) -> Self {
        Self { monitor, max_bytes: Cell::new(max_bytes), work_left: Cell::new(work) }
    }

    #[inline]
    pub fn spend(&self, work: usize) {
        self.work_left.set(self.work_left.get().saturating_sub(work));
    }

    pub fn is_spent(&self) -> bool {
        self.work_left.get() == 0
    }

    /// Fails if the job is cancelled, has no work left, or may not take `bytes`.
    #[inline]
    pub fn check(&self, bytes: usize) -> Result<()> {
        if bytes > self.max_bytes.get() || self.is_spent() {
            let option = if self.is_spent() { "max_states" } else { "max_memory" };
            return Err(Error::Limit(format!("the model has too many states to follow the cases; raise {option}")));
        }
        self.monitor.check()
    }
}
