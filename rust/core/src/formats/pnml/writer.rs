//! A net as PNML that ProM, pm4py and we read alike.

use std::fmt::{self, Write};

use rustc_hash::FxHashSet;

use super::{SILENT, TOOL};
use crate::formats::names::{self, Escaped};
use crate::model::net::PetriNet;

/// The PNML file of a net.
pub fn write(net: &PetriNet) -> String {
    let mut out = String::with_capacity(1024 + 128 * (net.places().len() + net.transitions().len() + net.arcs()));
    write_to(&mut out, net).expect("a String takes any text");
    out
}

fn write_to(out: &mut String, net: &PetriNet) -> fmt::Result {
    let ids = ids(net);
    let (place_ids, transition_ids) = ids.split_at(net.places().len());
    out.push_str("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<pnml>\n");
    writeln!(out, r#"  <net id="_net" type="http://www.pnml.org/version-2009/grammar/pnmlcoremodel">"#)?;
    writeln!(out, r#"    <toolspecific tool="{TOOL}" version="1"/>"#)?;
    writeln!(out, r#"    <page id="_page">"#)?;
    let mut marked = net.initial_marking().iter().peekable();
    for (index, (name, id)) in net.places().iter().zip(place_ids).enumerate() {
        write!(out, r#"      <place id="{id}">"#)?;
        write_name(out, name)?;
        if let Some((_, tokens)) = marked.next_if(|(place, _)| *place as usize == index) {
            write!(out, "<initialMarking><text>{tokens}</text></initialMarking>")?;
        }
        out.push_str("</place>\n");
    }
    for (transition, id) in net.transitions().iter().zip(transition_ids) {
        write!(out, r#"      <transition id="{id}">"#)?;
        write_name(out, transition.label.as_ref().unwrap_or(id))?;
        if transition.label.is_none() {
            write!(out, r#"<toolspecific tool="ProM" version="6.4" activity="{SILENT}"/>"#)?;
        }
        out.push_str("</transition>\n");
    }
    let arcs = net.transitions().iter().zip(transition_ids).flat_map(|(transition, id)| {
        let inputs = transition.inputs.iter().map(move |&(place, weight)| (&place_ids[place as usize], id, weight));
        inputs.chain(transition.outputs.iter().map(move |&(place, weight)| (id, &place_ids[place as usize], weight)))
    });
    for (index, (source, target, weight)) in arcs.enumerate() {
        write!(out, r#"      <arc id="_arc{index}" source="{source}" target="{target}""#)?;
        match weight {
            1 => out.push_str("/>\n"),
            _ => writeln!(out, "><inscription><text>{weight}</text></inscription></arc>")?,
        }
    }
    out.push_str("    </page>\n    <finalmarkings>\n      <marking>\n");
    for &(place, tokens) in net.final_marking() {
        writeln!(out, r#"        <place idref="{}"><text>{tokens}</text></place>"#, place_ids[place as usize])?;
    }
    out.push_str("      </marking>\n    </finalmarkings>\n  </net>\n</pnml>\n");
    Ok(())
}

fn write_name(out: &mut String, name: &str) -> fmt::Result {
    write!(out, "<name><text>{}</text></name>", Escaped(name))?;
    match names::exact(name) {
        Some(exact) => write!(out, r#"<toolspecific tool="{TOOL}" version="1" name="{exact}"/>"#),
        None => Ok(()),
    }
}

/// An XML id for each place and then each transition: its own name where that is valid and free.
/// Only the ids that we make up start with an underscore, so the two kinds cannot clash.
fn ids(net: &PetriNet) -> Vec<String> {
    let is_valid = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
    };
    let mut taken = FxHashSet::default();
    let names = net.places().iter().chain(net.transitions().iter().map(|transition| &transition.id));
    names
        .enumerate()
        .map(|(i, name)| if is_valid(name) && taken.insert(name) { name.clone() } else { format!("_{i}") })
        .collect()
}
