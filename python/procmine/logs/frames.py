"""Small operations on polars columns that several steps share."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._core.logs import gather
from procmine.errors import LimitError

UTC_MICROS = pl.Datetime("us", "UTC")
UTC_NANOS = pl.Datetime("ns", "UTC")
MAX_CELLS_PER_VALUE = 200
_ALWAYS_ALLOWED_CELLS = 20_000_000
# polars finishes an operation on a column before it answers Ctrl-C, so long ones are done in steps or by the core.
STEP_ROWS = 1_000_000
# Up to here, polars is done before the column has been handed to the core.
_FEW_ROWS = 50_000
_CORE_TYPES = (pl.String, UTC_MICROS, UTC_NANOS, pl.Int64, pl.Float64)


def in_steps(column: pl.Series, change: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """`change(column)`, where each value is changed by itself."""
    if len(column) <= STEP_ROWS:
        return change(column)
    return pl.concat([change(column.slice(start, STEP_ROWS)) for start in range(0, len(column), STEP_ROWS)])


def gathered(column: pl.Series, rows: NDArray[np.uint32]) -> pl.Series:
    if max(len(column), len(rows)) > _FEW_ROWS and column.dtype in _CORE_TYPES:
        return gather(column, rows).alias(column.name)
    return in_steps(pl.Series(rows), column.rechunk().__getitem__)


def taken(frame: pl.DataFrame, rows: NDArray[np.uint32]) -> pl.DataFrame:
    if len(frame) <= _FEW_ROWS:
        return frame[pl.Series(rows)]
    return pl.DataFrame([gathered(column, rows) for column in frame])


def filtered(frame: pl.DataFrame, kept: NDArray[np.bool_]) -> pl.DataFrame:
    if len(frame) <= _FEW_ROWS:
        flags = pl.Series(kept)
        return pl.DataFrame([column.filter(flags) for column in frame.get_columns()])
    steps = range(0, len(frame), STEP_ROWS)
    return pl.concat([frame.slice(start, STEP_ROWS).filter(kept[start : start + STEP_ROWS]) for start in steps])


def rows_of(kept: NDArray[np.bool_]) -> NDArray[np.uint32]:
    return kept.nonzero()[0].astype(np.uint32)


def as_text(column: pl.Series) -> pl.Series:
    """A column as a person would write it: 7.0, which is how pandas holds 7 beside a gap, is "7"."""
    return column if column.dtype == pl.String else in_steps(column, _as_text)


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype == pl.Time:
        return column.dt.to_string("%T%.f")  # a cast would drop the fraction of the second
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
