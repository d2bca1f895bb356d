//! The one error type. Each message is a single line that names the cause and, where there is one, the remedy.

/// Why an operation failed. The bindings map each variant to one Python exception.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An event log is malformed or unusable.
    #[error("{0}")]
    Log(String),
    /// A process model or a probabilistic model is malformed or unusable.
    #[error("{0}")]
    Model(String),
    /// An argument is out of range or names something unknown.
    #[error("{0}")]
    Option(String),
    /// The job would pass a stated limit on size or memory.
    #[error("{0}")]
    Limit(String),
    /// The evidence of a query has probability zero.
    #[error("{0}")]
    ImpossibleEvidence(String),
    /// A file could not be read or written.
    #[error("{0}")]
    File(String),
    /// The caller cancelled the job through its [`crate::Monitor`].
    #[error("interrupted")]
    Interrupted,
}

/// A result whose error is [`Error`].
pub type Result<T> = std::result::Result<T, Error>;
