"""The default view of a lifecycle: an activity is its `complete` event, and a `start` gives it its start time."""

from dataclasses import replace

import numpy as np
import polars as pl

from procmine._core.logs import pair_starts
from procmine.logs.account import Account
from procmine.logs.cases import Cases, coded, roles_first
from procmine.logs.frames import as_text, common_type, with_nulls

# The standard transitions of XES other than `complete`.
_LEFT_OUT = frozenset(
    {"assign", "ate_abort", "autoskip", "manualskip", "pi_abort", "reassign", "resume", "schedule", "start"}
    | {"suspend", "unknown", "withdraw"}
)
_STEPS = {"start": 1, "complete": -1, "ate_abort": -1, "pi_abort": -1}
_INSTANCE_KEYS = ("concept:instance", "activity_instance_id", "activity_instance")
_NO_START = 2**32 - 1


def has_complete(events: pl.DataFrame) -> bool:
    return "lifecycle" in events.columns and "complete" in map(_plain, events["lifecycle"].unique())


def completions(log: Cases, account: Account, *, with_starts: bool = True) -> Cases:
    """The log without its other standard transitions, which are counted in the account."""
    if "lifecycle" not in log.events.columns or not _LEFT_OUT & set(map(_plain, log.events["lifecycle"].unique())):
        return log
    values, codes = coded(log.events["lifecycle"])
    transitions = [_plain(value) for value in values]
    for transition, count in zip(transitions, np.bincount(codes), strict=True):
        if transition in _LEFT_OUT:
            account.left_out[f"events of lifecycle {transition}"] += int(count)
    if with_starts and "start" in transitions:
        steps = np.array([_STEPS.get(transition, 0) for transition in transitions], np.int8)[codes]
        log = replace(log, events=_with_start_times(log, steps))
    return log.with_events(np.array([transition not in _LEFT_OUT for transition in transitions])[codes])


def _plain(transition: str | None) -> str:
    return (transition or "").strip().lower()


def _with_start_times(log: Cases, steps: np.typing.NDArray[np.int8]) -> pl.DataFrame:
    events = log.events
    key = next(filter(events.columns.__contains__, _INSTANCE_KEYS), None)
    instances = coded(as_text(events[key]))[1] if key else np.zeros(len(events), np.uint32)
    starts = pair_starts(log.case_of_event, coded(events["activity"])[1], instances, steps)
    times = events["timestamp"].gather(with_nulls(pl.Series(starts), starts == _NO_START))
    if "start_timestamp" in events.columns:
        given, paired = common_type([events["start_timestamp"], times])
        times = given.fill_null(paired)
    return roles_first(events.with_columns(start_timestamp=times))
