"""CSV that is inert in a spreadsheet: text that could be taken for a formula gets a leading apostrophe."""

from collections.abc import Container

import polars as pl

from procmine._core.logs import csv_lines
from procmine.logs.frames import UTC_MICROS, UTC_NANOS, as_text


def csv_bytes(frame: pl.DataFrame) -> bytes:
    """`frame` as UTF-8 CSV that no spreadsheet evaluates. Lists are joined by ", " and durations become seconds."""
    return csv_header(frame) + csv_rows(frame)


def csv_header(frame: pl.DataFrame) -> bytes:
    return csv_lines([(pl.Series([name], dtype=pl.String), True, False) for name in frame.columns])


def csv_rows(frame: pl.DataFrame, always_quoted: Container[str] = ()) -> bytes:
    return csv_lines([(*_writable(column), column.name in always_quoted) for column in frame])


def _writable(column: pl.Series) -> tuple[pl.Series, bool]:
    """The column as text or instants in UTC, and whether it is text that needs care."""
    dtype = column.dtype
    if dtype in (UTC_MICROS, UTC_NANOS):
        return column, False
    if isinstance(dtype, pl.Datetime):
        return column.dt.to_string("%Y-%m-%dT%H:%M:%S%.f" + ("%:z" if dtype.time_zone else "")), False
    if dtype == pl.Duration:
        column = column.dt.total_seconds(fractional=True)
    if dtype.is_numeric() or dtype in (pl.Duration, pl.Boolean):
        return column.cast(pl.String), False
    if isinstance(dtype, pl.List) and not dtype.inner.is_nested():
        column = column.cast(pl.List(pl.String)).list.join(", ")
    return as_text(column), True
