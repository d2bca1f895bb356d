//! How every call crosses into the core: threads, Ctrl-C, progress, panics and errors.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use procmine_core::{Error, Monitor, Result};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::import_exception;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

import_exception!(procmine.errors, ProcmineError);
import_exception!(procmine.errors, LogError);
import_exception!(procmine.errors, ModelError);
import_exception!(procmine.errors, OptionError);
import_exception!(procmine.errors, LimitError);
import_exception!(procmine.errors, ImpossibleEvidenceError);
import_exception!(procmine.errors, FileError);

const POLL_INTERVAL: Duration = Duration::from_millis(25);

/// Runs `job` on the thread pool without the GIL, answering Ctrl-C and calling `progress(done, total)` meanwhile.
/// Whatever uses rayon must run here, because only this pool survives a fork.
pub fn run<T: Send>(
    py: Python<'_>,
    progress: Option<&Py<PyAny>>,
    job: impl FnOnce(&Monitor) -> Result<T> + Send,
) -> PyResult<T> {
    static POOL: Pool = Pool::new();
    let pool = POOL.get()?;
    let monitor = &Monitor::default();
    py.detach(|| {
        let (sender, receiver) = channel();
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(guarded(|| job(monitor)))));
            receive(&receiver, monitor, progress)
        })
    })
}

/// A job of a library that cannot be stopped. Ctrl-C leaves it behind, to end by itself on threads that are kept for
/// such jobs. One that is dropped before its turn never starts.
pub struct Pending<T>(Arc<Mutex<Receiver<PyResult<T>>>>);

impl<T: Send + 'static> Pending<T> {
    pub fn start(job: impl FnOnce() -> Result<T> + Send + 'static) -> PyResult<Self> {
        static POOL: Pool = Pool::new();
        let (sender, receiver) = channel();
        let pending = Self(Arc::new(Mutex::new(receiver)));
        let wanted = Arc::downgrade(&pending.0);
        POOL.get()?.spawn(move || {
            if wanted.strong_count() > 0 {
                drop(sender.send(guarded(job)));
            }
        });
        Ok(pending)
    }

    pub fn wait(&self, py: Python<'_>) -> PyResult<T> {
        py.detach(|| receive(&self.0.lock().unwrap_or_else(PoisonError::into_inner), &Monitor::default(), None))
    }
}

fn receive<T>(receiver: &Receiver<PyResult<T>>, monitor: &Monitor, progress: Option<&Py<PyAny>>) -> PyResult<T> {
    loop {
        match receiver.recv_timeout(POLL_INTERVAL) {
            Ok(outcome) => return outcome,
            Err(RecvTimeoutError::Timeout) => poll(monitor, progress).inspect_err(|_| monitor.cancel())?,
            Err(RecvTimeoutError::Disconnected) => return Err(internal_error("a job gave no result")),
        }
    }
}

/// Runs a short `job` that uses no threads on the calling thread.
pub fn guarded<T>(job: impl FnOnce() -> Result<T>) -> PyResult<T> {
    match catch_unwind(AssertUnwindSafe(job)) {
        Ok(outcome) => outcome.map_err(exception),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(internal_error(text.unwrap_or("unknown cause")))
        }
    }
}

/// Runs a `job` that uses no threads: on the pool, or right here if it would be over before a thread had woken up.
pub fn run_unless<T: Send>(
    is_small: bool,
    py: Python<'_>,
    job: impl FnOnce(&Monitor) -> Result<T> + Send,
) -> PyResult<T> {
    if is_small { guarded(|| job(&Monitor::default())) } else { run(py, None, job) }
}

fn poll(monitor: &Monitor, progress: Option<&Py<PyAny>>) -> PyResult<()> {
    Python::attach(|py| {
        py.check_signals()?;
        progress.map_or(Ok(()), |callback| callback.call1(py, monitor.progress()).map(drop))
    })
}

/// Threads, and the process that has them. A forked child inherits none, so it starts its own.
struct Pool(Mutex<Option<(u32, &'static ThreadPool)>>);

impl Pool {
    const fn new() -> Self {
        Self(Mutex::new(None))
    }

    fn get(&self) -> PyResult<&'static ThreadPool> {
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let process = std::process::id();
        if let Some((_, pool)) = slot.filter(|(owner, _)| *owner == process) {
            return Ok(pool);
        }
        let pool = ThreadPoolBuilder::new().build();
        let pool = pool.map_err(|error| LimitError::new_err(format!("cannot start threads: {error}")))?;
        Ok(slot.insert((process, Box::leak(Box::new(pool)))).1)
    }
}

fn internal_error(cause: &str) -> PyErr {
    ProcmineError::new_err(format!("internal error, please report it: {cause}"))
}

fn exception(error: Error) -> PyErr {
    match error {
        Error::Log(message) => LogError::new_err(message),
        Error::Model(message) => ModelError::new_err(message),
        Error::Option(message) => OptionError::new_err(message),
        Error::Limit(message) => LimitError::new_err(message),
        Error::ImpossibleEvidence(message) => ImpossibleEvidenceError::new_err(message),
        Error::File(message) => FileError::new_err(message),
        Error::Interrupted => PyKeyboardInterrupt::new_err(()),
    }
}
