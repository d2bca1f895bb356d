"""What the picture of a net shows."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import TypeAlias

from procmine._core.formats import Flowchart
from procmine._core.net import Net
from procmine._drawing import SCREEN_ASPECT, Diagram, Edge, Node, palette
from procmine.errors import OptionError

# A number or a short text for each activity.
Notes: TypeAlias = Mapping[str, object]


def stated_notes(notes: Notes | None) -> Notes:
    if not isinstance(notes, Mapping | None):
        raise OptionError(f"notes must be a dict of activities and their texts, not a {type(notes).__name__}")
    return notes or {}


def activity_node(label: str, notes: Notes) -> Node:
    match notes.get(label):
        case None:
            return Node(label)
        case Integral() as count:
            return Node(label, note=f"{int(count):,}")
        case Real() as number:
            return Node(label, note=f"{float(number):,.0f}" if abs(float(number)) >= 100 else f"{float(number):.3g}")
        case note:
            return Node(label, note=str(note))


def bpmn_diagram(chart: Flowchart, notes: Notes) -> Diagram:
    nodes = [activity_node(label, notes) if shape == "box" else Node(shape=shape) for shape, label in chart.nodes]
    return Diagram(nodes, [Edge(source, target) for source, target in chart.flows], aspect=SCREEN_ASPECT)


def net_diagram(net: Net, notes: Notes) -> Diagram:
    initial, final = dict(net.initial_marking), dict(net.final_marking)
    nodes = [_place_node(initial.get(place, 0), place in final) for place in range(len(net.places))]
    edges = []
    for step, (_, label, inputs, outputs) in enumerate(net.transitions, start=len(nodes)):
        nodes.append(Node(shape="silent") if label is None else activity_node(label, notes))
        edges += [Edge(place, step, _weight_label(weight)) for place, weight in inputs]
        edges += [Edge(step, place, _weight_label(weight)) for place, weight in outputs]
    return Diagram(nodes, edges, aspect=SCREEN_ASPECT)


def _place_node(tokens: int, is_final: bool) -> Node:
    label = {0: "", 1: "\N{BLACK CIRCLE}"}.get(tokens, str(tokens))
    if is_final:
        return Node(label, "final place", fill=palette.PALE_RED)
    return Node(label, "place", fill=palette.PALE_GREEN if tokens else None)


def _weight_label(weight: int) -> str:
    return str(weight) if weight > 1 else ""
