"""How a laid-out diagram looks, in four kinds of mark."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from . import palette, text
from .diagram import Diagram, Edge, Node
from .geometry import Frame, Layout, Point, Route
from .layout import BAR_PITCH, LABEL_SIZE, NOTE_SIZE, label_size

_CORNER_RADIUS = 7.0

# A straight line to a point, or a quadratic curve by way of one point to another.
Step: TypeAlias = tuple[Point] | tuple[Point, Point]


@dataclass(frozen=True)
class Box:
    frame: Frame
    radius: float
    fill: str
    stroke: str
    stroke_width: float


@dataclass(frozen=True)
class Polygon:
    points: list[Point]
    fill: str
    stroke: str
    stroke_width: float


@dataclass(frozen=True)
class Line:
    start: Point
    steps: list[Step]
    stroke: str
    stroke_width: float


@dataclass(frozen=True)
class Text:
    """One line, centred on `x`, with its baseline at `y`."""

    x: float
    y: float
    content: str
    size: float
    fill: str


Mark: TypeAlias = Box | Polygon | Line | Text


@dataclass(frozen=True)
class Group:
    """The marks of one node or edge, with its whole label for a tooltip."""

    kind: str
    title: str
    marks: list[Mark]


def groups(diagram: Diagram, layout: Layout) -> Iterator[Group]:
    """Everything to paint, from back to front."""
    routes = list(zip(diagram.edges, layout.routes, strict=True))
    for edge, route in routes:
        yield Group("edge", "", _arrow(edge, route))
    for node, frame in zip(diagram.nodes, layout.frames, strict=True):
        yield Group(f"node {node.shape}", text.legible(node.label), _node(node, frame))
    for edge, route in routes:
        if edge.label and route.label_at:
            yield Group("edge-label", "", _edge_label(edge, *route.label_at))


def _node(node: Node, frame: Frame) -> list[Mark]:
    x, y, radius = frame.x, frame.y, frame.width / 2
    match node.shape:
        case "box":
            box = Box(frame, 8, node.fill or palette.PALE_BLUE, palette.BLUE, 1.4)
            return [box, *_caption(node, x, y - BAR_PITCH * len(node.bars) / 2), *_bars(node, frame)]
        case "silent":
            return [Box(frame, 2, node.fill or palette.INK, palette.INK, 1)]
        case "start":
            return [Box(frame, radius, node.fill or palette.PALE_GREEN, palette.GREEN, 1.8)]
        case "end":
            return [Box(frame, radius, node.fill or palette.PALE_RED, palette.RED, 3.6)]
        case "place":
            return [Box(frame, radius, node.fill or palette.PAPER, palette.INK, 1.3), *_caption(node, x, y)]
        case "final place":
            outer = Box(frame, radius, node.fill or palette.PAPER, palette.INK, 1.3)
            inner = Box(Frame(x, y, frame.width - 7, frame.height - 7), radius - 3.5, outer.fill, palette.INK, 1.3)
            return [outer, inner, *_caption(node, x, y)]
        case "exclusive":
            return _gateway(frame, [(6, 6), (6, -6)], node.fill or palette.PALE_ORANGE, palette.ORANGE)
        case "parallel":
            return _gateway(frame, [(9, 0), (0, 9)], node.fill or palette.PALE_GREEN, palette.GREEN)


def _gateway(frame: Frame, arms: list[Point], fill: str, stroke: str) -> list[Mark]:
    x, y, radius = frame.x, frame.y, frame.width / 2
    diamond = Polygon([(x - radius, y), (x, y - radius), (x + radius, y), (x, y + radius)], fill, stroke, 1.4)
    return [diamond, *(Line((x - dx, y - dy), [((x + dx, y + dy),)], palette.INK, 2.6) for dx, dy in arms)]


def _caption(node: Node, x: float, y: float) -> Iterator[Text]:
    rows = [(line, LABEL_SIZE, palette.INK) for line in text.wrap(node.label)]
    rows += [(line, NOTE_SIZE, palette.MUTED) for line in text.wrap(node.note)]
    top = y - sum(size for _, size, _ in rows) * text.LINE_HEIGHT / 2
    for line, size, colour in rows:
        yield Text(x, top + size * 0.97, line, size, colour)
        top += size * text.LINE_HEIGHT


def _bars(node: Node, frame: Frame) -> Iterator[Mark]:
    width, height = frame.width - 14, BAR_PITCH - 3
    for row, (caption, share) in enumerate(node.bars, start=-len(node.bars)):
        y = frame.top + frame.height - 5 + (row + 0.5) * BAR_PITCH
        yield Box(Frame(frame.x, y, width, height), 0, palette.PAPER, palette.GRID, 1)
        yield Box(Frame(frame.x - (1 - share) * width / 2, y, share * width, height), 0, palette.SKY, palette.SKY, 0)
        yield Text(frame.x, y + NOTE_SIZE * 0.35, text.legible(caption), NOTE_SIZE, palette.INK)


def _edge_label(edge: Edge, x: float, y: float) -> list[Mark]:
    backing = Box(Frame(x, y, *label_size(edge.label)), 3, palette.PAPER, edge.colour or palette.PAPER, 0.8)
    return [backing, Text(x, y + NOTE_SIZE * 0.35, text.legible(edge.label), NOTE_SIZE, palette.INK)]


def _arrow(edge: Edge, route: Route) -> list[Mark]:
    colour = edge.colour or palette.MUTED
    *corners, tip = route.points
    length = 6.5 + 1.4 * edge.width
    base = _towards(tip, corners[-1], length)
    reach = math.dist(tip, base) or 1.0
    dx, dy = (0.42 * length * (a - b) / reach for a, b in zip(tip, base, strict=True))
    head = Polygon([tip, (base[0] - dy, base[1] + dx), (base[0] + dy, base[1] - dx)], colour, colour, 0)
    return [Line(corners[0], _rounded([*corners, base]), colour, edge.width), head]


def _rounded(points: list[Point]) -> list[Step]:
    steps: list[Step] = []
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        radius = min(_CORNER_RADIUS, math.dist(before, corner) / 2, math.dist(corner, after) / 2)
        steps += [(_towards(corner, before, radius),), (corner, _towards(corner, after, radius))]
    return [*steps, (points[-1],)]


def _towards(start: Point, goal: Point, distance: float) -> Point:
    share = distance / max(math.dist(start, goal), distance, 1e-9)
    return start[0] + share * (goal[0] - start[0]), start[1] + share * (goal[1] - start[1])
