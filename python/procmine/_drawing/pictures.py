"""From a diagram to the bytes of a picture."""

from html import escape
from typing import TYPE_CHECKING

from .diagram import Diagram
from .suffixes import normal_suffix

if TYPE_CHECKING:
    from .geometry import Layout

PICTURE_SUFFIXES = (".svg", ".png", ".pdf", ".dot")


def render(diagram: Diagram, suffix: str) -> bytes:
    """The diagram in the format that the suffix names."""
    from . import dot
    from .layout import lay_out

    suffix = normal_suffix(suffix, PICTURE_SUFFIXES)
    return dot.source(diagram) if suffix == ".dot" else paint(diagram, lay_out(diagram), suffix)


def paint(diagram: Diagram, layout: "Layout", suffix: str) -> bytes:
    """The laid-out diagram as ".svg", ".png" or ".pdf"."""
    from . import marks, svg

    groups = marks.groups(diagram, layout)
    if suffix == ".svg":
        return svg.paint(groups, layout.width, layout.height)
    from . import canvas

    return canvas.paint(groups, layout.width, layout.height, suffix)


def notebook_view(subject: object, picture: bytes) -> str:
    """HTML with the subject's repr above its SVG picture, which shrinks to fit the cell."""
    fitted = picture.decode().replace("<svg ", '<svg style="max-width:100%;height:auto" ', 1)
    return f"<div><p>{escape(repr(subject).strip('<>'))}</p>{fitted}</div>"
