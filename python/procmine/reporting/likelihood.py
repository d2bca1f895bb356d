"""How likely each activity is, under every combination of marks that the page offers."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._drawing import SCREEN_ASPECT, Diagram, Edge, Node, render
from procmine._text import count
from procmine.logs import EventLog
from procmine.probability import BayesianNetwork
from procmine.probability.log_columns import presence

from . import wording
from .packing import packed

_MOST_ACTIVITIES = 24
_MOST_MARKS = 3
_MOST_ANSWERS = 8000
_LEAST_CASES_FOR_A_FINDING = 0.05

# A mark is 2 * activity for "happens", and one more for "does not".
_Marks = tuple[int, ...]


def gather(log: EventLog) -> dict[str, Any] | None:
    table = log.activity_statistics().select("activity", "cases")
    always = table.filter(pl.col("cases") == len(log))["activity"].to_list()
    uncertain = table.filter(pl.col("cases") < len(log))
    in_doubt = uncertain.sort((2 * pl.col("cases") - len(log)).abs(), maintain_order=True).head(_MOST_ACTIVITIES)
    names = in_doubt.sort("cases", descending=True, maintain_order=True)["activity"].to_list()
    if not names:
        return None
    sets, inverse = np.unique(presence(log, names), axis=0, return_inverse=True)
    weights = np.bincount(inverse, log._variants.counts()).astype(np.int64)
    network = BayesianNetwork.fit(_projected(log, names))
    support = _supported_marks(sets, weights)
    chances = _chances(network, names, list(support))
    answers = {
        "".join(f"{mark // 2}{'+-'[mark % 2]}" for mark in marks): {
            "cases": count(cases, "case"),
            "percents": row,
        }
        for (marks, cases), row in zip(support.items(), _percents(chances), strict=True)
    }
    most_marks = max(map(len, support))
    return {
        "activities": list(zip(names, chances[0].tolist(), strict=True)),
        "least_certain": (least := in_doubt["activity"][0], chances[0, names.index(least)]),
        "always": always,
        "not_shown": len(uncertain) - len(names),
        "most_marks": most_marks,
        "finding": _finding(names, set(network.edges), support, chances),
        "picture": _picture(network, names, chances[0].tolist()),
        "answers": packed({"answers": answers, "mostMarks": most_marks}),
    }


def _projected(log: EventLog, names: list[str]) -> EventLog:
    """The log with these activities alone. Unlike a filter, it keeps the cases that have none of them."""
    return EventLog._from_counted(log._variants.projected(np.isin(log.activities, names))[0], log.account)


def _supported_marks(sets: NDArray[np.bool_], weights: NDArray[np.int64]) -> dict[_Marks, int]:
    """The combinations of marks that some case has, with their cases. For any other, the answer would be a guess."""
    holds = np.stack([sets, ~sets], axis=2).reshape(len(sets), -1).astype(np.float64)
    level: dict[_Marks, int] = {(): int(weights.sum())}
    support = dict(level)
    for _ in range(_MOST_MARKS):
        counts = {marks: (weights * holds[:, marks].prod(axis=1)) @ holds for marks in level}
        level = {
            (*marks, mark): int(cases[mark])
            for marks, cases in counts.items()
            for mark in np.flatnonzero(cases).tolist()
            if not marks or mark > marks[-1]
        }
        if len(support) + len(level) > _MOST_ANSWERS:
            break
        support |= level
    return support


def _chances(network: BayesianNetwork, names: list[str], questions: list[_Marks]) -> NDArray[np.float64]:
    cells = np.full((len(names), len(questions)), np.nan)
    for row, marks in enumerate(questions):
        for mark in marks:
            cells[mark // 2, row] = 1 - mark % 2
    given = pl.DataFrame(
        [pl.Series(n, c, nan_to_null=True).cast(pl.Boolean) for n, c in zip(names, cells, strict=True)]
    )
    answers = network.marginals(given, nodes=names)
    return np.column_stack([answers[f"{name}=present"].to_numpy() for name in names])


def _percents(chances: NDArray[np.float64]) -> list[list[float]]:
    """Whole percentages, with 0.5 for "<1%" and 99.5 for ">99%"."""
    is_sure = np.minimum(chances, 1 - chances) < 1e-12
    rounded = np.round(100 * chances)
    rows: list[list[float]] = np.where(is_sure, rounded, rounded.clip(0.5, 99.5)).tolist()
    return rows


def _finding(
    names: list[str], edges: set[tuple[str, str]], support: dict[_Marks, int], chances: NDArray[np.float64]
) -> dict[str, Any] | None:
    """The common activity that moves the chance of a later one most, without all but settling it."""
    findings = [
        {"given": names[marks[0] // 2], "activity": name, "before": before, "after": after}
        for (marks, cases), row in zip(support.items(), chances, strict=True)
        if len(marks) == 1 and marks[0] % 2 == 0 and cases >= _LEAST_CASES_FOR_A_FINDING * support[()]
        for name, before, after in zip(names, chances[0].tolist(), row.tolist(), strict=True)
        if (names[marks[0] // 2], name) in edges and 0.05 < after < 0.95 and abs(after - before) >= 0.05
    ]
    return max(findings, key=lambda finding: abs(finding["after"] - finding["before"]), default=None)


def _picture(network: BayesianNetwork, names: list[str], chances: list[float]) -> str:
    index = {name: position for position, name in enumerate(names)}
    nodes = [Node(name, bars=[(wording.percent(chance), chance)]) for name, chance in zip(names, chances, strict=True)]
    edges = [Edge(index[a], index[b], width=1, colour="#8794a3") for a, b in network.edges]
    return render(Diagram(nodes, edges, aspect=SCREEN_ASPECT), ".svg").decode()
