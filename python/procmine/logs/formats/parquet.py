"""Parquet. A log is written as a plain table of events, with a note in the file's metadata.

The note says which columns describe the case. If a plain table would lose something (an empty case, two cases of one
name, an order against the times), it also names a column that numbers the cases, and the order of the rows is kept.
"""

import base64
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from procmine.errors import LogError
from procmine.logs.account import Account
from procmine.logs.cases import Cases
from procmine.logs.formats.columnar import RowPlace, frame_parts
from procmine.logs.formats.zones import allowing_offsets, without_offsets
from procmine.logs.frames import distinct_names, rows_of, taken, with_nulls
from procmine.logs.options import ReadOptions
from procmine.logs.parts import BATCH_ROWS, Part
from procmine.logs.roles import find_roles

METADATA_KEY = "procmine"
FORMAT_VERSION = 1
_ROLE_OF_OPTION = {"start_timestamp": "start_timestamp", "lifecycle_column": "lifecycle"}


@dataclass(frozen=True)
class _Note:
    version: int
    case_columns: dict[str, str]
    case_number: str | None
    log_attributes: dict[str, str]


def table_of(log: Cases, log_attributes: dict[str, str]) -> tuple[pl.DataFrame, dict[str, str]]:
    """The rows and the metadata of a log's file."""
    sizes, number = np.diff(log.offsets), None
    if not sizes.all():
        # A row with no activity stands for an empty case.
        offsets = np.concatenate([[0], np.cumsum(np.maximum(sizes, 1))])
        is_event = np.repeat(sizes > 0, np.diff(offsets))
        events = log.events[with_nulls(pl.Series(np.cumsum(is_event) - 1).cast(pl.UInt32, strict=False), ~is_event)]
        log = Cases.from_offsets(events.drop("case"), log.cases, offsets)
    table, case_columns = log.flat()
    if not (sizes.all() and not log.repeated_names() and log.is_in_time_order()):
        (number,) = distinct_names(["case_number"], table.columns)
        table = table.hstack([pl.Series(number, log.case_of_event)])
    note = _Note(FORMAT_VERSION, case_columns, number, log_attributes)
    return table, {METADATA_KEY: json.dumps(asdict(note))}


@contextmanager
def _scanned(file: Path | bytes) -> Iterator[tuple[pl.LazyFrame, _Note | None]]:
    metadata = pl.read_parquet_metadata(BytesIO(file) if isinstance(file, bytes) else file)
    schema = b""
    with suppress(ValueError):
        schema = base64.b64decode(metadata.get("ARROW:schema", ""))
    with allowing_offsets(schema.decode("latin-1")):
        yield (
            without_offsets(pl.scan_parquet(file, glob=False, hive_partitioning=False)),
            _note(metadata.get(METADATA_KEY)),
        )


def _note(text: str | None) -> _Note | None:
    try:
        fields = {} if text is None else json.loads(text)
        if fields and fields["version"] != FORMAT_VERSION:
            raise LogError(
                f"it has format version {fields['version']}, but this procmine reads {FORMAT_VERSION}; upgrade it"
            )
        return _Note(**fields) if fields else None
    except (json.JSONDecodeError, KeyError, TypeError) as error:
        raise LogError("the note that procmine left in the file is damaged; save the log again") from error


def row_ranges(path: Path, size: int) -> list[range | None]:
    """Runs of rows that can be read apart from each other. None stands for the whole file."""
    with _scanned(path) as (frame, note):
        if note and note.case_number:
            return [None]
        return [range(start, start + size) for start in range(0, frame.select(pl.len()).collect().item() or 1, size)]


def read_parts(file: Path | bytes, source: str, options: ReadOptions, rows: range | None = None) -> Iterator[Part]:
    with _scanned(file) as (frame, note):
        yield from _parts(
            frame if rows is None else frame.slice(rows.start, len(rows)),
            note,
            source,
            options,
            rows.start if rows else 0,
        )


def _parts(
    frame: pl.LazyFrame, note: _Note | None, source: str, options: ReadOptions, rows_before: int
) -> Iterator[Part]:
    if note:
        # An attribute that happens to have a role's usual name stays an attribute.
        names = frame.collect_schema().names()
        absent: dict[str, Any] = {name: () for name, role in _ROLE_OF_OPTION.items() if role not in names}
        options = replace(options, **{name: none for name, none in absent.items() if getattr(options, name) is None})
    if note and note.case_number and options.case in (None, ("case",)):
        yield from _numbered_parts(frame, note, source, options)
        return
    for part in frame_parts(frame, source, "Parquet", options, rows_before):
        yield replace(part, case_columns=note.case_columns, log_attributes=note.log_attributes) if note else part


def _numbered_parts(frame: pl.LazyFrame, note: _Note, source: str, options: ReadOptions) -> Iterator[Part]:
    roles = replace(find_roles(frame.head(1000).collect(), options), case=())
    rows_before, number = 0, str(note.case_number)
    for rows in _whole_cases(frame, number) if options.stream else [frame.collect()]:
        starts = rows_of(np.diff(rows[number].cast(pl.Int64).to_numpy(), prepend=-1) != 0)
        firsts = taken(rows, starts)
        cases = pl.DataFrame(
            [firsts["case"], *(firsts[name].alias(plain) for name, plain in note.case_columns.items())]
        )
        events = rows_of(rows["activity"].is_not_null().to_numpy())
        kept = [name for name in rows.columns if name not in ("case", number, *note.case_columns)]
        part = Part(
            taken(rows.select(kept), events), roles, RowPlace(rows_before), Account([source], {"file": "Parquet"})
        )
        offsets = np.append(events.searchsorted(starts), len(events))
        yield replace(part, cases=cases, offsets=offsets, log_attributes=note.log_attributes)
        rows_before += len(rows)


def _whole_cases(frame: pl.LazyFrame, number: str) -> Iterator[pl.DataFrame]:
    rest = frame.clear().collect()
    for batch in frame.collect_batches(chunk_size=BATCH_ROWS):
        rows = pl.concat([rest, batch])
        whole = rows[number].search_sorted(rows[number][-1], "left")
        yield rows[:whole]
        rest = rows[whole:]
    yield rest
