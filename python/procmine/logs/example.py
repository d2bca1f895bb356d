"""The example log: loan applications from a seeded generator."""

import random
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np
import polars as pl

from procmine.errors import OptionError
from procmine.logs.log import EventLog

FIRST_DAY = datetime(2025, 1, 6, 8, tzinfo=UTC)
OBSERVED_HOURS = 180 * 24
NOISY_SHARE = 0.06
STAFF = {
    "portal": ["Portal"],
    "clerk": ["Clerk 1", "Clerk 2", "Clerk 3", "Clerk 4"],
    "analyst": ["Analyst 1", "Analyst 2"],
    "manager": ["Manager"],
}
# Who does each activity, and the mean hours until it is done.
ACTIVITIES = {
    "Submit application": ("portal", 0),
    "Check documents": ("clerk", 10),
    "Request documents": ("clerk", 2),
    "Receive documents": ("portal", 90),
    "Check credit": ("analyst", 20),
    "Verify income": ("clerk", 26),
    "Assess risk": ("analyst", 30),
    "Review by manager": ("manager", 110),
    "Reject application": ("clerk", 8),
    "Send offer": ("clerk", 12),
    "Accept offer": ("portal", 70),
    "Cancel application": ("portal", 160),
    "Pay out loan": ("clerk", 24),
}


class _Applicant(NamedTuple):
    amount: int
    channel: str
    credit_rating: str
    existing_customer: bool


class _Dice(random.Random):
    """Draws that rest on `random()` and arithmetic alone, which give the same bits on every platform and version."""

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def below(self, bound: int) -> int:
        return int(self.random() * bound)

    def skewed(self, mean: float) -> float:
        return mean * (0.2 + 3.2 * self.random() * self.random())


def example_log(cases: int = 1000, *, seed: int = 0) -> EventLog:
    """Made-up loan applications, with choices, a loop, two concurrent checks, some noise and open cases.

    A finished case ends in "Pay out loan", "Reject application" or "Cancel application". The case attributes
    `amount`, `channel`, `credit_rating` and `existing_customer` bear on which.
    """
    if cases < 1:
        raise OptionError(f"cases must be at least 1, not {cases}")
    dice = _Dice(seed)
    case_rows, event_rows, offsets = [], [], [0]
    for number in range(cases):
        name, applicant = f"L{number + 1:05}", _applicant(dice)
        case_rows.append((name, *applicant))
        hour = (number + dice.random()) / cases * OBSERVED_HOURS
        for position, activity in enumerate(_with_noise(_path(applicant, dice), dice)):
            role, mean_hours = ACTIVITIES[activity]
            hour += dice.skewed(mean_hours) if position else 0
            if hour > OBSERVED_HOURS:
                break
            time = FIRST_DAY + timedelta(seconds=int(hour * 3600))
            event_rows.append((name, activity, time, STAFF[role][dice.below(len(STAFF[role]))]))
        offsets.append(len(event_rows))
    return EventLog._from_events(
        pl.DataFrame(event_rows, ["case", "activity", "timestamp", "resource"], orient="row"),
        pl.DataFrame(case_rows, ["case", *_Applicant._fields], orient="row"),
        np.array(offsets),
    )


def _applicant(dice: _Dice) -> _Applicant:
    return _Applicant(
        amount=500 * round(dice.skewed(30)),
        channel="online" if dice.chance(0.65) else "branch",
        credit_rating="good" if dice.chance(0.5) else "fair" if dice.chance(0.6) else "poor",
        existing_customer=dice.chance(0.35),
    )


def _path(applicant: _Applicant, dice: _Dice) -> list[str]:
    path = ["Submit application", "Check documents"]
    while dice.chance(0.35 if applicant.channel == "online" else 0.12):
        path.append("Request documents")
        if dice.chance(0.15):
            return [*path, "Cancel application"]
        path += ["Receive documents", "Check documents"]
    path += ["Check credit", "Verify income"] if dice.chance(0.55) else ["Verify income", "Check credit"]
    path.append("Assess risk")
    rejection = {"good": 0.06, "fair": 0.3, "poor": 0.75}[applicant.credit_rating]
    if applicant.amount > 22_000:
        path.append("Review by manager")
        rejection += 0.15
    if dice.chance(rejection):
        return [*path, "Reject application"]
    if dice.chance(0.93 if applicant.existing_customer else 0.7):
        return [*path, "Send offer", "Accept offer", "Pay out loan"]
    return [*path, "Send offer", "Cancel application"]


def _with_noise(path: list[str], dice: _Dice) -> list[str]:
    """Now and then, a step between the first and the last is skipped, repeated, or swapped with the next."""
    if not dice.chance(NOISY_SHARE):
        return path
    at = 1 + dice.below(len(path) - 3)
    step, following = path[at : at + 2]
    return [*path[:at], *([following], [step, step, following], [following, step])[dice.below(3)], *path[at + 2 :]]
