"""Numbers as a reader would say them."""

from collections.abc import Sequence
from datetime import datetime, timedelta

_DAY = 86_400
_UNITS = (("year", "y", 365.25 * _DAY), ("day", "d", _DAY), ("hour", "h", 3600), ("minute", "min", 60))


def number(value: float) -> str:
    return f"{value:,.0f}"


def percent(share: float) -> str:
    """A percentage, with a decimal near either end. Only none is 0%, and only all is 100%."""
    if 1e-12 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1 - 1e-12:
        return ">99.9%"
    return f"{share:.{1 if share < 0.1 or share > 0.99 else 0}%}".replace(".0%", "%")


def duration(span: timedelta, *, short: bool = False) -> str:
    seconds = span.total_seconds()
    unit, symbol, size = next((unit for unit in _UNITS if seconds >= unit[2]), ("second", "s", 1))
    amount = f"{seconds / size:,.{1 if seconds < 10 * size else 0}f}".removesuffix(".0")
    return f"{amount} {symbol}" if short else f"{amount} {unit}{'s' * (amount != '1')}"


def day(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y}"


def listed(names: Sequence[str], most: int = 6, conjunction: str = "and") -> str:
    most += len(names) == most + 1
    shown = [f"“{name}”" for name in names[:most]] + [f"{len(names) - most:,} more"] * (len(names) > most)
    return f" {conjunction} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
