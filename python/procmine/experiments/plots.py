"""Charts of the experiments."""

from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from procmine._drawing import new_figure, new_panels, palette
from procmine.discovery.plots import draw_front, label_axes, mark_models

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_NAME_LENGTH = 32


def effects_figure(effects: pl.DataFrame) -> "Figure":
    """A column for each factor, and a row for the grade and for each response."""
    factors = effects.partition_by("factor", maintain_order=True)
    measures = effects.select("grade", pl.selectors.starts_with("mean_")).columns
    figure, panels = new_panels(len(measures), len(factors), 1.5 + 2.8 * len(factors), 0.6 + 2 * len(measures))
    for measure, row in zip(measures, panels, strict=True):
        row[0].set_ylabel("Mean " + measure.removeprefix("mean_").replace("f_score", "F-score"))
        for levels, axes in zip(factors, row, strict=True):
            if axes is not row[0]:
                axes.sharey(row[0])
            (winner,) = (levels["verdict"] == "best").arg_true()
            axes.plot(levels[measure], marker="o")
            axes.plot(winner, levels[measure][winner], marker="o", markersize=9, color=palette.RED)
            axes.set_xticks(range(len(levels)), [f"{level:g}" for level in levels["level"]])
            axes.ticklabel_format(axis="y", useOffset=False)
            axes.margins(0.12)
    for levels, top, bottom in zip(factors, panels[0], panels[-1], strict=True):
        top.set_title(f"p = {levels['p_value'][0]:.2g}", fontsize=10)
        bottom.set_xlabel(levels["factor"][0])
    return figure


def repeats_figure(
    runs: pl.DataFrame, history: pl.DataFrame, points: pl.DataFrame, objectives: Sequence[str]
) -> "Figure":
    figure, ((convergence, spread), (fronts, times)) = new_panels(2, 2, 10, 7.5)
    names = runs["miner"].unique(maintain_order=True).to_list()
    x, y = objectives[:2]
    for position, (name, colour, marker) in enumerate(zip(names, cycle(palette.SERIES), cycle("os^Dv<>"))):
        own, steps, models = (table.filter(miner=name) for table in (runs, history, points))
        # A search that has stopped keeps its last hypervolume.
        curves = steps.pivot("seed", index="iteration", values="hypervolume").fill_null(strategy="forward")
        low, middle, high = np.quantile(curves.drop("iteration").to_numpy(), [0.25, 0.5, 0.75], axis=1)
        convergence.plot(curves["iteration"], middle, color=colour)
        convergence.fill_between(curves["iteration"], low, high, color=colour, alpha=0.15, linewidth=0)
        fronts.scatter(models[x], models[y], s=36, marker=marker, facecolors="none", edgecolors=colour, linewidths=0.6)
        _box(spread, position, own["hypervolume"], colour)
        _box(times, position, own["seconds_per_iteration"] * 1000, colour)
    convergence.legend(convergence.lines, list(map(_short, names)), frameon=False, loc="lower right")
    convergence.set(xlabel="Iteration", ylabel="Hypervolume: median and quartiles")
    convergence.locator_params("x", integer=True)
    label_axes(fronts, objectives)
    spread.set_ylabel("Final hypervolume")
    times.set(ylabel="Milliseconds per iteration", ylim=(0, None))
    for axes in (spread, times):
        axes.set_xticks(range(len(names)), list(map(_short, names)), rotation=0 if len(names) < 4 else 30)
    return figure


def comparison_figure(table: pl.DataFrame, front: pl.DataFrame) -> "Figure":
    """The models that could be scored, over a front. An unsound one is hollow."""
    figure, axes = new_figure(9, 5 + len(table) / 12)
    draw_front(axes, front, ("fitness", "precision", "arcs"))
    scored = table.drop_nulls(["fitness", "precision"]).select("name", "fitness", "precision", "arcs", "sound").rows()
    marks = [
        (f"{_short(name)}: {arcs:,} arcs" + ", unsound" * (sound is False), fitness, precision, sound is not False)
        for name, fitness, precision, arcs, sound in scored
    ]
    mark_models(axes, marks)
    axes.set_title(f"Against a front of {len(front):,} models", loc="left", fontsize=11)
    return figure


def _box(axes: "Axes", position: int, values: pl.Series, colour: str) -> None:
    line = {"color": colour}
    styles = dict.fromkeys(["boxprops", "whiskerprops", "capprops", "medianprops"], line)
    axes.boxplot([values.to_numpy()], positions=[position], widths=0.5, whis=(0, 100), **styles)  # type: ignore[arg-type]


def _short(name: str) -> str:
    return name if len(name) <= _MOST_NAME_LENGTH else f"…{name[1 - _MOST_NAME_LENGTH :]}"
