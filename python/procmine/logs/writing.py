"""Saving a log, in the format of its file's suffix."""

import io
import json
from collections.abc import Iterator
from functools import partial
from itertools import chain

import numpy as np
import polars as pl

from procmine._core.logs import Gzip
from procmine._files import StrPath, as_path, replacing, write_bytes
from procmine._forking import require_threads
from procmine._text import listing
from procmine.errors import NoEventsError, OptionError
from procmine.logs.attributes import typed
from procmine.logs.cases import Cases
from procmine.logs.content import Content
from procmine.logs.formats import parquet, xes_writer
from procmine.logs.roles import RESERVED
from procmine.logs.spreadsheet import csv_bytes, csv_header, csv_rows
from procmine.logs.threads import ahead, aside

SUFFIXES = (".xes", ".xes.gz", ".csv", ".csv.gz", ".parquet")
_BLOCK_CELLS = 250_000
_FEW_EVENTS = 20_000


def suffix_of(path: StrPath) -> str:
    suffix = next(filter(as_path(path).name.lower().endswith, SUFFIXES), None)
    if suffix is None:
        raise OptionError(f"cannot tell a format from the name {as_path(path).name!r}; end it in {', '.join(SUFFIXES)}")
    return suffix


def save(log: Content, log_attributes: dict[str, str], path: StrPath) -> list[str]:
    """Write the file, and say what it could not hold."""
    require_threads()
    suffix = suffix_of(path)
    # On a small log, starting a thread would take longer than it saves.
    is_large = log.variants.events > _FEW_EVENTS
    if suffix == ".parquet":
        write_bytes(path, _parquet(log, log_attributes, is_large=is_large))
    else:
        blocks = _text(log, log_attributes, is_xes=suffix.startswith(".xes"))
        blocks = ahead(blocks) if is_large else blocks
        with replacing(path) as scratch, scratch.open("wb") as file:
            for block in map(Gzip().pack, chain(blocks, [None])) if suffix.endswith(".gz") else blocks:
                file.write(block)
    losses = _csv_losses(log.cases) if suffix.startswith(".csv") and log.has_events else []
    return [f"a CSV file cannot hold {loss}; XES and Parquet can" for loss in losses]


def _parquet(log: Content, log_attributes: dict[str, str], *, is_large: bool) -> bytes:
    table, metadata = (
        parquet.table_of(log.cases, log_attributes)
        if log.has_events
        else (log.statistic("variants", timed=False), None)
    )
    # In memory, because polars goes on writing after Ctrl-C, and its half-written file could be left behind.
    write = partial(table.write_parquet, buffer := io.BytesIO(), metadata=metadata)
    if is_large:
        aside(write, of_polars=True)
    else:
        write()
    return buffer.getvalue()


def _text(log: Content, log_attributes: dict[str, str], *, is_xes: bool) -> Iterator[bytes]:
    if log.has_events:
        return xes_writer.blocks(log.cases, log_attributes) if is_xes else _csv_blocks(log.cases.flat()[0])
    if is_xes:
        raise NoEventsError("this log holds only counted variants, so it can be saved as .csv or .parquet but not XES")
    table = log.statistic("variants", timed=False)
    traces = [json.dumps(trace, ensure_ascii=False) for trace in table["variant"].to_list()]
    return iter([csv_bytes(table.with_columns(variant=pl.Series(traces)))])


def _csv_blocks(table: pl.DataFrame) -> Iterator[bytes]:
    mistakable = {
        column.name for column in table if column.name not in RESERVED and typed(column).dtype != column.dtype
    }
    yield csv_header(table)
    yield from (csv_rows(rows, mistakable) for rows in table.iter_slices(_BLOCK_CELLS // table.width))


def _csv_losses(log: Cases) -> list[str]:
    empty = int((np.diff(log.offsets) == 0).sum())
    repeated = log.repeated_names()
    nested = [column.name for column in (*log.events, *log.cases) if column.dtype.is_nested()]
    losses = {
        f"empty cases, so {empty:,} were left out": empty,
        f"two cases of one name, so {repeated:,} will be merged with an earlier one when it is read": repeated,
        "an order that contradicts the times, so some events will move when it is read": not log.is_in_time_order(),
        f"lists, so {listing(nested)} became text": nested,
    }
    return [loss for loss, applies in losses.items() if applies]
