"""Events in cases: bringing the rows of a case together, and selecting cases and events."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._core.logs import MAX_ACTIVITIES, number_texts, order_rows
from procmine._core.variants import Variants, count_variants
from procmine.errors import LimitError
from procmine.logs.forking import require_threads
from procmine.logs.frames import NO_TIME, distinct_names, filled_array, packed, reordered, stacked
from procmine.logs.options import option
from procmine.logs.roles import CASE_PREFIX, RESERVED, XES_KEYS


@dataclass(frozen=True)
class Cases:
    """Case i is row i of `cases`, and its events are the rows `offsets[i]:offsets[i + 1]` of `events`."""

    events: pl.DataFrame
    cases: pl.DataFrame
    offsets: NDArray[np.int64]

    @classmethod
    def from_table(cls, rows: pl.DataFrame) -> Self:
        """Cases in order of first appearance, each sorted by time with ties in the order of the rows."""
        names, codes = coded(rows["case"])
        order, offsets = order_rows(codes, sort_keys(rows))
        events = rows if _ascends(order) else reordered(rows, order)
        return cls(events, names.to_frame(), offsets)

    @classmethod
    def from_grouped(cls, events: pl.DataFrame, cases: pl.DataFrame, case_of_event: NDArray[np.uint32]) -> Self:
        offsets = np.searchsorted(case_of_event, np.arange(len(cases) + 1, dtype=np.uint32))
        return cls(pl.DataFrame([cases["case"].gather(case_of_event), *events]), cases, offsets)

    @classmethod
    def joined(cls, groups: Sequence[Self]) -> Self:
        if len(groups) == 1:
            return groups[0]
        offsets = np.cumsum(np.concatenate([[0], *(np.diff(group.offsets) for group in groups)]))
        events = stacked([group.events for group in groups])
        return cls(roles_first(events), stacked([group.cases for group in groups]), offsets)

    @property
    def case_of_event(self) -> NDArray[np.uint32]:
        return np.repeat(np.arange(len(self.cases), dtype=np.uint32), np.diff(self.offsets))

    def with_events(self, kept: NDArray[np.bool_]) -> Self:
        """Only these events. Every case stays, even if empty."""
        require_threads()
        return type(self)(self.events.filter(kept), self.cases, np.searchsorted(np.flatnonzero(kept), self.offsets))

    def with_cases(self, kept: NDArray[np.bool_]) -> Self:
        require_threads()
        sizes = np.diff(self.offsets)
        offsets = np.concatenate([[0], np.cumsum(sizes[kept])])
        return type(self)(self.events.filter(np.repeat(kept, sizes)), self.cases.filter(kept), offsets)

    def with_case_columns(self, declared: dict[str, str] | None) -> Self:
        """Move the columns that describe a case to its row: those declared, or else those with a case prefix."""
        if declared is None:
            prefixes = {name: CASE_PREFIX.match(name) for name in self.events.columns}
            declared = {name: name[prefix.end() :] for name, prefix in prefixes.items() if prefix}
        if not declared:
            return self
        case_of_event = self.case_of_event
        moved = {}
        for name in filter(self.events.columns.__contains__, declared):
            column = self.events[name]
            rows = self.offsets[:-1].copy()
            if column.has_nulls():
                filled = np.flatnonzero(column.is_not_null())
                rows[case_of_event[filled]] = filled
            values = column.gather(rows)
            if (column.is_null() | column.eq_missing(values.gather(case_of_event))).all():
                moved[name] = values
        names = distinct_names([declared[name] for name in moved], RESERVED)
        cases = self.cases.hstack([values.alias(name) for values, name in zip(moved.values(), names, strict=True)])
        events = self.events.select([name for name in self.events.columns if name not in moved])
        return type(self)(events, cases, self.offsets)

    def is_in_time_order(self) -> bool:
        return _ascends(order_rows(self.case_of_event, sort_keys(self.events))[0])

    def flat(self) -> tuple[pl.DataFrame, dict[str, str]]:
        """The events with the attributes of their case, and the plain names of the columns that were added."""
        plain = self.cases.columns[1:]
        names = distinct_names([f"case:{name}" for name in plain], [*RESERVED, *self.events.columns])
        added = [self.cases[old].gather(self.case_of_event).alias(new) for new, old in zip(names, plain, strict=True)]
        return self.events.hstack(added), dict(zip(names, plain, strict=True))

    def variants(self) -> tuple[Variants, NDArray[np.uint32]]:
        """The counted variants, and the variant of each case."""
        require_threads()
        names, codes = coded(self.events["activity"])
        if len(names) > MAX_ACTIVITIES:
            raise LimitError(
                f"the log has more than the limit of {MAX_ACTIVITIES:,} distinct activities; "
                f"check that the right column is the {option('activity')}"
            )
        return count_variants(names.to_list(), codes, self.offsets.astype(np.uint64))


def _ascends(rows: NDArray[np.uint32]) -> bool:
    return bool(np.all(rows[1:] > rows[:-1]))


def coded(text: pl.Series) -> tuple[pl.Series, NDArray[np.uint32]]:
    """The distinct values in order of first appearance, and the position of each value among them."""
    codes, firsts = number_texts(*packed(text))
    return text[firsts], codes


def sort_keys(events: pl.DataFrame) -> NDArray[np.int64]:
    """The time of each event or, for one that has only begun, its start."""
    times = events["timestamp"]
    if times.has_nulls() and "start_timestamp" in events.columns:
        times = times.fill_null(events["start_timestamp"].cast(times.dtype))
    return filled_array(times.to_physical(), NO_TIME)


def roles_first(events: pl.DataFrame) -> pl.DataFrame:
    roles = [role for role in XES_KEYS if role in events.columns]
    names = roles + [name for name in events.columns if name not in roles]
    return events if names == events.columns else events.select(names)
