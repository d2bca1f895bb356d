from collections.abc import Callable, Sequence
from typing import Self, TypeAlias, final

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._progress import Progress
from procmine.probability.fitting import Estimation
from procmine.probability.variables import Variable

from .variants import Variants

__all__ = [
    "Chain",
    "Forest",
    "Learner",
    "Network",
    "Shape",
    "activity_order",
    "fill_rows",
    "paper_parents",
    "presence",
    "read_network",
    "stand_ins",
    "write_network",
]

_Floats: TypeAlias = NDArray[np.float64]
_Observed: TypeAlias = Sequence[tuple[int, int]]
_Fitted: TypeAlias = tuple[Network, list[float]]
_Fields: TypeAlias = tuple[str, tuple[str, ...], tuple[float, ...]]
_Tree: TypeAlias = tuple[Sequence[int], Sequence[int], Sequence[float]]

@final
class Shape:
    """An acyclic graph whose tables fit the memory limit."""

    def __new__(
        cls, names: Sequence[str], sizes: Sequence[int], parents: Sequence[Sequence[int]], memory_limit: int
    ) -> Self: ...
    @property
    def order(self) -> list[int]:
        """The nodes, each after its parents."""

@final
class Network:
    """In a table the first parent varies slowest. In `cells`, row after row, 65535 is an unobserved state."""

    def __new__(cls, shape: Shape, tables: Sequence[_Floats]) -> Self: ...
    @property
    def parents(self) -> list[list[int]]: ...
    @property
    def memory_limit(self) -> int: ...
    def table(self, node: int) -> _Floats: ...
    def probability(self, target: _Observed, evidence: _Observed) -> float: ...
    def joint(self, nodes: Sequence[int], evidence: _Observed) -> _Floats: ...
    def posteriors(self, cells: NDArray[np.uint16], nodes: Sequence[int]) -> tuple[_Floats, _Floats]:
        """The log-probability of each row, and for each state of `nodes` its posterior in each row."""

    def most_probable(self, evidence: _Observed) -> tuple[list[int], float]: ...
    def sample(self, evidence: _Observed, count: int, seed: int) -> NDArray[np.uint16]: ...

@final
class Learner:
    """Each method gives a network, and the mean log-likelihood of a case in each round of EM."""

    def __new__(
        cls,
        sizes: Sequence[int],
        cells: NDArray[np.uint16],
        weights: _Floats,
        estimation: Estimation,
        progress: Progress | None,
    ) -> Self: ...
    def fit(self, shape: Shape) -> _Fitted: ...
    def refit(self, network: Network) -> _Fitted: ...
    def learn(self, start: Shape, order: Sequence[int], bic: bool, max_parents: int) -> _Fitted: ...

@final
class Chain:
    """The last row of the table is the start, and the last column the end."""

    def __new__(cls, names: Sequence[str], table: _Floats) -> Self: ...
    @staticmethod
    def fit(log: Variants) -> Chain: ...
    def table(self) -> _Floats: ...
    def after(self, state: int, steps: int) -> list[float]: ...
    def reach(self, target: int) -> list[float]: ...
    def remaining(self, costs: Sequence[float]) -> list[float]: ...
    def visited_together(self) -> _Floats: ...
    def likeliest(self, state: int, count: int) -> list[tuple[list[int], float]]: ...

@final
class Forest:
    """A tree is the feature of each split, the bins that each sends to the right, and the value of each node."""

    def __new__(cls, base: float, trees: Sequence[_Tree]) -> Self: ...
    def __getnewargs__(self) -> tuple[float, list[_Tree]]: ...
    @staticmethod
    def fit(
        rows: NDArray[np.uint8],
        unordered: Sequence[bool],
        outcomes: NDArray[np.bool_],
        cases: NDArray[np.uint32],
        seed: int,
        progress: Progress | None,
    ) -> Forest: ...
    def predict(self, rows: NDArray[np.uint8], with_effects: bool) -> tuple[_Floats, _Floats]:
        """The probability of each row, and row after row what each feature adds to its log-odds."""

def fill_rows(
    cells: NDArray[np.uint16], columns: Sequence[tuple[pl.Series, int, Sequence[str], Sequence[int]]]
) -> list[int]:
    """Each column has its node, its states, and those for False and True. Lists the nodes that had no other value."""

def presence(log: Variants, activities: Sequence[str | None]) -> NDArray[np.bool_]: ...
def read_network(
    format: str, text: str, memory_limit: int, unknown: Callable[[str, str, list[str]], Exception]
) -> tuple[list[_Fields], list[str], Network]:
    """The variables, their aliases, and the network. `unknown` makes the error for a name that is not declared."""

def write_network(format: str, variables: Sequence[Variable], aliases: Sequence[str], network: Network) -> bytes: ...
def stand_ins(variables: Sequence[Variable], aliases: Sequence[str]) -> list[_Fields]: ...
def activity_order(log: Variants) -> list[int]: ...
def paper_parents(log: Variants, exclusive: Sequence[tuple[int, int]] | None) -> list[list[int]]: ...
