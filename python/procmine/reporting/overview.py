"""What the log holds."""

from dataclasses import replace
from datetime import timedelta
from itertools import groupby
from pathlib import PurePath
from typing import Any

import numpy as np
import polars as pl

from procmine.logs import EventLog

from .axes import Axis

_VARIANTS = 6
_MOST_STEPS = 14
_ACTIVITIES = 50
_SHOWN_SHARE = 0.95
# If more cases than this lack the activities that seem to finish one, the guess of those activities is at fault.
_MOST_UNFINISHED = 0.2
_UNITS = {"days": timedelta(days=1), "hours": timedelta(hours=1), "minutes": timedelta(minutes=1)}


def gather(log: EventLog) -> dict[str, Any]:
    variants = log.variants()
    unfinished, finals = seemingly_unfinished(log)
    # The reader has no use for the folders of the analyst's machine.
    account = replace(log.account, sources=[PurePath(source).name for source in log.account.sources])
    return {
        "variant_count": len(variants),
        "variants": [_variant(steps, cases) for steps, cases in variants.head(_VARIANTS).rows()],
        "activities": log.activity_statistics().head(_ACTIVITIES).to_dicts(),
        "times": _times(log.case_durations().drop_nulls("duration")) if log.has_times else None,
        "finals": finals,
        "unfinished": unfinished,
        "account": account,
    }


def seemingly_unfinished(log: EventLog) -> tuple[int, list[str]]:
    """How many cases lack the activities that seem to finish one, and those activities."""
    finals, variants = log.final_activities(), log._variants
    cases = int(variants.counts()[~variants.containing(np.isin(log.activities, finals))].sum())
    return cases if cases <= _MOST_UNFINISHED * len(log) else 0, finals


def _variant(activities: list[str], cases: int) -> dict[str, Any]:
    steps = [(activity, len(list(repeats))) for activity, repeats in groupby(activities)]
    return {"steps": steps[:_MOST_STEPS], "more": sum(times for _, times in steps[_MOST_STEPS:]), "cases": cases}


def _times(cases: pl.DataFrame) -> dict[str, Any]:
    duration = pl.col("duration")
    times = cases.select(
        first=pl.col("start").min(),
        last=pl.col("end").max(),
        median=duration.median(),
        slow=duration.quantile(0.9, "higher"),
        shown=duration.quantile(_SHOWN_SHARE, "higher"),
        longest=duration.max(),
    ).row(0, named=True)
    return times | {"chart": _histogram(cases["duration"], times["shown"]) if times["shown"] else None}


def _histogram(durations: pl.Series, shown: timedelta) -> dict[str, Any]:
    """The cases in bands of duration, and how many are so long that they would squeeze the rest together."""
    unit, size = next(
        ((unit, size) for unit, size in _UNITS.items() if shown >= 3 * size), ("seconds", timedelta(0, 1))
    )
    values = durations.dt.total_microseconds().to_numpy() / (size / timedelta(microseconds=1))
    across = Axis.covering(0, shown / size, 1)
    counts, edges = np.histogram(values, 5 * across.last, (0, across.ticks[-1]))
    return {
        "unit": unit,
        "across": across,
        "up": Axis.covering(0, counts.max(), 1),
        "bands": list(zip(edges.tolist(), edges[1:].tolist(), counts.tolist(), strict=False)),
        "beyond": len(values) - int(counts.sum()),
    }
