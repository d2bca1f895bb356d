"""Activities that a model and a log seem to share, but spell differently."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator
from difflib import get_close_matches

from procmine._inputs import variants_of
from procmine.logs import EventLog

from .subject import Model, net_of

_LEAST_LIKENESS = 0.8
# Judging likeness takes the square of both of these.
_MOST_NAMES = 100
_MOST_LETTERS = 100
_WORD = re.compile(r"[^\W\d_]+|[<>≤≥]")
# However short, these are what tells two steps apart, as in "Check A" and "Level II".
_MARK = re.compile(r"[a-z<>≤≥]|[ivx]+")


def similar_names(log: EventLog, model: Model) -> dict[str, str]:
    """For the activities of `model` that `log` lacks, the log's likely name for each. `model.rename` takes the result.

    Letter case, accents, punctuation and the order of words are ignored, and a few letters may differ, but no number,
    lone letter or sign of comparison. Two names are paired only if each is the other's nearest. That is a guess, so
    look at it.
    """
    logged, modelled = set(variants_of(log).activities), set(net_of(model).activities)
    pairs: dict[str, str] = {}
    for in_any_order in (False, True):
        ours = _by_gist(modelled - logged - pairs.keys(), in_any_order)
        theirs = _by_gist(logged - modelled - set(pairs.values()), in_any_order)
        pairs |= {ours[a][0]: theirs[b][0] for a, b in _paired(set(ours), set(theirs)) if len(ours[a] + theirs[b]) == 2}
    return dict(sorted(pairs.items()))


def _by_gist(names: Collection[str], in_any_order: bool) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name in names:
        plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c)).casefold()
        if words := _WORD.findall(plain):
            groups[" ".join([*(sorted(words) if in_any_order else words), *_numbers(plain)])].append(name)
    return groups


def _paired(ours: set[str], theirs: set[str]) -> Iterator[tuple[str, str]]:
    yield from ((gist, gist) for gist in ours & theirs)
    ours, theirs = ours - theirs, theirs - ours
    if len(ours) * len(theirs) <= _MOST_NAMES**2:
        yield from ((gist, near) for gist in ours if (near := _nearest(gist, theirs)) and _nearest(near, ours) == gist)


def _nearest(gist: str, others: Collection[str]) -> str | None:
    candidates = [other for other in others if len(other) <= _MOST_LETTERS and not _told_apart(gist, other)]
    return next(iter(get_close_matches(gist, candidates, 1, _LEAST_LIKENESS)), None)


def _told_apart(one: str, other: str) -> bool:
    ours, theirs = (set(filter(_MARK.fullmatch, gist.split())) for gist in (one, other))
    return _numbers(one) != _numbers(other) or bool(ours - theirs and theirs - ours)


def _numbers(text: str) -> list[str]:
    return re.findall(r"\d+", text)
