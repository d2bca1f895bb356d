"""The filters of `EventLog.filter`, in their order."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from typing import Any, TypeAlias

import numpy as np

from procmine._core.variants import Variants
from procmine._forking import require_threads
from procmine._lists import as_list
from procmine._text import listing, name_hint, shortened
from procmine.errors import LogError, OptionError
from procmine.logs import conditions
from procmine.logs.content import Content, Mask

Names: TypeAlias = str | Iterable[str]

FINAL_SHARE = 0.8


def steps(log: Content, given: dict[str, Any]) -> Iterator[tuple[Content, str]]:
    """What each of the given keywords leaves of what the one before it left, and its label for the account."""
    known = log.variants.activities
    for name, value in given.items():
        if name in ("activities", "without_activities"):
            names = as_list(value)
            log = log.with_activities(marked(log.variants, names, known) == (name == "activities"))
            yield log, _label(name, names)
        elif name == "attributes":
            if not isinstance(value, Mapping):
                raise OptionError(f"attributes must be a dict such as {{'channel': 'online'}}, not {value!r}")
            require_threads()
            for attribute, wanted in value.items():
                log = log.with_cases(conditions.with_attribute(log.cases, attribute, wanted))
                yield log, shortened(f"{attribute} is {wanted}")
        elif name in ("window", "min_duration", "max_duration", "where"):
            kept, label = _passing_cases(log, name, value)
            yield (log := log.with_cases(kept)), label
        else:
            kept, label = _passing_variants(log, name, value, known)
            yield (log := log.with_variants(kept)), label


def _passing_cases(log: Content, name: str, value: Any) -> tuple[Mask, str]:
    if name == "window":
        since, until, window = value
        return conditions.in_window(log, *value), f"{window} {since or 'the start'} to {until or 'the end'}"
    if name == "where":
        require_threads()
        return conditions.where(log.cases, value), shortened(f"where {value}")
    at_most = name == "max_duration"
    return conditions.lasting(log, value, at_most=at_most), f"lasting at {'most' if at_most else 'least'} {value}"


def _passing_variants(log: Content, name: str, value: Any, known: Sequence[str]) -> tuple[Mask, str]:
    variants = log.variants
    if name == "top_variants":
        return _most_frequent(variants, value), f"top {value} variants"
    if name == "coverage":
        return _covering(variants, value), f"variants that cover {value:g}"
    if name in ("follows", "directly_follows"):
        if isinstance(value, str) or not isinstance(value, Sized) or len(value) != 2:
            raise OptionError(f"{name} takes two activities, not {value!r}")
        (first, second), directly = map(as_list, as_list(value)), name == "directly_follows"
        kept = variants.following(marked(variants, first, known), marked(variants, second, known), directly)
        return kept, f"{listing(first, 5)} {'directly ' * directly}then {listing(second, 5)}"
    if name in ("finished", "running"):
        names = final_activities(log) if isinstance(value, bool) else as_list(value)
        if not names and isinstance(value, bool):
            raise LogError("no activity clearly finishes a case; name those that do, as finished=[...] (--finished-by)")
        kept = variants.containing(marked(variants, names, known)) == ((name == "finished") != (value is False))
        return kept, _label(f"{'not ' * (value is False)}{name}, going by", names)
    names = as_list(value)
    is_named = marked(variants, names, known)
    if name in ("starts_with", "ends_with"):
        return variants.at_edge(is_named, name == "ends_with"), _label(name, names)
    return variants.containing(is_named) == (name == "containing"), _label(name, names)


def _label(name: str, names: list[str]) -> str:
    return f"{name.replace('_', ' ')} {listing(names, 5)}"


def marked(variants: Variants, names: Names, known: Sequence[str]) -> Mask:
    """For each activity code, whether it is named. A name that is not `known` is taken for a typing error."""
    wanted, allowed = as_list(names), set(known)
    for name in wanted:
        if not isinstance(name, str) or name not in allowed:
            raise OptionError(f"the log has no activity {name!r}; {name_hint(name, known)}")
    return np.fromiter(map(set(wanted).__contains__, variants.activities), bool)


def _most_frequent(variants: Variants, top: int) -> Mask:
    if not isinstance(top, int | np.integer) or top < 1:
        raise OptionError(f"top_variants must be a whole number of at least 1, not {top!r}")
    kept = np.zeros(len(variants), bool)
    kept[variants.by_frequency()[:top]] = True
    return kept


def _covering(variants: Variants, share: float) -> Mask:
    if not isinstance(share, int | float | np.number) or not 0 < share <= 1:
        raise OptionError(f"coverage must be above 0 and at most 1, not {share!r}")
    shares = np.cumsum(np.sort(variants.counts())[::-1]) / variants.cases
    return _most_frequent(variants, int(np.searchsorted(shares, share)) + 1)


def final_activities(log: Content) -> list[str]:
    table = log.statistic("activities", timed=False)
    rows = zip(table["activity"], table["ends"], table["cases"], strict=True)
    return sorted(name for name, ends, cases in rows if ends >= FINAL_SHARE * cases)
