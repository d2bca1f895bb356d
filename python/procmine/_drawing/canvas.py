"""Marks as PNG or PDF, painted by matplotlib."""

from collections.abc import Iterable

from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.patches import BoxStyle
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from .figures import figure_bytes
from .marks import Box, Group, Line, Polygon, Text

_POINTS_PER_INCH = 72
_LONGEST_PDF_SIDE = 14_400  # points; readers refuse larger pages
_LONGEST_PNG_SIDE = 16_000
_MOST_PNG_PIXELS = 40e6
_PNG_SHARPNESS = 2


def paint(groups: Iterable[Group], width: float, height: float, suffix: str) -> bytes:
    scale = min(1.0, _LONGEST_PDF_SIDE / max(width, height))
    figure = Figure(figsize=(scale * width / _POINTS_PER_INCH, scale * height / _POINTS_PER_INCH))
    to_figure = Affine2D().scale(1 / width, -1 / height).translate(0, 1) + figure.transFigure
    shapes = []
    for mark in (mark for group in groups for mark in group.marks):
        if isinstance(mark, Text):
            size = scale * mark.size
            figure.text(mark.x, mark.y, mark.content, size=size, color=mark.fill, ha="center", transform=to_figure)
        else:
            shapes.append(mark)
    collection = PathCollection(
        [_path(shape) for shape in shapes],
        facecolors=["none" if isinstance(shape, Line) else shape.fill for shape in shapes],
        edgecolors=[shape.stroke for shape in shapes],
        linewidths=[scale * shape.stroke_width for shape in shapes],
        transform=to_figure,
    )
    figure.add_artist(collection)
    zoom = min(_PNG_SHARPNESS, _LONGEST_PNG_SIDE / max(width, height), (_MOST_PNG_PIXELS / (width * height)) ** 0.5)
    return figure_bytes(figure, suffix, dpi=_POINTS_PER_INCH * zoom / scale)


def _path(shape: Box | Polygon | Line) -> Path:
    match shape:
        case Box(frame, 0):
            return Path.unit_rectangle().transformed(
                Affine2D().scale(frame.width, frame.height).translate(frame.left, frame.top)
            )
        case Box(frame, radius) if 2 * radius >= frame.width:
            return Path.circle((frame.x, frame.y), radius)
        case Box(frame, radius):
            return BoxStyle.Round(pad=0, rounding_size=radius)(frame.left, frame.top, frame.width, frame.height, 1)
        case Polygon(points):
            return Path([*points, points[0]], closed=True)
        case Line(start, steps):
            codes = [Path.LINETO if len(step) == 1 else Path.CURVE3 for step in steps for _ in step]
            return Path([start, *(point for step in steps for point in step)], [Path.MOVETO, *codes])
    raise AssertionError(shape)
