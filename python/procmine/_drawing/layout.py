"""Where the nodes and edges of a diagram go, in a time that is bounded whatever the graph."""

import math
from itertools import pairwise
from typing import Any

import graphlay

from . import lanes, text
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
    sizes = [_size(node) for node in diagram.nodes]
    is_long = diagram.aspect is not None and sum(width + _LAYER_GAP for width, _ in sizes) > _WIDEST_UNFOLDED
    layout = _layered(diagram, sizes, _MOST_ROWS if is_long else 1)
    if layout and is_long and not all(map(_is_right_angled, layout.routes)):
        # The engine draws an edge that passes over a whole row straight through that row's nodes.
        layout = _layered(diagram, sizes, 2)
    layout = layout or lanes.lay_out(sizes, diagram.edges, _MARGIN)
    for edge, route in zip(diagram.edges, layout.routes, strict=True):
        for end, before, node in ((0, 1, edge.source), (-1, -2, edge.target)):
            if onto_outline := _ONTO_OUTLINE.get(diagram.nodes[node].shape):
                route.points[end] = onto_outline(route.points[end], route.points[before], layout.frames[node])
    return layout


def _layered(diagram: Diagram, sizes: list[Size], most_rows: int) -> Layout | None:
    """The layout in layers along the flow, or None if the graph is too tangled for it."""
    if not sizes or len(diagram.edges) > _MOST_EDGES_LAYERED:
        return None
    nodes = [_node_request(node, size) for node, size in zip(diagram.nodes, sizes, strict=True)]
    graph = {"nodes": nodes, "edges": list(map(_edge_request, diagram.edges))}
    try:
        placed = graphlay.layout(graph, options=_options(diagram, most_rows))
    except graphlay.GraphlayError as error:
        if "limit" not in str(error):
            raise
        return None
    # The engine's bounds leave out labels, which may stick out at either side.
    overhang = max((label_size(edge.label)[0] / 2 for edge in diagram.edges if edge.label), default=0)
    side_margin = max(_MARGIN, overhang + 2)
    left, top = placed.bounds["min"]["x"] - side_margin, placed.bounds["min"]["y"] - _MARGIN

    def shift(point: dict[str, float]) -> Point:
        return round(point["x"] - left, 1), round(point["y"] - top, 1)

    frames = [Frame(*shift(node["center"]), *size) for node, size in zip(placed.nodes, sizes, strict=True)]
    routes = []
    for edge, route in zip(diagram.edges, placed.edges, strict=True):
        points = _corners(list(map(shift, route["points"])))
        routes.append(Route(points, _beside(points, shift(route["label_anchor"]), edge.label) if edge.label else None))
    right, bottom = shift(placed.bounds["max"])
    return Layout(frames, routes, math.ceil(right + side_margin), math.ceil(bottom + _MARGIN))


def _corners(points: list[Point]) -> list[Point]:
    """The route without the points at which it runs straight on, or doubles back on itself."""
    corners = points[:2]
    for point in points[2:]:
        if any(max(axis) - min(axis) < 1 for axis in zip(*corners[-2:], point, strict=True)):
            corners.pop()
        corners.append(point)
    return corners


def _beside(points: list[Point], centre: Point, label: str) -> Point:
    """The engine moves a crowded label away, where it seems to belong to another edge; bring it back to its own."""
    x, y = centre
    on_route = [(sorted([x1, x, x2])[1], sorted([y1, y, y2])[1]) for (x1, y1), (x2, y2) in pairwise(points)]
    width, height = label_size(label)
    if any(abs(x - near_x) <= width / 2 + 6 and abs(y - near_y) <= height / 2 + 6 for near_x, near_y in on_route):
        return centre
    return min(on_route, key=lambda point: math.dist(point, centre))


def label_size(label: str) -> Size:
    return text.width(text.legible(label), NOTE_SIZE) + 4, NOTE_SIZE + 4


def _is_right_angled(route: Route) -> bool:
    return all(min(abs(x1 - x2), abs(y1 - y2)) < 2 for (x1, y1), (x2, y2) in pairwise(route.points))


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


def _onto_diamond(end: Point, before: Point, frame: Frame) -> Point:
    """An edge stops at the circle or square around a diamond; carry it on to the diamond itself."""
    (x, y), radius = end, frame.width / 2
    if abs(before[0] - x) >= abs(before[1] - y):
        return round(frame.x + math.copysign(radius - abs(y - frame.y), before[0] - frame.x), 1), y
    return x, round(frame.y + math.copysign(radius - abs(x - frame.x), before[1] - frame.y), 1)


def _onto_box(end: Point, _before: Point, frame: Frame) -> Point:
    x, y = end
    return sorted([frame.left, x, frame.left + frame.width])[1], sorted([frame.top, y, frame.top + frame.height])[1]


_ONTO_OUTLINE = {"box": _onto_box, "exclusive": _onto_diamond, "parallel": _onto_diamond}
