//! The Bayesian Interchange Format.

use super::assembly::{Family, Numbered, assembled, read_numbers};
use super::blocks::{after, blocks, find, in_parentheses, statements, tokens, unquoted, without_comments};
use super::naming::{NOTE, note, restored, stand_ins};
use super::{Contents, Result, Variable, malformed, push_all, push_joined, push_numbers};
use crate::Monitor;
use crate::formats::names::quoted;
use crate::probability::Network;

pub fn write(
    variables: &[Variable],
    aliases: &[String],
    network: &Network,
    monitor: &Monitor,
) -> crate::Result<String> {
    let (written, shape) = (stand_ins(variables, aliases), network.shape());
    let mut text = String::from("network unknown {\n}\n");
    for (real, Variable { name, states, .. }) in variables.iter().zip(&written) {
        let (size, listed) = (states.len().to_string(), states.join(", "));
        push_all(&mut text, ["variable ", name, " {\n  type discrete [ ", &size, " ] { ", &listed, " };\n"]);
        if let Some(note) = note(real, name, states) {
            push_all(&mut text, ["  property ", NOTE, " = \"", &note, "\";\n"]);
        }
        text.push_str("}\n");
    }
    for (node, parents) in shape.parents().iter().enumerate() {
        push_all(&mut text, ["probability ( ", &written[node].name, if parents.is_empty() { "" } else { " | " }]);
        push_joined(&mut text, parents.iter().map(|&parent| &written[parent].name), ", ");
        text.push_str(" ) {\n");
        let rows = network.table(node).chunks_exact(shape.sizes()[node]);
        for (index, row) in rows.clone().enumerate() {
            let mut faster = rows.len();
            let labels = parents.iter().map(|&parent| &written[parent].states).map(|states| {
                faster /= states.len();
                &states[index / faster % states.len()]
            });
            text.push_str(if parents.is_empty() { "  table" } else { "  (" });
            push_joined(&mut text, labels, ", ");
            text.push_str(if parents.is_empty() { " " } else { ") " });
            push_numbers(&mut text, row, ", ", monitor)?;
            text.push_str(";\n");
        }
        text.push_str("}\n");
    }
    Ok(text)
}

pub fn read(text: &str, memory_limit: usize, monitor: &Monitor) -> Result<Contents> {
    let text = without_comments(text, &[("//", "\n"), ("/*", "*/")]);
    let (mut written, mut variables, mut families) = (Vec::new(), Vec::new(), Vec::new());
    for block in blocks(&text, 0, monitor)? {
        monitor.check()?;
        let members = after(block.head, "probability").and_then(in_parentheses).map(words).unwrap_or_default();
        if let [node, parents @ ..] = &members[..] {
            let parents = parents.iter().map(|parent| unquoted(parent)).collect();
            families.push(Family { node: unquoted(node), parents, table: block.body });
        } else if let Some(name) = after(block.head, "variable").filter(|name| !name.is_empty()) {
            let variable = variable(&unquoted(name), block.body)?;
            variables.push(restored(variable.clone(), statements(block.body).find_map(noted))?);
            written.push(variable);
        } else if !block.head.starts_with("network") {
            let (line, head) = (block.line(), block.shown_head());
            return malformed(format!("line {line} has {head} where a variable or a probability should begin"));
        }
    }
    let ids = written.iter().map(|variable| variable.name.clone()).collect();
    let states = written.iter().map(Numbered::states_of).collect::<Result<Vec<_>>>()?;
    assembled(ids, variables, &families, memory_limit, |shape, node, family| {
        let axes: Vec<_> =
            shape.parents()[node].iter().map(|&parent| (&states[parent], shape.sizes()[parent])).collect();
        entries(family, shape.sizes()[node], &axes, monitor)
    })
}

fn noted(statement: &str) -> Option<&str> {
    let value = after(&statement[statement.find(NOTE)?..], NOTE)?.strip_prefix('=')?;
    Some(value.trim_start().trim_matches('"'))
}

