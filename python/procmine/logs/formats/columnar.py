"""Parquet files, and frames of polars, pandas or Arrow."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from procmine.errors import LogError
from procmine.logs.account import Account
from procmine.logs.frames import distinct_names, rebuilt
from procmine.logs.options import ReadOptions
from procmine.logs.parts import BATCH_ROWS, Part, table_roles
from procmine.logs.roles import Roles

METADATA_KEY = "procmine"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class _Place:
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
    if not options.stream:
        frame = frame.lazy().collect()
    roles = table_roles(frame.lazy().head(1000).collect(), options)
    for rows in _batches(frame, roles, options):
        yield Part(rows, roles, _Place(rows_before), Account([source], {"file": kind}))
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


def scan(file: Path | bytes) -> pl.LazyFrame:
    return pl.scan_parquet(file, glob=False, hive_partitioning=False)


def own_layout(file: Path | bytes) -> dict[str, Any] | None:
    """What procmine noted in a file that it wrote."""
    import io

    text = pl.read_parquet_metadata(io.BytesIO(file) if isinstance(file, bytes) else file).get(METADATA_KEY)
    if text is None:
        return None
    try:
        layout: dict[str, Any] = json.loads(text)
        version = layout["version"]
    except (ValueError, KeyError, TypeError) as error:
        raise LogError("the note that procmine left in the file is damaged; save the log again") from error
    if version != FORMAT_VERSION:
        raise LogError(f"it has format version {version}, but this procmine reads version {FORMAT_VERSION}; upgrade it")
    return layout


def parquet_parts(file: Path | bytes, source: str, options: ReadOptions, rows: range | None = None) -> Iterator[Part]:
    frame, layout = scan(file), own_layout(file)
    frame = frame if rows is None else frame.slice(rows.start, len(rows))
    if layout is None or "case_columns" not in layout:
        yield from frame_parts(frame, source, "Parquet", options, rows.start if rows else 0)
        return
    names = frame.collect_schema().names()
    own = {"case": "case", "activity": "activity", "timestamp": "timestamp", "start_timestamp": "start_timestamp"}
    unsaid = {
        name: (column,) * (column in names)
        for name, column in (own | {"lifecycle_column": "lifecycle"}).items()
        if getattr(options, name) is None
    }
    settled = replace(options, **unsaid)  # type: ignore[arg-type]
    if layout["case_number"] is None or options.case is not None:
        parts = frame_parts(frame, source, "Parquet", settled, rows.start if rows else 0)
    else:
        parts = _numbered_parts(frame, layout["case_number"], source, settled)
    for part in parts:
        yield (
            replace(part, case_columns=layout["case_columns"], log_attributes=layout["log_attributes"])
            if part.cases is None
            else _with_case_columns(part, layout)
        )


def _numbered_parts(frame: pl.LazyFrame, number: str, source: str, options: ReadOptions) -> Iterator[Part]:
    """The parts of a file whose cases are numbered and in order. A row with no activity stands for an empty case."""
    roles = table_roles(frame.head(1000).collect(), options)
    assert roles is not None
    batches = frame.collect_batches(chunk_size=BATCH_ROWS) if options.stream else iter([frame.collect()])
    pending, rows_before = next(batches, None), 0
    while pending is not None:
        rows, pending = pending, next(batches, None)
        if pending is not None:
            whole = rows[number].search_sorted(rows[number][-1])
            rows, pending = rows[:whole], pl.concat([rows[whole:], pending])
        case_of_row = rows[number].rle_id().to_numpy()
        cases = rows[np.flatnonzero(np.diff(case_of_row, prepend=-1))]
        is_event = rows["activity"].is_not_null()
        events = rebuilt(rows.filter(is_event), [name for name in rows.columns if name not in ("case", number)])
        account = Account([source], {"file": "Parquet"})
        yield Part(events, replace(roles, case=()), _Place(rows_before), account, False, cases, case_of_row[is_event])
        rows_before += len(rows)


def _with_case_columns(part: Part, layout: dict[str, Any]) -> Part:
    assert part.cases is not None
    described = layout["case_columns"]
    cases = pl.DataFrame([part.cases["case"], *(part.cases[name].alias(short) for name, short in described.items())])
    rows = rebuilt(part.rows, [name for name in part.rows.columns if name not in described])
    return replace(part, rows=rows, cases=cases, log_attributes=layout["log_attributes"])
