"""The default view of a lifecycle: an activity is its `complete` event, and a `start` gives it its start time."""

from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._core.logs import coded, gather, pair_starts
from procmine.logs.account import Account
from procmine.logs.cases import Cases, roles_first
from procmine.logs.frames import as_text, common_type

# The standard transitions of XES other than `complete`.
_LEFT_OUT = frozenset(
    {"assign", "ate_abort", "autoskip", "manualskip", "pi_abort", "reassign", "resume", "schedule", "start"}
    | {"suspend", "unknown", "withdraw"}
)
_STEPS = {"start": 1, "complete": -1, "ate_abort": -1, "pi_abort": -1}
_INSTANCE_KEYS = ("concept:instance", "activity_instance_id", "activity_instance")


def has_complete(log: Cases) -> bool:
    return "complete" in _transitions(log)[0]


def completions(log: Cases, account: Account, *, is_part: bool = False) -> Cases:
    """The log without its other standard transitions, which are counted in the account, unless it has no `complete`.

    A part of a streamed log loses them in any case, and needs no start times.
    """
    transitions, codes = _transitions(log)
    if _LEFT_OUT.isdisjoint(transitions) or not (is_part or "complete" in transitions):
        return log
    for transition, count in zip(transitions, np.bincount(codes), strict=True):
        if transition in _LEFT_OUT:
            account.left_out[f"events of lifecycle {transition}"] += int(count)
    if "start" in transitions and not is_part:
        steps = np.array([_STEPS.get(transition, 0) for transition in transitions], np.int8)[codes]
        log = replace(log, events=_with_start_times(log, steps))
    return log.selected(None, np.array([transition not in _LEFT_OUT for transition in transitions])[codes])


def _transitions(log: Cases) -> tuple[list[str], NDArray[np.uint32]]:
    """The distinct transitions in lower case, and the position of each event's among them."""
    if "lifecycle" not in log.events.columns:
        return [], np.zeros(0, np.uint32)
    values, codes = coded(log.events["lifecycle"])
    return [value.strip().lower() for value in values.to_list()], codes


def _with_start_times(log: Cases, steps: NDArray[np.int8]) -> pl.DataFrame:
    events = log.events
    key = next(filter(events.columns.__contains__, _INSTANCE_KEYS), None)
    instances = coded(as_text(events[key]))[1] if key else np.zeros(len(events), np.uint32)
    starts = pair_starts(log.case_of_event, coded(events["activity"])[1], instances, steps)
    times = gather(events["timestamp"], starts)
    if "start_timestamp" in events.columns:
        given, paired = common_type([events["start_timestamp"], times])
        times = given.fill_null(paired)
    return roles_first(events.with_columns(start_timestamp=times))
