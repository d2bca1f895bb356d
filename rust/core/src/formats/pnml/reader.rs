//! From a PNML tree to a net.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{SILENT, TOOL};
use crate::formats::markings::Markings;
use crate::formats::names::{self, listed, quoted};
use crate::formats::xml::Element;
use crate::model::net::{PetriNet, Place, Tokens, Transition};
use crate::{Error, Result};

/// The net under a `<pnml>` element.
pub fn read(root: Element, given: &Markings) -> Result<PetriNet> {
    let nets: Vec<Element> = root.children_named("net").collect();
    let net = match nets[..] {
        [net] => net,
        [] => return Err(Error::Model("it holds no net".into())),
        _ => {
            let ids = listed(nets.iter().filter_map(|net| net.attribute("id")));
            return Err(Error::Model(format!("it holds {} nets ({ids}); save each in a file of its own", nets.len())));
        }
    };
    let parts = Parts::gather(net)?;
    if parts.places.is_empty() {
        return Err(Error::Model("its net has no places".into()));
    }
    let places = parts.place_names();
    let transitions = parts.transitions()?;
    // Other tools write an empty marking for one that they do not know; we write it when we mean it.
    let is_ours = tool_notes(net, TOOL).next().is_some();
    let known = |marking: Tokens| (is_ours || !marking.is_empty()).then_some(marking);
    let initial = given.settle_initial(&places, &transitions, known(parts.initial_marking()?))?;
    let in_file = if given.terminal.is_some() { None } else { known(parts.final_marking()?) };
    let terminal = given.settle_final(&places, &transitions, in_file)?;
    PetriNet::new(places, transitions, initial, terminal)
}

#[derive(Clone, Copy)]
enum Node {
    Place(usize),
    Transition(usize),
    /// A WoPeD transition that stands for a page, whose own arcs take the place of its arcs.
    Subprocess,
}

/// The elements of a net, from all its pages.
#[derive(Default)]
struct Parts<'a> {
    places: Vec<Element<'a>>,
    transitions: Vec<Element<'a>>,
    arcs: Vec<Element<'a>>,
    final_markings: Vec<Element<'a>>,
    nodes: FxHashMap<&'a str, Node>,
}

impl<'a> Parts<'a> {
    fn gather(net: Element<'a>) -> Result<Self> {
        let mut parts = Self::default();
        let mut references = Vec::new();
        let mut pages = vec![net];
        let mut next = 0;
        while let Some(&page) = pages.get(next) {
            let is_subprocess = next > 0 && page.name() == "net";
            next += 1;
            let subpages: FxHashSet<&str> = page
                .children_named("page")
                .filter(|sub| is_drawn(*sub))
                .filter_map(|sub| sub.attribute("id"))
                .collect();
            for element in page.children() {
                match element.name() {
                    "page" | "net" => pages.push(element),
                    "arc" => parts.arcs.push(element),
                    "finalmarkings" | "finalMarkings" => parts.final_markings.extend(element.children_named("marking")),
                    "referencePlace" | "referenceTransition" => references.push(element),
                    // A subprocess repeats the places that it shares with its parent.
                    "place" if is_subprocess && parts.place(element.required("id")?).is_some() => {}
                    "place" => {
                        parts.declare(element, Node::Place(parts.places.len()))?;
                        parts.places.push(element);
                    }
                    "transition" if subpages.contains(element.required("id")?) => {
                        parts.declare(element, Node::Subprocess)?;
                    }
                    "transition" => {
                        parts.declare(element, Node::Transition(parts.transitions.len()))?;
                        parts.transitions.push(element);
                    }
                    _ => {}
                }
            }
        }
        parts.resolve(&references)?;
        Ok(parts)
    }

    fn declare(&mut self, element: Element<'a>, node: Node) -> Result<()> {
        let id = element.required("id")?;
        match self.nodes.insert(id, node) {
            Some(_) => Err(element.error(format_args!("the id {} is used twice", quoted(id)))),
            None => Ok(()),
        }
    }

