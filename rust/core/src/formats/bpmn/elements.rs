//! The flow nodes of a BPMN process, or the reason why one of them has no faithful Petri net.

use rustc_hash::FxHashMap;

use super::EXACT_NAME;
use crate::formats::names::{self, listed, quoted};
use crate::formats::xml::{Element, local};
use crate::{Error, Result};

/// What a flow node does with a token.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Start,
    /// An activity, or a sub-process with nothing drawn in it.
    Task,
    Subprocess,
    /// An intermediate or end event, which passes the token on unseen.
    Event,
    /// An end event that also stops every other branch.
    Abort,
    Exclusive,
    Parallel,
}

/// How often an activity runs for one token.
#[derive(Clone, Copy, PartialEq)]
pub enum Repeat {
    Once,
    AtLeastOnce,
    AnyNumber,
}

pub struct Node<'a> {
    pub element: Element<'a>,
    pub id: &'a str,
    pub kind: Kind,
    pub repeat: Repeat,
    /// Whether a token takes one of the outgoing flows, not all of them.
    pub chooses: bool,
    pub incoming: usize,
    pub targets: Vec<usize>,
}

impl Node<'_> {
    pub fn label(&self) -> Option<String> {
        names::read(self.element.attribute("name")?, self.element.attribute(EXACT_NAME))
    }
}

/// The one process of a file, or the one that is wanted, by its id or by its name or that of its pool.
pub fn process<'a>(root: Element<'a>, wanted: Option<&str>) -> Result<Element<'a>> {
    let participants = root.children_named("collaboration").flat_map(|pools| pools.children_named("participant"));
    let pools: FxHashMap<&str, Element> =
        participants.filter_map(|pool| Some((local(pool.attribute("processRef")?), pool))).collect();
    let titles = |process: Element<'a>| {
        let id = process.attribute("id");
        let pool = id.and_then(|id| pools.get(id)).and_then(|pool| pool.attribute("name"));
        [pool, process.attribute("name"), id].into_iter().flatten().filter_map(|title| names::read(title, None))
    };
    let all: Vec<Element> = root.children_named("process").filter(|&process| has_flow_nodes(process)).collect();
    let mut matching = all.iter().filter(|&&process| wanted.is_none_or(|name| titles(process).any(|t| t == name)));
    if let (Some(&process), None) = (matching.next(), matching.next()) {
        return Ok(process);
    }
    let first_titles: Vec<String> = all.iter().filter_map(|&process| titles(process).next()).collect();
    let choices = if first_titles.windows(2).any(|pair| pair[0] == pair[1]) {
        listed(all.iter().filter_map(|process| process.attribute("id")))
    } else {
        listed(first_titles.iter().map(String::as_str))
    };
    Err(match wanted {
        _ if all.is_empty() => Error::Model("it holds no process with a task or an event".into()),
        Some(name) => Error::Option(format!("{} names no single process of the file; it has {choices}", quoted(name))),
        None => Error::Model(format!("it holds {} processes ({choices}); keep one, or pass process=", all.len())),
    })
}

