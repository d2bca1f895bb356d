"""Process models whose costly parts are worked out when they are first read."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from procmine._core import discovery as core
from procmine._core.net import Net
from procmine._core.variants import Variants
from procmine.models import CausalMatrix, PetriNet, ProcessModel


def matrix_of(activities: Sequence[str], arcs: Sequence[tuple[int, int]]) -> CausalMatrix:
    """The matrix with these arcs between codes. The code after the last stands for the start and the end."""
    boundary = len(activities)
    return CausalMatrix(
        activities,
        [(activities[source], activities[target]) for source, target in arcs if boundary not in (source, target)],
        starts=[activities[target] for source, target in arcs if source == boundary != target],
        ends=[activities[source] for source, target in arcs if source != boundary == target],
    )


class DiscoveredModel(ProcessModel):
    """A model whose causal matrix, unless it is given, is read off its net."""

    def __init__(self, *arguments: Any, **fields: Any) -> None:
        super().__init__(*arguments, **fields)
        if self.matrix is None:
            del vars(self)["matrix"]

    @cached_property
    def matrix(self) -> CausalMatrix:
        return matrix_of(self.activities, core.causal_arcs(self.petri_net._net))


class MinedModel(DiscoveredModel):
    """The one model of a classic miner. Scoring can take far longer than mining, so it waits until a score is read."""

    tree: str | None
    """The process tree in the usual notation, if the miner found one."""
    _log: Variants

    @classmethod
    def of(cls, net: Net, log: Variants, tree: str | None = None) -> "MinedModel":
        model = cls(PetriNet._wrap(net))
        del vars(model)["fitness"], vars(model)["precision"]
        vars(model).update(_log=log, tree=tree)
        return model

    @cached_property
    def _scores(self) -> tuple[float, float]:
        return core.score_nets(self._log, [self.petri_net._net], None)[0]

    @cached_property
    def fitness(self) -> float:
        return self._scores[0]

    @cached_property
    def precision(self) -> float:
        return self._scores[1]

    def __repr__(self) -> str:
        return super().__repr__() if "_scores" in vars(self) else repr(ProcessModel(self.petri_net))
