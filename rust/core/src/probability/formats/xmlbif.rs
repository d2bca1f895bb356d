//! XMLBIF 0.3.

use quick_xml::escape::partial_escape;

use super::assembly::{Family, assembled, read_numbers};
use super::naming::{NOTE, note, restored, stand_ins};
use super::{Contents, Result, Variable, malformed, push_all, push_numbers};
use crate::Monitor;
use crate::formats::names::quoted;
use crate::formats::xml::{Document, Element};
use crate::probability::Network;

pub fn write(
    variables: &[Variable],
    aliases: &[String],
    network: &Network,
    monitor: &Monitor,
) -> crate::Result<String> {
    // XML cannot hold a control character, and readers strip the spaces around a name.
    let is_awkward =
        |c: char| c.is_control() || (c.is_whitespace() && c != ' ') || matches!(c, '\u{fffe}' | '\u{ffff}');
    let survives = |text: &String| !text.is_empty() && text == text.trim() && !text.contains(is_awkward);
    let all_survive = variables.iter().all(|real| survives(&real.name) && real.states.iter().all(survives));
    let written = if all_survive { variables } else { &stand_ins(variables, aliases) };

    let mut text = String::from("<?xml version='1.0' encoding='UTF-8'?>\n<BIF VERSION=\"0.3\">\n  <NETWORK>\n");
    text.push_str("    <NAME>unknown</NAME>\n");
    for (real, Variable { name, states, .. }) in variables.iter().zip(written) {
        text.push_str("    <VARIABLE TYPE=\"nature\">\n");
        push_element(&mut text, "NAME", name);
        states.iter().for_each(|state| push_element(&mut text, "OUTCOME", state));
        match note(real, name, states) {
            Some(note) => push_element(&mut text, "PROPERTY", &format!("{NOTE} = {note}")),
            None => text.push_str("      <PROPERTY />\n"),
        }
        text.push_str("    </VARIABLE>\n");
    }
    for (node, parents) in network.shape().parents().iter().enumerate() {
        text.push_str("    <DEFINITION>\n");
        push_element(&mut text, "FOR", &written[node].name);
        parents.iter().for_each(|&parent| push_element(&mut text, "GIVEN", &written[parent].name));
        text.push_str("      <TABLE>");
        push_numbers(&mut text, network.table(node), " ", monitor)?;
        text.push_str("</TABLE>\n    </DEFINITION>\n");
    }
    Ok(text + "  </NETWORK>\n</BIF>\n")
}

fn push_element(text: &mut String, tag: &str, content: &str) {
    push_all(text, ["      <", tag, ">", &partial_escape(content), "</", tag, ">\n"]);
}

pub fn read(text: &str, memory_limit: usize, monitor: &Monitor) -> Result<Contents> {
    if !text.trim_start().starts_with('<') {
        return malformed("it is not XML".into());
    }
    let document = Document::parse(text)?;
    let network = network(document.root())?;
    let (mut ids, mut variables, mut families) = (Vec::new(), Vec::new(), Vec::new());
    for element in network.children_named("VARIABLE") {
        monitor.check()?;
        let name = only_text(element, "NAME")?;
        if let Some(kind @ ("decision" | "utility")) = element.attribute("TYPE") {
            return malformed(format!("{} is a {kind} node; only chance nodes can be read", quoted(name)));
        }
        let note = texts(element, "PROPERTY").find_map(|text| text.strip_prefix(NOTE)?.split_once('='));
        let written = Variable::new(name, texts(element, "OUTCOME").map(String::from).collect());
        variables.push(restored(written, note.map(|(_, note)| note.trim_start()))?);
        ids.push(name.into());
    }
    for element in network.children_named("DEFINITION").chain(network.children_named("PROBABILITY")) {
        let (node, table) = (only_text(element, "FOR")?.into(), only_text(element, "TABLE")?);
        families.push(Family { node, parents: texts(element, "GIVEN").map(String::from).collect(), table });
    }
    assembled(ids, variables, &families, memory_limit, |shape, node, family| {
        let mut entries = Vec::with_capacity(shape.table(node).len());
        read_numbers(family.table, &[], &family.node, &mut entries, monitor).map(|()| entries)
    })
}

fn network(root: Element) -> Result<Element> {
    let (mut pending, mut networks) = (vec![root], Vec::new());
    while let Some(element) = pending.pop() {
        if element.name().eq_ignore_ascii_case("NETWORK") {
            networks.push(element);
        } else {
            pending.extend(element.children());
        }
    }
    match networks[..] {
        [network] => Ok(network),
        _ => malformed(format!("it has {} NETWORK elements, and XMLBIF for one network has one", networks.len())),
    }
}

fn texts<'a>(parent: Element<'a>, tag: &'a str) -> impl Iterator<Item = &'a str> {
    parent.children_named(tag).map(|child| child.text().trim())
}

fn only_text<'a>(parent: Element<'a>, tag: &'a str) -> Result<&'a str> {
    let mut found = texts(parent, tag);
    match (found.next(), found.count()) {
        (Some(text), 0) => Ok(text),
        (first, more) => {
            let (kind, count) = (parent.name(), usize::from(first.is_some()) + more);
            Err(parent.error(format_args!("a {kind} has {count} {tag} elements, and needs one")).into())
        }
    }
}
