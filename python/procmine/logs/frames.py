"""Small operations on polars columns that several steps share."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine.errors import LimitError

UTC_MICROS = pl.Datetime("us", "UTC")
UTC_NANOS = pl.Datetime("ns", "UTC")
NO_TIME = -(2**63)
MAX_CELLS_PER_VALUE = 200
_ALWAYS_ALLOWED_CELLS = 20_000_000
# polars finishes an operation before it answers Ctrl-C, so long ones are done in steps.
_STEP_ROWS = 1_000_000


def packed(text: pl.Series) -> tuple[bytes, NDArray[np.uint32]]:
    """A column of text as the core takes it: the values end to end, and their lengths."""
    pieces = (text.slice(start, _STEP_ROWS) for start in range(0, len(text), _STEP_ROWS))
    joined = b"".join(piece.str.join("").cast(pl.Binary).item() for piece in pieces)
    return joined, filled_array(text.str.len_bytes(), 0)


def filled_array(numbers: pl.Series, filler: int) -> NDArray[Any]:
    return (numbers.fill_null(filler) if numbers.has_nulls() else numbers).to_numpy()


def unpacked(text: bytes, lengths: NDArray[np.uint32]) -> pl.Series:
    """The reverse of `packed`, without a Python string for each value."""
    column, start = pl.Series(dtype=pl.String), 0
    for row in range(0, len(lengths), _STEP_ROWS):
        step = lengths[row : row + _STEP_ROWS]
        ends = np.cumsum(step, dtype=np.int64)
        joined = pl.DataFrame({"text": [text[start : start + ends[-1]]]})
        values = pl.first().bin.slice(pl.Series(ends - step), pl.Series(step))
        column.append(joined.select(values).to_series().cast(pl.String))
        start += ends[-1]
    return column


def reordered(rows: pl.DataFrame, order: NDArray[np.uint32]) -> pl.DataFrame:
    if len(order) <= _STEP_ROWS:
        return rows.rechunk()[pl.Series(order)]
    steps = [pl.Series(order[start : start + _STEP_ROWS]) for start in range(0, len(order), _STEP_ROWS)]
    return pl.DataFrame([pl.concat([column[step] for step in steps]) for column in map(pl.Series.rechunk, rows)])


def as_text(column: pl.Series) -> pl.Series:
    """A column as a person would write it: 7.0, which is how pandas holds 7 beside a gap, is "7"."""
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype == pl.Binary:
        # Some programs write text to Parquet without saying so.
        with suppress(pl.exceptions.PolarsError):
            return column.cast(pl.String)
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Duration, pl.Binary):
        return pl.Series(column.name, [None if value is None else str(value) for value in column.to_list()], pl.String)
    return column.cast(pl.String)


def with_nulls(column: pl.Series, missing: pl.Series | NDArray[np.bool_]) -> pl.Series:
    return column.clone().scatter(np.flatnonzero(missing), None) if missing.any() else column


def fits_nanoseconds(times: pl.Series) -> bool:
    return not (times.dt.epoch("us").abs() >= 2**63 // 1000).any()


def common_type(columns: Sequence[pl.Series]) -> list[pl.Series]:
    """The columns in one type that loses nothing: the finest time, a float for mixed numbers, or else text."""
    if len(columns) == 1:
        return list(columns)
    filled = [column for column in columns if column.null_count() < len(column)] or columns[:1]
    types = {column.dtype for column in filled}
    target: Any
    if len(types) == 1:
        (target,) = types
    elif types <= {UTC_MICROS, UTC_NANOS}:
        target = UTC_NANOS if all(map(fits_nanoseconds, filled)) else UTC_MICROS
    elif all(dtype.is_numeric() for dtype in types):
        target = pl.Int64 if all(dtype.is_integer() for dtype in types) else pl.Float64
    else:
        return [as_text(column) for column in columns]
    return [column.cast(target) for column in columns]


def stacked(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """The frames below each other, with the columns of all."""
    if all(frame.schema == frames[0].schema for frame in frames[1:]):
        return pl.concat(frames)
    names = dict.fromkeys(name for frame in frames for name in frame.columns)
    columns = [[frame.get_column(name, default=nulls(name, len(frame))) for frame in frames] for name in names]
    return pl.DataFrame([pl.concat(common_type(pieces)) for pieces in columns])


def nulls(name: str, length: int, dtype: Any = pl.String) -> pl.Series:
    return pl.Series(name, [None], dtype).new_from_index(0, length)


def spread(values: pl.Series, codes: NDArray[np.uint32]) -> pl.Series:
    """The value that each code stands for, counting from one, and null for zero."""
    # Gathering from one chunk is several times as fast as from two.
    return pl.Series(values.name, [None], values.dtype).append(values).rechunk()[pl.Series(codes)]


def lists(items: pl.Series, starts: NDArray[np.integer], lengths: NDArray[np.integer]) -> pl.Series:
    """A column of lists, each a run of `items`."""
    spans = pl.DataFrame({"start": starts, "length": lengths})
    return spans.select(pl.lit(items.implode()).first().list.slice("start", "length")).to_series()


def distinct_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """The names, with " (2)" and so on after any that is taken, repeated, or a pattern to polars."""
    used, result = set(taken), []
    for name in names:
        free, number = name, 1
        while free in used or free == "*" or (free.startswith("^") and free.endswith("$")):
            number += 1
            free = f"{name} ({number})"
        used.add(free)
        result.append(free)
    return result


def check_cells(cells: int, values: int, remedy: str) -> None:
    """Refuse a table that is nearly all gaps, which would take far more memory than its file is long."""
    if cells > max(_ALWAYS_ALLOWED_CELLS, MAX_CELLS_PER_VALUE * values):
        raise LimitError(
            f"as a table it passes the limit of {MAX_CELLS_PER_VALUE} empty cells for each value; {remedy}"
        )


def listing(names: Iterable[object], most: int = 30) -> str:
    """Names for a message."""
    quoted = [repr(shortened(str(name))) for name in names]
    return ", ".join(quoted[:most]) + f" and {len(quoted) - most:,} more" * (len(quoted) > most)


def shortened(text: str, most: int = 120) -> str:
    return text if len(text) <= most else text[:most] + "…"
