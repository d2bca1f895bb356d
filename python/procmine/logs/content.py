"""What a log holds, and the part of it that a filter leaves."""

from dataclasses import dataclass
from itertools import compress
from typing import Any, Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._core.logs import coded, statistic
from procmine._core.variants import Variants
from procmine._forking import require_threads
from procmine.errors import NoEventsError
from procmine.logs.cases import Cases
from procmine.logs.frames import STEP_ROWS

Mask: TypeAlias = NDArray[np.bool_]


@dataclass(frozen=True)
class _Selection:
    """Some cases of `whole`, with the events of some activities. None stands for all."""

    whole: Cases
    cases: NDArray[np.intp] | None = None
    activities: frozenset[str] | None = None

    def copied(self) -> Cases:
        cases = events = None
        if self.cases is not None:
            cases = np.zeros(len(self.whole.cases), bool)
            cases[self.cases] = True
        if self.activities is not None:
            names, codes = coded(self.whole.events["activity"])
            is_kept = np.array([name in self.activities for name in names.to_list()], bool)
            starts = range(0, len(codes) + 1, STEP_ROWS)
            events = np.concatenate([is_kept.take(codes[start : start + STEP_ROWS]) for start in starts])
        return self.whole.selected(cases, events)


class Content:
    """Counted variants and, unless the log was streamed, its events.

    Most work needs only the variants, so the events that a filter leaves are not copied until they are asked for.
    """

    def __init__(self, variants: Variants, events: tuple[NDArray[np.uint32], _Selection] | None = None) -> None:
        self.variants = variants
        self._events = events

    @classmethod
    def of_cases(cls, cases: Cases) -> Self:
        variants, variant_of_case = cases.variants()
        return cls(variants, (variant_of_case, _Selection(cases)))

    def __getstate__(self) -> dict[str, Any]:
        if self.has_events:
            require_threads()
            _ = self.cases
        return vars(self)

    @property
    def has_events(self) -> bool:
        return self._events is not None

    @property
    def has_starts(self) -> bool:
        return self._events is not None and "start_timestamp" in self._events[1].whole.events.columns

    @property
    def _held(self) -> tuple[NDArray[np.uint32], _Selection]:
        if self._events is None:
            raise NoEventsError(
                "this log holds only counted variants, because it was streamed or made from variants; "
                "read the events themselves, without streaming, to use times, attributes or the names of cases"
            )
        return self._events

    @property
    def variant_of_case(self) -> NDArray[np.uint32]:
        return self._held[0]

    @property
    def cases(self) -> Cases:
        variant_of_case, selection = self._held
        if selection.cases is not None or selection.activities is not None:
            require_threads()
            selection = _Selection(selection.copied())
            self._events = variant_of_case, selection
        return selection.whole

    def statistic(self, kind: str, *, timed: bool) -> pl.DataFrame:
        """A table of statistics, from the variants alone or also from the times of the events."""
        require_threads()
        if not timed:
            return statistic(kind, self.variants)
        events = self.cases.events
        starts = events["start_timestamp"] if self.has_starts else None
        return statistic(kind, self.variants, (self.variant_of_case, events["timestamp"], starts))

    def with_cases(self, kept: Mask) -> Self:
        variant_of_case, selection = self._held
        (rows,) = kept.nonzero()
        variant_of_case = variant_of_case.take(rows)
        counts = np.bincount(variant_of_case, minlength=len(self.variants)).astype(np.uint64)
        variants, position = self.variants.recounted(counts)
        rows = rows if selection.cases is None else selection.cases.take(rows)
        return type(self)(
            variants, (position.take(variant_of_case), _Selection(selection.whole, rows, selection.activities))
        )

    def with_variants(self, kept: Mask) -> Self:
        if self.has_events:
            return self.with_cases(kept.take(self.variant_of_case))
        return type(self)(self.variants.recounted(self.variants.counts() * kept)[0])

    def with_activities(self, kept: Mask) -> Self:
        """Only the events of these activities. The cases that this leaves empty are dropped, but no others."""
        names = frozenset(compress(self.variants.activities, kept))
        stays = self.variants.containing(kept) | (np.diff(self.variants.offsets()) == 0)
        fewer = self if stays.all() else self.with_variants(stays)
        variants, position = fewer.variants.projected(np.array([a in names for a in fewer.variants.activities], bool))
        if not self.has_events:
            return type(self)(variants)
        variant_of_case, selection = fewer._held
        return type(self)(
            variants, (position.take(variant_of_case), _Selection(selection.whole, selection.cases, names))
        )
