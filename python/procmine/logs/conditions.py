"""Which cases meet a condition on their times or attributes."""

import functools
import operator
import re
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from procmine._core.logs import iso_micros
from procmine._lists import as_list
from procmine._text import listing
from procmine.errors import LogError, OptionError
from procmine.logs.cases import Cases, per_case
from procmine.logs.content import Content, Mask
from procmine.logs.frames import UTC_MICROS, as_text, gathered, in_steps
from procmine.logs.times import ISO

Instant: TypeAlias = str | date
Span: TypeAlias = str | timedelta

WINDOWS = ("within", "overlapping", "started", "ended")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_SECONDS_IN = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400, "w": 604_800}
_COMPARISONS = {">=": pl.Series.ge, "<=": pl.Series.le, ">": pl.Series.gt, "<": pl.Series.lt}
# Up to here, comparing with each value is quicker than looking them up.
_FEW_VALUES = 4


def _spans(log: Content) -> tuple[pl.DataFrame, Mask]:
    """The start, end and duration of each case, and whether it has them."""
    spans = log.statistic("case_durations", timed=True)
    if not spans["end"].count():
        raise LogError("the log has no times to filter by")
    return spans, ~np.isnat(spans["end"].to_numpy())


def in_window(log: Content, since: Instant | None, until: Instant | None, window: str) -> Mask:
    if window not in WINDOWS:
        raise OptionError(f"window must be one of {listing(WINDOWS)}, not {window!r}")
    spans, kept = _spans(log)
    start, end = (spans[name].to_numpy().view(np.int64) for name in ("start", "end"))
    if since is not None:
        kept &= (start if window in ("within", "started") else end) >= _micros(since, time.min)
    if until is not None:
        kept &= (end if window in ("within", "ended") else start) <= _micros(until, time.max)
    return kept


def _micros(value: Instant, time_of_day: time) -> int:
    """The microseconds since 1970. A bare day stands for `time_of_day` on that day, in UTC."""
    if isinstance(value, str):
        micros = iso_micros(value) if re.match(ISO, value) else None
        if micros is None:
            raise OptionError(f"{value!r} is not a date such as 2024-01-31 or 2024-01-31T14:00+01:00")
        return micros + (_micros(_EPOCH.date(), time_of_day) if len(value.strip()) <= len("2024-01-31") else 0)
    if not isinstance(value, date):
        raise OptionError(f"{value!r} is not a date such as 2024-01-31")
    moment = value if isinstance(value, datetime) else datetime.combine(value, time_of_day)
    return ((moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - _EPOCH) // _MICROSECOND


def lasting(log: Content, bound: Span, *, at_most: bool) -> Mask:
    spans, kept = _spans(log)
    durations, micros = spans["duration"].to_numpy().view(np.int64), _span(bound) // _MICROSECOND
    return kept & (durations <= micros if at_most else durations >= micros)


def _span(value: Span) -> timedelta:
    if isinstance(value, timedelta):
        return value
    term = r"(\d{1,7}(?:\.\d+)?) ?(s|min|m|h|d|w)(?:ec|econd|ute|our|ay|eek)?s? ?"
    if not isinstance(value, str) or not re.fullmatch(f"(?:{term})+", value):
        raise OptionError(f"{value!r} is not a duration such as 90s, 15m, 12h, 3d or 2w1d")
    return timedelta(seconds=sum(float(number) * _SECONDS_IN[unit] for number, unit in re.findall(term, value)))


def with_attribute(log: Cases, name: str, wanted: Any) -> Mask:
    """The cases that have, or have an event with, one of the wanted values. ">=5" compares numbers and dates."""
    of_events = name not in log.cases.columns
    if of_events and name not in log.events.columns:
        names = dict.fromkeys(log.cases.columns + log.events.columns)
        raise OptionError(f"the log has no attribute {name!r}; it has {listing(names)}")
    values = as_list(wanted)
    passes = in_steps((log.events if of_events else log.cases)[name], lambda step: _has_any(step, values))
    flags: Mask = (passes.eq_missing(True) if passes.has_nulls() else passes).to_numpy()
    return per_case(flags, log.offsets) > 0 if of_events else flags


def _has_any(column: pl.Series, values: list[Any]) -> pl.Series:
    is_ordered = column.dtype.is_numeric() or column.dtype == pl.Datetime
    bounds = [value for value in values if is_ordered and isinstance(value, str) and value.startswith(("<", ">"))]
    equal = [value for value in values if value not in bounds]
    passes = _equal_to_any(column, equal) if equal or not bounds else column.is_not_null()
    for bound in bounds:
        sign = next(filter(bound.startswith, _COMPARISONS))
        value = _value_like(column, bound.removeprefix(sign), time.max if sign in ("<=", ">") else time.min)
        passes &= _COMPARISONS[sign](column, value)
    return passes


def _equal_to_any(column: pl.Series, values: list[Any]) -> pl.Series:
    given = [_value_like(column, value, time.min) for value in values if value is not None]
    tests = [column.is_null()] if len(given) < len(values) else []
    if column.dtype == pl.List:
        tests.append(column.cast(pl.List(pl.String)).list.eval(pl.element().is_in(given)).list.any())
    elif all(isinstance(value, str) for value in given):
        text = as_text(column)
        tests += map(text.eq_missing, given) if 0 < len(given) <= _FEW_VALUES else [text.is_in(given)]
    else:
        tests += map(column.eq_missing, given)
    return functools.reduce(operator.or_, tests)


def _value_like(column: pl.Series, value: Any, time_of_day: time) -> Any:
    text = str(value).strip()
    if column.dtype == pl.Datetime:
        return pl.Series([_micros(value, time_of_day)]).cast(UTC_MICROS).cast(column.dtype)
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
    named = set(condition.meta.root_names())
    of_events = not named <= set(log.cases.columns)
    frame = log.cases
    if of_events:
        shared = [column for column in log.cases if column.name not in log.events.columns]
        frame = log.events.hstack([gathered(column, log.case_of_event) for column in shared])
    try:
        rows = frame.lazy().with_row_index("@row").filter(condition).select("@row").collect()
    except pl.exceptions.PolarsError as error:
        raise OptionError(f"where cannot be evaluated: {str(error).splitlines()[0]}") from error
    passes = np.zeros(len(frame), bool)
    passes[rows.to_series().to_numpy()] = True
    return per_case(passes, log.offsets) > 0 if of_events else passes
