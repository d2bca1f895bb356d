//! Finding the operator that a directly-follows graph shows at its top level.

use super::graph::Graph;
use crate::model::bits::Bits;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Choice,
    Sequence,
    Parallel,
    Loop,
}

/// An operator, and for each activity the number of the child that it belongs to.
pub struct Cut {
    pub operator: Operator,
    pub part_of: Vec<usize>,
}

type Parts = Vec<Vec<usize>>;

/// The first kind of cut that divides `graph`.
pub fn find(graph: &Graph) -> Option<Cut> {
    [Operator::Choice, Operator::Sequence, Operator::Parallel, Operator::Loop].into_iter().find_map(|operator| {
        let parts = match operator {
            Operator::Choice => graph.groups(&graph.nodes, graph.nodes.ones(), |a, b| a | b),
            Operator::Sequence => sequence(graph),
            Operator::Parallel => parallel(graph),
            Operator::Loop => body_and_way_back(graph),
        };
        (parts.len() > 1).then(|| Cut { operator, part_of: numbered(graph, &parts) })
    })
}

fn numbered(graph: &Graph, parts: &Parts) -> Vec<usize> {
    let mut part_of = vec![0; graph.nodes.len()];
    for (number, part) in parts.iter().enumerate() {
        part.iter().for_each(|&node| part_of[node] = number);
    }
    part_of
}

/// Joins each part to the one before it unless `cut_before` it.
fn joined(parts: &Parts, cut_before: &[bool]) -> Parts {
    let mut joined = Parts::new();
    for (part, &cut) in parts.iter().zip(cut_before) {
        match joined.last_mut() {
            Some(last) if !cut => last.extend(part),
            _ => joined.push(part.clone()),
        }
    }
    joined
}

/// The most parts such that every activity of each reaches every activity of the later ones, and none of the earlier.
fn sequence(graph: &Graph) -> Parts {
    let components = graph.strong_components();
    let count = components.len();
    if count < 2 {
        return components;
    }
    let component_of = numbered(graph, &components);
    let mut reaches = vec![Bits::default(); count];
    for (index, component) in components.iter().enumerate().rev() {
        let mut reach = Bits::from_ones(count, [index]);
        for next in component.iter().flat_map(|&node| graph.forward.row(node)).filter(|&next| graph.nodes.get(next)) {
            if !reach.get(component_of[next]) {
                reach.union_with(&reaches[component_of[next]]);
            }
        }
        reaches[index] = reach;
    }
    let mut furthest_missed = 0;
    let cut_before = reaches.iter().enumerate().map(|(index, reach)| {
        let cut = furthest_missed < index;
        furthest_missed = furthest_missed.max((index..count).rfind(|&later| !reach.get(later)).unwrap_or(0));
        cut
    });
    let parts = joined(&components, &cut_before.collect::<Vec<_>>());
    let grouped = skipped_together(graph, &parts);
    if grouped.len() > 1 { grouped } else { parts }
}

/// Joins a part that can be skipped with the neighbours that never occur without it, so that one skip covers them all.
fn skipped_together(graph: &Graph, parts: &Parts) -> Parts {
    // Positions count from 1, which leaves 0 for the start and one more for the end.
    let (part_of, end) = (numbered(graph, parts), parts.len() + 1);
    let (mut earliest_source, mut latest_target) = (vec![end; end + 1], vec![0; end + 1]);
    let inner = graph.forward.arcs().filter(|&(a, b)| graph.nodes.get(a) && graph.nodes.get(b));
    let arcs = inner
        .map(|(a, b)| (part_of[a] + 1, part_of[b] + 1))
        .chain(graph.starts.ones().map(|first| (0, part_of[first] + 1)))
        .chain(graph.ends.ones().map(|last| (part_of[last] + 1, end)));
    for (source, target) in arcs {
        earliest_source[target] = earliest_source[target].min(source);
        latest_target[source] = latest_target[source].max(target);
    }
    let mut cut_before = vec![true; end];
    for pivot in (1..end).filter(|&pivot| latest_target[..pivot].iter().any(|&target| target > pivot)) {
        (1..pivot).rev().take_while(|&p| latest_target[p] <= pivot).for_each(|p| cut_before[p + 1] = false);
        (pivot + 1..end).take_while(|&p| earliest_source[p] >= pivot).for_each(|p| cut_before[p] = false);
    }
    joined(parts, &cut_before[1..])
}

/// Parts that each hold a start and an end, with arcs both ways between any two activities of different parts.
fn parallel(graph: &Graph) -> Parts {
    let (mut whole, mut only_starts, mut only_ends, mut rest) = (Parts::new(), Parts::new(), Parts::new(), Vec::new());
    for group in graph.groups(&graph.nodes, graph.nodes.ones(), |a, b| !(a & b)) {
        match [&graph.starts, &graph.ends].map(|set| group.iter().any(|&node| set.get(node))) {
            [true, true] => whole.push(group),
            [true, false] => only_starts.push(group),
            [false, true] => only_ends.push(group),
            [false, false] => rest.extend(group),
        }
    }
    let pairs = only_starts.len().min(only_ends.len());
    whole.extend(only_starts.drain(..pairs).zip(only_ends.drain(..pairs)).map(|(a, b)| [a, b].concat()));
    if let Some(largest) = whole.iter_mut().max_by_key(|part| part.len()) {
        largest.extend([rest, only_starts.concat(), only_ends.concat()].concat());
    }
    whole
}

/// The body, which holds every start and end, and if there is one the way back: whatever is entered only from the
/// ends, and from all of them, and leads only to the starts, and to all of them.
fn body_and_way_back(graph: &Graph) -> Parts {
    let mut rim = graph.starts.clone();
    rim.union_with(&graph.ends);
    let inner = Bits::from_ones(rim.len(), graph.nodes.ones().filter(|&node| !rim.get(node)));
    let none_or_all = |neighbours: &[u64], all: &Bits| {
        let on_rim = neighbours.iter().zip(rim.words()).map(|(neighbours, rim)| neighbours & rim);
        on_rim.clone().all(|word| word == 0) || on_rim.eq(all.words().iter().copied())
    };
    let may_lead_back = |&node: &usize| {
        none_or_all(graph.backward.row_words(node), &graph.ends)
            && none_or_all(graph.forward.row_words(node), &graph.starts)
    };
    let (mut body, mut way_back) = (rim.ones().collect::<Vec<_>>(), Vec::new());
    for group in graph.groups(&inner, inner.ones(), |a, b| a | b) {
        if group.iter().all(may_lead_back) { way_back.extend(group) } else { body.extend(group) }
    }
    [body, way_back].into_iter().filter(|part| !part.is_empty()).collect()
}
