"""CSV and its kin."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, compress, islice

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._core.logs import TidyRows, tidy_rows
from procmine.errors import LimitError, LogError
from procmine.logs.account import Account
from procmine.logs.formats.header import SEARCHED_ROWS, TRIMMED_ROWS, column_names, data_rows, find_header
from procmine.logs.formats.unpacking import ahead, wrong_encoding
from procmine.logs.options import ReadOptions
from procmine.logs.parts import Part, bad_row, table_roles
from procmine.logs.spreadsheet import without_apostrophe

_SEPARATORS = ",;\t|"
# In a file that procmine wrote, a number or a date is never in quotes. Other programs quote everything.
_OWN_HEADER = "case,activity,timestamp,"
_SAMPLE_BYTES = 1 << 17


@dataclass(frozen=True)
class _Layout:
    separator: str
    header: list[str]
    header_line: int
    lines: int
    """The lines up to the end of the header."""
    length: int
    quotes_mean_text: bool


def read_parts(text: Iterator[bytes], source: str, found: dict[str, str], options: ReadOptions) -> Iterator[Part]:
    first = next(text)
    layout = _find_layout(first, options)
    found |= {"file": "CSV", "separator": repr(layout.separator), "header row": str(layout.header_line)}
    names, roles = column_names(layout.header), None
    for regular, tidy in ahead(_tidied(chain([first[layout.length :]], text), layout)):
        account = Account([source], dict(found))
        rows = _parsed(regular, names, layout.separator)
        rows = pl.DataFrame(list(map(without_apostrophe, rows))) if b"'" in regular else rows
        rows, kept = data_rows(rows, layout.header, account)
        roles = roles or table_roles(rows, options)
        for line, row in () if options.skip_bad_rows else tidy.ragged:
            raise bad_row(f"row {line}", f"does not have the header's {len(names)} fields", row)
        account.left_out["rows that do not match the header"] += len(tidy.ragged)
        account.remarks[TRIMMED_ROWS] += tidy.trimmed
        text_columns = frozenset(compress(names, tidy.quoted) if layout.quotes_mean_text else ())
        yield Part(rows, roles, _Place(tidy.lines if kept is None else tidy.lines[kept]), account, text_columns)


def _tidied(blocks: Iterator[bytes], layout: _Layout) -> Iterator[tuple[bytes, TidyRows]]:
    """Runs of whole rows as regular CSV, each below a header of plain names."""
    # Without a header, polars would take a row that starts like packed data for that.
    header = layout.separator.join(_plain_names(len(layout.header))).encode() + b"\n"
    pending, line = b"", layout.lines + 1
    block: bytes | None = next(blocks)
    while block is not None:
        pending, block = pending + block, next(blocks, None)
        tidy = tidy_rows(pending, ord(layout.separator), len(layout.header), line, block is None)
        yield header + (memoryview(pending)[: tidy.consumed] if tidy.rewritten is None else tidy.rewritten), tidy
        pending, line = pending[tidy.consumed :], tidy.next_line


def _plain_names(width: int) -> list[str]:
    return [f"c{position}" for position in range(width)]


@dataclass(frozen=True)
class _Place:
    lines: NDArray[np.uint64]

    def __call__(self, row: int) -> str:
        return f"row {self.lines[row]}"


def _parsed(regular: bytes, names: list[str], separator: str) -> pl.DataFrame:
    schema = dict.fromkeys(_plain_names(len(names)), pl.String)
    try:
        rows = pl.read_csv(regular, separator=separator, schema=schema, null_values=[""])
    except pl.exceptions.ComputeError as error:
        if "utf" in str(error).lower():
            raise wrong_encoding("utf-8") from error
        raise
    rows.columns = names
    return rows


def _find_layout(text: bytes, options: ReadOptions) -> _Layout:
    lines = text[:_SAMPLE_BYTES].splitlines(keepends=True)
    decoded = [line.decode(errors="replace") for line in lines]
    declared = re.match(r'"?sep=(.)', decoded[0], re.IGNORECASE)
    separators = options.separator or (declared[1] if declared and declared[1].isascii() else _SEPARATORS)
    layouts = []
    for separator in separators:
        reader = csv.reader(decoded, delimiter=separator, skipinitialspace=separator != " ")
        rows = [(row, reader.line_num) for row in islice(reader, SEARCHED_ROWS)]
        score, position = find_header([row for row, _ in rows], options)
        (row, end), start = rows[position], rows[position - 1][1] if position else 0
        written = "".join(decoded[start:end])
        header = [cell if '"' + cell.replace('"', '""') + '"' in written else cell.strip() for cell in row]
        length = sum(map(len, lines[:end]))
        layouts.append((score, _Layout(separator, header, start + 1, end, length, written.startswith(_OWN_HEADER))))
    layout = max(layouts, key=lambda pair: pair[0])[1]
    if layout.length == _SAMPLE_BYTES:
        raise LimitError(f"no header ends within the limit of the first {_SAMPLE_BYTES:,} bytes")
    if not any(layout.header):
        raise LogError("the file is empty")
    return layout