/// Commas alone separate the names if there are any, so that a name can hold a space. Quotes are kept.
fn words(text: &str) -> Vec<&str> {
    if text.contains(',') && !text.contains(['"', '|']) {
        return text.split(',').map(str::trim).collect();
    }
    tokens(text, [',', '|']).collect()
}

fn variable(name: &str, body: &str) -> Result<Variable> {
    let declaration = statements(body).find_map(|statement| {
        let (size, rest) = after(after(statement, "type")?, "discrete")?.strip_prefix('[')?.split_once(']')?;
        let listed = rest.trim_start().strip_prefix('{')?;
        Some((size.trim().parse::<usize>().ok()?, words(&listed[..find(listed, 0, [b'}'; 2])?])))
    });
    match declaration {
        None => malformed(format!("{} has no line such as 'type discrete [ 2 ] {{ yes, no }};'", quoted(name))),
        Some((size, states)) if size != states.len() => {
            malformed(format!("{} declares {size} states and lists {}", quoted(name), states.len()))
        }
        Some((_, states)) => Ok(Variable::new(name, states.into_iter().map(unquoted).collect())),
    }
}

/// The states of a parent, and how many they are.
type Axis<'a> = (&'a Numbered<'a>, usize);

/// A labelled row counts before a whole `table`, and that before a `default` row.
fn entries(family: &Family, size: usize, axes: &[Axis], monitor: &Monitor) -> Result<Vec<f64>> {
    let (rows, node) = (axes.iter().map(|(_, states)| states).product::<usize>(), || quoted(&family.node));
    let (mut entries, mut is_filled) = (vec![0.0; rows * size], vec![false; rows]);
    let (mut labelled, mut whole, mut default) = (Vec::new(), Vec::new(), Vec::new());
    for statement in statements(family.table).filter(|statement| after(statement, "property").is_none()) {
        let (label, text, numbers, needed) = if let Some(text) = statement.strip_prefix("table") {
            (None, text, &mut whole, entries.len())
        } else if let Some(text) = statement.strip_prefix("default") {
            (None, text, &mut default, size)
        } else if let Some((label, text)) = statement.strip_prefix('(').and_then(|rest| rest.rsplit_once(')')) {
            (Some(label), text, &mut labelled, size)
        } else {
            return malformed(format!("the table of {} has {} where a row should be", node(), quoted(statement)));
        };
        numbers.clear();
        read_numbers(text, &[','], &family.node, numbers, monitor)?;
        if numbers.len() != needed {
            let (node, count) = (node(), numbers.len());
            return malformed(format!("a line of the table of {node} has {count} numbers, and needs {needed}"));
        }
        if let Some(label) = label {
            let row = labelled_row(label, axes, &family.node)?;
            if std::mem::replace(&mut is_filled[row], true) {
                return malformed(format!("the table of {} has the same row twice", node()));
            }
            entries[row * size..][..size].copy_from_slice(numbers);
        }
    }
    let missing = (0..rows).filter(|&row| !is_filled[row]);
    if whole.is_empty() && default.is_empty() && is_filled.contains(&false) {
        return malformed(format!("the table of {} lacks {} of its {rows} rows", node(), missing.count()));
    }
    for (row, state) in missing.flat_map(|row| (0..size).map(move |state| (row, state))) {
        // In a whole table alone, the node itself varies slowest.
        entries[row * size + state] = if whole.is_empty() { default[state] } else { whole[state * rows + row] };
    }
    Ok(entries)
}

fn labelled_row(label: &str, axes: &[Axis], node: &str) -> Result<usize> {
    let names = if axes.len() == 1 { vec![label.trim()] } else { words(label) };
    if names.len() != axes.len() {
        let (node, named, parents) = (quoted(node), names.len(), axes.len());
        return malformed(format!("a row of the table of {node} names {named} states for {parents} parents"));
    }
    names.into_iter().zip(axes).try_fold(0, |row, (name, (states, size))| {
        let in_quotes = || states.look_up(&unquoted(name), || format!("state of a parent of {} called", quoted(node)));
        Ok(row * size + states.get(name).map_or_else(in_quotes, Ok)?)
    })
}
