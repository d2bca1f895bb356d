"""Checks on what users pass in."""

import difflib
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import TypeVar

from procmine import _inputs
from procmine._core.variants import Variants
from procmine._progress import Progress
from procmine._text import shortened
from procmine.errors import LogError, OptionError
from procmine.logs import EventLog

T = TypeVar("T")
_LISTED = 8


def shown(value: object) -> str:
    """A wrong argument, for a message of one line."""
    return f"<{type(value).__name__}>" if "\n" in (text := repr(value)) else shortened(text)


def unknown(kind: str, name: object, known: Iterable[str]) -> OptionError:
    """The error for a name that is not among those known, with the nearest one."""
    if not isinstance(name, str | Real):
        return OptionError(f"there is no {kind} {shown(name)}; give a name")
    folded = {other.casefold(): other for other in known}
    if nearest := difflib.get_close_matches(str(name).casefold(), folded, n=1):
        return OptionError(f"there is no {kind} {name!r}; did you mean {folded[nearest[0]]!r}?")
    listed = ", ".join(map(repr, list(folded.values())[:_LISTED])) + ", ..." * (len(folded) > _LISTED)
    return OptionError(f"there is no {kind} {name!r}; " + (f"choose from {listed}" if folded else "there is none"))


def look_up(kind: str, name: str, known: Mapping[str, T]) -> T:
    if not isinstance(name, str) or name not in known:
        raise unknown(kind, name, known)
    return known[name]


def numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: index for index, name in enumerate(names)}


def require_whole(name: str, value: int, least: int = 0) -> int:
    """The value as the core takes it."""
    if type(value) is not int or value < least:
        _inputs.require_count(name, value, least)
    if value >= 2**63:
        raise OptionError(f"{name} must be below 2**63, not {value!r}")
    return int(value)


def require_amount(name: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < 1e100:
        raise OptionError(f"{name} must be a number of at least 0, not {shown(value)}")
    return float(value)


def require_progress(progress: Progress | None) -> Progress | None:
    if progress is not None and not callable(progress):
        raise OptionError(f"progress must be a function of the steps done and the steps in all, not {shown(progress)}")
    return progress


def require_mapping(name: str, value: Mapping[str, T]) -> Mapping[str, T]:
    if not isinstance(value, Mapping):
        raise OptionError(f"{name} must be a dict with an entry for each node, not a {type(value).__name__}")
    return value


def variants_of(log: EventLog) -> Variants:
    if not (variants := _inputs.variants_of(log)).activities:
        raise LogError("the log has no events")
    return variants
