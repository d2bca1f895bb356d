"""Events in cases: bringing the rows of a case together, and selecting cases and events."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._core.logs import MAX_ACTIVITIES, case_of_event, coded, order_rows
from procmine._core.variants import Variants, count_variants
from procmine.errors import LimitError
from procmine.logs.frames import STEP_ROWS, distinct_names, filtered, gathered, rows_of, stacked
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
        """Cases in order of first appearance, each sorted by time with ties in the order of the rows.

        The columns are taken out of `rows` one by one, so that the table is never held twice.
        """
        names, codes = coded(rows.drop_in_place("case"))
        order, offsets = order_rows(codes, _sort_keys(rows))
        if not _ascends(order):
            rows = pl.DataFrame([gathered(rows.drop_in_place(name), order) for name in rows.columns])
        return cls.from_offsets(rows, names.alias("case").to_frame(), offsets)

    @classmethod
    def from_offsets(cls, events: pl.DataFrame, cases: pl.DataFrame, offsets: NDArray[np.int64]) -> Self:
        """From events that have no column of their case."""
        names = gathered(cases["case"], case_of_event(offsets))
        return cls(pl.DataFrame([names, *events.get_columns()]), cases, offsets)

    @classmethod
    def joined(cls, groups: Sequence[Self]) -> Self:
        if len(groups) == 1:
            return groups[0]
        offsets = np.cumsum(np.concatenate([[0], *(np.diff(group.offsets) for group in groups)]))
        events = stacked([group.events for group in groups])
        return cls(roles_first(events), stacked([group.cases for group in groups]), offsets)

    @property
    def case_of_event(self) -> NDArray[np.uint32]:
        return case_of_event(self.offsets)

    def selected(self, cases: NDArray[np.bool_] | None, events: NDArray[np.bool_] | None) -> Self:
        """Only these cases, and of them only these events. None stands for all."""
        sizes = self.offsets[1:] - self.offsets[:-1]
        kept = np.ones(len(self.events), bool) if cases is None else cases.repeat(sizes)
        if events is not None:
            kept &= events
            sizes = per_case(kept, self.offsets)
        offsets = np.append(0, sizes if cases is None else sizes[cases]).cumsum()
        return type(self)(
            filtered(self.events, kept), self.cases if cases is None else filtered(self.cases, cases), offsets
        )

    def with_case_columns(self, declared: dict[str, str] | None) -> Self:
        """Move the columns that describe a case to its row: those declared, or else those with a case prefix."""
        if declared is None:
            prefixes = {name: CASE_PREFIX.match(name) for name in self.events.columns}
            declared = {name: name[prefix.end() :] for name, prefix in prefixes.items() if prefix}
        if not declared:
            return self
        case_of_row = self.case_of_event
        moved = {}
        for name in filter(self.events.columns.__contains__, declared):
            column = self.events[name]
            rows = self.offsets[:-1].astype(np.uint32)
            if column.has_nulls():
                filled = rows_of(column.is_not_null().to_numpy())
                rows = filled.take(filled.searchsorted(rows), mode="clip") if len(filled) else rows
                is_absent = case_of_row[rows] != np.arange(len(rows))
                rows[is_absent] = self.offsets[:-1][is_absent]
            values = gathered(column, rows)
            agrees = column.eq_missing(gathered(values, case_of_row))
            if (agrees | column.is_null() if column.has_nulls() else agrees).all():
                moved[name] = values
        names = distinct_names([declared[name] for name in moved], RESERVED)
        cases = self.cases.hstack([values.alias(name) for values, name in zip(moved.values(), names, strict=True)])
        events = pl.DataFrame([column for column in self.events if column.name not in moved])
        return type(self)(events, cases, self.offsets)

    def repeated_names(self) -> int:
        """The cases that share their name with an earlier one."""
        return len(self.cases) - len(coded(self.cases["case"])[0])

    def is_in_time_order(self) -> bool:
        return _ascends(order_rows(self.case_of_event, _sort_keys(self.events))[0])

    def flat(self) -> tuple[pl.DataFrame, dict[str, str]]:
        """The events with the attributes of their case, and the plain names of the columns that were added."""
        plain = self.cases.columns[1:]
        names = distinct_names([f"case:{name}" for name in plain], [*RESERVED, *self.events.columns])
        renamed, case_of_row = dict(zip(names, plain, strict=True)), self.case_of_event
        added = [gathered(self.cases[old], case_of_row).alias(new) for new, old in renamed.items()]
        return self.events.hstack(added), renamed

    def variants(self) -> tuple[Variants, NDArray[np.uint32]]:
        """The counted variants, and the variant of each case."""
        names, codes = coded(self.events["activity"])
        if len(names) > MAX_ACTIVITIES:
            raise LimitError(
                f"the log has more than the limit of {MAX_ACTIVITIES:,} distinct activities; "
                f"check that the right column is the {option('activity')}"
            )
        return count_variants(names.to_list(), codes, self.offsets.view(np.uint64))


def _ascends(rows: NDArray[np.uint32]) -> bool:
    return bool(np.all(rows[1:] > rows[:-1]))


def per_case(flags: NDArray[np.bool_], offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    """How many events of each case are flagged."""
    before = np.zeros(len(flags) + 1, np.uint32)
    for start in range(0, len(flags), STEP_ROWS):
        step = before[start + 1 : start + 1 + STEP_ROWS]
        flags[start : start + STEP_ROWS].cumsum(dtype=np.uint32, out=step)
        step += before[start]
    return np.diff(before.take(offsets)).astype(np.int64)


def _sort_keys(events: pl.DataFrame) -> pl.Series:
    """The time of each event or, for one that has only begun, its start."""
    times = events["timestamp"]
    if times.has_nulls() and "start_timestamp" in events.columns:
        return times.fill_null(events["start_timestamp"].cast(times.dtype))
    return times


def roles_first(events: pl.DataFrame) -> pl.DataFrame:
    roles = [role for role in XES_KEYS if role in events.columns]
    names = roles + [name for name in events.columns if name not in roles]
    return events if names == events.columns else pl.DataFrame([events[name] for name in names])
