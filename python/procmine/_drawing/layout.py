"""Where the nodes and edges of a diagram go."""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

import graphlay

from . import text
from .diagram import Diagram, Edge, Node, Shape

Point: TypeAlias = tuple[float, float]

LABEL_SIZE = 13.0
NOTE_SIZE = 11.0
_MARGIN = 16.0
_SIZES: dict[Shape, tuple[float, float]] = {
    "start": (32, 32),
    "end": (32, 32),
    "exclusive": (40, 40),
    "parallel": (40, 40),
    "place": (28, 28),
    "final place": (28, 28),
    "silent": (12, 32),
}
_ROUND = ("start", "end", "place", "final place")
_DIAMONDS = ("exclusive", "parallel")


@dataclass(frozen=True)
class Frame:
    """The centre and size of a node."""

    x: float
    y: float
    width: float
    height: float

    @property
    def left(self) -> float:
        return self.x - self.width / 2

    @property
    def top(self) -> float:
        return self.y - self.height / 2


@dataclass(frozen=True)
class Route:
    """The corners of an edge, from the outline of its source to that of its target, and the centre of its label."""

    points: list[Point]
    label_at: Point | None


@dataclass(frozen=True)
class Layout:
    """A frame for each node and a route for each edge, in pixels from the top left corner."""

    frames: list[Frame]
    routes: list[Route]
    width: float
    height: float


def lay_out(diagram: Diagram) -> Layout:
    graph = {"nodes": [_node_request(node) for node in diagram.nodes], "edges": list(map(_edge_request, diagram.edges))}
    placed = graphlay.layout(graph, options=_options(diagram))
    left, top = placed.bounds["min"]["x"] - _MARGIN, placed.bounds["min"]["y"] - _MARGIN

    def shift(point: dict[str, float]) -> Point:
        return round(point["x"] - left, 1), round(point["y"] - top, 1)

    frames = [Frame(*shift(node["center"]), node["size"]["width"], node["size"]["height"]) for node in placed.nodes]
    routes = []
    for edge, route in zip(diagram.edges, placed.edges, strict=True):
        points = [shift(point) for point in route["points"]]
        for end, before, node in ((0, 1, edge.source), (-1, -2, edge.target)):
            if diagram.nodes[node].shape in _DIAMONDS:
                points[end] = _onto_diamond(points[end], points[before], frames[node])
        routes.append(Route(points, shift(route["label_anchor"]) if route.get("label_anchor") else None))
    right, bottom = shift(placed.bounds["max"])
    return Layout(frames, routes, math.ceil(right + _MARGIN), math.ceil(bottom + _MARGIN))


def _size(node: Node) -> tuple[float, float]:
    if node.shape != "box":
        return _SIZES[node.shape]
    rows = [(line, LABEL_SIZE) for line in text.wrap(node.label)] + [(line, NOTE_SIZE) for line in text.wrap(node.note)]
    width = max((text.width(*row) for row in rows), default=0) + 20
    height = sum(size for _, size in rows) * text.LINE_HEIGHT + 16
    return max(56, 4 * math.ceil(width / 4)), max(44, 4 * math.ceil(height / 4))


def _node_request(node: Node) -> dict[str, Any]:
    width, height = _size(node)
    return {"size": {"width": width, "height": height}, "shape": "ellipse" if node.shape in _ROUND else "box"}


def _edge_request(edge: Edge) -> dict[str, Any]:
    request: dict[str, Any] = {"source": edge.source, "target": edge.target, "thickness": edge.width}
    if edge.label:
        request["label_size"] = {"width": text.width(text.legible(edge.label), NOTE_SIZE) + 4, "height": NOTE_SIZE + 4}
    return request


def _options(diagram: Diagram) -> dict[str, Any]:
    return {"direction": "topbottom" if diagram.downward else "leftright", "effort": "fast"}


def _onto_diamond(end: Point, before: Point, frame: Frame) -> Point:
    """The engine stops an edge at the square around a diamond; carry it on to the diamond itself."""
    (x, y), radius = end, frame.width / 2
    if abs(before[0] - x) >= abs(before[1] - y):
        return round(frame.x + math.copysign(radius - abs(y - frame.y), x - frame.x), 1), y
    return x, round(frame.y + math.copysign(radius - abs(x - frame.x), y - frame.y), 1)
