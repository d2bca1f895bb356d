"""`check`, and what it finds."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from html import escape
from typing import Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._core import conformance as core
from procmine._defaults import MAX_MEMORY, MAX_STATES
from procmine._forking import require_threads
from procmine._progress import Progress
from procmine.errors import LimitError, OptionError
from procmine.logs import EventLog
from procmine.models import PetriNet, ProcessModel

from .alignment import Alignment
from .deviations import Moves
from .notes import on_cases, on_names
from .subject import Finals, Model, Running, Subject
from .tokens import TokenReplay

_OTHER_TIES, _OVER_BUDGET = 1, 2


def check(
    log: EventLog,
    model: Model,
    *,
    running: Running = False,
    running_until: Finals = None,
    method: Literal["auto", "search"] = "auto",
    max_states: int = MAX_STATES,
    max_memory: int = MAX_MEMORY,
    progress: Progress | None = None,
) -> "ConformanceResult":
    """Align every case of `log` with `model`, which may be unsound or unbounded but must have a complete run.

    Args:
        running: The cases that are still running, as ids, a log or a table with `case`, or True for all. Such a case
            only has to be the start of a run, so being unfinished is no deviation.
        running_until: Instead, take a case for running if it has reached none of these activities. True stands for
            `log.final_activities()`.
        method: "search" treats even a small model as one whose states are too many to list. The costs are the same.
        max_states: The states that the search may visit for one case. A case that needs more is marked `over_budget`.
            The work for the whole log is bounded in proportion.
        max_memory: The megabytes that the markings of the model may take.

    Raises:
        ModelError: If the model has no complete run.
        LimitError: If none is found within the budget.
    """
    if method not in ("auto", "search"):
        raise OptionError(f"method must be 'auto' or 'search', not {method!r}")
    subject = Subject.of(log, model, running, running_until, max_states, max_memory)
    return ConformanceResult(subject, method == "search", progress)


class ConformanceResult:
    """How a log and a model agree. Fitness is known at once; the rest is computed when it is first asked for."""

    fitness: float
    """The mean over cases of 1 - cost / (length + shortest run). A case that is over budget counts 0."""
    fitness_bounds: tuple[float, float]
    """The least and the most that fitness can be. They differ only if cases are over budget."""

    def __init__(self, subject: Subject, search: bool, progress: Progress | None) -> None:
        self._subject, self._search = subject, search
        self._aligned = subject.core.align(search, progress)
        self.fitness_bounds = subject.core.fitness(self._aligned)
        self.fitness = self.fitness_bounds[0]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_aligned"}

    @cached_property
    def _aligned(self) -> core.Aligned:
        """Aligns again, for a result that was pickled."""
        return self._subject.core.align(self._search, None)

    @cached_property
    def _status(self) -> NDArray[np.uint8]:
        return self._aligned.status()

    @cached_property
    def _moves(self) -> Moves:
        return Moves(self._subject, *self._subject.core.moves(self._aligned))

    def _cases_in(self, rows: NDArray[np.bool_]) -> int:
        return int(self._subject.cases[rows].sum())

    @property
    def pooled_fitness(self) -> float:
        """1 - all costs / all (length + shortest run), so that long cases weigh more."""
        return self._subject.core.pooled_fitness(self._aligned)

    @property
    def fitting_cases(self) -> int:
        """The number of cases without a deviation."""
        return self._cases_in((self._aligned.costs() == 0) & (self._status != _OVER_BUDGET))

    @property
    def fitting_share(self) -> float:
        """The share of cases without a deviation."""
        return self.fitting_cases / len(self._subject.log)

    @property
    def running_cases(self) -> int:
        """The number of cases that were checked as prefixes."""
        return self._cases_in(self._subject.row_is_running)

    @property
    def _stopping_early(self) -> int:
        return self._cases_in(self._moves.ends_in_skip())

    @property
    def over_budget(self) -> int:
        """The number of cases for which no alignment was found within `max_states` and `max_memory`."""
        return self._cases_in(self._status == _OVER_BUDGET)

    @property
    def standard_ties(self) -> bool:
        """Whether the usual rule chose between equally cheap alignments. If not, only costs and fitness are unique."""
        return not (self._status == _OTHER_TIES).any()

    @cached_property
    def precision(self) -> float:
        """Of the moves that the model allows along the aligned cases, the share that some case takes there."""
        if self.over_budget == len(self._subject.log):
            raise LimitError("precision needs an alignment and every case is over budget; raise max_states")
        return self._subject.core.precision(self._aligned)

    @property
    def f_score(self) -> float:
        """The harmonic mean of fitness and precision."""
        return self.model.f_score or 0.0

    @property
    def model(self) -> ProcessModel:
        """The model, with its fitness and precision on this log."""
        return ProcessModel(self._subject.net, self.fitness, self.precision)

    @cached_property
    def _prefixes(self) -> tuple[float, float]:
        return self._subject.core.prefix_precision()

    @property
    def prefix_precision(self) -> float:
        """Precision over the prefixes that fit, skipping the others. Read it together with `prefix_coverage`."""
        return self._prefixes[0]

    @property
    def prefix_coverage(self) -> float:
        """The share of events that `prefix_precision` takes into account."""
        return self._prefixes[1]

    @cached_property
    def token_replay(self) -> TokenReplay:
        """Token replay of the same cases: its fitness, and the missing and remaining tokens."""
        return TokenReplay(self._subject)

    @cached_property
    def _firings(self) -> list[int]:
        return self._subject.core.firings(self._aligned)

    def _firings_in(self, equivalent: PetriNet) -> list[int]:
        """The firings of the same aligned runs in another net with the same activities and complete runs."""
        return replace(self._subject, net=equivalent).core.firings(self._aligned)

    @property
    def firings(self) -> pl.DataFrame:
        """For each transition of the net, in order: transition, activity (null if silent), and its aligned firings."""
        rows = [(step.id, step.label, n) for step, n in zip(self._subject.net.transitions, self._firings, strict=True)]
        return pl.DataFrame(rows, {"transition": pl.String, "activity": pl.String, "firings": pl.Int64}, orient="row")

    @property
    def generalization(self) -> float:
        """1 - the mean over visible transitions of 1 / sqrt(firings), where one that never fires counts 1."""
        return self._subject.core.generalization(self._firings)

    @property
    def simplicity(self) -> float:
        """1 / (1 + how far the mean degree of places and transitions is above 2)."""
        return core.simplicity(self._subject.net._net)

    @cached_property
    def _rows(self) -> pl.DataFrame:
        require_threads()
        costs, moves, over_budget = self._aligned.costs().astype(np.int64), self._moves, self._status == _OVER_BUDGET
        known = {"fits": costs == 0, "fitness": 1 - costs / self._aligned.worst_costs().clip(1), "cost": costs}
        counts = {kind: moves.per_row(kind) for kind in ("inserted", "skipped")}
        table = pl.DataFrame({**known, **counts, "deviations": moves.descriptions()})
        table = table.select(pl.when(pl.Series(~over_budget)).then(pl.all()))
        return table.with_columns(running=self._subject.row_is_running, over_budget=over_budget)

    @property
    def cases(self) -> pl.DataFrame:
        """A row for each case: case, fits, fitness, cost, inserted, skipped, deviations, running, over_budget.

        `deviations` lists descriptions as in the table of that name. What is unknown for a case over budget is null.
        """
        return self._subject.by_case(self._rows)

    @property
    def variants(self) -> pl.DataFrame:
        """The same for each variant, the most frequent first, with the columns variant and cases in place of case."""
        return self._subject.by_variant(self._rows)

    @cached_property
    def _deviations(self) -> pl.DataFrame:
        require_threads()
        return self._moves.ranked()

    @property
    def deviations(self) -> pl.DataFrame:
        """What was skipped or inserted and where, ranked by the cases affected.

        The columns are description, cases, share, occurrences, kind, activity, after and examples. `after` is the last
        activity before it on which case and model agreed, if any. `examples` are the first few case ids.
        """
        return self._deviations.clone()

    @property
    def activities(self) -> pl.DataFrame:
        """For each activity of the log or the model, how often it was matched, inserted and skipped."""
        return self._moves.per_activity()

    def alignment(self, case: str | Iterable[str]) -> Alignment:
        """The alignment of the case with this id, or of the variant with this list of activities."""
        if isinstance(case, Iterable) and not isinstance(case, str):
            name, row = None, self._subject.row_of_variant(list(case))
        else:
            name, row = str(case), self._subject.row_of_id(case)
        if self._status[row] == _OVER_BUDGET:
            raise LimitError(f"{case!r} is over budget and has no alignment; raise max_states or max_memory")
        fitness = 1 - int(self._aligned.costs()[row]) / max(int(self._aligned.worst_costs()[row]), 1)
        return Alignment(name, self._moves.of_row(row), fitness)

    @property
    def notes(self) -> list[str]:
        """What a reader of the scores should know."""
        return [*on_names(self._subject.log, self._subject.net), *on_cases(self)]

    def __repr__(self) -> str:
        over = f", {self.over_budget:,} over budget" if self.over_budget else ""
        cases = f"{self.fitting_cases:,} of {len(self._subject.log):,} cases fit"
        return f"<ConformanceResult: fitness {self.fitness:.4f}, {cases}{over}>"

    def _repr_html_(self) -> str:
        lines = "".join(f"<p>{escape(line)}</p>" for line in [repr(self).strip("<>"), *self.notes])
        top = self._deviations.head(10).select("description", "cases", "share").iter_rows()
        rows = "".join(
            f'<tr><td style="text-align:left">{escape(words)}</td><td>{cases:,}</td><td>{share:.1%}</td></tr>'
            for words, cases, share in top
        )
        table = f"<table><tr><th>Deviation</th><th>Cases</th><th>Share</th></tr>{rows}</table>" if rows else ""
        return f"<div>{lines}{table}</div>"
