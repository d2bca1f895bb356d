"""CSV and its kin."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._core.logs import Table, TableColumn, TableReader
from procmine.errors import LimitError, LogError
from procmine.logs.account import Account
from procmine.logs.attributes import holds_names
from procmine.logs.formats.header import SEARCHED_ROWS, column_names, find_header
from procmine.logs.options import ReadOptions
from procmine.logs.parts import Part, bad_row, table_roles
from procmine.logs.roles import SAMPLED_VALUES, Roles

_SEPARATORS = ",;\t|"
_SPACES = " \t\xa0"
# In a file that procmine wrote, a number or a date is never in quotes. Other programs quote everything.
_OWN_HEADER = b"case,activity,timestamp,"
_SAMPLE_BYTES = 1 << 17


@dataclass(frozen=True)
class _Layout:
    separator: str
    header: list[str]
    header_row: int
    written_header: bytes
    length: int
    """The bytes up to the end of the header."""


@dataclass(frozen=True)
class _Place:
    numbers: NDArray[np.uint64]

    def __call__(self, row: int) -> str:
        return f"row {self.numbers[row]}"


def read_parts(text: Iterator[bytes], source: str, found: dict[str, str], options: ReadOptions) -> Iterator[Part]:
    first = next(text)
    layout = _find_layout(first, options)
    names, roles = column_names(layout.header), None
    kind = {} if "file" in found else {"file": "CSV", "separator": repr(layout.separator)}
    for table in _tables(chain([first[layout.length :]], text), layout, options.stream):
        account = Account([source], kind | found | {"header row": str(layout.header_row)})
        titled = zip(names, table.columns, layout.header, strict=True)
        columns = {name: column for name, column, title in titled if title or column.words(1)}
        roles = roles or table_roles(_sample(columns), options)
        if table.first_ragged and not options.skip_bad_rows:
            number, row = table.first_ragged
            raise bad_row(f"row {number}", f"does not have the header's {len(names)} fields", row)
        account.left_out.update(
            {"rows that do not match the header": table.ragged, "repeats of the header": table.repeats}
        )
        account.remarks["rows with spaces around a field, which were removed"] += table.trimmed
        rows = pl.DataFrame(dict(_series(columns, roles, layout, account, options)))
        yield Part(rows, roles, _Place(table.numbers), account)


def _tables(blocks: Iterator[bytes], layout: _Layout, in_parts: bool) -> Iterator[Table]:
    reader = TableReader(ord(layout.separator), len(layout.header), layout.written_header, layout.header_row + 1)
    block: bytes | None = next(blocks)
    while block is not None:
        current, block = block, next(blocks, None)
        reader.feed(current, block is None)
        if in_parts or block is None:
            yield reader.take()


def _sample(columns: dict[str, TableColumn]) -> pl.DataFrame:
    """The first values of each column, which need not be from the same rows."""
    padding = [None] * SAMPLED_VALUES
    values = {name: [*column.words(SAMPLED_VALUES), *padding][:SAMPLED_VALUES] for name, column in columns.items()}
    return pl.DataFrame(values, dict.fromkeys(columns, pl.String))


def _series(
    columns: dict[str, TableColumn], roles: Roles | None, layout: _Layout, account: Account, options: ReadOptions
) -> Iterator[tuple[str, pl.Series]]:
    """Attributes get their types here, while each value is held only once. So do times that leave no doubt."""
    playing = set(columns) if roles is None else {name for names in roles.filled().values() for name in names}
    times = [roles.timestamp, roles.start_timestamp] if roles and not options.timestamp_format else []
    for name, column in columns.items():
        if name in playing:
            values = column.take("iso dates" if (name,) in times else "text")
            if values.dtype == pl.Datetime:
                account.format["dates"] = "year-first"
            yield name, values
        elif not options.stream:
            is_text = holds_names(name) or (column.has_quotes and layout.written_header.startswith(_OWN_HEADER))
            yield name, column.take("text" if is_text else "any")


def _find_layout(text: bytes, options: ReadOptions) -> _Layout:
    lines = text[:_SAMPLE_BYTES].splitlines(keepends=True)
    declared = re.match(rb'"?sep=([\t -!#-~])', lines[0], re.IGNORECASE)
    present = [separator for separator in _SEPARATORS if text.find(ord(separator), 0, _SAMPLE_BYTES) >= 0]
    layouts = []
    for separator in options.separator or (declared[1].decode() if declared else present or ","):
        decoded = (line.decode(errors="replace") for line in lines)
        reader = csv.reader(decoded, delimiter=separator, skipinitialspace=separator != " ")
        rows = [(row, reader.line_num) for row in islice(reader, SEARCHED_ROWS)]
        score, position = find_header([row for row, _ in rows], options)
        (row, end), start = rows[position], rows[position - 1][1] if position else 0
        written = b"".join(lines[start:end]).rstrip(b"\r\n")
        header = [
            cell if b'"%s"' % cell.encode().replace(b'"', b'""') in written else cell.strip(_SPACES) for cell in row
        ]
        layouts.append((score, _Layout(separator, header, position + 1, written, sum(map(len, lines[:end])))))
    layout = max(layouts, key=lambda pair: pair[0])[1]
    if layout.length == _SAMPLE_BYTES:
        raise LimitError(f"no header ends within the limit of the first {_SAMPLE_BYTES:,} bytes")
    if not any(layout.header):
        raise LogError(f"there is no header in the first {SEARCHED_ROWS} rows")
    return layout
