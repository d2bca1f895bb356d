"""SamIam's case file: unquoted CSV with one column a node, and N/A for what is unobserved."""

import csv
import os

import numpy as np
import polars as pl

from procmine._core import probability as core
from procmine._files import StrPath, as_path, read_bytes
from procmine._forking import require_threads
from procmine.errors import LogError

from ..inputs import numbered
from ..variables import UNOBSERVED, Codes, Variable, Variables
from . import decoded

_MISSING = "N/A"


def case_file(variables: Variables, cells: Codes) -> bytes:
    require_threads()
    columns = [
        pl.Series(node.name, [*node.states, _MISSING]).gather(np.where(codes == UNOBSERVED, len(node.states), codes))
        for node, codes in zip(_stand_ins(variables), cells.T, strict=True)
    ]
    return pl.DataFrame(columns).write_csv(quote_style="never").encode()


def read_cases(path: StrPath) -> pl.DataFrame:
    """A .dat file as a table of text, with null for "N/A" and for an empty field."""

    def fault(cause: str) -> LogError:
        return LogError(f"cannot read {os.fspath(path)}: {cause}")

    if as_path(path).suffix.lower() != ".dat":
        raise fault("a table of cases is a .dat file; read an event log with read_log first")
    lines = decoded(read_bytes(path)).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    # SamIam writes commas, and a spreadsheet that saves its file again may not.
    separator = max(",;\t", key=next(filter(str.strip, lines), "").count)
    # Most cases equal an earlier one, so each distinct line is taken apart once.
    distinct = list(dict.fromkeys(lines))
    reader = csv.reader(distinct, delimiter=separator, skipinitialspace=True)
    rows: dict[str, list[str]] = {}
    try:
        for number, row in enumerate(reader):
            if reader.line_num > number + 1:
                raise fault(f"line {lines.index(distinct[number]) + 1} has a quotation mark that it does not close")
            if "".join(row).strip():
                rows[distinct[number]] = row
    except csv.Error as error:
        raise fault(f"line {lines.index(distinct[reader.line_num - 1]) + 1}: {error}") from error
    places = numbered(rows)
    if len(order := [places[line] for line in lines if line in places]) < 2:
        raise fault("it needs a line of node names and at least one case")
    width = len(next(iter(rows.values())))
    for line, row in rows.items():
        if len(row) != width:
            raise fault(f"line {lines.index(line) + 1} has {len(row)} values, and the first line names {width} nodes")
    columns = [column for column in zip(*rows.values(), strict=True) if any(column)]
    header = [column[0].strip() for column in columns]
    if not all(header) or len(set(header)) < len(header):
        raise fault("its first line must name each node once")
    table = pl.DataFrame([pl.Series(name, column, pl.String) for name, column in zip(header, columns, strict=True)])
    return table.select(pl.all().str.strip_chars().replace([_MISSING, ""], None))[order[1:]]


def with_real_names(table: pl.DataFrame, variables: Variables) -> pl.DataFrame:
    """Undo what `case_file` does to the names of nodes and states."""
    pairs = {node.name: (node, real) for node, real in zip(_stand_ins(variables), variables, strict=True)}
    columns = []
    for column in table:
        if column.name in pairs:
            node, real = pairs[column.name]
            column = column.replace(list(node.states), list(real.states)).alias(real.name)
        columns.append(column)
    return pl.DataFrame(columns)


def _stand_ins(variables: Variables) -> list[Variable]:
    """Each node as a .net file calls it and its states."""
    return [Variable(*fields) for fields in core.stand_ins(list(variables), variables.aliases)]
