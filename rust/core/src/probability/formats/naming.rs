//! Names as other programs' formats can hold them, and a note in the file that restores the real ones.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, from_value, json};

use super::{Result, Variable, malformed};
use crate::formats::names::quoted;

/// The property that holds a variable as JSON, percent-encoded with `$`, since `%` starts a comment in Hugin.
pub const NOTE: &str = "procmine_node";
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'.').remove(b'-').remove(b'~');

/// The keywords of Hugin's language and of BIF, and the attributes that some parsers treat as such.
#[rustfmt::skip]
const RESERVED: [&str; 19] = [
    "net", "node", "potential", "class", "discrete", "continuous", "decision", "utility", "NaN",
    "network", "variable", "probability", "property", "type", "table", "default", "data", "states", "experience",
];

/// Each node with identifiers for its name, or its alias if there are any, and for its states.
pub fn stand_ins(variables: &[Variable], aliases: &[String]) -> Vec<Variable> {
    let names: Vec<String> = variables.iter().map(|variable| variable.name.clone()).collect();
    let names = identifiers(if aliases.len() == names.len() { aliases } else { &names });
    names.iter().zip(variables).map(|(name, real)| Variable::new(name, identifiers(&real.states))).collect()
}

/// A distinct identifier for each name. A name that is one already stays as it is.
fn identifiers(names: &[String]) -> Vec<String> {
    let is_foreign = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    let starts_well = |name: &str| name.starts_with(|c: char| !c.is_ascii_digit());
    let is_identifier = |name: &str| starts_well(name) && !name.contains(is_foreign) && !RESERVED.contains(&name);
    let mut taken: FxHashSet<String> = FxHashSet::default();
    if !names.iter().all(|name| is_identifier(name)) {
        taken.extend(names.iter().cloned());
    }
    let mut latest_numbers = FxHashMap::<String, usize>::default();
    let identifier = |name: &String| {
        if is_identifier(name) {
            return name.clone();
        }
        let mut characters: Vec<char> = name.chars().collect();
        characters.dedup_by(|a, b| is_foreign(*a) && is_foreign(*b));
        let mut stem: String = characters.into_iter().map(|c| if is_foreign(c) { '_' } else { c }).collect();
        if !starts_well(&stem) {
            stem.insert(0, '_');
        }
        let mut identifier = stem.clone();
        while RESERVED.contains(&identifier.as_str()) || !taken.insert(identifier.clone()) {
            let number = latest_numbers.entry(stem.clone()).or_insert(1);
            *number += 1;
            identifier = format!("{stem}_{number}");
        }
        identifier
    };
    names.iter().map(identifier).collect()
}

/// What is lost by writing `real` with this name and these states, in characters that every format can hold.
pub fn note(real: &Variable, name: &str, states: &[String]) -> Option<String> {
    (real.name != name || real.states != states || !real.cuts.is_empty()).then(|| {
        let (name, states, cuts) = (json!(real.name), json!(real.states), json!(real.cuts));
        let fields = format!(r#"{{"name":{name},"states":{states},"cuts":{cuts}}}"#);
        utf8_percent_encode(&fields, ENCODED).to_string().replace('%', "$")
    })
}

/// The real node, unless its states have been changed since the note was written.
pub fn restored(written: Variable, note: Option<&str>) -> Result<Variable> {
    let Some(note) = note else { return Ok(written) };
    let Some(real) = noted(note) else {
        return malformed(format!("the {NOTE} of {} is damaged; remove it", quoted(&written.name)));
    };
    let is_unchanged = written.states == real.states || written.states == identifiers(&real.states);
    Ok(if is_unchanged { real } else { Variable::new(&real.name, written.states) })
}

fn noted(note: &str) -> Option<Variable> {
    let mut fields: Value =
        serde_json::from_str(&percent_decode_str(&note.replace('$', "%")).decode_utf8().ok()?).ok()?;
    let mut field = |name: &str| fields.get_mut(name).map(Value::take);
    let (name, states, cuts) = (field("name")?, field("states")?, field("cuts")?);
    let real =
        Variable { name: from_value(name).ok()?, states: from_value(states).ok()?, cuts: from_value(cuts).ok()? };
    let lie_between = real.cuts.len() + 1 == real.states.len() && real.cuts.is_sorted_by(|a, b| a < b);
    (real.cuts.is_empty() || lie_between).then_some(real)
}