    /// Declares each reference node as the node that it leads to, perhaps through other references.
    fn resolve(&mut self, references: &[Element<'a>]) -> Result<()> {
        let mut waiting: FxHashMap<&str, Vec<Element>> = FxHashMap::default();
        for &reference in references {
            waiting.entry(reference.required("ref")?).or_default().push(reference);
        }
        let mut known: Vec<&str> = references.iter().filter_map(|reference| reference.attribute("ref")).collect();
        while let Some(id) = known.pop() {
            let Some(&node) = self.nodes.get(id) else { continue };
            for reference in waiting.remove(id).unwrap_or_default() {
                self.declare(reference, node)?;
                known.push(reference.required("id")?);
            }
        }
        match references.iter().find(|reference| reference.attribute("ref").is_some_and(|id| waiting.contains_key(id)))
        {
            Some(reference) => Err(reference.error("a reference leads to no place or transition")),
            None => Ok(()),
        }
    }

    fn place(&self, id: &str) -> Option<usize> {
        match self.nodes.get(id) {
            Some(&Node::Place(place)) => Some(place),
            _ => None,
        }
    }

    /// The names that the drawing shows if they tell all places apart, or else the ids.
    fn place_names(&self) -> Vec<String> {
        let shown: Vec<String> = self.places.iter().filter_map(|&place| name(place)).collect();
        if shown.iter().collect::<FxHashSet<_>>().len() == self.places.len() {
            return shown;
        }
        self.places.iter().map(|&place| id(place).to_owned()).collect()
    }

    fn transitions(&self) -> Result<Vec<Transition>> {
        // In a net where nothing is named, the ids are the activities.
        let any_named = self.transitions.iter().any(|transition| transition.child("name").is_some());
        let mut transitions = Vec::with_capacity(self.transitions.len());
        for &element in &self.transitions {
            let label = if any_named { name(element) } else { Some(id(element).to_owned()) };
            if element.attribute("guard").is_some_and(|guard| !matches!(guard.trim(), "" | "true"))
                || element.child("condition").is_some()
            {
                let which = quoted(label.as_deref().unwrap_or(id(element)));
                return Err(element.error(format_args!(
                    "transition {which} has a guard on data, which procmine cannot honour; export the net without data"
                )));
            }
            let label = label.filter(|_| !is_silent(element));
            transitions.push(Transition { id: id(element).to_owned(), label, inputs: vec![], outputs: vec![] });
        }
        for &arc in &self.arcs {
            self.connect(arc, &mut transitions)?;
        }
        Ok(transitions)
    }

    fn connect(&self, arc: Element, transitions: &mut [Transition]) -> Result<()> {
        let (source, target) = (arc.required("source")?, arc.required("target")?);
        let fault =
            |cause: &str| arc.error(format_args!("the arc from {} to {} {cause}", quoted(source), quoted(target)));
        let kind =
            arc.child("arctype").or(arc.child("type")).map(|kind| kind.attribute("value").unwrap_or(value(kind)));
        if let Some(kind) = kind.or(arc.attribute("type")).map(str::trim).filter(|kind| !is_plain_arc(kind)) {
            return Err(fault(&format!("is of type {}, and procmine reads only normal arcs", quoted(kind))));
        }
        if arc.child("hlinscription").is_some() {
            return Err(fault("carries coloured tokens, and procmine reads only place/transition nets"));
        }
        let weight = count(arc.child("inscription"))?.unwrap_or(1);
        match (self.nodes.get(source), self.nodes.get(target)) {
            (Some(&Node::Place(place)), Some(&Node::Transition(index))) => {
                transitions[index].inputs.push((place as Place, weight));
                // WoPeD stores one drawn XOR join-split as two rows of transitions around a hidden place.
                if tool_notes(self.places[place], "WoPeD").any(|note| note.child("operator").is_some()) {
                    transitions[index].label = None;
                }
            }
            (Some(&Node::Transition(index)), Some(&Node::Place(place))) => {
                transitions[index].outputs.push((place as Place, weight));
            }
            (Some(Node::Place(_)), Some(Node::Subprocess)) | (Some(Node::Subprocess), Some(Node::Place(_))) => {}
            (None, _) => return Err(fault("starts at a node that the net does not have")),
            (_, None) => return Err(fault("ends at a node that the net does not have")),
            _ => return Err(fault("does not join a place and a transition")),
        }
        Ok(())
    }

    fn initial_marking(&self) -> Result<Tokens> {
        let mut marking = Tokens::new();
        for (index, &place) in self.places.iter().enumerate() {
            if count(place.child("capacity"))?.is_some_and(|capacity| capacity > 0) {
                let which = quoted(id(place));
                return Err(place.error(format_args!("place {which} has a capacity, which procmine cannot honour")));
            }
            marking.extend(count(place.child("initialMarking"))?.filter(|&n| n > 0).map(|n| (index as Place, n)));
        }
        Ok(marking)
    }

    fn final_marking(&self) -> Result<Tokens> {
        // Some tools mark the final places themselves.
        let mut found = Tokens::new();
        for (index, &place) in self.places.iter().enumerate() {
            found.extend(count(place.child("finalMarking"))?.filter(|&n| n > 0).map(|n| (index as Place, n)));
        }
        for &element in &self.final_markings {
            let mut marking = Tokens::new();
            for entry in element.children_named("place") {
                let id = entry.required("idref")?;
                let place = self.place(id).ok_or_else(|| {
                    entry.error(format_args!("the final marking names {}, which is not a place", quoted(id)))
                })?;
                marking.extend(count(Some(entry))?.filter(|&n| n > 0).map(|n| (place as Place, n)));
            }
            marking.sort_unstable();
            if found.is_empty() {
                found = marking;
            } else if !marking.is_empty() && marking != found {
                return Err(element.error("the net has several final markings; keep one, or pass final_marking="));
            }
        }
        Ok(found)
    }
}

/// The id of a declared node.
fn id(element: Element<'_>) -> &str {
    element.attribute("id").unwrap_or_default()
}

/// The content of a PNML label, which older tools keep in `<value>`.
fn value(label: Element<'_>) -> &str {
    label.child("text").or(label.child("value")).unwrap_or(label).text()
}

fn name(node: Element) -> Option<String> {
    names::read(value(node.child("name")?), tool_notes(node, TOOL).find_map(|note| note.attribute("name")))
}

fn count(label: Option<Element>) -> Result<Option<u32>> {
    let Some(label) = label else { return Ok(None) };
    // PIPE puts the name of its one token colour first.
    let text = value(label).trim().trim_start_matches("Default,");
    if text.is_empty() {
        return Ok(None);
    }
    let refuse = |_| label.error(format_args!("{} is not a number of tokens from 0 to {}", quoted(text), u32::MAX));
    text.strip_suffix(".0").unwrap_or(text).parse().map(Some).map_err(refuse)
}

fn tool_notes<'a>(element: Element<'a>, tool: &'a str) -> impl Iterator<Item = Element<'a>> {
    element.children_named("toolspecific").filter(move |note| note.attribute("tool") == Some(tool))
}

/// Whether a page holds a WoPeD subprocess with something in it.
fn is_drawn(page: Element) -> bool {
    page.child("net").is_some_and(|net| net.child("transition").is_some())
}

fn is_plain_arc(kind: &str) -> bool {
    ["", "normal", "regular"].iter().any(|plain| kind.eq_ignore_ascii_case(plain))
}

fn is_silent(transition: Element) -> bool {
    let says_so =
        |property: Element| property.attribute("key") == Some("invisible") && property.text().trim() == "true";
    transition.flag("invisible")
        || transition.children_named("toolspecific").any(|note| {
            note.attribute("activity") == Some(SILENT) || note.flag("invisible") || note.children().any(says_so)
        })
}
