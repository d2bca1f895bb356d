//! Networks in the formats of other programs: BIF, Hugin's `.net` and XMLBIF.

mod assembly;
mod bif;
mod blocks;
mod hugin;
mod naming;
mod xmlbif;

pub use naming::stand_ins;

use super::Network;
use crate::{Error, Monitor};

/// A format that is both read and written.
#[derive(Debug, Clone, Copy)]
pub enum Format {
    /// The Bayesian Interchange Format.
    Bif,
    /// Hugin's language, written within what SamIam reads.
    Hugin,
    /// XMLBIF 0.3.
    XmlBif,
}

/// A node with its states.
#[derive(Debug, Clone, PartialEq)]
pub struct Variable {
    /// Any text.
    pub name: String,
    /// Their names.
    pub states: Vec<String>,
    /// If the states are ranges of numbers, the bounds between them.
    pub cuts: Vec<f64>,
}

impl Variable {
    fn new(name: &str, states: Vec<String>) -> Self {
        Self { name: name.into(), states, cuts: Vec::new() }
    }
}

/// What a file holds.
#[derive(Debug)]
pub struct Contents {
    /// The nodes, by their real names.
    pub variables: Vec<Variable>,
    /// The identifier of each node in the file, or none if those are its names.
    pub aliases: Vec<String>,
    /// The graph and the tables.
    pub network: Network,
}

/// Why a file cannot be read.
#[derive(Debug)]
pub enum Fault {
    /// It uses a name that it does not declare. The caller can suggest the nearest one.
    Unknown {
        /// What the name should stand for, such as "node".
        kind: String,
        /// The name.
        name: String,
        /// Those that are declared.
        known: Vec<String>,
    },
    /// Anything else.
    Other(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

type Result<T> = std::result::Result<T, Fault>;

fn malformed<T>(message: String) -> Result<T> {
    Err(Error::Model(message).into())
}

impl Format {
    /// The network in `text`, unless its tables would pass `memory_limit` bytes.
    pub fn read(self, text: &str, memory_limit: usize, monitor: &Monitor) -> Result<Contents> {
        match self {
            Self::Bif => bif::read(text, memory_limit, monitor),
            Self::Hugin => hugin::read(text, memory_limit, monitor),
            Self::XmlBif => xmlbif::read(text, memory_limit, monitor),
        }
    }

    /// The text of a file. Where the format cannot hold the name of a node, its alias, if any, stands in for it.
    pub fn write(
        self,
        variables: &[Variable],
        aliases: &[String],
        network: &Network,
        monitor: &Monitor,
    ) -> crate::Result<String> {
        match self {
            Self::Bif => bif::write(variables, aliases, network, monitor),
            Self::Hugin => hugin::write(variables, aliases, network, monitor),
            Self::XmlBif => xmlbif::write(variables, aliases, network, monitor),
        }
    }
}

fn push_all<const N: usize>(text: &mut String, parts: [&str; N]) {
    parts.into_iter().for_each(|part| text.push_str(part));
}

fn push_joined<'a>(text: &mut String, parts: impl Iterator<Item = &'a String>, separator: &str) {
    parts.enumerate().for_each(|(index, part)| push_all(text, [if index > 0 { separator } else { "" }, part]));
}

/// Every digit, and never an exponent, which parsers disagree about.
fn push_numbers(text: &mut String, numbers: &[f64], separator: &str, monitor: &Monitor) -> crate::Result<()> {
    let mut buffer = zmij::Buffer::new();
    for (index, &number) in numbers.iter().enumerate() {
        monitor.check()?;
        text.push_str(if index > 0 { separator } else { "" });
        match buffer.format(number) {
            short if short.contains('e') => text.push_str(&number.to_string()),
            short => text.push_str(short),
        }
    }
    Ok(())
}
