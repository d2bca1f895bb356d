"""From parts to counted variants, without holding every event.

The rows of a case may lie anywhere in a table, so they are dealt into buckets by the name of their case and set
aside in a temporary file. Then a few buckets at a time are sorted and counted.
"""

import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from procmine._core.logs import case_buckets
from procmine._core.variants import Variants
from procmine._files import file_errors
from procmine.logs import counted, remarks
from procmine.logs.account import Account
from procmine.logs.cases import Cases
from procmine.logs.cleaning import clean
from procmine.logs.frames import stacked, taken
from procmine.logs.lifecycle import completions, has_complete
from procmine.logs.options import ReadOptions
from procmine.logs.parts import Part

HELD_ROWS = 2_000_000
BUCKETS = 256
_SPOOLED_BYTES = 1 << 26


@dataclass
class Tally:
    """The variants of some whole cases. Until a `complete` event is seen, it is open whether all events count."""

    account: Account = field(default_factory=Account)
    has_complete: bool = False
    of_all_events: list[Variants] = field(default_factory=list)
    of_completions: list[Variants] = field(default_factory=list)
    lifecycle_account: Account = field(default_factory=Account)

    def count(self, log: Cases, options: ReadOptions) -> None:
        remarks.on_cases(log, self.account)
        fewer = log
        if options.lifecycle == "complete":
            self.has_complete = self.has_complete or has_complete(log)
            fewer = completions(log, self.lifecycle_account, is_part=True)
        variants = fewer.variants()[0]
        self._take([variants if fewer is log or self.has_complete else log.variants()[0]], [variants])

    def count_rows(self, pieces: list[pl.DataFrame], options: ReadOptions) -> None:
        rows = stacked(pieces)
        remarks.on_overlap(rows, rows.drop_in_place("file"), self.account)
        self.count(Cases.from_table(rows), options)

    def add(self, other: "Tally") -> None:
        self.account._add(other.account)
        self.lifecycle_account._add(other.lifecycle_account)
        self.has_complete |= other.has_complete
        self._take(other.of_all_events, other.of_completions)

    def _take(self, of_all_events: list[Variants], of_completions: list[Variants]) -> None:
        self.of_all_events = [] if self.has_complete else _compacted(self.of_all_events + of_all_events)
        self.of_completions = _compacted(self.of_completions + of_completions)

    def result(self) -> tuple[Variants, Account]:
        if self.has_complete:
            self.account._add(self.lifecycle_account)
        return counted.merged(self.of_completions if self.has_complete else self.of_all_events), self.account


def _compacted(pending: list[Variants]) -> list[Variants]:
    """Merge only once the newer ones outweigh the first, so that each variant is merged a few times at most."""
    return [counted.merged(pending)] if pending[1:] and sum(map(len, pending[1:])) >= len(pending[0]) else pending


def _loose_rows(
    parts: Iterable[Part], format: Callable[[], str], options: ReadOptions, tally: Tally
) -> Iterator[pl.DataFrame]:
    """Count the parts whose cases are whole, and yield the typed rows of the others."""
    for part in parts:
        if part.roles is None:
            variants = counted.from_table(part, options)
            tally._take([variants], [variants])
        elif isinstance(events := clean(part, format, options), Cases):
            tally.count(events, options)
        else:
            yield events.with_columns(file=pl.lit(zlib.crc32(part.source.encode(errors="replace")), pl.UInt32))
        tally.account._add(part.account)


def deal(
    parts: Iterable[Part], format: Callable[[], str], options: ReadOptions, tally: Tally, buckets: int
) -> Iterator[list[bytes]]:
    """Count what can be counted at once. Yield the other rows in rounds, each packed by bucket and in their order."""
    held: list[pl.DataFrame] = []
    for rows in _loose_rows(parts, format, options, tally):
        held.append(rows)
        if sum(map(len, held)) >= HELD_ROWS:
            yield _dealt(stacked(held), buckets)
            held = []
    if sum(map(len, held)):
        yield _dealt(stacked(held), buckets)


def _dealt(rows: pl.DataFrame, buckets: int) -> list[bytes]:
    bucket_of_row = case_buckets(rows["case"], buckets).astype(np.uint16)
    rows = taken(rows, np.argsort(bucket_of_row, kind="stable").astype(np.uint32))
    sizes = np.bincount(bucket_of_row, minlength=buckets)
    return [
        rows.slice(end - size, size).write_ipc_stream(None, compression="lz4").getvalue() if size else b""
        for size, end in zip(sizes.tolist(), np.cumsum(sizes).tolist(), strict=True)
    ]


def count_buckets(buckets: Iterable[Iterable[bytes]], options: ReadOptions) -> Tally:
    """The tally of whole buckets, each given as its pieces from every round."""
    tally, held = Tally(), list[pl.DataFrame]()
    for pieces in buckets:
        held += [pl.read_ipc_stream(piece) for piece in pieces if piece]
        if sum(map(len, held)) >= HELD_ROWS // 4:
            tally.count_rows(held, options)
            held = []
    if held:
        tally.count_rows(held, options)
    return tally


def stream(parts: Iterable[Part], format: Callable[[], str], options: ReadOptions) -> Tally:
    tally = Tally()
    spans: list[list[tuple[int, int]]] = [[] for _ in range(BUCKETS)]
    with (
        file_errors("write temporary data in", tempfile.gettempdir()),
        tempfile.SpooledTemporaryFile(_SPOOLED_BYTES) as file,
    ):
        for pieces in deal(parts, format, options, tally, BUCKETS):
            for of_bucket, piece in zip(spans, pieces, strict=True):
                of_bucket.append((file.tell(), file.write(piece)))

        def read(span: tuple[int, int]) -> bytes:
            file.seek(span[0])
            return file.read(span[1])

        tally.add(count_buckets((map(read, of_bucket) for of_bucket in spans), options))
    return tally
