"""The event log."""

import copy
import warnings
from collections.abc import Mapping, Sequence, Sized
from typing import Any, Literal, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._core.variants import Variants
from procmine._files import StrPath
from procmine._lists import as_list
from procmine.errors import LogError, LossWarning, NoEventsError, OptionError
from procmine.logs import counted, filters, statistics, writing
from procmine.logs.account import Account
from procmine.logs.cases import Cases
from procmine.logs.filters import Instant, Mask, Names, Span
from procmine.logs.frames import listing, shortened


class EventLog:
    """Cases, each a sequence of events. Make one with `read_log` or `EventLog.from_variants`.

    A log never changes: filters and splits give new ones. One that was streamed or made from variants holds no events,
    and raises `NoEventsError` when asked for events, times or the names of cases.
    """

    account: Account
    """How the log was read and filtered."""
    attributes: dict[str, str]
    """The text attributes of the log as a whole, as an XES file gives them."""
    _variants: Variants
    _variant_of_case: NDArray[np.uint32]
    _held: Cases | None

    @classmethod
    def from_variants(cls, variants: Mapping[Sequence[str], int]) -> Self:
        """A log of counted variants, such as `{("a", "b"): 3}`."""
        if not isinstance(variants, Mapping):
            raise LogError('variants are a dict of their cases, such as {("a", "b"): 3}; a Counter makes one of a list')
        for trace, count in variants.items():
            if isinstance(trace, str) or not all(isinstance(name, str) and name for name in trace):
                raise LogError(f'a variant is a tuple of names, such as ("a", "b"), not {shortened(repr(trace))}')
            if not isinstance(count, int | np.integer) or count < 1:
                raise LogError(f"a variant's cases are a whole number of at least 1, not {count!r}")
        if not variants:
            raise LogError("the log is empty: it has no variants")
        return cls._from_counted(counted.from_traces(list(variants), list(map(int, variants.values()))), Account())

    @classmethod
    def _from_counted(cls, variants: Variants, account: Account) -> Self:
        log = cls()
        log._variants, log._held, log.account, log.attributes = variants, None, account, {}
        return log

    @classmethod
    def _from_cases(cls, cases: Cases, account: Account, attributes: dict[str, str]) -> Self:
        log = cls()
        log._variants, log._variant_of_case = cases.variants()
        log._held, log.account, log.attributes = cases, account, attributes
        return log

    @classmethod
    def _from_events(cls, events: pl.DataFrame, cases: pl.DataFrame, offsets: NDArray[np.integer]) -> Self:
        return cls._from_cases(Cases(events, cases, offsets.astype(np.int64)), Account(), {})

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
        return self._held is not None

    @property
    def has_times(self) -> bool:
        """Whether any event has a time."""
        return self._held is not None and self._held.events["timestamp"].count() > 0

    @property
    def events(self) -> pl.DataFrame:
        """A row for each event, case by case and in order: case, activity, timestamp (UTC) and its attributes."""
        return self._cases.events.clone()

    @property
    def cases(self) -> pl.DataFrame:
        """A row for each case: case and its attributes."""
        return self._cases.cases.clone()

    @property
    def _cases(self) -> Cases:
        if self._held is None:
            raise NoEventsError(
                "this log holds only counted variants, because it was streamed or made from variants; "
                "read the events themselves, without streaming, to use times, attributes or the names of cases"
            )
        return self._held

    @property
    def _offsets(self) -> NDArray[np.int64]:
        return self._cases.offsets

    @property
    def _case_of_event(self) -> NDArray[np.uint32]:
        return self._cases.case_of_event

    def variants(self) -> pl.DataFrame:
        """The distinct sequences of activities, the most frequent first: variant (a list of names), cases."""
        return counted.to_table(self._variants)

    def activity_statistics(self) -> pl.DataFrame:
        """For each activity: its events, the cases that hold it, the cases that it starts and ends, and its duration.

        The columns total_, mean_, median_ and max_duration are null unless the log has start times.
        """
        return statistics.activities(self._variants, self._held)

    def case_durations(self) -> pl.DataFrame:
        """For each case, in the order of `cases`: case, events, start, end, duration."""
        return statistics.case_durations(self._cases)

    def rework(self) -> pl.DataFrame:
        """For each activity that recurs within a case: activity, cases, share, repeats, immediate_repeats.

        `cases` repeat it, which is `share` of those that hold it. Every occurrence after a case's first is a repeat.
        """
        return statistics.rework(self._variants)

    def directly_follows(self) -> pl.DataFrame:
        """The directly-follows graph: source, target, count, cases, and total_, mean_, median_ and max_wait.

        A wait runs from the end of the source to the start of the target, or to its end if it has no start time. It is
        zero where the two overlap, and null without times.
        """
        return statistics.directly_follows(self._variants, self._held)

    def bottlenecks(self) -> pl.DataFrame:
        """The rows of `directly_follows` that have a wait, ranked by total_wait, with their share of all waiting."""
        return statistics.bottlenecks(self._variants, self._cases)

    def final_activities(self) -> list[str]:
        """The activities that seem to finish a case: each ends at least 80% of the cases that hold it."""
        return filters.final_activities(self._variants)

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
        log, known = self, self.activities

        def marked(names: Names) -> Mask:
            return filters.marked(log._variants, names, known)

        def label(name: str, names: Names) -> str:
            return f"{name.replace('_', ' ')} {listing(as_list(names), 5)}"

        for name, given in (("activities", activities), ("without_activities", without_activities)):
            if given is not None:
                names = as_list(given)
                log = log._with_activities(marked(names) == (name == "activities"), label(name, names))
        for name, wanted, state in (("finished", True, finished), ("running", False, running)):
            if state is not None:
                names = log._finals() if isinstance(state, bool) else as_list(state)
                reached = filters.containing(log._variants, marked(names))
                name, wanted = (f"not {name}", not wanted) if state is False else (name, wanted)
                log = log._with_variants(reached == wanted, label(f"{name}, going by", names))
        for name, given in (("containing", containing), ("not_containing", not_containing)):
            if given is not None:
                names = as_list(given)
                holds = filters.containing(log._variants, marked(names))
                log = log._with_variants(holds == (name == "containing"), label(name, names))
        for name, given in (("starts_with", starts_with), ("ends_with", ends_with)):
            if given is not None:
                names = as_list(given)
                kept = filters.at_edge(log._variants, marked(names), last=name == "ends_with")
                log = log._with_variants(kept, label(name, names))
        for directly, pair in ((False, follows), (True, directly_follows)):
            if pair is not None:
                if isinstance(pair, str) or not isinstance(pair, Sized) or len(pair) != 2:
                    raise OptionError(f"{'directly_' * directly}follows takes two activities, not {pair!r}")
                first, second = map(as_list, pair)
                kept = filters.following(log._variants, marked(first), marked(second), directly=directly)
                log = log._with_variants(kept, f"{listing(first, 5)} {'directly ' * directly}then {listing(second, 5)}")
        if since is not None or until is not None:
            kept = filters.in_window(log._cases, since, until, window)
            log = log._with_cases(kept, f"{window} {since or 'the start'} to {until or 'the end'}")
        for at_most, bound in ((False, min_duration), (True, max_duration)):
            if bound is not None:
                kept = filters.lasting(log._cases, bound, at_most=at_most)
                log = log._with_cases(kept, f"lasting at {'most' if at_most else 'least'} {bound}")
        if not isinstance(attributes, Mapping | None):
            raise OptionError(f"attributes must be a dict such as {{'channel': 'online'}}, not {attributes!r}")
        for name, values in (attributes or {}).items():
            log = log._with_cases(filters.with_attribute(log._cases, name, values), shortened(f"{name} is {values}"))
        if where is not None:
            log = log._with_cases(filters.where(log._cases, where), shortened(f"where {where}"))
        if top_variants is not None:
            log = log._with_variants(filters.most_frequent(log._variants, top_variants), f"top {top_variants} variants")
        if coverage is not None:
            log = log._with_variants(filters.covering(log._variants, coverage), f"variants that cover {coverage:g}")
        return log

    def split(
        self, fraction: float = 0.7, *, seed: int = 0, by: Literal["random", "time"] = "random"
    ) -> tuple[Self, Self]:
        """Two logs: `fraction` of the cases, drawn at random or the earliest to start, and the rest."""
        are_numbers = isinstance(fraction, float | np.floating) and isinstance(seed, int | np.integer)
        if not are_numbers or not 0 < fraction < 1 or by not in ("random", "time") or seed < 0:
            raise OptionError(
                f'split takes a fraction between 0 and 1, a seed of 0 or more, and by="random" or "time", '
                f"not {fraction!r}, {seed!r} and {by!r}"
            )
        if len(self) < 2:
            raise LogError("a log of one case cannot be split")
        size = min(max(round(fraction * len(self)), 1), len(self) - 1)
        random, label = np.random.default_rng(seed), f"split by {by}"
        if self._held is None and by == "random":
            counts = self._variants.counts().view(np.int64)
            # numpy draws without replacement from fewer than a billion.
            drawn = (
                random.multivariate_hypergeometric(counts, size)
                if len(self) < 10**9
                else random.binomial(counts, fraction)
            )
            one, other = (
                self._next(counted.recounted(self._variants, part), label) for part in (drawn, counts - drawn)
            )
            return one, other
        if by == "time":
            starts = self.case_durations()["start"]
            if not starts.count():
                raise LogError("the log has no times to split by")
            order = np.argsort(starts.to_numpy(), kind="stable")
        else:
            order = random.permutation(len(self))
        first = np.zeros(len(self), bool)
        first[order[:size]] = True
        return self._with_cases(first, label), self._with_cases(~first, label)

    def save(self, path: StrPath) -> None:
        """Write the log as .xes, .xes.gz, .csv, .csv.gz or .parquet. One of variants only is written as their table.

        XES and Parquet keep everything. What a CSV cannot hold is named in a `LossWarning`.
        """
        for loss in writing.save(self._variants if self._held is None else self._held, self.attributes, path):
            warnings.warn(loss, LossWarning, stacklevel=2)

    def _finals(self) -> list[str]:
        if finals := self.final_activities():
            return finals
        raise LogError("no activity clearly finishes a case; name those that do, as finished=[...] (--finished-by)")

    def _with_activities(self, is_kept: Mask, label: str) -> Self:
        # A case that was empty all along is not this filter's to drop.
        stays = filters.containing(self._variants, is_kept) | (counted.lengths(self._variants) == 0)
        if self._held is None:
            fewer = counted.recounted(self._variants, self._variants.counts() * stays)
            is_left = np.isin(np.array(fewer.activities, object), np.array(self.activities, object)[is_kept])
            return self._next(counted.projected(fewer, is_left), label)
        names = [name for name, kept in zip(self.activities, is_kept, strict=True) if kept]
        events = self._held.with_events(self._held.events["activity"].is_in(names).to_numpy())
        return self._next(events.with_cases(stays[self._variant_of_case]), label)

    def _with_variants(self, kept: Mask, label: str) -> Self:
        if self._held is None:
            return self._next(counted.recounted(self._variants, self._variants.counts() * kept), label)
        return self._with_cases(kept[self._variant_of_case], label)

    def _with_cases(self, kept: Mask, label: str) -> Self:
        return self._next(self._cases.with_cases(kept), label)

    def _next(self, content: Cases | Variants, label: str) -> Self:
        """The log that a filter leaves."""
        account = copy.deepcopy(self.account)
        if isinstance(content, Cases):
            log = self._from_cases(content, account, self.attributes)
        else:
            log = self._from_counted(content, account)
        if not len(log):
            raise LogError(f"no case is left after the filter: {label}")
        account.filters.append(
            f"{label}: kept {len(log):,} of {len(self):,} cases and {log.event_count:,} of {self.event_count:,} events"
        )
        return log
