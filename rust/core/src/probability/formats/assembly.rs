//! From nodes and tables that refer to each other by name to a network.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Contents, Fault, Result, Variable, malformed};
use crate::Monitor;
use crate::formats::names::quoted;
use crate::probability::{Network, Shape};

/// The table of a node, still as text.
pub struct Family<'a> {
    pub node: String,
    pub parents: Vec<String>,
    pub table: &'a str,
}

/// Distinct names, each with its place among them.
pub struct Numbered<'a> {
    names: &'a [String],
    numbers: FxHashMap<&'a str, usize>,
}

impl<'a> Numbered<'a> {
    /// Fails with a name that is there twice.
    pub fn new(names: &'a [String]) -> std::result::Result<Self, &'a str> {
        let mut numbers = FxHashMap::with_capacity_and_hasher(names.len(), Default::default());
        match names.iter().enumerate().find(|&(number, name)| numbers.insert(name.as_str(), number).is_some()) {
            Some((_, twice)) => Err(twice),
            None => Ok(Self { names, numbers }),
        }
    }

    pub fn states_of(variable: &'a Variable) -> Result<Self> {
        Self::new(&variable.states)
            .or_else(|_| malformed(format!("{} has the same state twice", quoted(&variable.name))))
    }

    fn nodes(names: &'a [String]) -> Result<Self> {
        Self::new(names).or_else(|twice| malformed(format!("two nodes are called {}; rename one", quoted(twice))))
    }

    pub fn get(&self, name: &str) -> Option<usize> {
        self.numbers.get(name).copied()
    }

    pub fn look_up(&self, name: &str, kind: impl FnOnce() -> String) -> Result<usize> {
        self.get(name).ok_or_else(|| Fault::Unknown { kind: kind(), name: name.into(), known: self.names.to_vec() })
    }
}

/// The network whose `variables` go by `ids` in their file. `entries` reads the table of a node, and is called only
/// once the graph is known to fit the memory limit.
pub fn assembled(
    ids: Vec<String>,
    variables: Vec<Variable>,
    families: &[Family],
    memory_limit: usize,
    entries: impl Fn(&Shape, usize, &Family) -> Result<Vec<f64>>,
) -> Result<Contents> {
    if ids.is_empty() {
        return malformed("it holds no node".into());
    }
    let names: Vec<String> = variables.iter().map(|variable| variable.name.clone()).collect();
    let (nodes, has_aliases) = (Numbered::nodes(&ids)?, names != ids);
    if has_aliases {
        Numbered::nodes(&names)?;
    }
    variables.iter().try_for_each(|variable| Numbered::states_of(variable).map(drop))?;

    let number = |name: &String| nodes.look_up(name, || "node".into());
    let mut found = vec![None; ids.len()];
    for family in families {
        if found[number(&family.node)?].replace(family).is_some() {
            return malformed(format!("{} has two tables", quoted(&family.node)));
        }
    }
    if let Some(missing) = found.iter().position(Option::is_none) {
        return malformed(format!("{} has no table", quoted(&ids[missing])));
    }
    let families = || found.iter().flatten();
    let parents = families().map(|family| family.parents.iter().map(number).collect()).collect::<Result<_>>()?;
    let sizes = variables.iter().map(|variable| variable.states.len()).collect();
    let shape = Arc::new(Shape::new(names, sizes, parents, memory_limit)?);
    let tables = families().enumerate().map(|(node, family)| entries(&shape, node, family));
    let network = Network::from_tables(shape.clone(), &tables.collect::<Result<Vec<_>>>()?)?;
    Ok(Contents { variables, aliases: if has_aliases { ids } else { Vec::new() }, network })
}

/// Appends the numbers in `text`, which white space or the `separators` part, to those of the table of `node`.
pub fn read_numbers(text: &str, separators: &[char], node: &str, into: &mut Vec<f64>, monitor: &Monitor) -> Result<()> {
    for word in text.split(|c: char| c.is_whitespace() || separators.contains(&c)).filter(|word| !word.is_empty()) {
        monitor.check()?;
        let Ok(number) = word.parse() else {
            let (node, word) = (quoted(node), quoted(word));
            return malformed(format!("the table of {node} holds something other than numbers: {word}"));
        };
        into.push(number);
    }
    Ok(())
}
