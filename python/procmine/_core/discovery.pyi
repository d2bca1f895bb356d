from collections.abc import Sequence
from typing import Self, TypeAlias, final

from procmine._progress import Progress

from .net import Net
from .variants import Variants

__all__ = [
    "COMMON_SHARE",
    "USUAL_FITNESS",
    "Settings",
    "causal_arcs",
    "crowding_distances",
    "dependencies",
    "dichotomous_child",
    "front",
    "hypervolume",
    "mine_genetic",
    "mine_heuristics",
    "mine_inductive",
    "models_of_matrices",
    "mutant",
    "nsga2_child",
    "paper_scores",
    "ranks",
    "read_nets",
    "score_nets",
    "search_paper",
    "search_replay",
    "survivors",
    "write_nets",
]

COMMON_SHARE: float
USUAL_FITNESS: float

_Arcs: TypeAlias = Sequence[tuple[int, int]]  # activity codes
_Scored: TypeAlias = tuple[Net, float, float]  # net, fitness, precision
_History: TypeAlias = list[tuple[int, int, float, list[float]]]  # evaluations, front size, hypervolume, best values
_Points: TypeAlias = Sequence[Sequence[float]]  # two or three objectives, each maximised

@final
class Settings:
    def __new__(
        cls,
        *,
        nsga2: bool,
        population: int,
        iterations: int,
        patience: int,
        seed: int,
        time_limit: float | None,
        cr1: float | None = None,
        cr2: float | None = None,
    ) -> Self: ...

def search_replay(log: Variants, settings: Settings, progress: Progress | None) -> tuple[list[_Scored], _History]: ...
def search_paper(
    log: Variants, settings: Settings, penalty: bool, progress: Progress | None
) -> tuple[list[tuple[_Arcs, list[float]]], _History]: ...
def models_of_matrices(log: Variants, matrices: Sequence[_Arcs]) -> list[_Scored]: ...
def paper_scores(log: Variants, arcs: _Arcs, penalty: bool) -> list[float]: ...
def dependencies(log: Variants) -> list[tuple[int, int, int, float]]:
    """Each observed pair with its count and its dependency measure."""

def mine_inductive(log: Variants, noise: float, progress: Progress | None) -> tuple[Net, str]: ...
def mine_heuristics(log: Variants, thresholds: Sequence[float], sound: bool, progress: Progress | None) -> Net: ...
def mine_genetic(log: Variants, settings: Settings, precision_weight: float, progress: Progress | None) -> Net: ...
def score_nets(log: Variants, nets: Sequence[Net], progress: Progress | None) -> list[tuple[float, float]]: ...
def mutant(log: Variants, flips: Sequence[int]) -> Net | None: ...
def causal_arcs(net: Net) -> _Arcs:
    """Over `net.activities`, with one code more for the start and the end."""

def write_nets(nets: Sequence[Net], activities: Sequence[str]) -> list[str]: ...
def read_nets(lines: Sequence[str], activities: Sequence[str]) -> list[Net]: ...
def ranks(points: _Points) -> list[list[int]]: ...
def front(points: _Points) -> list[int]: ...
def crowding_distances(points: _Points) -> list[float]: ...
def survivors(points: _Points, size: int) -> list[int]: ...
def hypervolume(points: _Points, reference: float) -> float: ...
def dichotomous_child(
    parent: Sequence[bool], mates: Sequence[Sequence[bool]], cr1: float, cr2: float, seed: int
) -> list[bool]: ...
def nsga2_child(parent: Sequence[bool], mate: Sequence[bool], seed: int) -> list[bool]: ...
