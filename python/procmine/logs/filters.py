"""Which variants and cases pass each filter."""

import difflib
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._core.variants import Variants
from procmine._lists import as_list
from procmine.errors import LogError, OptionError
from procmine.logs import counted, statistics
from procmine.logs.cases import Cases
from procmine.logs.frames import as_text, listing
from procmine.logs.times import ISO, parse_times

Mask: TypeAlias = NDArray[np.bool_]
Names: TypeAlias = str | Iterable[str]
Instant: TypeAlias = str | date
Span: TypeAlias = str | timedelta

WINDOWS = ("within", "overlapping", "started", "ended")
FINAL_SHARE = 0.8
_SECONDS_IN = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400, "w": 604_800}
_COMPARISONS = {">=": pl.Series.ge, "<=": pl.Series.le, ">": pl.Series.gt, "<": pl.Series.lt}


def marked(variants: Variants, names: Names, known: Sequence[str]) -> Mask:
    """For each activity code, whether it is named. A name that is not `known` is taken for a typing error."""
    wanted = set(as_list(names))
    for unknown in sorted(wanted - set(known), key=str):
        close = difflib.get_close_matches(str(unknown), known, 1)
        hint = f"did you mean {close[0]!r}?" if close else f"it has {listing(known, 10)}"
        raise OptionError(f"the log has no activity {unknown!r}; {hint}")
    return np.array([name in wanted for name in variants.activities], bool)


def _any_step(variants: Variants, steps: Mask) -> Mask:
    return np.bincount(counted.variant_of_step(variants)[steps], minlength=len(variants)) > 0


def containing(variants: Variants, is_named: Mask) -> Mask:
    return _any_step(variants, is_named[variants.codes()])


def at_edge(variants: Variants, is_named: Mask, *, last: bool) -> Mask:
    offsets, filled = variants.offsets().view(np.int64), counted.lengths(variants) > 0
    filled[filled] = is_named[variants.codes()[(offsets[1:] - 1 if last else offsets[:-1])[filled]]]
    return filled


def following(variants: Variants, is_first: Mask, is_second: Mask, *, directly: bool) -> Mask:
    codes, variant = variants.codes(), counted.variant_of_step(variants)
    position = np.arange(len(codes))
    latest = np.roll(np.maximum.accumulate(np.where(is_first[codes], position, -1)), 1)
    earliest = variants.offsets().view(np.int64)[variant]
    earliest = np.maximum(earliest, position - 1) if directly else earliest
    return _any_step(variants, is_second[codes] & (latest >= earliest) & (latest < position))


def most_frequent(variants: Variants, top: int) -> Mask:
    if not isinstance(top, int | np.integer) or top < 1:
        raise OptionError(f"top_variants must be a whole number of at least 1, not {top!r}")
    kept = np.zeros(len(variants), bool)
    kept[counted.by_frequency(variants)[:top]] = True
    return kept


def covering(variants: Variants, share: float) -> Mask:
    if not isinstance(share, int | float | np.number) or not 0 < share <= 1:
        raise OptionError(f"coverage must be above 0 and at most 1, not {share!r}")
    shares = np.cumsum(variants.counts()[counted.by_frequency(variants)]) / variants.cases
    return most_frequent(variants, int(np.searchsorted(shares, share)) + 1)


def final_activities(variants: Variants) -> list[str]:
    table = statistics.activities(variants, None)
    return sorted(table.filter(pl.col("ends") >= FINAL_SHARE * pl.col("cases"))["activity"])


def _timed_cases(log: Cases) -> pl.DataFrame:
    cases = statistics.case_durations(log)
    if not cases["end"].count():
        raise LogError("the log has no times to filter by")
    return cases


def _mask(passes: pl.Series) -> Mask:
    return passes.fill_null(False).to_numpy()


def in_window(log: Cases, since: Instant | None, until: Instant | None, window: str) -> Mask:
    if window not in WINDOWS:
        raise OptionError(f"window must be one of {listing(WINDOWS)}, not {window!r}")
    cases, kept = _timed_cases(log), np.ones(len(log.cases), bool)
    if since is not None:
        kept &= _mask(cases["start" if window in ("within", "started") else "end"] >= instant(since, time.min))
    if until is not None:
        kept &= _mask(cases["end" if window in ("within", "ended") else "start"] <= instant(until, time.max))
    return kept


