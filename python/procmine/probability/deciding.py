"""Which activities settle an outcome, and which prefixes of a log are still undecided."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine.logs import EventLog

from .log_columns import presence, seconds

# An activity settles the outcome if at most this share of its cases ends the other way, and a tenth of the usual share.
_EXCEPTIONS = 0.02
# It must also be in enough cases for chance to have produced this many exceptions.
_LEAST_EXPECTED = 5
# A case counts as mature once it has had the time in which this share of the settled cases was settled.
_MATURE_SHARE = 0.95
_MOST_OVERDUE_SHARE = 0.2
_MOST_PREFIXES = 400_000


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
    activities, firsts, ends = log.events["activity"], log._offsets[:-1], log._offsets[1:]
    known = [name for name in log.activities if name in decided_by]
    decisive = np.append(np.flatnonzero(activities.is_in(known).to_numpy()), len(activities))
    first = np.minimum(decisive[np.searchsorted(decisive, firsts)], ends)
    closed = first < ends if is_open is None else (first < ends) | ~is_open
    return Labels(presence(log, [outcome])[log._variant_of_case, 0], closed, first - firsts)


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


def starts(log: EventLog) -> NDArray[np.float64]:
    """The earliest time of each case, or NaN."""
    first = np.full(len(log), np.nan)
    np.fmin.at(first, log._case_of_event, seconds(log))
    return first


def has_both(outcomes: NDArray[np.bool_]) -> bool:
    return bool(outcomes.any() and not outcomes.all())


def training_cases(log: EventLog, labels: Labels) -> NDArray[np.bool_]:
    """The mature, settled cases that were undecided at first; of very many, an even spread of each ending."""
    usable = _mature(log, labels, labels.closed & (labels.undecided > 0))
    stride = -(-int(labels.undecided[usable].sum()) // _MOST_PREFIXES)
    kept = np.zeros(len(log), bool)
    for ending in (True, False):
        kept[np.flatnonzero(usable & (labels.outcomes == ending))[::stride]] = True
    return kept


def _mature(log: EventLog, labels: Labels, usable: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Of the latest cases only the quick ones are settled, which would favour the quicker ending, so leave them out."""
    if labels.closed.all() or not log.has_times:
        return usable
    mature = usable & _had_time(log, labels)
    return mature if 2 * mature.sum() >= usable.sum() and has_both(labels.outcomes[mature]) else usable


def _had_time(log: EventLog, labels: Labels) -> NDArray[np.bool_]:
    """The cases that started long enough before the end of the log to be settled, as a rule."""
    times, first, settled = seconds(log), starts(log), labels.closed & (labels.undecided > 0)
    settled_at = np.minimum(log._offsets[:-1] + labels.undecided, log._offsets[1:] - 1)[settled]
    waits = np.nan_to_num(times[settled_at] - first[settled])
    return np.asarray(~(first > np.nanmax(times) - np.quantile(waits, _MATURE_SHARE)))


def leaves_too_many_open(log: EventLog, labels: Labels) -> bool:
    """Whether the open cases are too many, or too old, to be running. Then an ending has been missed."""
    if labels.closed.all() or not log.has_times or not (old := _had_time(log, labels)).any():
        return bool(labels.closed.mean() < 0.5)
    return bool(1 - labels.closed[old].mean() > _MOST_OVERDUE_SHARE)


def before(log: EventLog, cutoff: float) -> tuple[EventLog, NDArray[np.int64]]:
    """The log as it stood just before `cutoff`, and how many events each case had by then."""
    # An event without a time may be as late as the next one that has one.
    times = pl.Series(seconds(log), nan_to_null=True).to_frame("time").with_columns(case=log._case_of_event)
    is_past = (pl.col("time").backward_fill() < cutoff).fill_null(False).cum_min().over("case")
    known = times.select(is_past).to_series()
    lengths = np.bincount(log._case_of_event[known.to_numpy()], minlength=len(log))
    offsets = np.append(0, lengths[lengths > 0].cumsum())
    return EventLog._from_events(log.events.filter(known), log.cases.filter(lengths > 0), offsets), lengths
