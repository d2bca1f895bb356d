"""The Pareto front of process models."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from functools import cached_property
from typing import TYPE_CHECKING, SupportsIndex, overload

import polars as pl

from procmine._core import discovery as core
from procmine._drawing import figure_bytes, normal_suffix, saved
from procmine._files import StrPath, as_path, write_bytes
from procmine._inputs import require_count, require_share, variants_of
from procmine._progress import Progress
from procmine._text import count
from procmine.errors import OptionError
from procmine.logs import EventLog, csv_bytes
from procmine.models import PaperScores, PetriNet, ProcessModel

from . import choosing, front_file, plots
from .models import DiscoveredModel, matrix_of
from .record import Member, Search

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SHORTLIST = 5


class ParetoFront(Sequence[ProcessModel]):
    """An immutable sequence of sound models, none of which beats another in every objective.

    `MoDProM.fit`, `NSGA2.fit` and `read_front` make one. A slice or a shortlist is again a front, whose table still
    gives each model's position in the whole.
    """

    def __init__(self, members: Sequence[Member], search: Search) -> None:
        self._members, self._search = tuple(members), search
        self._models: dict[int, ProcessModel] = {}

    def __len__(self) -> int:
        return len(self._members)

    @overload
    def __getitem__(self, index: SupportsIndex) -> ProcessModel: ...
    @overload
    def __getitem__(self, index: slice) -> "ParetoFront": ...
    def __getitem__(self, index: SupportsIndex | slice) -> "ProcessModel | ParetoFront":
        if isinstance(index, slice):
            return self._part(self._members[index])
        number, net, fitness, precision, paper, arcs = self._members[index]
        if number not in self._models:
            matrix = None if arcs is None else matrix_of(list(self._search.cases_with_activity), arcs)
            self._models[number] = DiscoveredModel(PetriNet._wrap(net), fitness, precision, matrix, paper)
        return self._models[number]

    @property
    def objectives(self) -> tuple[str, ...]:
        """The names of the columns that the search optimised."""
        return self._search.objectives

    @property
    def settings(self) -> dict[str, str | float | None]:
        """The options of the miner that found this front."""
        return dict(self._search.settings)

    @property
    def history(self) -> pl.DataFrame:
        """The start and each iteration: candidates scored so far, front size, hypervolume and each objective's best."""
        rows = [(number, *row[:3], *row.best) for number, row in enumerate(self._search.history)]
        columns = ["iteration", "evaluations", "front_size", "hypervolume", *self.objectives]
        return pl.DataFrame(rows, columns, orient="row").cast({pl.selectors.matches("^arcs$"): pl.Int64})

    def to_polars(self) -> pl.DataFrame:
        """One row a model: its position, fitness, precision, F-score, arcs and activities, and any paper scores."""
        return self._table.clone()

    def best(
        self,
        *,
        min_fitness: float | None = None,
        max_arcs: int | None = None,
        weights: Mapping[str, float] | None = None,
        common: float = core.COMMON_SHARE,
        tolerance: float = choosing.TOLERANCE,
    ) -> ProcessModel:
        """The model to look at first.

        Of the models with a fitness of at least 0.95 that keep every activity found in a share `common` of the cases,
        it is the smallest whose F-score is within `tolerance` of the highest. Where no model meets those two wishes,
        the nearest do. A net of over 300 arcs gives way to a smaller one that is nearly as good. Where the wishes leave
        only tangles, they are dropped for a small model with twice the F-score. `min_fitness` and `max_arcs` are
        strict, and raise OptionError if no model meets them.

        `weights`, such as `{"fitness": 3, "precision": 1, "arcs": 0.5}`, picks the highest weighted sum instead, with
        arcs scaled to 1 for the smallest model and 0 for the largest. With the paper's objectives the default is the
        paper's own weighted sum.
        """
        return self[self._best(min_fitness, max_arcs, weights, common, tolerance)]

    def shortlist(self, size: int = _SHORTLIST) -> "ParetoFront":
        """`best()`, and others that differ from it and from each other: fitter, more precise or smaller."""
        require_count("size", size)
        return self._shortlist(size, self._best()) if self else self

    def score(self, log: EventLog, *, progress: Progress | None = None) -> pl.DataFrame:
        """Each model's exact fitness, precision and F-score on another log, such as cases that it has not seen."""
        return self._scored(core.score_nets(variants_of(log), [member.net for member in self._members], progress))

    def plot(self, path: StrPath | None = None) -> "Figure":
        """A chart of the front with its shortlist marked, which is also saved if `path` is given."""
        best = self._best()
        return saved(self._figure(best, self._shortlist(_SHORTLIST, best)), path)

    def plot_history(self, path: StrPath | None = None) -> "Figure":
        """A chart of the hypervolume after each iteration, which is also saved if `path` is given."""
        return saved(plots.history_figure(self.history), path)

    def render(self, suffix: str = ".json") -> bytes:
        """The bytes that `save` writes to a file with this suffix."""
        match normal_suffix(suffix, (".json", ".csv", ".svg", ".png", ".pdf")):
            case ".json":
                return front_file.encode(self._members, self._search)
            case ".csv":
                return csv_bytes(self._table)
        return figure_bytes(self.plot(), suffix)

    def save(self, path: StrPath) -> None:
        """Write the whole front as .json, which `read_front` reads, its table as .csv, or its chart as a picture."""
        write_bytes(path, self.render(as_path(path).suffix))

    def _part(self, members: Sequence[Member]) -> "ParetoFront":
        part = ParetoFront(members, self._search)
        part._models = self._models
        return part

    @cached_property
    def _table(self) -> pl.DataFrame:
        table = self._scored([(member.fitness, member.precision) for member in self._members])
        if not self._search.is_paper:
            return table
        rows = [asdict(m.paper) | {"weighted_sum": m.paper.weighted_sum} for m in self._members if m.paper]
        names = [*(field.name for field in fields(PaperScores)), "weighted_sum"]
        return table.hstack(pl.DataFrame(rows, dict.fromkeys(names, pl.Float64)))

    def _scored(self, scores: Sequence[tuple[float, float]]) -> pl.DataFrame:
        rows = [
            (member.number, *score, ProcessModel(PetriNet._wrap(member.net), *score).f_score, member.net.arcs, size)
            for member, score, size in zip(self._members, scores, self._activity_counts, strict=True)
        ]
        schema = {"model": int, "fitness": float, "precision": float, "f_score": float, "arcs": int, "activities": int}
        return pl.DataFrame(rows, schema, orient="row")

    @cached_property
    def _activity_counts(self) -> list[int]:
        return [len(member.net.activities) for member in self._members]

    def _best(
        self,
        min_fitness: float | None = None,
        max_arcs: int | None = None,
        weights: Mapping[str, float] | None = None,
        common: float = core.COMMON_SHARE,
        tolerance: float = choosing.TOLERANCE,
    ) -> int:
        require_share("common", common)
        require_share("tolerance", tolerance)
        if not self:
            raise OptionError("this part of the front holds no model")
        allowed = choosing.within_bounds(self._table, min_fitness, max_arcs)
        if weights is not None or self._search.is_paper:
            return choosing.heaviest(self._table, allowed, {"weighted_sum": 1} if weights is None else weights)
        if min_fitness is None:
            allowed = choosing.fit_enough(self._table, allowed)
        search = self._search
        wanted = {activity for activity, cases in search.cases_with_activity.items() if cases >= common * search.cases}
        allowed = choosing.keeping_most(allowed, lambda i: len(wanted.difference(self._members[i].net.activities)))
        if max_arcs is None:
            allowed = choosing.readable_if_near(self._table, allowed)
        choice = choosing.smallest_near_top(self._table, allowed, tolerance)
        return choosing.unless_tangled(self._table, choice, max_arcs, tolerance) if min_fitness is None else choice

    def _shortlist(self, size: int, best: int) -> "ParetoFront":
        positions = choosing.spread(self._table, best, size, paper=self._search.is_paper)
        return self._part([self._members[position] for position in positions])

    def _figure(self, best: int, shortlist: "ParetoFront") -> "Figure":
        return plots.front_figure(self._table, self.objectives, shortlist._table, self._members[best].number)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ParetoFront):
            return NotImplemented
        return (self._members, self._search) == (other._members, other._search)

    def __hash__(self) -> int:
        return hash(self._members)

    def __reduce__(self) -> tuple[object, ...]:
        return _decoded, (self.render(),)

    def _title(self) -> str:
        *others, last = self.objectives
        return f"ParetoFront: {count(len(self), 'model')} by {', '.join(others)} and {last}"

    def __repr__(self) -> str:
        return f"<{self._title()}>"

    def _repr_html_(self) -> str:
        return f"<p>{self._title()}</p>{self.shortlist()._table._repr_html_()}" + (
            plots.html_image(self.plot()) if self else ""
        )


def read_front(path: StrPath) -> ParetoFront:
    """The front that `ParetoFront.save` wrote to a .json file."""
    return ParetoFront(*front_file.read(path))


def _decoded(content: bytes) -> ParetoFront:
    return ParetoFront(*front_file.decode(content))
