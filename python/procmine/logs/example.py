"""The example log: loan applications from a seeded generator."""

import random
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import polars as pl

from procmine._forking import require_threads
from procmine.errors import OptionError
from procmine.logs.cases import Cases
from procmine.logs.frames import UTC_MICROS
from procmine.logs.log import EventLog

FIRST_DAY = datetime(2025, 1, 6, 8, tzinfo=UTC)
OBSERVED_HOURS = 180 * 24
NOISY_SHARE = 0.06
PORTAL, MANAGER = ["Portal"], ["Manager"]
CLERKS = ["Clerk 1", "Clerk 2", "Clerk 3", "Clerk 4"]
ANALYSTS = ["Analyst 1", "Analyst 2"]
# Who does each activity, and the mean hours until it is done.
ACTIVITIES = {
    "Submit application": (PORTAL, 0),
    "Check documents": (CLERKS, 10),
    "Request documents": (CLERKS, 2),
    "Receive documents": (PORTAL, 90),
    "Check credit": (ANALYSTS, 20),
    "Verify income": (CLERKS, 26),
    "Assess risk": (ANALYSTS, 30),
    "Review by manager": (MANAGER, 110),
    "Reject application": (CLERKS, 8),
    "Send offer": (CLERKS, 12),
    "Accept offer": (PORTAL, 70),
    "Cancel application": (PORTAL, 160),
    "Pay out loan": (CLERKS, 24),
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
    if not isinstance(cases, int | np.integer) or cases < 1 or not isinstance(seed, int | np.integer):
        raise OptionError(
            f"cases must be a whole number of at least 1, and seed a whole number, not {cases!r} and {seed!r}"
        )
    require_threads()
    dice = _Dice(int(seed))
    applicants, activities, hours, resources, offsets = [], [], [], [], [0]
    for number in range(cases):
        applicants.append(applicant := _applicant(dice))
        hour = (number + dice.random()) / cases * OBSERVED_HOURS
        for activity in _with_noise(_path(applicant, dice), dice):
            staff, mean_hours = ACTIVITIES[activity]
            hour += dice.skewed(mean_hours) if mean_hours else 0
            if hour > OBSERVED_HOURS:
                break
            activities.append(activity)
            hours.append(hour)
            resources.append(staff[dice.below(len(staff))])
        offsets.append(len(hours))
    seconds = (np.array(hours) * 3600).astype(np.int64) + int(FIRST_DAY.timestamp())
    times = pl.Series(seconds * 10**6).cast(UTC_MICROS)
    columns = dict(zip(_Applicant._fields, zip(*applicants, strict=True), strict=True))
    log = Cases.from_offsets(
        pl.DataFrame({"activity": activities, "timestamp": times, "resource": resources}),
        pl.DataFrame({"case": [f"L{number + 1:05}" for number in range(cases)], **columns}),
        np.array(offsets, np.int64),
    )
    return EventLog._from_events(log.events, log.cases, log.offsets)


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
