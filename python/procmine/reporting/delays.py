"""Where cases wait."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

import polars as pl

from procmine._drawing import SCREEN_ASPECT, Diagram, Edge, Node, palette, render
from procmine.logs import EventLog

from . import wording
from .traffic import line_width

_RANKED = 8
_MOST_ACTIVITIES = 20
_MOST_EDGES = 22
_RARE_SHARE = 0.02
_COMMON_END_SHARE = 0.05
# Each colour starts at this quantile of the waits on the map, so that one extreme wait does not leave the rest alike.
_SHADES = ((0.8, "#8c1d18"), (0.5, palette.ORANGE))
_PALEST = "#9aa7b5"

_Row = Mapping[str, Any]


def gather(log: EventLog) -> dict[str, Any] | None:
    if not log.has_times:
        return None
    handovers = log.bottlenecks().with_row_index("rank", 1)
    ranked = handovers.filter(pl.col("share") > 0).head(_RANKED).to_dicts()
    if not ranked:
        return None
    activities = log.activity_statistics().sort("cases", descending=True, maintain_order=True).to_dicts()
    wanted = [row[end] for row in ranked for end in ("source", "target")]
    wanted += [row["activity"] for row in activities if row["cases"] >= _RARE_SHARE * len(log)]
    names = set(list(dict.fromkeys(wanted))[:_MOST_ACTIVITIES])
    shown = [row for row in activities if row["activity"] in names]
    edges = _main_edges(handovers, shown, len(ranked), len(log))
    waits = sorted(row["mean_wait"] for row in edges)
    shades = {timedelta(): _PALEST}
    for quantile, colour in reversed(_SHADES):
        shades[waits[int(quantile * len(waits))] or waits[-1]] = colour
    diagram = _map(shown, edges, shades, len(ranked), len(log))
    return {
        "ranked": ranked,
        "picture": render(diagram, ".svg").decode(),
        "shades": sorted(shades.items(), reverse=True),
        "edges": len(edges),
        "all_edges": len(handovers),
        "waiting_shown": sum(row["share"] for row in edges),
    }


def _main_edges(
    handovers: pl.DataFrame, activities: list[dict[str, Any]], ranked: int, cases: int
) -> list[dict[str, Any]]:
    """The bottlenecks, each activity's usual way in and way out, and the most frequent others."""
    names = [row["activity"] for row in activities]
    among = handovers.filter(pl.col("source").is_in(names), pl.col("target").is_in(names))
    among = among.sort("count", descending=True, maintain_order=True)
    onward = among.filter(pl.col("source") != pl.col("target"))
    needed = [among.filter(pl.col("rank") <= ranked)]
    for end, edge in (("target", "starts"), ("source", "ends")):
        inner = [row["activity"] for row in activities if 2 * row[edge] < row["cases"]]
        needed.append(onward.filter(pl.col(end).is_in(inner)).unique(end, keep="first", maintain_order=True))
    kept = pl.concat(needed).unique("rank", maintain_order=True)
    common = onward.filter(pl.col("cases") >= _RARE_SHARE * cases)
    return pl.concat([kept, common]).unique("rank", maintain_order=True).head(max(_MOST_EDGES, len(kept))).to_dicts()


def _map(
    activities: list[dict[str, Any]], rows: list[dict[str, Any]], shades: dict[timedelta, str], ranked: int, cases: int
) -> Diagram:
    index = {row["activity"]: position for position, row in enumerate(activities, start=1)}
    nodes = [
        Node(shape="start"),
        *(Node(row["activity"], note=wording.counted(row["cases"], "case")) for row in activities),
    ]
    busiest = max(cases, *(row["count"] for row in rows))

    def handover(row: _Row) -> Edge:
        label = f"#{row['rank']} · " * (row["rank"] <= ranked) + wording.duration(row["mean_wait"], short=True)
        colour = shades[max(least for least in shades if least <= row["mean_wait"])]
        return Edge(index[row["source"]], index[row["target"]], label, line_width(row["count"], busiest), colour)

    edges = list(map(handover, rows))
    for row in activities:
        if row["starts"] >= min(_COMMON_END_SHARE * cases, row["cases"] / 2):
            edges.append(Edge(0, index[row["activity"]], "", line_width(row["starts"], busiest), _PALEST))
        if row["ends"] >= min(_COMMON_END_SHARE * cases, row["cases"] / 2):
            edges.append(Edge(index[row["activity"]], len(nodes), "", line_width(row["ends"], busiest), _PALEST))
            nodes.append(Node(shape="end"))
    return Diagram(nodes, edges, aspect=SCREEN_ASPECT)
