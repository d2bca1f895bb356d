"""The Markov chain."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from procmine import _documents
from procmine._core import probability as core
from procmine._drawing import PICTURE_SUFFIXES, normal_suffix, render
from procmine._files import StrPath, as_path, write_bytes
from procmine._forking import require_threads
from procmine._lists import as_list
from procmine.errors import LogError, ModelError, OptionError
from procmine.logs import EventLog, csv_bytes

from . import pictures
from .definition import probabilities
from .inputs import look_up, numbered, require_amount, require_whole, shown, variants_of
from .log_columns import seconds
from .variables import Variable

_FORMAT = _documents.Format("chain", version=1)
_MOST_TRACES = 100_000
_LONGEST_WAIT = timedelta.max.total_seconds()


class MarkovChain:
    """A first-order Markov chain. `MarkovChain.fit` learns one from a log, with a start and an end.

    The constructor takes a table with a row for each of `states`, holding the chance of each next state, or a mapping
    `{state: {next: chance}}`. `start` and `end` give the chance of starting in a state, and of ending after it.

    Wherever a method takes `after`, it is the latest activity or the trace so far, and None is the start.
    """

    def __init__(
        self,
        table: ArrayLike | Mapping[str, Mapping[str, float]],
        states: Sequence[str] | None = None,
        *,
        start: Mapping[str, float] | None = None,
        end: Mapping[str, float] | None = None,
    ) -> None:
        if isinstance(table, Mapping) and not all(isinstance(row, Mapping) for row in table.values()):
            raise ModelError("each row of the chain must map the next states to their chances")
        if states is None:
            if not isinstance(table, Mapping):
                raise ModelError("name the states of the table, or use MarkovChain.fit to learn from a log")
            states = list(dict.fromkeys([*table, *(state for row in table.values() for state in row)]))
        numbers = numbered(
            Variable("the chain", tuple(states) if isinstance(states, Iterable) else (states,)).checked().states
        )

        def listed(chances: Mapping[str, Any]) -> NDArray[np.float64]:
            if not isinstance(chances, Mapping):
                raise ModelError(f"start and end map states to their chances, as in {{'a': 1}}; got {shown(chances)}")
            row = np.zeros(len(numbers) + 1)
            columns = [look_up("state", state, numbers) for state in chances]
            row[columns] = probabilities(list(chances.values()), "the chain")
            return row

        whole = np.zeros((len(numbers) + 1,) * 2)
        if isinstance(table, Mapping):
            for state, chances in table.items():
                whole[look_up("state", state, numbers)] = listed(chances)
        elif (rows := probabilities(table, "the chain")).shape == whole[:-1, :-1].shape:
            whole[:-1, :-1] = rows
        else:
            raise ModelError(f"the table of the chain needs {len(numbers)} rows of {len(numbers)} numbers")
        whole[:, -1], whole[-1] = listed({} if end is None else end), listed({} if start is None else start)
        self.__setstate__({"states": list(numbers), "table": whole, "waits": None})

    @classmethod
    def fit(cls, log: EventLog) -> Self:
        """The chain of maximum likelihood. Every case counts as finished, so leave the open ones out first."""
        chain = cls.__new__(cls)
        chain._core = core.Chain.fit(variants_of(log))
        chain._numbers, chain._waits = numbered(log.activities), _mean_waits(log) if log.has_times else None
        return chain

    @property
    def states(self) -> tuple[str, ...]:
        return tuple(self._numbers)

    @property
    def has_times(self) -> bool:
        """Whether it was fitted to a log with timestamps."""
        return self._waits is not None

    @cached_property
    def _table(self) -> NDArray[np.float64]:
        return self._core.table().reshape(len(self._numbers) + 1, -1)

    @property
    def transitions(self) -> pl.DataFrame:
        """Each possible step: `source`, `target`, `probability`. A null source is the start, a null target the end."""
        sources, targets = self._table.nonzero()
        names = pl.Series([*self.states, None], dtype=pl.String)
        chances = self._table[sources, targets]
        return pl.DataFrame({"source": names.gather(sources), "target": names.gather(targets), "probability": chances})

    def probability(self, sequence: str | Iterable[str], *, start: bool = True, end: bool = True) -> float:
        """The probability of a whole trace. A chain without a start or an end leaves that step out.

        With `end=False` it is that of a prefix, and with `start=False` that of going on from its first state.
        """
        path, boundary = [self._number(state) for state in as_list(sequence)], [len(self._numbers)]
        path = (
            boundary * bool(start and self._table[-1].any()) + path + boundary * bool(end and self._table[:, -1].any())
        )
        return float(self._table[path[:-1], path[1:]].prod())

    def distribution(self, steps: int, after: str | Iterable[str] | None = None) -> dict[str | None, float]:
        """The chance of each state after some steps. In a chain with an end, None is that of having ended."""
        is_start = (latest := self._latest(after)) == len(self._numbers)
        *chances, ended = self._core.after(latest, require_whole("steps", steps, int(is_start)))
        by_state: dict[str | None, float] = dict(zip(self.states, chances, strict=True))
        return by_state | ({None: ended} if self._table[:, -1].any() else {})

    def next_activities(self, after: str | Iterable[str] | None = None) -> dict[str | None, float]:
        """What can come next, likeliest first. None is the end."""
        row, names = self._table[self._latest(after)], (*self.states, None)
        return {names[state]: float(row[state]) for state in np.argsort(-row, kind="stable") if row[state]}

    def reach(self, activity: str, after: str | Iterable[str] | None = None) -> float:
        """The chance that `activity` is still to come."""
        return self._core.reach(self._number(activity))[self._latest(after)]

    def remaining_steps(self, after: str | Iterable[str] | None = None) -> float:
        """The expected number of events still to come. It is infinite if the end may never come."""
        return self._core.remaining(self._table[:, :-1].sum(axis=1).tolist())[self._latest(after)]

    def remaining_time(self, after: str | Iterable[str] | None = None) -> timedelta:
        """The expected time from the latest event to the last. From the start, it is the mean duration of a case."""
        if self._waits is None:
            raise LogError("the chain knows no times; fit it to a log with timestamps")
        expected = self._core.remaining([*self._waits, 0.0])[self._latest(after)]
        if not expected < _LONGEST_WAIT:
            raise ModelError("the chain may never end from there, so it has no expected time")
        return timedelta(seconds=expected)

    def most_probable(self, count: int = 10, after: str | Iterable[str] | None = None) -> pl.DataFrame:
        """The likeliest traces, or ways to go on to the end: `trace` and `probability`, likeliest first."""
        require_threads()
        if require_whole("count", count, 1) > _MOST_TRACES:
            raise OptionError(f"count must be at most {_MOST_TRACES:,}, not {count:,}")
        if not self._table[:, -1].any():
            raise ModelError("the chain has no end, so it has no whole traces; give it one with end=")
        states, found = self.states, self._core.likeliest(self._latest(after), count)
        rows = [([states[state] for state in trace], chance) for trace, chance in found]
        table = pl.DataFrame(rows, {"trace": pl.List(pl.String), "probability": pl.Float64}, orient="row")
        return table.sort("probability", descending=True, maintain_order=True)

    def render(self, suffix: str = ".svg", *, min_probability: float = 0.02) -> bytes:
        """The bytes that `save` writes to a file with this suffix."""
        match normal_suffix(suffix, (".json", ".csv", *PICTURE_SUFFIXES)):
            case ".json":
                return _documents.write(_FORMAT, self.__getstate__() | {"table": self._table.tolist()})
            case ".csv":
                return csv_bytes(self.transitions)
        least = require_amount("min_probability", min_probability)
        return render(pictures.chain_diagram(self.states, self._table, least), suffix)

    def save(self, path: StrPath, *, min_probability: float = 0.02) -> None:
        """Write the chain as .json, its transitions as .csv, or its picture as .svg, .png, .pdf or .dot.

        A picture leaves out the steps below `min_probability`, but for the likeliest way into and out of each state.
        """
        write_bytes(path, self.render(as_path(path).suffix, min_probability=min_probability))

    def _number(self, state: str) -> int:
        return look_up("activity", state, self._numbers)

    def _latest(self, after: str | Iterable[str] | None) -> int:
        if trace := [self._number(state) for state in as_list(() if after is None else after)]:
            return trace[-1]
        if not self._table[-1].any():
            raise OptionError("the chain has no start; name the present state with after=")
        return len(self._numbers)

    def _variant_probabilities(self, log: EventLog) -> NDArray[np.float64]:
        """A variant with an activity that the chain lacks has probability zero."""
        boundary, variants = len(self._numbers), log._variants
        offsets = variants.offsets().astype(np.intp)
        states = np.array([self._numbers.get(name, boundary + 1) for name in log.activities])[variants.codes()]
        path = np.insert(states, offsets, boundary)
        steps = np.pad(self._table, (0, 1))[path[:-1], path[1:]]
        return np.multiply.reduceat(steps, offsets[:-1] + np.arange(len(variants)))

    def __getstate__(self) -> dict[str, Any]:
        return {"states": list(self.states), "waits": self._waits, "table": self._table}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._numbers = numbered(Variable("the chain", tuple(state["states"])).checked().states)
        self._core = core.Chain(self.states, probabilities(state["table"], "the chain").ravel())
        self._waits = state["waits"] and [float(wait) for wait, _ in zip(state["waits"], self.states, strict=True)]
        if not all(0 <= wait <= _LONGEST_WAIT for wait in self._waits or ()):
            raise ModelError("its waiting times are out of range")

    def __repr__(self) -> str:
        return f"<MarkovChain: {len(self.states)} states, {np.count_nonzero(self._table)} transitions>"

    def _repr_html_(self) -> str:
        return pictures.notebook_view(self, len(self.states), self.render)


def read_chain(path: StrPath) -> MarkovChain:
    """The chain that `MarkovChain.save` wrote to a .json file."""
    return _documents.restore(MarkovChain, _FORMAT, path)


def _mean_waits(log: EventLog) -> list[float]:
    """For each activity, the mean seconds until the next event of the case, which are none after its last."""
    times = seconds(log)
    waits = np.diff(times, append=times[-1])
    waits[log._offsets[1:] - 1] = 0
    table = pl.DataFrame({"activity": log.events["activity"], "wait": waits}).fill_nan(None)
    # Whole microseconds add up to the same sum in any order.
    totals = table.group_by("activity").agg(
        total=(pl.col("wait") * 1e6).round().cast(pl.Int128).sum(), events=pl.col("wait").count()
    )
    means = {activity: total / 1e6 / max(events, 1) for activity, total, events in totals.iter_rows()}
    return [means[activity] for activity in log.activities]
