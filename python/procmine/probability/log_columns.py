"""What the models read from a log: which activities occur, when, and with which attributes."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._core import probability as core
from procmine._lists import as_list
from procmine.errors import LimitError, OptionError
from procmine.logs import EventLog

from .inputs import look_up

OpenCases: TypeAlias = EventLog | Iterable[str] | None

_MOST_CELLS = 1 << 29


def presence(log: EventLog, activities: Sequence[str | None]) -> NDArray[np.bool_]:
    """For each variant, whether each of `activities` occurs in it."""
    check_size(len(log._variants), len(activities))
    return core.presence(log._variants, activities).reshape(len(log._variants), len(activities))


def seconds(log: EventLog) -> NDArray[np.float64]:
    """The time of each event since 1970, or NaN."""
    return np.asarray(log.events["timestamp"].dt.epoch("us").cast(pl.Float64).to_numpy() / 1e6)


def attributes_of(log: EventLog) -> dict[str, pl.Series]:
    """The columns of the cases, and those of the events that have another name."""
    return log.events.drop("case", "activity", "timestamp").to_dict() | log.cases.drop("case").to_dict()


def attribute(log: EventLog, name: str) -> pl.Series:
    return look_up("attribute", name, attributes_of(log))


def check_size(rows: int, nodes: int) -> None:
    if rows * nodes > _MOST_CELLS:
        raise LimitError(
            f"{rows:,} rows of {nodes:,} nodes pass the limit of {_MOST_CELLS:,} cells; keep fewer of them"
        )


def marked_cases(log: EventLog, cases: EventLog | Iterable[str]) -> NDArray[np.bool_]:
    """For each case of `log`, whether its id is among `cases`."""
    named = cases.cases["case"] if isinstance(cases, EventLog) else pl.Series(map(str, as_list(cases)), dtype=pl.String)
    ids = log.cases["case"]
    if missing := named.filter(~named.is_in(ids.implode())).to_list():
        raise OptionError(f"the log has no case {missing[0]!r}; name open cases by the ids in log.cases")
    return ids.is_in(named.implode()).to_numpy()
