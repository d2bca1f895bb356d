"""matplotlib figures in one style, as bytes that depend on their content alone."""

import io
import warnings
from typing import TYPE_CHECKING, Any

from procmine._files import StrPath, as_path, write_bytes

from . import palette
from .suffixes import normal_suffix
from .text import legible

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_SETTINGS: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "procmine",
    "pdf.fonttype": 42,
    "savefig.bbox": "standard",
}
_WITHOUT_DATES: dict[str, dict[str, None]] = {
    ".svg": dict.fromkeys(["Creator", "Date", "Format", "Type"]),
    ".png": {"Software": None},
    ".pdf": dict.fromkeys(["Creator", "Producer", "CreationDate"]),
}


def new_figure(width: float = 7.0, height: float = 4.5) -> tuple["Figure", "Axes"]:
    """A figure of this many inches with one set of axes. It is unknown to pyplot, so it needs no closing."""
    figure, ((axes,),) = new_panels(1, 1, width, height)
    return figure, axes


def new_panels(rows: int, columns: int, width: float, height: float) -> tuple["Figure", list[list["Axes"]]]:
    """The same with rows of axes."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, [list(map(_styled, row)) for row in figure.subplots(rows, columns, squeeze=False)]


def _styled(axes: "Axes") -> "Axes":
    axes.set_prop_cycle(color=palette.SERIES)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["bottom", "left"]].set_color(palette.MUTED)
    axes.tick_params(color=palette.MUTED, labelcolor=palette.INK)
    axes.grid(color=palette.GRID)
    axes.set_axisbelow(True)
    return axes


def figure_bytes(figure: "Figure", suffix: str, *, dpi: float = 150) -> bytes:
    """The figure as SVG, PNG or PDF. Its text is taken literally: a `$` starts no formula."""
    from matplotlib import rc_context
    from matplotlib.text import Text

    suffix = normal_suffix(suffix, _WITHOUT_DATES)
    texts = figure.findobj(Text)
    for text in texts:
        text.set(text="\n".join(map(legible, text.get_text().split("\n"))), parse_math=False, usetex=False)
    out = io.BytesIO()
    with rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(out, format=suffix[1:], dpi=dpi, metadata=_WITHOUT_DATES[suffix])
    return out.getvalue()


def saved(figure: "Figure", path: StrPath | None) -> "Figure":
    """The figure, which is also written to `path` if there is one."""
    if path is not None:
        write_bytes(path, figure_bytes(figure, as_path(path).suffix))
    return figure
