"""Which activities settle an outcome, and which prefixes of a log are still undecided."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from procmine.logs import EventLog

from .cases import presence

# An activity settles the outcome if at most this share of its cases ends the other way, and a tenth of the usual share.
_EXCEPTIONS = 0.02
# It must also be in enough cases for chance to have produced this many exceptions.
_LEAST_EXPECTED = 5


@dataclass(frozen=True)
class Labels:
    """For each case: whether it holds the outcome, whether it is settled, and its events before that."""

    outcomes: NDArray[np.bool_]
    closed: NDArray[np.bool_]
    undecided: NDArray[np.int64]

    def prefix_ends(self, log: EventLog, cases: NDArray[np.bool_]) -> NDArray[np.int64]:
        """The last event of each undecided prefix of `cases`."""
        lengths = self.undecided * cases
        skipped = np.repeat(log._offsets[:-1] - (lengths.cumsum() - lengths), lengths)
        return np.asarray(np.arange(len(skipped)) + skipped)


def labels(log: EventLog, outcome: str, decided_by: Collection[str], is_open: NDArray[np.bool_] | None) -> Labels:
    """A case is settled by one of `decided_by`, or by not being among the open ones if they are known."""
    activities, starts, ends = log.events["activity"], log._offsets[:-1], log._offsets[1:]
    known = [name for name in log.activities if name in decided_by]
    decisive = np.append(np.flatnonzero(activities.is_in(known).to_numpy()), len(activities))
    first = np.minimum(decisive[np.searchsorted(decisive, starts)], ends)
    closed = first < ends if is_open is None else (first < ends) | ~is_open
    return Labels(presence(log, [outcome])[log._variant_of_case, 0], closed, first - starts)


def outcome_shares(log: EventLog, outcome: str, activities: list[str]) -> dict[str, float]:
    """Among the cases with each of `activities`, the share that holds the outcome."""
    occurs, counts = presence(log, [outcome]), log._variants.counts().astype(np.int64)
    holds = presence(log, activities)
    shares = (counts * occurs[:, 0]) @ holds / np.maximum(counts @ holds, 1)
    return dict(zip(activities, shares.tolist(), strict=True))


def default_deciders(log: EventLog, outcome: str) -> list[str]:
    """The outcome, the activities that almost never come with it, and those that almost always do."""
    occurs, counts = presence(log, log.activities), log._variants.counts().astype(np.int64)
    came = occurs[:, log.activities.index(outcome)]

    def rule_out(ending: NDArray[np.bool_], weights: NDArray[np.int64]) -> NDArray[np.bool_]:
        cases, usual = weights @ occurs, weights @ ending / weights.sum()
        is_rare = (weights * ending) @ occurs <= min(_EXCEPTIONS, usual / 10) * cases
        return np.asarray(is_rare & (cases * usual >= _LEAST_EXPECTED))

    never = rule_out(came, counts)
    # A case that has not come to the outcome yet is no exception to "always", so only settled cases count.
    failed = ~came & occurs[:, never].any(axis=1)
    always = rule_out(failed, counts * (came | failed)) & (
        (counts * came) @ occurs >= (1 - 5 * _EXCEPTIONS) * (counts @ occurs)
    )
    always |= rule_out(~came, counts)
    others = [name for name, settles in zip(log.activities, never | always, strict=True) if settles and name != outcome]
    return [outcome, *others]
