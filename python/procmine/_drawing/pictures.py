"""From a diagram to the bytes of a picture."""

from html import escape
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from procmine._core.pictures import pdf, png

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

    picture = svg.paint(marks.groups(diagram, layout), layout.width, layout.height)
    if suffix == ".svg":
        return picture
    # This finds the font that matplotlib brings without importing matplotlib, which is slow.
    spec = find_spec("matplotlib")
    assert spec and spec.origin  # noqa: PT018
    font = Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / "DejaVuSans.ttf"
    return (png if suffix == ".png" else pdf)(picture.decode(), font)


def notebook_view(subject: object, picture: bytes) -> str:
    """HTML with the subject's repr above its SVG picture, which shrinks to fit the cell."""
    fitted = picture.decode().replace("<svg ", '<svg style="max-width:100%;height:auto" ', 1)
    return f"<div><p>{escape(repr(subject).strip('<>'))}</p>{fitted}</div>"
