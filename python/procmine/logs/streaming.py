"""From parts to counted variants, without holding every event.

The rows of a case may lie anywhere in a table, so they are dealt into buckets by the name of their case and set
aside in a temporary file. Then a few buckets at a time are sorted and counted.
"""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from typing import IO

import numpy as np
import polars as pl

from procmine._core.logs import case_buckets
from procmine._core.variants import Variants
from procmine._files import file_errors
from procmine.logs import counted
from procmine.logs.account import Account
from procmine.logs.assembly import UNTIMED_ROWS
from procmine.logs.cases import Cases
from procmine.logs.cleaning import clean
from procmine.logs.frames import packed, stacked
from procmine.logs.lifecycle import completions, has_complete
from procmine.logs.options import ReadOptions
from procmine.logs.parts import Part

HELD_ROWS = 2_000_000
BUCKETS = 256


@dataclass
class Tally:
    """The variants of some whole cases. Until a `complete` event is seen, it is open whether all events count."""

    account: Account = field(default_factory=Account)
    has_complete: bool = False
    of_all_events: list[Variants] = field(default_factory=list)
    of_completions: list[Variants] = field(default_factory=list)
    lifecycle_account: Account = field(default_factory=Account)

    def count(self, log: Cases, options: ReadOptions) -> None:
        fewer = log
        if options.lifecycle == "complete":
            self.has_complete = self.has_complete or has_complete(log.events)
            fewer = completions(log, self.lifecycle_account, with_starts=False)
        variants = fewer.variants()[0]
        self._take([variants if fewer is log or self.has_complete else log.variants()[0]], [variants])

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


def loose_rows(parts: Iterable[Part], format: str, options: ReadOptions, tally: Tally) -> Iterator[pl.DataFrame]:
    """Count the parts whose cases are whole, and yield the typed rows of the others."""
    for part in parts:
        if part.roles is None:
            variants = counted.from_table(part, options)
            tally._take([variants], [variants])
        elif (events := clean(part, format, options)).cases is not None and events.case_of_event is not None:
            tally.count(Cases.from_grouped(events.frame, events.cases, events.case_of_event), options)
        else:
            part.account.remarks[UNTIMED_ROWS] += events.frame["timestamp"].null_count() * bool(part.roles.timestamp)
            yield events.frame
        tally.account._add(part.account)


def dealt(rows: pl.DataFrame, buckets: int) -> list[pl.DataFrame]:
    """The rows of each bucket, in their order."""
    bucket_of_row = case_buckets(*packed(rows["case"]), buckets).astype(np.uint16)
    rows = rows.rechunk()[np.argsort(bucket_of_row, kind="stable")]
    sizes = np.bincount(bucket_of_row, minlength=buckets)
    return [rows.slice(int(end - size), int(size)) for size, end in zip(sizes, np.cumsum(sizes), strict=True)]


def count_rows(pieces: Sequence[pl.DataFrame], options: ReadOptions) -> Tally:
    """The tally of rows that hold all of each of their cases."""
    tally = Tally()
    if pieces := [piece for piece in pieces if len(piece)]:
        tally.count(Cases.from_table(stacked(pieces)), options)
    return tally


def stream(parts: Iterable[Part], format: str, options: ReadOptions) -> Tally:
    tally, held = Tally(), list[pl.DataFrame]()
    with file_errors("write temporary data in", tempfile.gettempdir()), tempfile.TemporaryFile() as file:
        spill = _Spill(file)
        for rows in loose_rows(parts, format, options, tally):
            held.append(rows)
            if sum(map(len, held)) >= HELD_ROWS:
                spill.write(stacked(held))
                held = []
        if held and spill.rows.any():
            spill.write(stacked(held))
        for pieces in spill.read() if spill.rows.any() else [held]:
            tally.add(count_rows(pieces, options))
    return tally


class _Spill:
    """Rows set aside in a file, by bucket."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.spans: list[list[tuple[int, int]]] = [[] for _ in range(BUCKETS)]
        self.rows = np.zeros(BUCKETS, np.int64)

    def write(self, rows: pl.DataFrame) -> None:
        for bucket, piece in enumerate(dealt(rows, BUCKETS)):
            if len(piece):
                piece.write_ipc_stream(buffer := BytesIO(), compression="lz4")
                self.spans[bucket].append((self.file.tell(), self.file.write(buffer.getbuffer())))
                self.rows[bucket] += len(piece)

    def read(self) -> Iterator[list[pl.DataFrame]]:
        """The pieces of a few buckets at a time."""
        pieces = []
        for spans in self.spans:
            for start, length in spans:
                self.file.seek(start)
                pieces.append(pl.read_ipc_stream(self.file.read(length)))
            if sum(map(len, pieces)) >= HELD_ROWS // 4:
                yield pieces
                pieces = []
        yield pieces
