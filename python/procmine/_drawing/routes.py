"""Finishing the routes that a layout gives."""

import math
from itertools import pairwise

from .diagram import Shape
from .geometry import Frame, Point, Size

_LABEL_GAP = 10
_MOST_SLANT = 30


def corners(points: list[Point]) -> list[Point]:
    """The route without the points at which it runs straight on, or doubles back on itself."""
    kept = points[:2]
    for point in points[2:]:
        if any(max(axis) - min(axis) < 1 for axis in zip(*kept[-2:], point, strict=True)):
            kept.pop()
        kept.append(point)
    return _squared(_squared(kept)[::-1])[::-1]


def _squared(points: list[Point]) -> list[Point]:
    """At a crowded node the engine lets the last stretch slant a little; give it a corner instead."""
    (x1, y1), (x2, y2) = points[-2:]
    across, down = abs(x2 - x1), abs(y2 - y1)
    if not 1 <= min(across, down) <= _MOST_SLANT:
        return points
    return [*points[:-1], (x2, y1) if across > down else (x1, y2), points[-1]]


def beside(points: list[Point], centre: Point, size: Size) -> Point:
    """The engine moves a crowded label away, where it seems to belong to another edge; bring it back to its own."""
    x, y = centre
    on_route = [(sorted([x1, x, x2])[1], sorted([y1, y, y2])[1]) for (x1, y1), (x2, y2) in pairwise(points)]
    width, height = size
    if any(
        abs(x - near_x) <= width / 2 + _LABEL_GAP and abs(y - near_y) <= height / 2 + _LABEL_GAP
        for near_x, near_y in on_route
    ):
        return centre
    return min(on_route, key=lambda point: math.dist(point, centre))


def is_right_angled(points: list[Point]) -> bool:
    return all(min(abs(x1 - x2), abs(y1 - y2)) < 2 for (x1, y1), (x2, y2) in pairwise(points))


def onto_outline(end: Point, before: Point, shape: Shape, frame: Frame) -> Point:
    """Where the last stretch of an edge meets the node's true outline, which a layout knows only roughly."""
    (x, y), half_width, half_height = end, frame.width / 2, frame.height / 2
    if abs(before[0] - x) >= abs(before[1] - y):
        return round(frame.x + math.copysign(_reach(shape, half_width, y - frame.y), before[0] - frame.x), 1), y
    return x, round(frame.y + math.copysign(_reach(shape, half_height, x - frame.x), before[1] - frame.y), 1)


def _reach(shape: Shape, half_size: float, offset: float) -> float:
    """How far a shape extends along a line that passes its centre at this offset."""
    match shape:
        case "box" | "silent":
            return half_size
        case "exclusive" | "parallel":
            return max(half_size - abs(offset), 0)
    return math.sqrt(max(half_size**2 - offset**2, 0))
