"""Scoring any models on one log with one engine, and ranking them."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from html import escape
from math import inf
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, runtime_checkable

import polars as pl

from procmine._defaults import RIVAL_SECONDS, RIVALS
from procmine._drawing import saved
from procmine._files import StrPath
from procmine._forking import require_threads
from procmine._inputs import require_seconds, variants_of
from procmine._lists import as_list
from procmine._progress import Progress
from procmine._text import count, listing
from procmine.conformance import check, similar_names, soundness
from procmine.discovery import MINERS, NSGA2, GeneticMiner, MoDProM, ParetoFront
from procmine.errors import OptionError, ProcmineError
from procmine.logs import EventLog
from procmine.models import PaperScores, PetriNet, ProcessModel, read_model
from procmine.rivals import RivalMiner

from . import plots
from .ranks import ranks

if TYPE_CHECKING:
    from matplotlib.figure import Figure

USUAL_MINERS = ("modprom", "inductive", "heuristics", "genetic")
_MEASURES = ("fitness", "precision", "generalization", "simplicity")
_SCHEMA = {
    "name": str,
    "weighted_sum": float,
    **dict.fromkeys(_MEASURES, float),
    "arcs": int,
    "sound": bool,
    "seconds": float,
    "note": str,
}


@runtime_checkable
class Miner(Protocol):
    def fit(self, log: EventLog, *, progress: Progress | None = None) -> ProcessModel | ParetoFront: ...


Entry: TypeAlias = ProcessModel | PetriNet | ParetoFront | Miner | StrPath


class _TimeUpError(ProcmineError):
    pass


def compare(
    log: EventLog,
    models: Mapping[str, Entry] | None = None,
    *,
    miners: Iterable[str] | None = None,
    time_limit: float = RIVAL_SECONDS,
    progress: Progress | None = None,
) -> "Comparison":
    """Score models on `log`, and rank them by the weighted sum of fitness, precision, generalization and simplicity.

    models: named models, nets, model files, miners or fronts. A front stands for its best model.
    miners: the names of miners to run with their defaults. Ours are modprom, nsga2, inductive, heuristics and genetic.
        pm4py supplies alpha, alpha+, ilp and split, and r4pm alpha+++. With no models either, four of ours run.
    time_limit: the seconds that each may take for mining, and as many again for its alignments. Our own searches are
        not cut short, as they have a `time_limit` of their own.

    A miner that is missing, fails or runs out of time, and a net that is unsound or cannot be scored, gets a row with a
    note. A file that cannot be read is an error, raised before any work is done.
    """
    require_threads()
    variants_of(log)
    require_seconds("time_limit", time_limit)
    entries = _entries(models, USUAL_MINERS if models is None and miners is None else miners or (), time_limit)
    rows, found, fronts = [], {}, []
    for done, (name, entry) in enumerate(entries.items()):
        judge = _Judge(log, time_limit, lambda done=done: progress and progress(done, len(entries)))  # type: ignore[misc]
        if (model := judge.mine(entry) if isinstance(entry, Miner) else entry) is not None:
            if isinstance(model, ParetoFront):
                fronts.append((model, model is not entry and "arcs" in model.objectives))
                model = model.best()
            found[name] = model
            judge.score(model)
        rows.append(judge.row | {"name": name, "note": "; ".join(judge.notes) or None})
    return Comparison(log, pl.DataFrame(rows, _SCHEMA), found, fronts[0] if fronts else None)


class Comparison:
    """What `compare` found. `models` holds the model of each name that gave one."""

    def __init__(
        self,
        log: EventLog,
        table: pl.DataFrame,
        models: dict[str, ProcessModel],
        front: tuple[ParetoFront, bool] | None,
    ) -> None:
        self.models, self._log, self._front = models, log, front
        self._table = table.select(ranks(pl.col("weighted_sum")).alias("rank"), pl.all())
        self._table = self._table.sort("rank", nulls_last=True, maintain_order=True)

    def to_polars(self) -> pl.DataFrame:
        """One row a model, the best first: its rank, measures, arcs, soundness, seconds of mining and any note."""
        return self._table.clone()

    def plot(self, path: StrPath | None = None, *, progress: Progress | None = None) -> "Figure":
        """The models over the first front among them. If there is none, the default front is mined for this."""
        if self._front is None:
            self._front = MoDProM().fit(self._log, progress=progress), True
        front, is_of_this_log = self._front
        points = front.to_polars() if is_of_this_log else front.score(self._log, progress=progress)
        return saved(plots.comparison_figure(self._table, points), path)

    def __repr__(self) -> str:
        with pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_hide_dataframe_shape=True, tbl_hide_column_data_types=True):
            return repr(self._table)

    def _repr_html_(self) -> str:
        notes = "".join(f"<li>{escape(f'{a}: {b}')}</li>" for a, b in self._table["name", "note"].drop_nulls().rows())
        return f"{self._table.drop('note')._repr_html_()}<ul>{notes}</ul>"


class _Judge:
    """Fills one row, step by step. A step that fails or passes the time limit leaves a note."""

    def __init__(self, log: EventLog, time_limit: float, tick: Callable[[], object]) -> None:
        self._log, self._time_limit, self._tick = log, time_limit, tick
        self.row: dict[str, Any] = {}
        self.notes: list[str] = []

    def mine(self, miner: Miner) -> ProcessModel | ParetoFront | None:
        bounds_itself = isinstance(miner, MoDProM | NSGA2 | GeneticMiner)
        with self._step("not mined", inf if bounds_itself else self._time_limit) as watch:
            if isinstance(miner, RivalMiner):
                found, self.row["seconds"] = miner._timed_fit(self._log, lambda *_: self._tick())
                return found
            started = time.perf_counter()
            result = miner.fit(self._log, progress=watch)
            self.row["seconds"] = time.perf_counter() - started
            return result
        return None

    def score(self, model: ProcessModel) -> None:
        self.row["arcs"] = model.arcs
        if similar := similar_names(self._log, model):
            self.notes.append(f"it seems to spell {listing(similar, 3)} differently from the log")
        with self._step("soundness unknown", inf):
            verdict = soundness(model)
            self.row["sound"] = verdict.sound
            if not verdict.sound:
                self.notes.append(verdict.reason.removeprefix("The model is ").removesuffix("."))
        with self._step("not scored", self._time_limit) as watch:
            result = check(self._log, model, progress=watch)
            scores = {name: getattr(result, name) for name in _MEASURES}
            self.row |= scores | {"weighted_sum": PaperScores(*scores.values()).weighted_sum}
            if result.over_budget:
                unaligned, most = count(result.over_budget, "case"), result.fitness_bounds[1]
                self.notes.append(f"{unaligned} too hard to align, so fitness may be as high as {most:.4f}")

    @contextmanager
    def _step(self, failure: str, time_limit: float) -> Iterator[Progress]:
        deadline = time.monotonic() + time_limit

        def watch(_done: int, _total: int) -> None:
            self._tick()
            if time.monotonic() > deadline:
                raise _TimeUpError(f"timed out after {time_limit:g} s")

        try:
            yield watch
        except ProcmineError as error:
            self.notes.append(f"{failure}: {error}")


def _entries(
    models: Mapping[str, Entry] | None, miners: Iterable[str], time_limit: float
) -> dict[str, ProcessModel | ParetoFront | Miner]:
    if not isinstance(models, Mapping | None):
        raise OptionError("models must be a dict of names and models; to name miners, write miners=[...]")
    entries = {str(name): _entry(name, entry) for name, entry in (models or {}).items()}
    for name in dict.fromkeys(map(str, as_list(miners))):
        if name in entries:
            raise OptionError(f"{name!r} is the name of both a model and a miner; rename the model")
        if name not in (*MINERS, *RIVALS, "alpha++"):
            raise OptionError(f"there is no miner called {name!r}; choose from {', '.join([*MINERS, *RIVALS])}")
        entries[name] = MINERS[name]() if name in MINERS else RivalMiner(name, time_limit)
    if not entries:
        raise OptionError("there is nothing to compare; give models or miners")
    return entries


def _entry(name: str, entry: object) -> ProcessModel | ParetoFront | Miner:
    if isinstance(entry, str | os.PathLike):
        return read_model(entry)
    if isinstance(entry, PetriNet):
        return ProcessModel(entry)
    if isinstance(entry, ProcessModel | ParetoFront | Miner) and not isinstance(entry, type):
        return entry
    raise OptionError(f"{name!r} must be a model, a net, a file, a front or a miner, not {entry!r}")
