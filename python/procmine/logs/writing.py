"""Saving a log, in the format of its file's suffix."""

import gzip
import io
import json
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import polars as pl

from procmine._core.variants import Variants
from procmine._files import StrPath, replacing, write_bytes
from procmine.errors import NoEventsError, OptionError
from procmine.logs import counted
from procmine.logs.attributes import typed
from procmine.logs.cases import Cases
from procmine.logs.forking import require_threads
from procmine.logs.formats import parquet, xes_writer
from procmine.logs.formats.unpacking import ahead
from procmine.logs.frames import listing
from procmine.logs.roles import RESERVED
from procmine.logs.spreadsheet import csv_bytes, csv_header, csv_rows

SUFFIXES = (".xes", ".xes.gz", ".csv", ".csv.gz", ".parquet")
_BLOCK_ROWS = 100_000
_GZIP_LEVEL = 4


def suffix_of(path: StrPath) -> str:
    suffix = next(filter(Path(path).name.lower().endswith, SUFFIXES), None)
    if suffix is None:
        raise OptionError(f"cannot tell a format from the name {Path(path).name!r}; end it in {', '.join(SUFFIXES)}")
    return suffix


def save(log: Cases | Variants, log_attributes: dict[str, str], path: StrPath) -> list[str]:
    """Write the file, and say what it could not hold."""
    require_threads()
    suffix = suffix_of(path)
    if suffix == ".parquet":
        write_bytes(path, _parquet(log, log_attributes))
    else:
        with replacing(path) as scratch:
            _write(_text(log, log_attributes, is_xes=suffix.startswith(".xes")), scratch, packed=suffix.endswith(".gz"))
    losses = _csv_losses(log) if suffix.startswith(".csv") and isinstance(log, Cases) else []
    return [f"a CSV file cannot hold {loss}; XES and Parquet can" for loss in losses]


def _parquet(log: Cases | Variants, log_attributes: dict[str, str]) -> bytes:
    # In memory, because polars goes on writing after Ctrl-C, and its half-written file could be left behind.
    buffer = io.BytesIO()
    if isinstance(log, Cases):
        parquet.write(log, log_attributes, buffer)
    else:
        counted.to_table(log).write_parquet(buffer)
    return buffer.getvalue()


def _write(blocks: Iterator[bytes], path: Path, *, packed: bool) -> None:
    # With no name and no time in it, the same log gives the same bytes.
    with path.open("wb") as file, gzip.GzipFile("", "wb", _GZIP_LEVEL, file, 0) if packed else nullcontext(file) as out:
        out.writelines(ahead(blocks))


def _text(log: Cases | Variants, log_attributes: dict[str, str], *, is_xes: bool) -> Iterator[bytes]:
    if isinstance(log, Cases):
        return xes_writer.blocks(log, log_attributes) if is_xes else _csv_blocks(log.flat()[0])
    if is_xes:
        raise NoEventsError("this log holds only counted variants, so it can be saved as .csv or .parquet but not XES")
    table = counted.to_table(log)
    traces = [json.dumps(trace, ensure_ascii=False) for trace in table["variant"].to_list()]
    return iter([csv_bytes(table.with_columns(variant=pl.Series(traces)))])


def _csv_blocks(table: pl.DataFrame) -> Iterator[bytes]:
    mistakable = {
        column.name for column in table if column.name not in RESERVED and typed(column).dtype != column.dtype
    }
    yield csv_header(table)
    yield from (csv_rows(rows, mistakable) for rows in table.iter_slices(_BLOCK_ROWS))


def _csv_losses(log: Cases) -> list[str]:
    empty = int((np.diff(log.offsets) == 0).sum())
    repeated = len(log.cases) - log.cases["case"].n_unique()
    nested = [column.name for column in (*log.events, *log.cases) if column.dtype.is_nested()]
    losses = {
        f"empty cases, so {empty:,} were left out": empty,
        f"two cases of one name, so {repeated:,} will be merged with an earlier one when it is read": repeated,
        "an order that contradicts the times, so some events will move when it is read": not log.is_in_time_order(),
        f"lists, so {listing(nested)} became text": nested,
    }
    return [loss for loss, applies in losses.items() if applies]
