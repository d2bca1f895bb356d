"""The two multi-objective searches, which share one engine."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from math import inf
from typing import TypeAlias

import numpy as np

from procmine._core import discovery as core
from procmine._core.variants import Variants
from procmine._defaults import CR1, CR2, ITERATIONS, PATIENCE, POPULATION
from procmine._inputs import variants_of
from procmine._progress import Progress
from procmine.errors import OptionError
from procmine.logs import EventLog
from procmine.models import PaperScores

from .front import ParetoFront
from .record import OBJECTIVES, Iteration, Member, Objectives, Search

_Matrices: TypeAlias = list[tuple[Sequence[tuple[int, int]], list[float]]]  # arcs, and the four measures


@dataclass(frozen=True, kw_only=True)
class EvolutionaryMiner:
    """What `MoDProM` and `NSGA2` have in common."""

    objectives: Objectives = "replay"
    population: int = POPULATION
    iterations: int = ITERATIONS
    patience: int = PATIENCE
    seed: int = 0
    time_limit: float | None = None
    penalty: bool = False

    def __post_init__(self) -> None:
        if self.objectives not in list(OBJECTIVES):
            raise OptionError(f"objectives must be 'replay' or 'paper', not {self.objectives!r}")
        if self.penalty not in (False, True):
            raise OptionError(f"penalty must be True or False, not {self.penalty!r}")
        if self.penalty and self.objectives != "paper":
            raise OptionError("the penalty is part of the paper's completeness, so it needs the paper objectives")
        for name, value in vars(self).items():
            if isinstance(value, np.generic):
                object.__setattr__(self, name, value.item())
        self._settings()
        # The options are saved with the front, and JSON has no infinity.
        if self.time_limit == inf:
            object.__setattr__(self, "time_limit", None)

    def fit(self, log: EventLog, *, progress: Progress | None = None) -> ParetoFront:
        """Evolve the front of `log`. `progress(done, total)` is called now and then."""
        return self._fit(variants_of(log), progress)

    def _fit(self, variants: Variants, progress: Progress | None) -> ParetoFront:
        members, history = (self._paper if self.objectives == "paper" else self._replay)(variants, progress)
        cases_with_activity = dict(zip(variants.activities, variants.cases_with_activity(), strict=True))
        search = Search(type(self).__name__, asdict(self), variants.cases, cases_with_activity, history)
        return ParetoFront(members, search)

    def _settings(self) -> core.Settings:
        options = {name: value for name, value in vars(self).items() if name not in ("objectives", "penalty")}
        return core.Settings(nsga2=isinstance(self, NSGA2), **options)

    def _replay(self, variants: Variants, progress: Progress | None) -> tuple[list[Member], list[Iteration]]:
        models, history = core.search_replay(variants, self._settings(), progress)
        # The engine maximises, so it counts arcs as negative.
        iterations = [Iteration(count, size, volume, (*best[:2], -best[2])) for count, size, volume, best in history]
        return [Member(number, *model) for number, model in enumerate(models)], iterations

    def _paper(self, variants: Variants, progress: Progress | None) -> tuple[list[Member], list[Iteration]]:
        matrices, history = self._evolve_matrices(variants, progress)
        repaired = core.models_of_matrices(variants, [arcs for arcs, _ in matrices])
        members = [
            Member(number, *model, PaperScores(*scores), tuple(arcs))
            for number, (model, (arcs, scores)) in enumerate(zip(repaired, matrices, strict=True))
        ]
        return members, history

    def _evolve_matrices(self, variants: Variants, progress: Progress | None) -> tuple[_Matrices, list[Iteration]]:
        matrices, history = core.search_paper(variants, self._settings(), bool(self.penalty), progress)
        return matrices, [Iteration(count, size, volume, tuple(best)) for count, size, volume, best in history]


@dataclass(frozen=True, kw_only=True)
class MoDProM(EvolutionaryMiner):
    """Evolves a Pareto front of sound process models by dichotomous differential evolution.

    objectives: "replay" for alignment fitness, precision and arcs; "paper" for completeness and generalization.
    population: the children of each iteration.
    cr1: the chance that a child takes an arc, or its absence, on which its two mates agree.
    cr2: the chance that a child tosses a coin for an arc on which they differ.
    iterations: the most iterations.
    patience: stop after this many iterations without progress.
    seed: the same seed gives the same front, on any machine and any number of threads.
    time_limit: start no further iteration after this many seconds. The front then depends on the machine.
    penalty: with the paper's objectives, lower completeness for missing and extra tokens.
    """

    cr1: float = CR1
    cr2: float = CR2


@dataclass(frozen=True, kw_only=True)
class NSGA2(EvolutionaryMiner):
    """The search of `MoDProM` with NSGA-II's operators: binary tournament, uniform crossover and bit flips.

    It takes the same options, except `cr1` and `cr2`.
    """
