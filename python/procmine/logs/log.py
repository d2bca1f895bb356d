"""The event log."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._core.variants import Variants
from procmine._files import StrPath
from procmine._forking import require_threads
from procmine._text import shortened
from procmine.errors import LogError, LossWarning
from procmine.logs import counted, filters, splitting, writing
from procmine.logs.account import Account
from procmine.logs.cases import Cases
from procmine.logs.conditions import Instant, Span
from procmine.logs.content import Content
from procmine.logs.filters import Names


class EventLog:
    """Cases, each a sequence of events. Make one with `read_log` or `EventLog.from_variants`.

    A log never changes: filters and splits give new ones. One that was streamed or made from variants holds no events,
    and raises `NoEventsError` when asked for events, times or the names of cases.
    """

    account: Account
    """How the log was read and filtered."""
    attributes: dict[str, str]
    """The text attributes of the log as a whole, as an XES file gives them."""
    _content: Content

    @classmethod
    def from_variants(cls, variants: Mapping[Sequence[str], int]) -> Self:
        """A log of counted variants, such as `{("a", "b"): 3}`."""
        if not isinstance(variants, Mapping):
            raise LogError('variants are a dict of their cases, such as {("a", "b"): 3}; a Counter makes one of a list')
        for trace, count in variants.items():
            if (
                isinstance(trace, str)
                or not isinstance(trace, Sequence)
                or not all(isinstance(name, str) and name for name in trace)
            ):
                raise LogError(f'a variant is a tuple of names, such as ("a", "b"), not {shortened(repr(trace))}')
            if not isinstance(count, int | np.integer) or count < 1:
                raise LogError(f"a variant's cases are a whole number of at least 1, not {count!r}")
        if not variants:
            raise LogError("the log is empty: it has no variants")
        return cls._from_counted(counted.from_traces(list(variants), list(map(int, variants.values()))), Account())

    @classmethod
    def _of(cls, content: Content, account: Account, attributes: dict[str, str]) -> Self:
        log = cls()
        log._content, log.account, log.attributes = content, account, attributes
        return log

    @classmethod
    def _from_counted(cls, variants: Variants, account: Account) -> Self:
        return cls._of(Content(variants), account, {})

    @classmethod
    def _from_events(cls, events: pl.DataFrame, cases: pl.DataFrame, offsets: NDArray[np.integer]) -> Self:
        return cls._of(Content.of_cases(Cases(events, cases, offsets.astype(np.int64))), Account(), {})

    def __len__(self) -> int:
        """The number of cases."""
        return self._variants.cases

    def __repr__(self) -> str:
        return (
            f"<EventLog: {len(self):,} cases, {self.event_count:,} events, {len(self.activities):,} activities, "
            f"{len(self._variants):,} variants{'' if self.has_events else ' only'}>"
        )

    def _repr_html_(self) -> str:
        table = self.events if self.has_events else self.variants().with_columns(pl.col("variant").list.join(" → "))
        with pl.Config(tbl_rows=10, fmt_str_lengths=200):
            return f"<div><p>{repr(self).strip('<>')}</p>{table._repr_html_()}</div>"

    @property
    def event_count(self) -> int:
        """The number of events, which is known even if they are not held."""
        return self._variants.events

    @property
    def activities(self) -> list[str]:
        """The names of the activities, sorted."""
        return self._variants.activities

    @property
    def has_events(self) -> bool:
        """Whether the log holds its events, and not only counted variants."""
        return self._content.has_events

    @property
    def has_times(self) -> bool:
        """Whether any event has a time."""
        return self.has_events and self._cases.events["timestamp"].count() > 0

    @property
    def events(self) -> pl.DataFrame:
        """A row for each event, case by case and in order: case, activity, timestamp (UTC) and its attributes."""
        require_threads()
        return self._cases.events.clone()

    @property
    def cases(self) -> pl.DataFrame:
        """A row for each case: case and its attributes."""
        require_threads()
        return self._cases.cases.clone()

    @property
    def _variants(self) -> Variants:
        return self._content.variants

    @property
    def _variant_of_case(self) -> NDArray[np.uint32]:
        return self._content.variant_of_case

    @property
    def _cases(self) -> Cases:
        return self._content.cases

    @property
    def _offsets(self) -> NDArray[np.int64]:
        return self._cases.offsets

    @property
    def _case_of_event(self) -> NDArray[np.uint32]:
        return self._cases.case_of_event

    def variants(self) -> pl.DataFrame:
        """The distinct sequences of activities, the most frequent first: variant (a list of names), cases."""
        return self._content.statistic("variants", timed=False)

    def activity_statistics(self) -> pl.DataFrame:
        """For each activity: its events, the cases that hold it, the cases that it starts and ends, and its duration.

        The columns total_, mean_, median_ and max_duration are null unless the log has start times.
        """
        return self._content.statistic("activities", timed=self._content.has_starts)

    def case_durations(self) -> pl.DataFrame:
        """For each case, in the order of `cases`: case, events, start, end, duration."""
        return self._content.statistic("case_durations", timed=True).insert_column(0, self._cases.cases["case"])

    def rework(self) -> pl.DataFrame:
        """For each activity that recurs within a case: activity, cases, share, repeats, immediate_repeats.

        `cases` repeat it, which is `share` of those that hold it. Every occurrence after a case's first is a repeat.
        """
        return self._content.statistic("rework", timed=False)

    def directly_follows(self) -> pl.DataFrame:
        """The directly-follows graph: source, target, count, cases, and total_, mean_, median_ and max_wait.

        A wait runs from the end of the source to the start of the target, or to its end if it has no start time. It is
        zero where the two overlap, and null without times.
        """
        return self._content.statistic("directly_follows", timed=self.has_events)

    def bottlenecks(self) -> pl.DataFrame:
        """The rows of `directly_follows` that have a wait, ranked by total_wait, with their share of all waiting."""
        return self._content.statistic("bottlenecks", timed=True)

    def final_activities(self) -> list[str]:
        """The activities that seem to finish a case: each ends at least 80% of the cases that hold it."""
        return filters.final_activities(self._content)

    def filter(
        self,
        *,
        activities: Names | None = None,
        without_activities: Names | None = None,
        finished: bool | Names | None = None,
        running: bool | Names | None = None,
        containing: Names | None = None,
        not_containing: Names | None = None,
        starts_with: Names | None = None,
        ends_with: Names | None = None,
        follows: tuple[Names, Names] | None = None,
        directly_follows: tuple[Names, Names] | None = None,
        since: Instant | None = None,
        until: Instant | None = None,
        window: Literal["within", "overlapping", "started", "ended"] = "within",
        min_duration: Span | None = None,
        max_duration: Span | None = None,
        attributes: Mapping[str, Any] | None = None,
        where: pl.Expr | None = None,
        top_variants: int | None = None,
        coverage: float | None = None,
    ) -> Self:
        """The part of the log that passes every filter. They apply in the order of the arguments below.

        Args:
            activities, without_activities: Keep or drop the events of these activities. A case left empty is dropped.
            finished, running: Keep the cases that have, or have not, reached one of these activities. True stands for
                `final_activities()`.
            containing, not_containing: Keep the cases with any, or with none, of these activities.
            starts_with, ends_with: Keep the cases whose first or last activity is one of these.
            follows, directly_follows: `(a, b)` keeps the cases in which b comes after a, or right after it.
            since, until: Keep the cases in this time window, ends included. A bare day is the whole day, in UTC.
            window: Whether a case must lie within the window, overlap it, have started in it or have ended in it.
            min_duration, max_duration: A timedelta, or text such as "90m", "12h" or "2w3d".
            attributes: Keep the cases that have, or have an event with, one of the values given for each name. For
                numbers and dates, a value may be a bound such as ">=1000".
            where: A polars condition on the columns of `cases` and `events`, which some event must meet.
            top_variants, coverage: Keep that many of the most frequent variants, or enough for that share of cases.

        Raises:
            LogError: If no case is left.
        """
        given = {
            "activities": activities,
            "without_activities": without_activities,
            "finished": finished,
            "running": running,
            "containing": containing,
            "not_containing": not_containing,
            "starts_with": starts_with,
            "ends_with": ends_with,
            "follows": follows,
            "directly_follows": directly_follows,
            "window": None if since is None and until is None else (since, until, window),
            "min_duration": min_duration,
            "max_duration": max_duration,
            "attributes": attributes,
            "where": where,
            "top_variants": top_variants,
            "coverage": coverage,
        }
        log = self
        for step in filters.steps(self._content, {name: value for name, value in given.items() if value is not None}):
            log = log._next(*step)
        return log

    def split(
        self, fraction: float = 0.7, *, seed: int = 0, by: Literal["random", "time"] = "random"
    ) -> tuple[Self, Self]:
        """Two logs: `fraction` of the cases, drawn at random or the earliest to start, and the rest."""
        one, other = splitting.split(self._content, fraction, seed, by)
        return self._next(one, f"split by {by}"), self._next(other, f"split by {by}")

    def save(self, path: StrPath) -> None:
        """Write the log as .xes, .xes.gz, .csv, .csv.gz or .parquet. One of variants only is written as their table.

        XES and Parquet keep everything. What a CSV cannot hold is named in a `LossWarning`.
        """
        for loss in writing.save(self._content, self.attributes, path):
            warnings.warn(loss, LossWarning, stacklevel=2)

    def _next(self, content: Content, label: str) -> Self:
        """The log that a filter leaves."""
        log = self._of(content, self.account._copy(), self.attributes)
        if not len(log):
            raise LogError(f"no case is left after the filter: {label}")
        log.account.filters.append(
            f"{label}: kept {len(log):,} of {len(self):,} cases and {log.event_count:,} of {self.event_count:,} events"
        )
        return log
