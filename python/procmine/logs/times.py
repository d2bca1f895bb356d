"""From columns of dates, in whatever form, to instants in UTC. One format must fit a whole column."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np
import polars as pl

from procmine._core.logs import parse_dates
from procmine.errors import LogError, OptionError
from procmine.logs.frames import UTC_MICROS, UTC_NANOS, as_text, fits_nanoseconds, nulls, with_nulls
from procmine.logs.options import option

ORDERS = ("day-first", "month-first", "year-first")
NANOSECONDS_IN = {"epoch-s": 10**9, "epoch-ms": 10**6, "epoch-us": 10**3, "epoch-ns": 1, "excel": 86_400 * 10**9}
ISO = r"^\s*\d{4}[-/.年]\d"
GAP = r"(?i)^\s*(null|\\N|NA|NaT)?\s*$"
"""How databases, R and pandas write a missing time."""

_EXCEL_DAYS_BEFORE_1970 = 25_569
_EXCEL_DAYS = (10_000, 150_000)
# The years 1 to 9999, which is what Python can show.
_MICROS_RANGE = (-62_135_596_800 * 10**6, 253_402_300_800 * 10**6 - 1)
_SAMPLE = 1000
# How many more values a format must fit than any other before the rest need not be seen. One may be a typing error.
_CLEAR_LEAD = 20


def check_format(format: str | None) -> None:
    if format is not None and not (isinstance(format, str) and ("%" in format or format in (*ORDERS, *NANOSECONDS_IN))):
        names = ", ".join((*ORDERS, *NANOSECONDS_IN))
        raise OptionError(
            f"timestamp_format must be a pattern such as %d/%m/%Y %H:%M or one of {names}, not {format!r}"
        )


def _sample(column: pl.Series) -> pl.Series:
    filled = column.drop_nulls()
    return filled.gather_every(max(1, len(filled) // _SAMPLE))


def own_format(column: pl.Series) -> str | None:
    """The format of a column that leaves no doubt, whatever the other columns hold."""
    if column.dtype in (pl.Datetime, pl.Date) or not column.count():
        return "typed"
    first = as_text(column.drop_nulls().head(5))
    return "year-first" if 2 * first.str.contains(ISO).sum() > len(first) else None


def looks_like_dates(column: pl.Series) -> bool:
    """Whether most values are dates that are written as such, and not as numbers."""
    if column.dtype != pl.String:
        return column.dtype in (pl.Datetime, pl.Date)
    values = (first := column.drop_nulls().head(_SAMPLE)).filter(~first.str.contains(GAP)).head(20)
    marked = pl.Series([value for value in values if re.search(r"\d[:/.-]|\d{4}\D|\D\d{4}", value)], dtype=pl.String)
    return 2 * len(marked) > len(values) and any(
        2 * parse_dates(marked, order).count() > len(values) for order in ORDERS
    )


def settle_format(columns: Iterable[tuple[str, pl.Series]]) -> str:
    """The format that fits the most values of these columns, each given with its file. Reads only as far as it must."""
    fits: Counter[str] = Counter()
    spans: dict[str, tuple[int, int]] = {}
    examples: dict[frozenset[str], str] = {}
    for source, column in columns:
        if own_format(column):
            continue
        for values in (_sample(column), column)[: 1 + (len(column) > 2 * _SAMPLE)]:
            text = as_text(values.drop_nulls())
            readings = {order: parse_dates(text, order).dt.epoch("us") for order in ORDERS}
            if not any(reading.count() for reading in readings.values()) and not fits:
                return _unit(_numbers(text).drop_nulls())
            for order, reading in readings.items():
                if len(times := reading.drop_nulls().to_numpy()):
                    fits[order] += len(times)
                    low, high = spans.get(order, (times[0], times[0]))
                    spans[order] = (min(low, times.min()), max(high, times.max()))
                for other in ORDERS[: ORDERS.index(order)]:
                    for value in text.filter(reading != readings[other]).head(1):
                        examples.setdefault(frozenset((order, other)), f"{source}: {value!r} in {column.name!r}")
            if len(best := _best_orders(fits, spans, _CLEAR_LEAD)) == 1:
                return best[0]
    best = _best_orders(fits, spans, 1) or ["year-first"]
    for rivals, example in examples.items():
        if rivals <= set(best):
            one, other = sorted(rivals)
            raise LogError(
                f"{example} is ambiguous, as the dates fit both {one} and {other}; "
                f"set {option('timestamp_format')} to {one} or {other}"
            )
    return best[0]


def _best_orders(fits: Counter[str], spans: dict[str, tuple[int, int]], lead: int) -> list[str]:
    best = [order for order in ORDERS if fits[order] > max(0, max(fits.values(), default=0) - lead)]
    length = {order: spans[order][1] - spans[order][0] for order in best}
    # 17/11/11 could start with its year, but not if that scatters the log more widely than the usual orders do.
    if len(best) > 1 and length.get("year-first", 0) > max(length[order] for order in best[:-1]):
        best.remove("year-first")
    return best


def _unit(numbers: pl.Series) -> str:
    if numbers.is_empty():
        return "year-first"
    sizes = np.abs(numbers.to_numpy())
    if np.mean((sizes > _EXCEL_DAYS[0]) & (sizes < _EXCEL_DAYS[1])) > 0.99:
        return "excel"
    return list(NANOSECONDS_IN)[int(np.searchsorted([1e11, 1e14, 1e17], np.median(sizes)))]


def format_of(column: pl.Series, named: str | None, settled: Callable[[], str]) -> str:
    """The format to read a column in: its own, or else the one that was named or is settled for the log."""
    own = own_format(column)
    if named and own != "typed" and (own is None or named.startswith(("%Y", "%F", "%+"))):
        return named
    return own or settled()


def parse_times(column: pl.Series, format: str) -> pl.Series:
    """Instants in UTC, with null for what does not fit `format`."""
    if format == "typed":
        return in_utc(column) if column.count() else nulls(column.name, len(column), UTC_MICROS)
    if format in NANOSECONDS_IN:
        return _by_unit(column, format).alias(column.name)
    if format in ORDERS:
        return parse_dates(as_text(column), format).alias(column.name)
    return _by_pattern(as_text(column).str.strip_chars(), format)


def in_utc(column: pl.Series) -> pl.Series:
    if isinstance(column.dtype, pl.Datetime) and column.dtype.time_unit == "ns":
        nanos = column.to_physical()
        return nanos.cast(UTC_NANOS) if (nanos % 1000 != 0).any() else (nanos // 1000).cast(UTC_MICROS)
    return column if column.dtype == UTC_MICROS else column.dt.epoch("us").cast(UTC_MICROS)


def _numbers(text: pl.Series) -> pl.Series:
    return text.str.strip_chars().str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).fill_nan(None)


def _by_unit(column: pl.Series, unit: str) -> pl.Series:
    factor = NANOSECONDS_IN[unit]
    whole = column if column.dtype.is_integer() else as_text(column).cast(pl.Int64, strict=False)
    if unit != "excel" and whole.count() == column.count():
        if factor == 1:
            return in_utc(whole.cast(UTC_NANOS, strict=False))
        rough, micros = whole * (factor / 1000), whole.cast(pl.Int64, strict=False) * (factor // 1000)
    else:
        numbers = _numbers(as_text(column)) - _EXCEL_DAYS_BEFORE_1970 * (unit == "excel")
        rough = numbers * (factor / 1000)
        # A spreadsheet's fraction of a day is good to the millisecond.
        micros = ((rough / 1000).round() * 1000 if unit == "excel" else rough.round()).cast(pl.Int64, strict=False)
    return with_nulls(micros, ~rough.is_between(*_MICROS_RANGE).fill_null(True)).cast(UTC_MICROS)


def _by_pattern(text: pl.Series, pattern: str) -> pl.Series:
    # Python spells the fraction of a second .%f, which polars would take for a count of nanoseconds.
    spelled = pattern.replace(".%f", "%.f").replace("%z", "%#z")
    if ",%f" in spelled:
        text, spelled = text.str.replace(r"(:\d\d),(\d)", "$1.$2"), spelled.replace(",%f", "%.f")
    try:
        times = in_utc(text.str.to_datetime(spelled, time_unit="us", strict=False))
        if text.str.contains(r"\.\d{7}").any() and fits_nanoseconds(times):
            times = in_utc(text.str.to_datetime(spelled, time_unit="ns", strict=False))
    except pl.exceptions.PolarsError as error:
        raise OptionError(f"timestamp_format {pattern!r} is not usable: {str(error).splitlines()[0]}") from error
    # %Y takes 24 for the year 24.
    return with_nulls(times, (times.dt.year() < 100).fill_null(False))
