"""Streaming on Dask, with the code that streams on one machine.

One task reads each piece of the log and deals its rows into buckets by case, one task counts each bucket, and the
tallies are merged. No task changes its input, so Dask can run any of them again when a worker is lost.
"""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import polars as pl

from procmine.errors import LimitError, LogError, OptionError
from procmine.logs import opening, sources, streaming
from procmine.logs.cleaning import time_columns
from procmine.logs.formats import columnar, parquet
from procmine.logs.options import ReadOptions
from procmine.logs.parts import Part
from procmine.logs.streaming import Tally
from procmine.logs.times import own_format, settle_format

PIECE_ROWS = 4_000_000
_BUCKET_BYTES = 1 << 24
_MERGED_AT_ONCE = 16
_CONNECT_SECONDS = 10
# More than the seconds in twelve days, during which day and month can be taken for each other.
_ENOUGH_DATES = 2_000_000


@dataclass(frozen=True)
class _Place:
    """The name that the user knows a piece by, and its rows if it is part of a Parquet file."""

    source: str
    rows: range | None = None


def count_variants(source: Any, options: ReadOptions, client: Any, passed_over: list[str]) -> Tally:
    try:
        import distributed
        from dask.delayed import delayed
    except ImportError as error:
        raise OptionError("reading on a cluster needs Dask: pip install 'procmine[dask]'") from error
    if not isinstance(client, str | distributed.Client | None):
        raise OptionError(f"client must be a Dask client or the address of a scheduler, not {type(client).__name__}")
    pieces = list(_pieces(source, passed_over))
    connect: Any = distributed.Client
    try:
        connection = connect(client, timeout=_CONNECT_SECONDS) if isinstance(client, str) else nullcontext(client)
    except (OSError, ValueError) as error:
        raise OptionError(f"cannot reach a Dask scheduler at {client!r}: {error}") from error
    with connection as scheduler:
        try:
            return _run(delayed, pieces, options, scheduler)
        except distributed.KilledWorker as error:
            raise LimitError("workers keep dying on one piece of the log; give them more memory") from error


def _pieces(source: Any, passed_over: list[str]) -> Iterator[tuple[Any, _Place]]:
    if hasattr(source, "to_delayed"):
        yield from zip(source.to_delayed(), (_Place(f"partition {number}") for number in count()), strict=False)
        return
    for item in sources.expand(source, passed_over):
        if not isinstance(item, Path):
            yield item, _Place("the frame")
            continue
        with sources.naming(str(item)):
            ranges = parquet.row_ranges(item.resolve(), PIECE_ROWS) if opening.is_parquet(item) else [None]
        yield from ((item.resolve(), _Place(str(item), rows)) for rows in ranges)


def _run(delayed: Any, pieces: list[tuple[Any, _Place]], options: ReadOptions, scheduler: Any) -> Tally:
    def columns_of_dates() -> Iterator[tuple[str, pl.Series]]:
        for item, place in pieces:
            columns = delayed(_unsettled_dates)(item, place, options).compute(scheduler=scheduler)
            if columns is None:
                return
            yield from columns

    format = options.timestamp_format or settle_format(columns_of_dates())
    size = sum(path.stat().st_size for path in {item for item, _ in pieces if isinstance(item, Path)})
    buckets = min(max(len(pieces), size // _BUCKET_BYTES), streaming.BUCKETS)
    dealt = [list(delayed(_deal, nout=1 + buckets)(*piece, format, options, buckets)) for piece in pieces]
    tallies, *by_bucket = map(list, zip(*dealt, strict=True))
    tallies += [delayed(_count)(bucket, options) for bucket in by_bucket]
    while len(tallies) > 1:
        starts = range(0, len(tallies), _MERGED_AT_ONCE)
        tallies = [delayed(_merge)(tallies[start : start + _MERGED_AT_ONCE]) for start in starts]
    tally: Tally = tallies[0].compute(scheduler=scheduler)
    return tally


def _parts(item: Any, place: _Place, options: ReadOptions) -> Iterator[Part]:
    with sources.naming(place.source):
        if not isinstance(item, Path):
            if not columnar.is_frame(item):
                raise LogError(f"a Dask collection must consist of frames, not of {type(item).__name__}")
            yield from columnar.frame_parts(columnar.as_polars(item), place.source, "frame", options)
        elif place.rows:
            yield from parquet.read_parts(item, place.source, options, place.rows)
        else:
            yield from opening.read_parts(item, options, name=place.source)


def _unsettled_dates(item: Any, place: _Place, options: ReadOptions) -> list[tuple[str, pl.Series]] | None:
    """The first distinct dates of a piece, or None if they speak for themselves."""
    seen: list[tuple[str, pl.Series]] = []
    for part in _parts(item, place, options):
        unsettled = [(name, column) for name, column in time_columns([part]) if not own_format(column)]
        if len(part.rows) and not unsettled and not seen:
            return None
        seen += [(name, column.unique(maintain_order=True)) for name, column in unsettled]
        if sum(len(column) for _, column in seen) > _ENOUGH_DATES:
            break
    return seen


def _deal(item: Any, place: _Place, format: str, options: ReadOptions, buckets: int) -> tuple[Any, ...]:
    tally = Tally()
    rounds = list(streaming.deal(_parts(item, place, options), lambda: format, options, tally, buckets))
    return tally, *([pieces[bucket] for pieces in rounds] for bucket in range(buckets))


def _count(bucket: list[list[bytes]], options: ReadOptions) -> Tally:
    return streaming.count_buckets([[piece for pieces in bucket for piece in pieces]], options)


def _merge(tallies: list[Tally]) -> Tally:
    merged = Tally()
    for tally in tallies:
        merged.add(tally)
    return merged
