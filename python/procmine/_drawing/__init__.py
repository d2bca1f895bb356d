"""Pictures: graphs and charts as bytes, with no program or font needed from the system.

A `Diagram` says what to draw. `layout` places it, `marks` reduces it to plain shapes and text, and `svg` or `canvas`
paints those. Only `canvas` and `figures` use matplotlib, which they import when they are first called.
"""

from . import palette
from .diagram import SCREEN_ASPECT, Diagram, Edge, Node, Shape
from .figures import figure_bytes, new_figure, new_panels
from .geometry import Layout
from .layout import lay_out, laying_out
from .pictures import PICTURE_SUFFIXES, notebook_view, paint, render
from .suffixes import normal_suffix
from .text import legible

__all__ = [
    "PICTURE_SUFFIXES",
    "SCREEN_ASPECT",
    "Diagram",
    "Edge",
    "Layout",
    "Node",
    "Shape",
    "figure_bytes",
    "lay_out",
    "laying_out",
    "legible",
    "new_figure",
    "new_panels",
    "normal_suffix",
    "notebook_view",
    "paint",
    "palette",
    "render",
]
