//! Hugin's `.net` language, written within what SamIam reads.

use rustc_hash::FxHashSet;

use super::assembly::{Family, assembled, read_numbers};
use super::blocks::{Block, after, blocks, in_parentheses, statements, tokens, unquoted, without_comments};
use super::naming::{NOTE, note, restored, stand_ins};
use super::{Contents, Result, Variable, malformed, push_all, push_joined, push_numbers};
use crate::Monitor;
use crate::formats::names::quoted;
use crate::probability::{Network, Shape};

const COLUMN_WIDTH: usize = 200;
const ROW_HEIGHT: usize = 110;

pub fn write(
    variables: &[Variable],
    aliases: &[String],
    network: &Network,
    monitor: &Monitor,
) -> crate::Result<String> {
    let (written, shape) = (stand_ins(variables, aliases), network.shape());
    let mut text = String::from("net\n{\n    node_size = (160 50);\n}\n");
    for ((real, Variable { name, states, .. }), (x, y)) in variables.iter().zip(&written).zip(positions(shape)) {
        // SamIam's strings are one line of plain characters.
        let is_plain = |c: char| (' '..='~').contains(&c) && !"\"%\\".contains(c);
        let label = if !real.name.is_empty() && real.name.chars().all(is_plain) { &real.name } else { name };
        push_all(&mut text, ["\nnode ", name, "\n{\n    label = \"", label, "\";\n"]);
        push_all(&mut text, [&format!("    position = ({x} {y});\n"), "    states = (\""]);
        push_joined(&mut text, states.iter(), "\" \"");
        text.push_str("\");\n");
        if let Some(note) = note(real, label, states) {
            push_all(&mut text, ["    ", NOTE, " = \"", &note, "\";\n"]);
        }
        text.push_str("}\n");
    }
    for (node, parents) in shape.parents().iter().enumerate() {
        push_all(&mut text, ["\npotential (", &written[node].name, if parents.is_empty() { "" } else { " | " }]);
        push_joined(&mut text, parents.iter().map(|&parent| &written[parent].name), " ");
        text.push_str(")\n{\n    data = ");
        // Each row is in parentheses, and so are the rows that share the states of the slower parents.
        let depth_at = |row: usize| {
            let mut span = 1;
            let spans = parents.iter().rev().map(|&parent| shape.sizes()[parent]).take_while(|size| {
                span *= size;
                row.is_multiple_of(span)
            });
            1 + spans.count()
        };
        for (index, row) in network.table(node).chunks_exact(shape.sizes()[node]).enumerate() {
            text.push_str(if index > 0 { "\n        " } else { "" });
            text.extend(std::iter::repeat_n('(', depth_at(index)));
            push_numbers(&mut text, row, " ", monitor)?;
            text.extend(std::iter::repeat_n(')', depth_at(index + 1)));
        }
        text.push_str(";\n}\n");
    }
    Ok(text)
}

/// Each node in the row below its lowest parent. Hugin's y axis points up.
fn positions(shape: &Shape) -> impl Iterator<Item = (usize, usize)> {
    let mut rows = vec![0; shape.nodes()];
    for &node in shape.order() {
        rows[node] = shape.parents()[node].iter().map(|&parent| rows[parent] + 1).max().unwrap_or(0);
    }
    let bottom = rows.iter().copied().max().unwrap_or(0);
    let mut filled = vec![0; bottom + 1];
    rows.into_iter().map(move |row| {
        filled[row] += 1;
        ((filled[row] - 1) * COLUMN_WIDTH, (bottom - row) * ROW_HEIGHT)
    })
}

pub fn read(text: &str, memory_limit: usize, monitor: &Monitor) -> Result<Contents> {
    let text = without_comments(text, &[("%", "\n")]);
    let mut found = blocks(&text, 0, monitor)?;
    if let [class] = &found[..]
        && class.head.starts_with("class")
    {
        found = class.inner(&text, monitor)?;
    }
    let (mut ids, mut variables, mut families) = (Vec::new(), Vec::new(), Vec::new());
    for block in found {
        monitor.check()?;
        let id = after(after(block.head, "discrete").unwrap_or(block.head), "node");
        if let Some(id) = id.filter(|id| !id.is_empty() && !id.contains(char::is_whitespace)) {
            ids.push(id.to_string());
            variables.push(variable(id, block.body)?);
        } else if let Some(members) = after(block.head, "potential").and_then(in_parentheses) {
            families.push(family(members, &block)?);
        } else if block.head != "net" {
            let (line, head) = (block.line(), block.shown_head());
            return malformed(format!("line {line} has {head}; only discrete chance nodes and potentials can be read"));
        }
    }
    if variables.iter().map(|variable| &variable.name).collect::<FxHashSet<_>>().len() < variables.len() {
        variables.iter_mut().zip(&ids).for_each(|(variable, id)| variable.name.clone_from(id));
    }
    assembled(ids, variables, &families, memory_limit, |shape, node, family| {
        let mut entries = Vec::with_capacity(shape.table(node).len());
        read_numbers(family.table, &['(', ')'], &family.node, &mut entries, monitor)?;
        entries.chunks_exact_mut(shape.sizes()[node]).for_each(scale);
        Ok(entries)
    })
}

/// The value that `body` gives to each of `names`.
fn attributes<'a, const N: usize>(body: &'a str, names: [&str; N]) -> [Option<&'a str>; N] {
    let mut values = [None; N];
    for (name, value) in statements(body).filter_map(|statement| statement.split_once('=')) {
        let name = name.split_whitespace().next_back();
        if let Some(index) = names.iter().position(|&wanted| Some(wanted) == name) {
            values[index] = Some(value.trim_start());
        }
    }
    values
}

fn variable(id: &str, body: &str) -> Result<Variable> {
    let [label, listed, note] = attributes(body, ["label", "states", NOTE]);
    // Hugin puts them in quotes, and pyAgrum does not.
    let listed = tokens(listed.unwrap_or(""), ['(', ')']).filter(|&token| token != ",");
    let mut states: Vec<String> = listed.map(unquoted).collect();
    // The states of a numbered node may all be blank.
    if states.len() > 1 && states.iter().all(String::is_empty) {
        states = (0..states.len()).map(|number| number.to_string()).collect();
    }
    let label = label.map(unquoted).filter(|label| !label.is_empty());
    restored(Variable::new(label.as_deref().unwrap_or(id), states), note.map(unquoted).as_deref())
}

fn family<'a>(members: &str, block: &Block<'a>) -> Result<Family<'a>> {
    let (node, parents) = members.split_once('|').unwrap_or((members, ""));
    let [Some(table)] = attributes(block.body, ["data"]) else {
        return malformed(format!("the potential of {} on line {} has no data", quoted(node.trim()), block.line()));
    };
    Ok(Family { node: node.trim().into(), parents: parents.split_whitespace().map(String::from).collect(), table })
}

/// In this language a row may hold any weights. One that sums to 1 keeps its bits.
fn scale(row: &mut [f64]) {
    let total: f64 = row.iter().sum();
    if total.is_normal() && total > 0.0 && (total - 1.0).abs() > 1e-12 {
        row.iter_mut().for_each(|entry| *entry /= total);
    }
}
