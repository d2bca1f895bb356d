"""Charts of a front."""

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from procmine._drawing import figure_bytes, new_figure, palette
from procmine._files import StrPath, write_bytes

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def front_figure(table: pl.DataFrame, objectives: Sequence[str], shortlist: pl.DataFrame, best: int) -> "Figure":
    figure, axes = new_figure()
    draw_front(axes, table, objectives)
    for number, x, y in shortlist.select("model", *objectives[:2]).rows():
        colour = palette.RED if number == best else palette.INK
        axes.scatter(x, y, s=110, facecolors="none", edgecolors=colour, linewidths=1.5, zorder=3)
        label_point(axes, f"{number} (best)" if number == best else str(number), x, y, colour)
    axes.set_title(f"{len(table):,} models, with the shortlist circled", loc="left", fontsize=11)
    return figure


def draw_front(axes: "Axes", table: pl.DataFrame, objectives: Sequence[str]) -> None:
    """The first two objectives as positions, and the arcs, if they are one, as colour."""
    from matplotlib.colors import LogNorm
    from matplotlib.ticker import LogLocator, NullFormatter

    x, y = objectives[:2]
    axes.set(xlabel=x.capitalize(), ylabel=y.capitalize())
    axes.margins(0.08)
    if "arcs" not in objectives:
        axes.plot(table[x], table[y], marker="o", markersize=5, linewidth=1)
        return
    small_on_top = table.sort("arcs", descending=True, maintain_order=True)
    arcs = small_on_top["arcs"].to_numpy()
    scale = LogNorm(arcs.min(), max(arcs.max(), 2 * arcs.min()))
    dots = axes.scatter(small_on_top[x], small_on_top[y], c=arcs, s=18, cmap="viridis_r", norm=scale, linewidths=0)
    bar = axes.figure.colorbar(dots, ax=axes, label="Arcs", ticks=LogLocator(subs=(1, 2, 5)), format="%d")
    bar.ax.yaxis.set_minor_formatter(NullFormatter())


def label_point(axes: "Axes", text: str, x: float, y: float, colour: str) -> None:
    halo = {"boxstyle": "round,pad=0.15", "facecolor": palette.PAPER, "edgecolor": "none", "alpha": 0.8}
    axes.annotate(text, (x, y), (7, 7), textcoords="offset points", color=colour, fontsize=9, bbox=halo, zorder=4)


def history_figure(history: pl.DataFrame) -> "Figure":
    figure, axes = new_figure(height=3.5)
    axes.plot(history["iteration"], history["hypervolume"], marker=".")
    axes.set(xlabel="Iteration", ylabel="Hypervolume")
    axes.locator_params("x", integer=True)
    return figure


def saved(figure: "Figure", path: StrPath | None) -> "Figure":
    if path is not None:
        write_bytes(path, figure_bytes(figure, Path(path).suffix))
    return figure


def html_image(figure: "Figure") -> str:
    return f'<img alt="The front" src="data:image/svg+xml;base64,{b64encode(figure_bytes(figure, ".svg")).decode()}">'
