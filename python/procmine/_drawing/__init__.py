"""Pictures: graphs and charts as bytes, with no program or font needed from the system.

A `Diagram` says what to draw. `layout` places it, `marks` reduces it to plain shapes and text, and `svg` writes those.
PNG and PDF are painted from that. Charts are matplotlib's. All is imported on first use, which keeps the start quick.
"""

from . import palette
from .diagram import SCREEN_ASPECT, Diagram, Edge, Node, Shape
from .figures import figure_bytes, new_figure, new_panels, saved
from .pictures import PICTURE_SUFFIXES, notebook_view, paint, render
from .suffixes import normal_suffix
from .text import legible

__all__ = [
    "PICTURE_SUFFIXES",
    "SCREEN_ASPECT",
    "Diagram",
    "Edge",
    "Node",
    "Shape",
    "figure_bytes",
    "legible",
    "new_figure",
    "new_panels",
    "normal_suffix",
    "notebook_view",
    "paint",
    "palette",
    "render",
    "saved",
]
