"""Frames of polars, pandas or Arrow."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

import polars as pl

from procmine.errors import OptionError
from procmine.logs.account import Account
from procmine.logs.formats.zones import allowing_offsets, without_offsets
from procmine.logs.frames import distinct_names
from procmine.logs.options import ReadOptions
from procmine.logs.parts import BATCH_ROWS, Part, table_roles
from procmine.logs.roles import Roles


@dataclass(frozen=True)
class RowPlace:
    rows_before: int

    def __call__(self, row: int) -> str:
        return f"row {self.rows_before + row + 1}"


def is_frame(source: object) -> bool:
    return isinstance(source, pl.LazyFrame) or hasattr(source, "__arrow_c_stream__")


def as_polars(frame: Any) -> pl.DataFrame | pl.LazyFrame:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return frame
    if not type(frame).__module__.startswith("pandas"):
        with allowing_offsets(str(getattr(frame, "schema", ""))):
            return without_offsets(pl.DataFrame(frame))
    if frame.ndim == 1:
        raise OptionError("a log is read from a whole pandas frame, not from one column")
    if frame.index.dtype.kind == "M" and frame.index.name is None:
        frame = frame.rename_axis("index")
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    names = distinct_names(map(str, frame.columns))
    return pl.DataFrame({name: _from_pandas(frame.iloc[:, position]) for position, name in enumerate(names)})


def _from_pandas(column: Any) -> pl.Series:
    if column.dtype == "category" and column.cat.categories.inferred_type != "string":
        column = column.astype(object).infer_objects()
    with suppress(ValueError, TypeError, OverflowError, ImportError, NotImplementedError, pl.exceptions.PolarsError):
        # polars knows no zone for an offset such as +05:30.
        is_zoned = column.dtype.kind == "M" and column.dt.tz is not None
        converted = pl.Series(pl.from_pandas(column.dt.tz_convert("UTC") if is_zoned else column))
        # Arrow turns a UUID into bytes and, after a first date, cuts the time of day off every datetime.
        is_changed = converted.dtype in (pl.Date, pl.Binary) and any(
            isinstance(value, datetime | UUID) for value in column.dropna()
        )
        if not (is_changed or isinstance(converted.dtype, pl.BaseExtension)):
            return converted
    # Objects of several types, such as numbers among text, or of a type that polars lacks.
    values = zip(column, column.isna(), strict=True)
    return pl.Series([None if gap else str(value) for value, gap in values], dtype=pl.String)


def frame_parts(
    frame: pl.DataFrame | pl.LazyFrame, source: str, kind: str, options: ReadOptions, rows_before: int = 0
) -> Iterator[Part]:
    names = frame.collect_schema().names()
    if (distinct := distinct_names(names)) != names:
        frame = frame.rename(dict(zip(names, distinct, strict=True)))
    frame = frame if options.stream else _collected(frame)
    roles = table_roles(_collected(frame.head(1000)), options)
    for rows in _batches(frame, roles, options):
        yield Part(rows, roles, RowPlace(rows_before), Account([source], {"file": kind}))
        rows_before += len(rows)


def _collected(frame: pl.DataFrame | pl.LazyFrame) -> pl.DataFrame:
    return frame if isinstance(frame, pl.DataFrame) else frame.collect()


def _batches(frame: pl.DataFrame | pl.LazyFrame, roles: Roles | None, options: ReadOptions) -> Iterator[pl.DataFrame]:
    if not options.stream:
        return iter([_collected(frame)])
    if isinstance(frame, pl.DataFrame):
        return frame.iter_slices(BATCH_ROWS)
    if roles:
        positions = {frame.collect_schema().names().index(name) for names in roles.filled().values() for name in names}
        frame = frame.select(pl.nth(sorted(positions)))
    return frame.collect_batches(chunk_size=BATCH_ROWS)
