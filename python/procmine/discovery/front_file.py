"""A front as JSON, one model a line. Each net is a short line of text, which the core writes and reads."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, fields
from math import isfinite
from typing import Any

from procmine._core import discovery as core
from procmine._files import StrPath, read_bytes
from procmine.errors import ModelError
from procmine.models import PaperScores

from .record import Iteration, Member, Search

FORMAT, VERSION = "procmine-front", 1


def encode(members: Sequence[Member], search: Search) -> bytes:
    nets = core.write_nets([member.net for member in members], list(search.cases_with_activity))
    models = [
        {"model": member.number, "fitness": member.fitness, "precision": member.precision, "arcs": member.net.arcs}
        | ({"paper": asdict(member.paper), "matrix": member.matrix} if member.paper else {})
        | {"net": net}
        for member, net in zip(members, nets, strict=True)
    ]
    head = {"format": FORMAT, "version": VERSION, "miner": search.miner, "settings": search.settings}
    lines = [f"{_json(key)}: {_json(value)}" for key, value in (head | {"cases": search.cases}).items()]
    tables: dict[str, list[Any]] = {
        "activities": [{"name": name, "cases": cases} for name, cases in search.cases_with_activity.items()],
        "history": [iteration._asdict() for iteration in search.history],
        "models": models,
    }
    lines += [f"{_json(key)}: [\n  " + ",\n  ".join(map(_json, rows)) + "\n ]" for key, rows in tables.items()]
    return ("{\n " + ",\n ".join(lines) + "\n}\n").encode()


def read(path: StrPath) -> tuple[list[Member], Search]:
    try:
        return decode(read_bytes(path))
    except ModelError as error:
        raise ModelError(f"cannot read {os.fspath(path)}: {error}") from error


def decode(content: bytes) -> tuple[list[Member], Search]:
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ModelError(f"it is not JSON, or it is cut off ({error})") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ModelError("it is not a front; ParetoFront.save writes one")
    if (version := document.get("version")) != VERSION:
        raise ModelError(f"it has format version {version!r} and this procmine reads {VERSION}; upgrade procmine")
    try:
        search = _search(document)
        return _members(document["models"], search), search
    except KeyError as error:
        raise ModelError(f"it is damaged: {error} is missing or unknown") from error
    except (TypeError, ValueError, OverflowError) as error:
        raise ModelError(f"it is damaged: {error}") from error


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


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _count(value: object, below: int = 2**63) -> int:
    if not isinstance(value, int) or not 0 <= value < below:
        raise ValueError(f"{value!r} is not a whole number in range")
    return value


def _number(value: object, least: float = -1e18, most: float = 1e18) -> float:
    if not isinstance(value, int | float) or not isfinite(value) or not least <= value <= most:
        raise ValueError(f"{value!r} is not a number in range")
    return float(value)
