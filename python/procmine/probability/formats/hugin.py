"""Hugin's .net language, written within what SamIam reads."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from graphlib import TopologicalSorter

import numpy as np
from numpy.typing import NDArray

from procmine.errors import ModelError

from ..definition import Definition
from ..variables import Variable
from . import assembly, naming
from .assembly import STRING, Family

_ATTRIBUTE = re.compile(rf'(?<!\w)(\w++)\s*+=((?:[^;"]++|{STRING})*+)')
_COLUMN_WIDTH, _ROW_HEIGHT = 200, 110


def write(definition: Definition) -> bytes:
    written = naming.stand_ins(definition.variables)
    lines = ["net", "{", "    node_size = (160 50);", "}"]
    for real, node, (x, y) in zip(definition.variables, written, _positions(definition.parents), strict=True):
        # SamIam's strings are one line of plain characters.
        label = real.name if re.fullmatch(r"[ !#$&-\[\]-~]+", real.name) else node.name
        states = " ".join(f'"{state}"' for state in node.states)
        lines += ["", f"node {node.name}", "{", f'    label = "{label}";', f"    position = ({x} {y});"]
        lines.append(f"    states = ({states});")
        if note := naming.note(real, replace(node, name=label)):
            lines.append(f'    {naming.NOTE} = "{note}";')
        lines.append("}")
    for number, (node, parents) in enumerate(zip(written, definition.parents, strict=True)):
        rows = [f"({' '.join(naming.number_texts(row))})" for row in definition.rows(number)]
        for size in (definition.variables.sizes[parent] for parent in reversed(parents)):
            rows = ["(" + "\n        ".join(rows[start : start + size]) + ")" for start in range(0, len(rows), size)]
        given = " | " * bool(parents) + " ".join(written[parent].name for parent in parents)
        lines += ["", f"potential ({node.name}{given})", "{", f"    data = {rows[0]};", "}"]
    return "\n".join([*lines, ""]).encode()


def _positions(parents: Sequence[Sequence[int]]) -> list[tuple[int, int]]:
    """Each node in the row below its lowest parent. Hugin's y axis points up."""
    rows: dict[int, int] = {}
    for node in TopologicalSorter(dict(enumerate(parents))).static_order():
        rows[node] = max((rows[parent] + 1 for parent in parents[node]), default=0)
    filled, positions, bottom = Counter[int](), [], max(rows.values())
    for node in range(len(parents)):
        positions.append((filled[rows[node]] * _COLUMN_WIDTH, (bottom - rows[node]) * _ROW_HEIGHT))
        filled[rows[node]] += 1
    return positions


def read(content: bytes, memory_limit: int) -> Definition:
    found = list(assembly.blocks(assembly.without_comments(assembly.decoded(content), "%.*")))
    if len(found) == 1 and found[0].head.startswith("class"):
        found = list(assembly.blocks(re.sub(rf"\A(?:\s*{_ATTRIBUTE.pattern};)*+", "", found[0].body)))
    ids, variables, families = [], [], []
    for head, body, line in found:
        attributes = {name: value.strip() for name, value in _ATTRIBUTE.findall(body)}
        if declared := re.fullmatch(r"(?:discrete\s+)?node\s+(\S+)", head):
            ids.append(declared[1])
            variables.append(_variable(declared[1], attributes))
        elif declared := re.fullmatch(r"potential\s*\(\s*([^\s|]+)\s*(?:\|([^|]*))?\)", head):
            if "data" not in attributes:
                raise ModelError(f"the potential of {declared[1]!r} on line {line} has no data")
            words = attributes["data"].replace("(", " ").replace(")", " ").split()
            families.append(Family(declared[1], (declared[2] or "").split(), assembly.numbers(words, declared[1])))
        elif head != "net":
            raise ModelError(f"line {line} has {head[-40:]!r}; only discrete chance nodes and potentials can be read")
    if len({variable.name for variable in variables}) < len(variables):
        variables = [replace(variable, name=name) for variable, name in zip(variables, ids, strict=True)]
    definition = assembly.assembled(ids, variables, families)
    for table, size in zip(definition.tables, definition.variables.sizes, strict=True):
        if size and not table.size % size:
            _scale(table.reshape(-1, size))
    return definition


def _scale(rows: NDArray[np.float64]) -> None:
    """In this language a row may hold any weights. One that sums to 1 keeps its bits."""
    totals = rows.clip(-1e300, 1e300).sum(axis=1, keepdims=True)
    np.divide(rows, totals, out=rows, where=(totals > 1e-300) & (np.abs(totals - 1) > 1e-12))


def _variable(identifier: str, attributes: dict[str, str]) -> Variable:
    states = [assembly.unquoted(state) for state in re.findall(STRING, attributes.get("states", ""))]
    # The states of a numbered node may all be blank.
    if len(set(states)) < len(states) and not any(states):
        states = list(map(str, range(len(states))))
    written = Variable(assembly.unquoted(attributes.get("label", "")) or identifier, tuple(states))
    return naming.restored(written, assembly.unquoted(attributes[naming.NOTE]) if naming.NOTE in attributes else None)
