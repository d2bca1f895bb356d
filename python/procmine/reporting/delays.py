"""Where cases wait."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import polars as pl

from procmine._drawing import Diagram, Edge, Node, palette, render
from procmine._text import count
from procmine.logs import EventLog

from . import wording
from .traffic import line_width

_RANKED = 8
_MOST_ACTIVITIES = 20
_USUAL_ROUTES = 22
_RARE_SHARE = 0.02
_COMMON_END_SHARE = 0.05
# Each colour starts at a multiple of the log's average wait, and is darker than the next.
_SHADES = ((2, "#8c1d18"), (0.5, palette.ORANGE), (0, "#9aa7b5"))

_Row = dict[str, Any]


def gather(log: EventLog) -> dict[str, Any] | None:
    if not log.has_times:
        return None
    every_route = log.bottlenecks().with_row_index("rank", 1)
    ranked = every_route.filter(pl.col("share") > 0).head(_RANKED).to_dicts()
    if not ranked:
        return None
    average = timedelta(
        seconds=every_route.select(
            pl.col("total_wait").dt.total_seconds(fractional=True).sum() / pl.sum("count")
        ).item()
    )
    process_map = _Map(
        _main_activities(log, ranked), len(log), [(times * average, colour) for times, colour in _SHADES]
    )
    routes = process_map.main_routes(every_route)
    return {
        "ranked": ranked,
        "picture": render(process_map.diagram(routes), ".svg").decode(),
        "shades": process_map.shades,
        "routes": len(routes),
        "all_routes": len(every_route),
        "waiting_shown": sum(route["share"] for route in routes),
    }


def _main_activities(log: EventLog, ranked: list[_Row]) -> list[_Row]:
    activities = log.activity_statistics().sort("cases", descending=True, maintain_order=True).to_dicts()
    wanted = [max(activities, key=lambda row: row["starts"])["activity"]]
    wanted += [route[end] for route in ranked for end in ("source", "target")]
    wanted += [row["activity"] for row in activities if row["cases"] >= _RARE_SHARE * len(log)]
    names = list(dict.fromkeys(wanted))[:_MOST_ACTIVITIES]
    return [row for row in activities if row["activity"] in names]


@dataclass(frozen=True)
class _Map:
    activities: list[_Row]
    cases: int
    shades: list[tuple[timedelta, str]]

    def main_routes(self, routes: pl.DataFrame) -> list[_Row]:
        """The bottlenecks, the routes that tie each activity to a start and an end, and the most frequent others."""
        names = [row["activity"] for row in self.activities]
        among = routes.filter(pl.col("source").is_in(names), pl.col("target").is_in(names))
        by_count = among.sort("count", descending=True, maintain_order=True).to_dicts()
        kept = {route["rank"] for route in by_count if route["rank"] <= _RANKED}
        for terminal, near, far in (("starts", "source", "target"), ("ends", "target", "source")):
            tied = {row["activity"] for row in self._often(terminal)}
            while route := next((r for r in by_count if r[near] in tied and r[far] not in tied), None):
                tied.add(route[far])
                kept.add(route["rank"])
        for route in by_count:
            if len(kept) < _USUAL_ROUTES and route["cases"] >= _RARE_SHARE * self.cases:
                kept.add(route["rank"])
        return [route for route in by_count if route["rank"] in kept]

    def diagram(self, routes: list[_Row]) -> Diagram:
        index = {row["activity"]: position for position, row in enumerate(self.activities, start=1)}
        nodes = [Node(shape="start")]
        nodes += [Node(row["activity"], note=count(row["cases"], "case")) for row in self.activities]
        edges = [self._edge(index[route["source"]], index[route["target"]], route) for route in routes]
        pale = self.shades[-1][1]
        for row in self._often("starts"):
            edges.append(Edge(0, index[row["activity"]], "", line_width(row["starts"], self.cases), pale))
        for row in self._often("ends"):
            edges.append(Edge(index[row["activity"]], len(nodes), "", line_width(row["ends"], self.cases), pale))
            nodes.append(Node(shape="end"))
        return Diagram(nodes, edges, downward=True)

    def _often(self, terminal: str) -> list[_Row]:
        """The activities that start, or end, many cases or most of their own."""
        return [
            row for row in self.activities if row[terminal] >= min(_COMMON_END_SHARE * self.cases, row["cases"] / 2)
        ]

    def _edge(self, source: int, target: int, route: _Row) -> Edge:
        wait = route["mean_wait"]
        label = f"#{route['rank']} · " * (route["rank"] <= _RANKED and route["share"] > 0) + wording.duration(
            wait, short=True
        )
        colour = next(colour for least, colour in self.shades if wait >= least)
        return Edge(source, target, label, 0.4 + line_width(route["count"], self.cases), colour)