/// The flow nodes directly inside a process or sub-process, joined by their flows.
pub fn nodes(scope: Element<'_>) -> Result<Vec<Node<'_>>> {
    let mut nodes = Vec::new();
    let mut index = FxHashMap::default();
    for element in scope.children() {
        let Some(kind) = kind(element, scope)? else { continue };
        let id = element.required("id")?;
        if index.insert(id, nodes.len()).is_some() {
            return Err(element.error(format_args!("the id {} is used twice", quoted(id))));
        }
        let (repeat, chooses) = (repeat(element)?, kind == Kind::Exclusive);
        nodes.push(Node { element, id, kind, repeat, chooses, incoming: 0, targets: Vec::new() });
    }
    let mut conditions = vec![0; nodes.len()];
    for flow in scope.children_named("sequenceFlow") {
        let [source, target] = ["sourceRef", "targetRef"].map(|end| {
            let found = flow.attribute(end).and_then(|id| index.get(local(id.trim())).or(index.get(id)));
            found.copied().ok_or_else(|| fault(flow, "is not joined to a flow node at both ends; connect or delete it"))
        });
        let (source, target) = (source?, target?);
        if nodes[target].kind == Kind::Start || nodes[source].element.name() == "endEvent" {
            return Err(fault(flow, "enters a start event or leaves an end event, which BPMN forbids"));
        }
        let is_default = flow.attribute("id").is_some_and(|id| nodes[source].element.attribute("default") == Some(id));
        let has_condition = flow.child("conditionExpression").is_some_and(|text| !text.text().trim().is_empty());
        conditions[source] += usize::from(has_condition && !is_default);
        connect(&mut nodes, source, target);
    }
    follow_links(&mut nodes)?;
    for (node, conditions) in nodes.iter_mut().zip(conditions) {
        settle_branching(node, conditions)?;
    }
    Ok(nodes)
}

/// An error that names an element as its author would know it.
pub fn fault(element: Element, cause: &str) -> Error {
    let title = element.attribute("name").and_then(|name| names::read(name, None));
    let title = quoted(title.as_deref().or(element.attribute("id")).unwrap_or_default());
    element.error(format_args!("{} {title} {cause}", element.name()))
}

fn unsupported(element: Element, what: &str) -> Error {
    fault(element, &format!("{what}, which procmine cannot honour; redraw it with exclusive and parallel gateways"))
}

fn connect(nodes: &mut [Node], source: usize, target: usize) {
    nodes[source].targets.push(target);
    nodes[target].incoming += 1;
}

fn has_flow_nodes(scope: Element) -> bool {
    let endings = ["task", "Task", "Event", "Gateway", "Process", "callActivity", "transaction"];
    scope.children().any(|child| endings.iter().any(|ending| child.name().ends_with(ending)))
}

/// `None` for what has no bearing on the order of activities, such as lanes, data and notes.
fn kind(element: Element, scope: Element) -> Result<Option<Kind>> {
    if element.flag("isForCompensation") || element.child("compensateEventDefinition").is_some() {
        return Err(unsupported(element, "is part of a compensation"));
    }
    if ["startQuantity", "completionQuantity"].iter().any(|n| element.attribute(n).is_some_and(|n| n.trim() != "1")) {
        return Err(unsupported(element, "takes or gives several tokens at once"));
    }
    let throws = ["errorEventDefinition", "cancelEventDefinition"].iter().any(|name| element.child(name).is_some());
    Ok(Some(match element.name() {
        "startEvent" => Kind::Start,
        "endEvent" if throws && scope.name() != "process" => {
            return Err(unsupported(element, "breaks out of its sub-process"));
        }
        "endEvent" if throws || element.child("terminateEventDefinition").is_some() => Kind::Abort,
        "endEvent" | "intermediateCatchEvent" | "intermediateThrowEvent" => Kind::Event,
        "boundaryEvent" => return Err(unsupported(element, "leaves an activity while it runs")),
        "subProcess" if element.flag("triggeredByEvent") => {
            return Err(unsupported(element, "is started by an event at any time"));
        }
        "adHocSubProcess" if has_flow_nodes(element) => return Err(unsupported(element, "runs in no set order")),
        "subProcess" | "transaction" if has_flow_nodes(element) => Kind::Subprocess,
        "subProcess" | "transaction" | "adHocSubProcess" | "callActivity" | "task" => Kind::Task,
        name if name.ends_with("Task") => Kind::Task,
        "parallelGateway" => Kind::Parallel,
        "eventBasedGateway" if element.attribute("eventGatewayType") == Some("Parallel") => {
            return Err(unsupported(element, "waits for several starting events"));
        }
        name if name.ends_with("Gateway") => Kind::Exclusive,
        _ => return Ok(None),
    }))
}

fn repeat(element: Element) -> Result<Repeat> {
    if element.child("multiInstanceLoopCharacteristics").is_some() {
        return Err(unsupported(element, "runs as multiple instances"));
    }
    match element.child("standardLoopCharacteristics") {
        None => Ok(Repeat::Once),
        Some(marker) if marker.attribute("loopMaximum").is_some_and(|most| !matches!(most.trim(), "" | "0")) => {
            Err(unsupported(element, "loops a limited number of times"))
        }
        Some(marker) if marker.flag("testBefore") => Ok(Repeat::AnyNumber),
        Some(_) => Ok(Repeat::AtLeastOnce),
    }
}

/// Joins each throwing link event to the catching one of the same name.
fn follow_links(nodes: &mut [Node]) -> Result<()> {
    let links = |nodes: &[Node], tag: &str| -> Vec<(String, usize)> {
        let events = nodes.iter().enumerate().filter(|(_, node)| node.element.name() == tag);
        let named = events.filter_map(|(index, node)| {
            let own = node.element.child("linkEventDefinition")?.attribute("name");
            Some((own.and_then(|name| names::read(name, None)).or(node.label()).unwrap_or_default(), index))
        });
        named.collect()
    };
    let mut catchers = FxHashMap::default();
    for (name, catcher) in links(nodes, "intermediateCatchEvent") {
        if catchers.insert(name, catcher).is_some() {
            return Err(fault(nodes[catcher].element, "catches a link that another event catches too"));
        }
    }
    for (name, thrower) in links(nodes, "intermediateThrowEvent") {
        let catcher = catchers.get(&name).ok_or_else(|| fault(nodes[thrower].element, "is a link to nowhere"))?;
        connect(nodes, thrower, *catcher);
    }
    Ok(())
}

/// Refuses the nodes that may take any subset of their flows.
fn settle_branching(node: &mut Node, conditions: usize) -> Result<()> {
    let branches = node.targets.len();
    if matches!(node.element.name(), "inclusiveGateway" | "complexGateway") && branches.max(node.incoming) > 1 {
        return Err(unsupported(node.element, "takes any subset of its branches"));
    }
    if conditions > 0 && branches > 1 && !matches!(node.kind, Kind::Exclusive | Kind::Parallel) {
        // One condition and its default exclude each other.
        node.chooses = branches == 2 && conditions == 1 && node.element.attribute("default").is_some();
        if !node.chooses {
            return Err(unsupported(node.element, "has conditional flows of which any subset may be taken"));
        }
    }
    Ok(())
}
