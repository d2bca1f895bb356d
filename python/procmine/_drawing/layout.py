"""Where the nodes and edges of a diagram go, in a time that is bounded whatever the graph."""

import json
import math
from typing import Any

from procmine._core.pictures import Placing

from . import lanes, routes, text
from .diagram import Diagram, Edge, Node, Shape
from .geometry import Frame, Layout, Point, Route, Size

LABEL_SIZE = 13.0
NOTE_SIZE = 11.0
BAR_PITCH = 19.0
_NARROWEST_BAR = 96
_MARGIN = 16.0
_LAYER_GAP = 32
_SPACING = {
    "layer_gap": _LAYER_GAP,
    "node_gap": 26,
    "dummy_gap": 18,
    "edge_label_margin": 18,
    "port_gap": 11,
    "port_stroke_clear": 9,
}
# The engine may run an edge along the very border of a box, so it is told of a larger one.
_BOX_CLEARANCE = 3
_WIDEST_UNFOLDED = 1400
_MOST_ROWS = 6
_SIZES: dict[Shape, Size] = {
    "start": (32, 32),
    "end": (32, 32),
    "exclusive": (40, 40),
    "parallel": (40, 40),
    "place": (28, 28),
    "final place": (28, 28),
    "silent": (12, 32),
}
# The layered engine's work grows faster than the edges, and than the layers that they pass. These are counts and not
# seconds, so that a picture is the same on every machine.
_MOST_EDGES_WITH_CARE = 150
_MOST_EDGES_STRAIGHTENED = 400
_MOST_EDGES_LAYERED = 2500
_MOST_LAYERS_PASSED = 5000


def lay_out(diagram: Diagram) -> Layout:
    return PendingLayout(diagram).result()


class PendingLayout:
    """A layout that is being made in the background, so that many can be made at once."""

    def __init__(self, diagram: Diagram) -> None:
        self.diagram, self._sizes = diagram, [_size(node) for node in diagram.nodes]
        length = sum(width + _LAYER_GAP for width, _ in self._sizes)
        self._is_long = diagram.aspect is not None and length > _WIDEST_UNFOLDED
        self._placing = _start(diagram, self._sizes, _MOST_ROWS if self._is_long else 1)

    def result(self) -> Layout:
        diagram, sizes = self.diagram, self._sizes
        layout = _layered(diagram, sizes, self._placing)
        if layout and self._is_long and not all(routes.is_right_angled(route.points) for route in layout.routes):
            # The engine draws an edge that passes over a whole row straight through that row's nodes.
            layout = _layered(diagram, sizes, _start(diagram, sizes, 2))
        layout = layout or lanes.lay_out(sizes, diagram.edges, _MARGIN)
        for edge, route in zip(diagram.edges, layout.routes, strict=True):
            for end, before, node in ((0, 1, edge.source), (-1, -2, edge.target)):
                shape, frame = diagram.nodes[node].shape, layout.frames[node]
                route.points[end] = routes.onto_outline(route.points[end], route.points[before], shape, frame)
        return layout


def _start(diagram: Diagram, sizes: list[Size], most_rows: int) -> Placing | None:
    if not sizes or len(diagram.edges) > _MOST_EDGES_LAYERED:
        return None
    nodes = [_node_request(node, size) for node, size in zip(diagram.nodes, sizes, strict=True)]
    graph = {"nodes": nodes, "edges": list(map(_edge_request, diagram.edges))}
    return Placing(json.dumps({"graph": graph, "preset": "layered", "options": _options(diagram, most_rows)}))


def _layered(diagram: Diagram, sizes: list[Size], placing: Placing | None) -> Layout | None:
    """The layout in layers along the flow, or None if the graph is too tangled for it."""
    if placing is None or (placed := placing.wait()) is None:
        return None
    centres, paths, (top_left, bottom_right) = placed
    # The engine's bounds leave out labels, which may stick out at either side.
    overhang = max((label_size(edge.label)[0] / 2 for edge in diagram.edges if edge.label), default=0)
    side_margin = max(_MARGIN, overhang + 2)
    left, top = top_left[0] - side_margin, top_left[1] - _MARGIN

    def shift(point: Point) -> Point:
        return round(point[0] - left, 1), round(point[1] - top, 1)

    frames = [Frame(*shift(centre), *size) for centre, size in zip(centres, sizes, strict=True)]
    drawn = []
    for edge, (route, anchor) in zip(diagram.edges, paths, strict=True):
        points = routes.corners(list(map(shift, route)))
        label_at = routes.beside(points, shift(anchor), label_size(edge.label)) if edge.label and anchor else None
        drawn.append(Route(points, label_at))
    right, bottom = shift(bottom_right)
    return Layout(frames, drawn, math.ceil(right + side_margin), math.ceil(bottom + _MARGIN))


def label_size(label: str) -> Size:
    return text.width(text.legible(label), NOTE_SIZE) + 4, NOTE_SIZE + 4


def _size(node: Node) -> Size:
    if node.shape != "box":
        return _SIZES[node.shape]
    rows = [(line, LABEL_SIZE) for line in text.wrap(node.label)] + [(line, NOTE_SIZE) for line in text.wrap(node.note)]
    captions = [(text.legible(caption), NOTE_SIZE) for caption, _ in node.bars]
    width = max([*(text.width(*row) for row in rows + captions), _NARROWEST_BAR if node.bars else 0]) + 20
    height = sum(size for _, size in rows) * text.LINE_HEIGHT + BAR_PITCH * len(node.bars) + 16
    return max(56, 4 * math.ceil(width / 4)), max(44, 4 * math.ceil(height / 4))


def _node_request(node: Node, size: Size) -> dict[str, Any]:
    width, height = (side + 2 * _BOX_CLEARANCE * (node.shape == "box") for side in size)
    return {
        "size": {"width": width, "height": height},
        "shape": "box" if node.shape in ("box", "silent") else "ellipse",
    }


def _edge_request(edge: Edge) -> dict[str, Any]:
    # Thick edges are the ones to keep short and straight.
    request: dict[str, Any] = {"source": edge.source, "target": edge.target, "thickness": edge.width}
    request["weight"] = edge.width**2
    if edge.label:
        request["label_size"] = dict(zip(("width", "height"), label_size(edge.label), strict=True))
    return request


def _options(diagram: Diagram, most_rows: int) -> dict[str, Any]:
    edges = len(diagram.edges)
    is_moderate = edges <= _MOST_EDGES_STRAIGHTENED
    return {
        "direction": "topbottom" if diagram.downward else "leftright",
        "spacing": _SPACING,
        "cycles": {"strategy": "follow_flow"},
        "routing": {"port_sides": "any"},
        "labels": {"reservation": "always", "clearance": 0},
        "wrap": {"viewport_aspect": diagram.aspect if most_rows > 1 else 0},
        # Further rounds are slow at a node with many edges, and only add crossings there.
        "tuning": {"wrap": {"max_rows": max(2, most_rows)}, "routing": {"port_relax_rounds": 2 if is_moderate else 0}},
        "effort": "balanced" if edges <= _MOST_EDGES_WITH_CARE else "fast",
        "coords": {"placement": "network_simplex" if is_moderate else "brandes_koepf"},
        "limits": {"max_dummies": _MOST_LAYERS_PASSED},
    }
