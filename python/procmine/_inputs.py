"""Checks on what users pass in."""

from numbers import Integral, Real

from procmine._core.variants import Variants
from procmine.errors import LogError, OptionError
from procmine.logs import EventLog


def variants_of(log: EventLog) -> Variants:
    if not isinstance(log, EventLog):
        raise LogError(f"expected an EventLog, not a {type(log).__name__}; load it with read_log first")
    return log._variants


def require_share(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise OptionError(f"{name} must be between 0 and 1, not {value!r}")


def require_seconds(name: str, value: object) -> None:
    if not isinstance(value, Real) or not float(value) > 0:
        raise OptionError(f"{name} must be more than 0 seconds, not {value!r}")


def require_count(name: str, value: object, least: int = 1) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise OptionError(f"{name} must be a whole number of at least {least}, not {value!r}")
