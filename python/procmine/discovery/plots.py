"""Charts of a front."""

from base64 import b64encode
from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from procmine._drawing import figure_bytes, new_figure, palette
from procmine._forking import require_threads
from procmine._text import count

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_TICKS = (0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 1)


def front_figure(table: pl.DataFrame, objectives: Sequence[str], shortlist: pl.DataFrame, best: int) -> "Figure":
    figure, axes = new_figure(height=5)
    draw_front(axes, table, objectives)
    rows = shortlist.select("model", "arcs", *objectives[:2]).rows()
    rows.sort(key=lambda row: row[0] != best)
    mark_models(axes, [(f"{n}{' (best)' * (n == best)}: {arcs:,} arcs", x, y, False) for n, arcs, x, y in rows])
    axes.set_title(f"{count(len(table), 'model')}, with the shortlist marked", loc="left", fontsize=11)
    return figure


def draw_front(axes: "Axes", table: pl.DataFrame, objectives: Sequence[str]) -> None:
    """The first two objectives as positions, and the arcs, if they are one, as colour."""
    from matplotlib.colors import LogNorm
    from matplotlib.ticker import LogLocator, NullFormatter

    require_threads()
    x, y = objectives[:2]
    label_axes(axes, objectives)
    if "arcs" not in objectives:
        axes.plot(table[x], table[y], marker="o", markersize=5, linewidth=1)
        return
    small_on_top = table.sort("arcs", descending=True, maintain_order=True)
    arcs = small_on_top["arcs"].to_numpy()
    scale = LogNorm(arcs.min(), max(arcs.max(), 2 * arcs.min()))
    dots = axes.scatter(small_on_top[x], small_on_top[y], c=arcs, s=18, cmap="viridis_r", norm=scale, linewidths=0)
    bar = axes.figure.colorbar(dots, ax=axes, label="Arcs", ticks=LogLocator(subs=(1, 2, 5)), format="%d")
    bar.ax.yaxis.set_minor_formatter(NullFormatter())


def label_axes(axes: "Axes", objectives: Sequence[str]) -> None:
    """Names the axes. Those of fitness and precision are stretched towards 1, where the good models crowd."""
    from matplotlib.ticker import FixedLocator

    axes.set(xlabel=objectives[0].capitalize(), ylabel=objectives[1].capitalize())
    axes.margins(0.06)
    if "arcs" not in objectives:
        return
    for axis, set_scale in ((axes.xaxis, axes.set_xscale), (axes.yaxis, axes.set_yscale)):
        # Linear within a fiftieth of 1 and logarithmic further off.
        set_scale("function", functions=(lambda v: np.arcsinh((v - 1) * 50), lambda v: 1 + np.sinh(v) / 50))
        axis.set_major_locator(FixedLocator(_TICKS))
        axis.set_major_formatter("{x:g}")


def mark_models(axes: "Axes", models: Sequence[tuple[str, float, float, bool]]) -> None:
    """A mark for each label, x, y and whether it is filled, with a legend below, where labels cannot collide."""
    colours = cycle([palette.RED, palette.INK, palette.ORANGE, palette.PURPLE])
    marks = [
        axes.scatter(x, y, s=90, marker=shape, facecolors=ink if filled else "none", edgecolors=ink, lw=1.5, zorder=3)
        for (_, x, y, filled), ink, shape in zip(models, colours, cycle("osD^vPX<>ph"))
    ]
    labels = [label for label, *_ in models]
    axes.figure.legend(marks, labels, loc="outside lower center", ncols=3, frameon=False, fontsize=9)


def history_figure(history: pl.DataFrame) -> "Figure":
    figure, axes = new_figure(height=3.5)
    axes.plot(history["iteration"], history["hypervolume"], marker=".")
    axes.set(xlabel="Iteration", ylabel="Hypervolume")
    axes.locator_params("x", integer=True)
    return figure


def html_image(figure: "Figure") -> str:
    return f'<img alt="The front" src="data:image/svg+xml;base64,{b64encode(figure_bytes(figure, ".svg")).decode()}">'
