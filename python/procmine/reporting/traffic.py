"""Pictures of a model with how often each arc is taken when the cases are aligned with it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from procmine import _text
from procmine._core.formats import Flowchart
from procmine._core.net import Net
from procmine._drawing import Diagram
from procmine.conformance import ConformanceResult
from procmine.models import PetriNet
from procmine.models.diagrams import bpmn_diagram, net_diagram

from .wording import number

_THINNEST, _THICKEST = 1.0, 3.6


def line_width(count: int, most: int) -> float:
    return round(_THINNEST + (_THICKEST - _THINNEST) * min(count / most, 1), 1)


def petri_picture(net: PetriNet, result: ConformanceResult, cases: int) -> Diagram:
    diagram = net_diagram(net._net, {})
    firings = [0] * len(net.places) + result._firings
    # One end of each arc is a transition, and transitions come after places.
    return _with_counts(diagram, [firings[max(edge.source, edge.target)] for edge in diagram.edges], cases)


def bpmn_picture(chart: Flowchart, result: ConformanceResult, cases: int) -> Diagram:
    diagram = bpmn_diagram(chart, {})
    flow_net, carriers = _as_net(diagram)
    firings = result._firings_in(flow_net)
    return _with_counts(diagram, [firings[transition] for transition in carriers], cases)


def _as_net(diagram: Diagram) -> tuple[PetriNet, list[int]]:
    """A net that runs as the BPMN diagram does, and for each flow the transition that fires when it is taken.

    The start event and the exclusive gateways are its places, and the other nodes its transitions.
    """
    places = {node: index for index, node in enumerate(_nodes_of(diagram, "start", "exclusive"))}
    steps = {node: index for index, node in enumerate(_nodes_of(diagram, "box", "parallel", "end"))}
    labels = [diagram.nodes[node].label if diagram.nodes[node].shape == "box" else None for node in steps]
    arcs: list[tuple[list[tuple[int, int]], list[tuple[int, int]]]] = [([], []) for _ in steps]
    place_count, carriers = len(places), []
    for edge in diagram.edges:
        source, target = steps.get(edge.source), steps.get(edge.target)
        if source is None and target is None:
            carriers.append(len(arcs))
            labels.append(None)
            arcs.append(([(places[edge.source], 1)], [(places[edge.target], 1)]))
            continue
        place = places.get(edge.source, places.get(edge.target, place_count))
        place_count += place == place_count
        if source is not None:
            arcs[source][1].append((place, 1))
        if target is not None:
            arcs[target][0].append((place, 1))
        carriers.append(steps[edge.target] if source is None else source)
    transitions = [("", label, *sides) for label, sides in zip(labels, arcs, strict=True)]
    return PetriNet._wrap(Net([""] * place_count, transitions, [(0, 1)], [])), carriers


def _nodes_of(diagram: Diagram, *shapes: str) -> list[int]:
    return [index for index, node in enumerate(diagram.nodes) if node.shape in shapes]


def _with_counts(diagram: Diagram, counts: Sequence[int], cases: int) -> Diagram:
    """Every arc is as thick as its count. The number stands at each choice and in each activity."""
    ways_out = Counter(edge.source for edge in diagram.edges)
    choices = {node for node in _nodes_of(diagram, "exclusive", "place", "final place") if ways_out[node] > 1}
    nodes, edges = list(diagram.nodes), []
    for edge, count in zip(diagram.edges, counts, strict=True):
        weight = f"{edge.label} tokens" if edge.label else ""
        label = ", ".join(filter(None, [number(count) if edge.source in choices else "", weight]))
        edges.append(replace(edge, label=label, width=line_width(count, cases)))
        for end in (edge.source, edge.target):
            if nodes[end].shape == "box":
                nodes[end] = replace(nodes[end], note=_text.count(count, "time"))
    return replace(diagram, nodes=nodes, edges=edges)
