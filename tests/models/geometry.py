"""What a drawing must not get wrong."""

import math
from itertools import combinations, pairwise

TOLERANCE = 1.5


def depth(shape, frame, point):
    """How far inside a node's outline a point lies; negative outside."""
    dx, dy = abs(point[0] - frame.x), abs(point[1] - frame.y)
    if shape in ("exclusive", "parallel"):
        return frame.width / 2 - dx - dy
    if shape in ("box", "silent"):
        return min(frame.width / 2 - dx, frame.height / 2 - dy)
    return frame.width / 2 - math.hypot(dx, dy)


def assert_tidy(shapes, frames, edges, routes):
    """No two nodes overlap. Each edge runs at right angles from outline to outline, and through no node."""
    for one, other in combinations(frames, 2):
        apart = abs(one.x - other.x) - (one.width + other.width) / 2
        assert apart > 0 or abs(one.y - other.y) > (one.height + other.height) / 2
    for (source, target), points in zip(edges, routes, strict=True):
        for node, point in ((source, points[0]), (target, points[-1])):
            assert abs(depth(shapes[node], frames[node], point)) <= TOLERANCE
        for (x1, y1), (x2, y2) in pairwise(points):
            assert min(abs(x1 - x2), abs(y1 - y2)) <= TOLERANCE
            for shape, frame in zip(shapes, frames, strict=True):
                nearest = sorted([x1, frame.x, x2])[1], sorted([y1, frame.y, y2])[1]
                assert depth(shape, frame, nearest) <= TOLERANCE
