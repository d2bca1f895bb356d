"""Frames of polars, pandas or Arrow."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from procmine.logs.account import Account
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
        return pl.DataFrame(frame)
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    names = distinct_names(map(str, frame.columns))
    return pl.DataFrame({name: _from_pandas(frame.iloc[:, position]) for position, name in enumerate(names)})


def _from_pandas(column: Any) -> pl.Series:
    try:
        return pl.Series(pl.from_pandas(column))
    except (ValueError, TypeError, OverflowError, ImportError):
        # Objects of several types, such as numbers among text.
        missing = column.isna()
        return pl.Series(
            [None if gap else str(value) for value, gap in zip(column, missing, strict=True)], dtype=pl.String
        )


def frame_parts(
    frame: pl.DataFrame | pl.LazyFrame, source: str, kind: str, options: ReadOptions, rows_before: int = 0
) -> Iterator[Part]:
    names = frame.collect_schema().names()
    frame = frame.rename(dict(zip(names, distinct_names(names), strict=True)))
    if not options.stream:
        frame = frame.lazy().collect()
    roles = table_roles(frame.lazy().head(1000).collect(), options)
    for rows in _batches(frame, roles, options):
        yield Part(rows, roles, RowPlace(rows_before), Account([source], {"file": kind}))
        rows_before += len(rows)


def _batches(frame: pl.DataFrame | pl.LazyFrame, roles: Roles | None, options: ReadOptions) -> Iterator[pl.DataFrame]:
    if not options.stream:
        return iter([frame.lazy().collect()])
    if isinstance(frame, pl.DataFrame):
        return frame.iter_slices(BATCH_ROWS)
    if roles:
        positions = {frame.collect_schema().names().index(name) for names in roles.filled().values() for name in names}
        frame = frame.select(pl.nth(sorted(positions)))
    return frame.collect_batches(chunk_size=BATCH_ROWS)
