"""Marks as SVG. It has no ids, styles or scripts, so any number of pictures can sit in one HTML page."""

from collections.abc import Iterable
from html import escape

from . import palette
from .geometry import Point
from .marks import Box, Group, Line, Mark, Polygon, Text

_FONTS = "'Segoe UI', 'Helvetica Neue', Arial, 'DejaVu Sans', sans-serif"


def paint(groups: Iterable[Group], width: float, height: float) -> bytes:
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="{_FONTS}" text-anchor="middle" stroke-linejoin="round" xml:space="preserve">',
        f'<rect width="{width}" height="{height}" fill="{palette.PAPER}"/>',
    ]
    for group in groups:
        title = f"<title>{escape(group.title)}</title>" if group.title else ""
        lines.append(f'<g class="{group.kind}">{title}{"".join(map(_element, group.marks))}</g>')
    return "\n".join([*lines, "</svg>\n"]).encode()


def _element(mark: Mark) -> str:
    if isinstance(mark, Text):
        place = f'x="{mark.x:.1f}" y="{mark.y:.1f}"'
        return f'<text {place} font-size="{mark.size:g}" fill="{mark.fill}">{escape(mark.content)}</text>'
    stroke = f'stroke="{escape(mark.stroke)}" stroke-width="{mark.stroke_width:.3g}"'
    match mark:
        case Box(frame, radius, fill):
            corner = f'x="{frame.left:.1f}" y="{frame.top:.1f}"'
            size = f'width="{frame.width:.1f}" height="{frame.height:.1f}" rx="{radius:g}"'
            return f'<rect {corner} {size} fill="{escape(fill)}" {stroke}/>'
        case Polygon(points, fill):
            return f'<polygon points="{_points(points)}" fill="{escape(fill)}" {stroke}/>'
        case Line(start, steps):
            path = "".join(("L" if len(step) == 1 else "Q") + _points(step) for step in steps)
            return f'<path d="M{_points([start])}{path}" fill="none" {stroke}/>'


def _points(points: Iterable[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
