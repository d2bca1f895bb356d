"""A network as plain data: what files, pickles and users' tables have in common."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from procmine._core import probability as core
from procmine._lists import as_list
from procmine.errors import ModelError

from .inputs import look_up, require_mapping, require_whole
from .variables import ACTIVITY_STATES, Variable, Variables


class Definition(NamedTuple):
    """In each flat table the first parent varies slowest, and the node itself fastest."""

    variables: Variables
    parents: list[list[int]]
    tables: list[NDArray[np.float64]]

    @classmethod
    def of(cls, variables: Variables, network: core.Network) -> Self:
        return cls(variables, network.parents, [network.table(node) for node in range(len(variables))])

    def compiled(self, memory_limit: int) -> core.Network:
        limit = require_whole("memory_limit", memory_limit, 1)
        shape = core.Shape(self.variables.names, self.variables.sizes, self.parents, limit)
        # Arrays that were pickled out of band may lie at any address.
        return core.Network(shape, [np.require(table, requirements="A") for table in self.tables])

    def rows(self, node: int) -> list[list[float]]:
        rows: list[list[float]] = self.tables[node].reshape(-1, self.variables.sizes[node]).tolist()
        return rows


def defined_by(
    tables: Mapping[str, ArrayLike], parents: Mapping[str, Sequence[str]], states: Mapping[str, Sequence[str]]
) -> Definition:
    if not isinstance(tables, Mapping):
        raise ModelError("a network is built from a table for each node; use BayesianNetwork.fit to learn from a log")
    for name in (*require_mapping("parents", parents), *require_mapping("states", states)):
        look_up("node", name, tables)
    variables = Variables(
        Variable(name, tuple(as_list(states.get(name, ACTIVITY_STATES)))).checked() for name in tables
    )
    numbers = [variables.numbers(parents.get(name, ())) for name in tables]
    return Definition(variables, numbers, [probabilities(table, repr(name)).ravel() for name, table in tables.items()])


def probabilities(table: ArrayLike, owner: str) -> NDArray[np.float64]:
    try:
        return np.array(table, np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ModelError(f"the table of {owner} must be rows of numbers, all of one length ({error})") from error
