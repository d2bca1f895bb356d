"""CSV and its kin."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._core.logs import tidy_rows
from procmine.errors import LimitError, LogError
from procmine.logs.account import Account
from procmine.logs.formats.header import SEARCHED_ROWS, column_names, data_rows, find_header
from procmine.logs.formats.unpacking import wrong_encoding
from procmine.logs.options import ReadOptions
from procmine.logs.parts import Part, bad_row, table_roles

_SEPARATORS = ",;\t|"
_SAMPLE_BYTES = 1 << 17


@dataclass(frozen=True)
class _Layout:
    separator: str
    header: list[str]
    header_line: int
    lines: int
    """The lines up to the end of the header."""
    length: int


def read_parts(text: Iterator[bytes], source: str, found: dict[str, str], options: ReadOptions) -> Iterator[Part]:
    first = next(text)
    layout = _find_layout(first, options)
    found |= {"file": "CSV", "separator": repr(layout.separator), "header row": str(layout.header_line)}
    schema = dict.fromkeys(column_names(layout.header), pl.String)
    roles, pending, line = None, b"", layout.lines + 1
    blocks = chain([first[layout.length :]], text)
    block: bytes | None = next(blocks)
    while block is not None:
        pending, block = pending + block, next(blocks, None)
        tidy, used, lines, line, ragged, trimmed = tidy_rows(
            pending, ord(layout.separator), len(schema), line, block is None
        )
        regular, pending = pending[:used] if tidy is None else tidy, pending[used:]
        account = Account([source], dict(found))
        rows, kept = data_rows(_parsed(regular, schema, layout.separator), layout.header, account)
        roles = roles or table_roles(rows, options)
        if ragged and not options.skip_bad_rows:
            raise bad_row(f"row {ragged[0][0]}", f"does not have the header's {len(schema)} fields", ragged[0][1])
        account.left_out["rows that do not match the header"] += len(ragged)
        account.remarks["rows with spaces around a field, which were removed"] += trimmed
        yield Part(rows, roles, _Place(lines if kept is None else lines[kept.to_numpy()]), account, is_untyped=True)


@dataclass(frozen=True)
class _Place:
    lines: NDArray[np.uint64]

    def __call__(self, row: int) -> str:
        return f"row {self.lines[row]}"


def _parsed(regular: bytes, schema: dict[str, type[pl.String]], separator: str) -> pl.DataFrame:
    if not regular:
        return pl.DataFrame(schema=schema)
    # Plain names, because polars takes some for patterns; a header, because it sniffs the first bytes for packing.
    plain = {f"c{position}": pl.String for position in range(len(schema))}
    try:
        text = f"{separator.join(plain)}\n".encode() + regular
        rows = pl.read_csv(text, separator=separator, schema=plain, null_values=[""])
    except pl.exceptions.ComputeError as error:
        if "utf" in str(error).lower():
            raise wrong_encoding("utf-8") from error
        raise
    rows.columns = list(schema)
    return rows


def _find_layout(text: bytes, options: ReadOptions) -> _Layout:
    lines = text[:_SAMPLE_BYTES].splitlines(keepends=True)
    decoded = [line.decode(errors="replace").replace("\0", "\ufffd") for line in lines]
    declared = re.match(r'"?sep=(.)', decoded[0], re.IGNORECASE)
    separators = options.separator or (declared[1] if declared and declared[1].isascii() else _SEPARATORS)
    layouts = []
    for separator in separators:
        reader = csv.reader(decoded, delimiter=separator, skipinitialspace=separator != " ")
        rows = [(row, reader.line_num) for row in islice(reader, SEARCHED_ROWS)]
        score, position = find_header([row for row, _ in rows], options)
        (row, end), start = rows[position], rows[position - 1][1] if position else 0
        written = "".join(decoded[start:end])
        header = [cell if f'"{cell.replace(chr(34), 2 * chr(34))}"' in written else cell.strip() for cell in row]
        layouts.append((score, _Layout(separator, header, start + 1, end, sum(map(len, lines[:end])))))
    layout = max(layouts, key=lambda pair: pair[0])[1]
    if layout.length == _SAMPLE_BYTES:
        raise LimitError(f"no header ends within the limit of the first {_SAMPLE_BYTES:,} bytes")
    if not any(layout.header):
        raise LogError("the file is empty")
    return layout