def instant(value: Instant, time_of_day: time) -> datetime:
    """An instant in UTC. A bare day stands for `time_of_day` on that day."""
    if isinstance(value, str):
        text = pl.Series([value])
        parsed = parse_times(text, "year-first")[0] if text.str.contains(ISO)[0] else None
        if parsed is None:
            raise OptionError(f"{value!r} is not a date such as 2024-01-31 or 2024-01-31T14:00+01:00")
        value = parsed if len(value.strip()) > len("2024-01-31") else parsed.date()
    if not isinstance(value, date):
        raise OptionError(f"{value!r} is not a date such as 2024-01-31")
    moment = value if isinstance(value, datetime) else datetime.combine(value, time_of_day)
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def lasting(log: Cases, bound: Span, *, at_most: bool) -> Mask:
    durations = _timed_cases(log)["duration"]
    return _mask(durations <= _span(bound) if at_most else durations >= _span(bound))


def _span(value: Span) -> timedelta:
    if isinstance(value, timedelta):
        return value
    term = r"(\d{1,7}(?:\.\d+)?) ?(s|min|m|h|d|w)(?:ec|econd|ute|our|ay|eek)?s? ?"
    if not isinstance(value, str) or not re.fullmatch(f"(?:{term})+", value):
        raise OptionError(f"{value!r} is not a duration such as 90s, 15m, 12h, 3d or 2w1d")
    return timedelta(seconds=sum(float(number) * _SECONDS_IN[unit] for number, unit in re.findall(term, value)))


def _cases_with(log: Cases, passes: pl.Series, of_events: bool) -> Mask:
    if not of_events:
        return _mask(passes)
    return np.bincount(log.case_of_event[_mask(passes)], minlength=len(log.cases)) > 0


def with_attribute(log: Cases, name: str, wanted: Any) -> Mask:
    """The cases that have, or have an event with, one of the wanted values. ">=5" compares numbers and dates."""
    of_events = name not in log.cases.columns
    if of_events and name not in log.events.columns:
        names = dict.fromkeys(log.cases.columns + log.events.columns)
        raise OptionError(f"the log has no attribute {name!r}; it has {listing(names)}")
    column = (log.events if of_events else log.cases)[name]
    values = as_list(wanted)
    is_ordered = column.dtype.is_numeric() or column.dtype == pl.Datetime
    bounds = [value for value in values if is_ordered and isinstance(value, str) and value.startswith(("<", ">"))]
    equal = [value for value in values if value not in bounds]
    passes = _equal_to_any(column, equal) if equal or not bounds else column.is_not_null()
    for bound in bounds:
        sign = next(filter(bound.startswith, _COMPARISONS))
        value = _value_like(column, bound.removeprefix(sign), time.max if sign in ("<=", ">") else time.min)
        passes &= _COMPARISONS[sign](column, value)
    return _cases_with(log, passes, of_events)


def _equal_to_any(column: pl.Series, values: list[Any]) -> pl.Series:
    given = [_value_like(column, value, time.min) for value in values if value is not None]
    passes = column.is_null() & (None in values)
    if column.dtype == pl.List:
        return passes | column.cast(pl.List(pl.String)).list.eval(pl.element().is_in(given)).list.any()
    if all(isinstance(value, str) for value in given):
        return passes | as_text(column).is_in(given)
    for value in given:
        passes |= column.eq_missing(value)
    return passes


def _value_like(column: pl.Series, value: Any, time_of_day: time) -> Any:
    text = str(value).strip()
    if column.dtype == pl.Datetime:
        return pl.Series([instant(value, time_of_day)]).cast(column.dtype)
    if column.dtype == pl.Boolean and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if not (column.dtype.is_numeric() or column.dtype == pl.Boolean):
        return str(value)
    if column.dtype.is_numeric() and re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text):
        return int(text) if re.fullmatch(r"[-+]?\d{1,18}", text) else pl.Series([float(text)])
    kind = "true or false" if column.dtype == pl.Boolean else "numbers"
    raise OptionError(f"the attribute {column.name!r} holds {kind}, so it cannot be {value!r}")


def where(log: Cases, condition: pl.Expr) -> Mask:
    """The cases for which the condition holds or, if it names a column of events, holds for some event."""
    if not isinstance(condition, pl.Expr):
        raise OptionError('where must be a polars expression, such as pl.col("amount") > 1000')
    of_events = not set(condition.meta.root_names()) <= set(log.cases.columns)
    frame = log.cases
    if of_events:
        shared = [column.gather(log.case_of_event) for column in log.cases if column.name not in log.events.columns]
        frame = log.events.hstack(shared)
    try:
        passes = frame.with_row_index("@row").filter(condition)["@row"]
    except pl.exceptions.PolarsError as error:
        raise OptionError(f"where cannot be evaluated: {str(error).splitlines()[0]}") from error
    return _cases_with(log, pl.Series(np.bincount(passes.to_numpy(), minlength=len(frame)) > 0), of_events)
