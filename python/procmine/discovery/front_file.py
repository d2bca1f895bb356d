"""A front as JSON, one model a line. Each net is a short line of text, which the core writes and reads."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from math import isfinite
from typing import Any

from procmine import _documents
from procmine._core import discovery as core
from procmine._files import StrPath, read_bytes
from procmine.models import PaperScores

from .record import OBJECTIVES, Iteration, Member, Search

_FORMAT = _documents.Format("front", version=1)


def encode(members: Sequence[Member], search: Search) -> bytes:
    nets = core.write_nets([member.net for member in members], list(search.cases_with_activity))
    models = [
        {"model": member.number, "fitness": member.fitness, "precision": member.precision, "arcs": member.net.arcs}
        | ({"paper": asdict(member.paper), "matrix": member.matrix} if member.paper else {})
        | {"net": net}
        for member, net in zip(members, nets, strict=True)
    ]
    document = {
        "miner": search.miner,
        "settings": search.settings,
        "cases": search.cases,
        "activities": [{"name": name, "cases": cases} for name, cases in search.cases_with_activity.items()],
        "history": [iteration._asdict() for iteration in search.history],
        "models": models,
    }
    return _documents.write(_FORMAT, document)


def read(path: StrPath) -> tuple[list[Member], Search]:
    with _documents.reading(path):
        return decode(read_bytes(path))


def decode(content: bytes) -> tuple[list[Member], Search]:
    with _documents.parsed(_FORMAT, content) as document:
        search = _search(document)
        return _members(document["models"], search), search


def _search(document: dict[str, Any]) -> Search:
    history = [
        Iteration(
            _count(row["evaluations"]),
            _count(row["front_size"]),
            _number(row["hypervolume"]),
            tuple(map(_number, row["best"])),
        )
        for row in document["history"]
    ]
    activities = {row["name"]: _count(row["cases"]) for row in document["activities"]}
    search = Search(str(document["miner"]), dict(document["settings"]), _count(document["cases"]), activities, history)
    if list(activities) != sorted(activities) or len(activities) != len(document["activities"]):
        raise ValueError("the activities are out of order")
    if search.settings["objectives"] not in list(OBJECTIVES):
        raise ValueError("its objectives are unknown")
    if {len(iteration.best) for iteration in history} != {len(search.objectives)}:
        raise ValueError("the history does not match the objectives")
    return search


def _members(rows: list[dict[str, Any]], search: Search) -> list[Member]:
    activities = list(search.cases_with_activity)
    members = []
    for row, net in zip(rows, core.read_nets([row["net"] for row in rows], activities), strict=True):
        if row["arcs"] != net.arcs:
            raise ValueError(f"the net of model {row['model']!r} does not have the stated number of arcs")
        member = Member(_count(row["model"]), net, _number(row["fitness"], 0, 1), _number(row["precision"], 0, 1))
        if search.is_paper:
            scores = PaperScores(*(_number(row["paper"][field.name]) for field in fields(PaperScores)))
            matrix = tuple((_count(a, len(activities)), _count(b, len(activities))) for a, b in row["matrix"])
            member = member._replace(paper=scores, matrix=matrix)
        members.append(member)
    if len({member.number for member in members}) < len(members):
        raise ValueError("two models have the same number")
    return members


def _count(value: object, below: int = 2**63) -> int:
    if not isinstance(value, int) or not 0 <= value < below:
        raise ValueError(f"{value!r} is not a whole number in range")
    return value


def _number(value: object, least: float = -1e18, most: float = 1e18) -> float:
    if not isinstance(value, int | float) or not isfinite(value) or not least <= value <= most:
        raise ValueError(f"{value!r} is not a number in range")
    return float(value)
