"""What is known of a case after one of its events, and nothing that comes later."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine.errors import ModelError
from procmine.logs import EventLog

from .encoding import variable_for
from .log_columns import attribute, seconds
from .variables import Variable, plain

# The trees take 64 bins, of which the first is for a missing value.
_STATES = 63
_QUANTILES = 32
_MOST_COUNTED = 300
_MOST_TIMED = 30
COUNT_OF, TIME_SINCE = "count of ", "time since "
HOUR, DAY = 3600, 86400


@dataclass(frozen=True)
class Recipe:
    """The activities that are counted, those whose latest time is kept, and the attributes."""

    counted: list[str]
    timed: list[str]
    attributes: list[str]

    @classmethod
    def choose(cls, log: EventLog, ends: NDArray[np.int64], attributes: list[str]) -> Self:
        seen = log.events["activity"].gather(ends).cast(pl.String).value_counts()
        ranked = seen.sort("count", "activity", descending=[True, False])["activity"].to_list()
        return cls(ranked[:_MOST_COUNTED], ranked[:_MOST_TIMED] if log.has_times else [], attributes)

    def columns(self, log: EventLog, ends: NDArray[np.int64]) -> Iterator[pl.Series]:
        """Each feature, for the prefixes whose last events are `ends`."""
        cases = log._case_of_event[ends]
        starts = log._offsets[cases]
        activities = log.events["activity"].cast(pl.String)
        yield activities.gather(ends).alias("latest activity")
        yield _gathered(activities, ends - 1, starts).alias("previous activity")
        yield pl.Series("events", ends - starts + 1)
        if self.timed:
            times = seconds(log)
            now = times[ends]
            yield _duration("time since the start", now - times[starts])
            yield _duration("wait for the latest event", np.where(ends > starts, now - times[ends - 1], np.nan))
            yield pl.Series("hour of the day (UTC)", now % DAY // HOUR, nan_to_null=True).cast(pl.Int64)
        codes = (
            activities.cast(pl.Enum(self.counted), strict=False).to_physical().cast(pl.Int16).fill_null(-1).to_numpy()
        )
        for code, activity in enumerate(self.counted):
            occurs = codes == code
            so_far = np.cumsum(occurs, dtype=np.int32)
            until_now = so_far[ends]
            counts = until_now - (so_far[starts] - occurs[starts])
            yield pl.Series(COUNT_OF + activity, counts)
            if activity in self.timed:
                latest = np.append(np.nan, times[occurs])[until_now]
                yield _duration(TIME_SINCE + activity, np.where(counts > 0, now - latest, np.nan))
        for name in self.attributes:
            column = attribute(log, name)
            if name in log.cases.columns:
                yield column.gather(cases)
            else:
                filled = np.maximum.accumulate(np.where(column.is_not_null().to_numpy(), np.arange(len(column)), -1))
                yield _gathered(column, filled[ends], starts)


@dataclass(frozen=True)
class Features:
    """A recipe, and the bins of each of its columns."""

    recipe: Recipe
    variables: list[Variable]

    def __post_init__(self) -> None:
        recipe = self.recipe
        timed = 3 * bool(recipe.timed) + len(set(recipe.timed) & set(recipe.counted))
        counted = len(Variable("the recipe", tuple(recipe.counted)).checked().states)
        if len(self.variables) != 3 + timed + counted + len(recipe.attributes):
            raise ModelError("its features do not match their recipe")

    @classmethod
    def fit(cls, recipe: Recipe, log: EventLog, ends: NDArray[np.int64]) -> tuple[Self, NDArray[np.uint8]]:
        variables, columns = [], []
        for column in recipe.columns(log, ends):
            variables.append(_binned(column.name, values := plain(column)))
            columns.append(_bins(variables[-1], values))
        return cls(recipe, variables), np.column_stack(columns)

    @property
    def unordered(self) -> list[bool]:
        return [not variable.cuts for variable in self.variables]

    def rows(self, columns: Iterable[pl.Series]) -> NDArray[np.uint8]:
        return np.column_stack([_bins(*pair) for pair in zip(self.variables, columns, strict=True)])

    def unknown_values(self, columns: Sequence[pl.Series], rows: NDArray[np.uint8]) -> NDArray[np.uint32]:
        given = np.column_stack([plain(column).is_not_null().to_numpy() for column in columns])
        return np.asarray((given & (rows == 0)).sum(axis=1, dtype=np.uint32))


def _binned(name: str, values: pl.Series) -> Variable:
    """Numbers keep their order, so that one that was never seen falls beside its neighbours."""
    if not values.dtype.is_numeric():
        return variable_for(values, most_states=_STATES, bins=_QUANTILES)
    sample = values.gather_every(1 + len(values) // 20_000).drop_nulls().cast(pl.Float64).to_numpy()
    sample = np.sort(sample[np.isfinite(sample)])
    if len(cuts := np.unique(sample)) >= _QUANTILES:
        cuts = np.unique(sample[np.arange(_QUANTILES) * (len(sample) - 1) // _QUANTILES])
    return Variable(name, tuple(map(str, range(max(len(cuts), 1) + 1))), tuple(cuts.tolist()) or (0.0,))


def _bins(variable: Variable, column: pl.Series) -> NDArray[np.uint8]:
    if variable.cuts and column.dtype == pl.String:
        column = column.cast(pl.Float64, strict=False)
    # What is unobserved has the largest code, which wraps round to the first bin.
    return (variable.encode(column) + np.uint16(1)).astype(np.uint8)


def _duration(name: str, lengths: NDArray[np.float64]) -> pl.Series:
    return pl.Series(name, (lengths * 1e3).round(), nan_to_null=True).cast(pl.Int64).cast(pl.Duration("ms"))


def _gathered(column: pl.Series, events: NDArray[np.int64], starts: NDArray[np.int64]) -> pl.Series:
    """The values at `events`, and null for those that lie before the start of their case."""
    return column.gather(pl.Series(events).set(pl.Series(events < starts), None))
