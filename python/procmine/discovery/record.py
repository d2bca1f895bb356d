"""What a search found, as plain values. A front is a view of this, and its file a copy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from procmine._core.net import Net
from procmine.models import PaperScores

Objectives: TypeAlias = Literal["replay", "paper"]

OBJECTIVES: dict[str, tuple[str, ...]] = {
    "replay": ("fitness", "precision", "arcs"),
    "paper": ("completeness", "generalization"),
}


class Member(NamedTuple):
    """A model, and its position in the front that the search returned."""

    number: int
    net: Net
    fitness: float
    precision: float
    paper: PaperScores | None = None
    matrix: tuple[tuple[int, int], ...] | None = None


class Iteration(NamedTuple):
    """The front after one iteration, with the best value of each objective."""

    evaluations: int
    front_size: int
    hypervolume: float
    best: tuple[float, ...]


@dataclass(frozen=True)
class Search:
    """How a front came about."""

    miner: str
    settings: Mapping[str, str | float | None]
    cases: int
    cases_with_activity: Mapping[str, int]
    history: Sequence[Iteration]

    @property
    def objectives(self) -> tuple[str, ...]:
        return OBJECTIVES[str(self.settings["objectives"])]

    @property
    def is_paper(self) -> bool:
        return self.settings["objectives"] == "paper"
