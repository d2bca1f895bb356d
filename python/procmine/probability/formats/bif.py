"""The Bayesian Interchange Format."""

import re
from collections.abc import Mapping
from itertools import product
from math import prod

import numpy as np

from procmine._core import probability as core
from procmine.errors import ModelError

from ..definition import Definition
from ..inputs import look_up, numbered
from ..variables import Variable
from . import assembly, naming
from .assembly import STRING, Family

_WORD = re.compile(rf'{STRING}|[^\s,|"]+')
_PROPERTY = re.compile(rf'(?<!\w)property\s(?:[^;"]++|{STRING})*+;')
_TYPE = re.compile(rf'type\s+discrete\s*\[\s*(\d+)\s*\]\s*\{{((?:[^}}"]++|{STRING})*+)\}}')
_ENTRY = re.compile(r"\s*(?:\((.*)\)|(table|default))([^()]*)", re.DOTALL)


def write(definition: Definition) -> bytes:
    written = naming.stand_ins(definition.variables)
    lines = ["network unknown {", "}"]
    for real, node in zip(definition.variables, written, strict=True):
        lines += [f"variable {node.name} {{", f"  type discrete [ {len(node.states)} ] {{ {', '.join(node.states)} }};"]
        if note := naming.note(real, node):
            lines.append(f'  property {naming.NOTE} = "{note}";')
        lines.append("}")
    for number, (node, numbers) in enumerate(zip(written, definition.parents, strict=True)):
        parents = [written[parent] for parent in numbers]
        given = " | " * bool(parents) + ", ".join(parent.name for parent in parents)
        lines.append(f"probability ( {node.name}{given} ) {{")
        for states, row in zip(product(*(parent.states for parent in parents)), definition.rows(number), strict=True):
            start = f"({', '.join(states)})" if parents else "table"
            lines.append(f"  {start} {', '.join(naming.number_texts(row))};")
        lines.append("}")
    return "\n".join([*lines, ""]).encode()


def read(content: bytes, memory_limit: int) -> Definition:
    text = assembly.without_comments(assembly.decoded(content), r"//.*|/\*[\s\S]*?(?:\*/|\Z)")
    written, variables, bodies = [], [], []
    for head, body, line in assembly.blocks(text):
        if declared := re.fullmatch(r"variable\s+(.+)", head):
            written.append(_variable(assembly.unquoted(declared[1]), body))
            note = re.search(rf'{naming.NOTE}\s*=\s*"([^"]*)"', body)
            variables.append(naming.restored(written[-1], note[1] if note else None))
        elif declared := re.fullmatch(r"probability\s*\((\s*[^\s,|].*)\)", head, re.DOTALL):
            bodies.append((_words(declared[1]) or [""], _PROPERTY.sub("", body) if "property" in body else body))
        elif not head.startswith("network"):
            raise ModelError(f"line {line} has {head[-40:]!r} where a variable or a probability should begin")
    ids, states = [node.name for node in written], {node.name: numbered(node.states) for node in written}
    # A default row can stand for any number of others, so the graph is checked before a table is filled.
    graph = assembly.assembled(ids, variables, [Family(names[0], names[1:], np.empty(0)) for names, _ in bodies])
    core.Shape(graph.variables.names, graph.variables.sizes, graph.parents, memory_limit)
    return assembly.assembled(ids, variables, [_family(names[0], names[1:], body, states) for names, body in bodies])


def _words(text: str) -> list[str]:
    """Commas separate the names if there are any, so that a name can hold a space."""
    if '"' in text or "," not in text or "|" in text:
        return [assembly.unquoted(word) for word in _WORD.findall(text)]
    return [word.strip() for word in text.split(",")]


def _variable(name: str, body: str) -> Variable:
    if not (declared := _TYPE.search(body)):
        raise ModelError(f"{name!r} has no line such as 'type discrete [ 2 ] {{ yes, no }};'")
    if str(len(states := _words(declared[2]))) != declared[1]:
        raise ModelError(f"{name!r} declares {declared[1]} states and lists {len(states)}")
    return Variable(name, tuple(states))


def _family(node: str, parents: list[str], body: str, states: Mapping[str, Mapping[str, int]]) -> Family:
    size, axes = len(states[node]), [states[parent] for parent in parents]
    table = np.full((prod(map(len, axes)), size), np.nan)
    words: list[str] = []
    rows, default = [], None
    # Rows are nearly always labelled in this way, which spares taking the label apart.
    usual = numbered(map(", ".join, product(*axes))) if body.count(";") == len(table) and _are_plain(axes) else {}
    for statement in filter(str.strip, body.split(";")):
        if not (entry := _ENTRY.fullmatch(statement)):
            raise ModelError(f"the table of {node!r} has {statement.strip()[:40]!r} where a row should be")
        values = entry[3].replace(",", " ").split()
        if len(values) != (needed := table.size if entry[2] == "table" else size):
            raise ModelError(f"a line of the table of {node!r} has {len(values)} numbers, and needs {needed}")
        if entry[2] == "table":
            # Here alone, the node itself varies slowest.
            table[:] = assembly.numbers(values, node).reshape(size, -1).T
        elif entry[2] == "default":
            default = assembly.numbers(values, node)
        else:
            if (row := usual.get(entry[1])) is None:
                row = _row(node, [entry[1].strip()] if len(axes) == 1 else _words(entry[1]), axes)
            rows.append(row)
            words += values
    if len(set(rows)) < len(rows):
        raise ModelError(f"the table of {node!r} has the same row twice")
    table[rows] = assembly.numbers(words, node).reshape(-1, size)
    if (missing := np.isnan(table[:, 0])).any():
        if default is None:
            raise ModelError(f"the table of {node!r} lacks {missing.sum()} of its {len(table)} rows")
        table[missing] = default
    return Family(node, parents, table.ravel())


def _are_plain(axes: list[Mapping[str, int]]) -> bool:
    return bool(axes) and not any("," in state for axis in axes for state in axis)


def _row(node: str, names: list[str], axes: list[Mapping[str, int]]) -> int:
    if len(names) != len(axes):
        raise ModelError(f"a row of the table of {node!r} names {len(names)} states for {len(axes)} parents")
    row = 0
    for name, axis in zip(names, axes, strict=True):
        state = axis[name] if name in axis else look_up(f"state of a parent of {node!r}", assembly.unquoted(name), axis)
        row = row * len(axis) + state
    return row
