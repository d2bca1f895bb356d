"""A layout for any graph in n log n time: the nodes in a row, forward edges in lanes above it, and the rest below."""

import heapq
from collections.abc import Sequence
from itertools import accumulate

from .diagram import Edge
from .geometry import Frame, Layout, Route, Size

_NODE_GAP = 24
_LANE_GAP = 8
_LABELLED_LANE_GAP = 16
_CLEARANCE = 20
# Edges leave a little to the right of a node's centre, and arrive a little to its left.
_PORT_OFFSET = 3


def lay_out(sizes: Sequence[Size], edges: Sequence[Edge], margin: float) -> Layout:
    gap = _LABELLED_LANE_GAP if any(edge.label for edge in edges) else _LANE_GAP
    above = _lanes({i: (e.source, e.target) for i, e in enumerate(edges) if e.source < e.target})
    below = _lanes({i: (e.target, e.source) for i, e in enumerate(edges) if e.source >= e.target})
    first_lane = max((height for _, height in sizes), default=0) / 2 + _CLEARANCE
    y = margin + first_lane + gap * max(above.values(), default=0)
    lefts = list(accumulate((width + _NODE_GAP for width, _ in sizes), initial=margin))
    frames = [Frame(left + width / 2, y, width, height) for left, (width, height) in zip(lefts, sizes, strict=False)]
    routes = []
    for index, edge in enumerate(edges):
        side, lane = (-1, above[index]) if index in above else (1, below[index])
        source, target, level = frames[edge.source], frames[edge.target], y + side * (first_lane + gap * lane)
        start, end = source.x + _PORT_OFFSET, target.x - _PORT_OFFSET
        points = [(start, y + side * source.height / 2), (start, level), (end, level)]
        routes.append(Route([*points, (end, y + side * target.height / 2)], ((start + end) / 2, level)))
    return Layout(frames, routes, lefts[-1] + margin, y + first_lane + gap * max(below.values(), default=0) + margin)


def _lanes(spans: dict[int, tuple[int, int]]) -> dict[int, int]:
    """The lowest lane for each span in which it meets no other."""
    lanes: dict[int, int] = {}
    free: list[int] = []
    taken: list[tuple[int, int]] = []
    for index, (first, last) in sorted(spans.items(), key=lambda item: item[1]):
        while taken and taken[0][0] < first:
            heapq.heappush(free, heapq.heappop(taken)[1])
        lanes[index] = heapq.heappop(free) if free else len(taken)
        heapq.heappush(taken, (last, lanes[index]))
    return lanes
