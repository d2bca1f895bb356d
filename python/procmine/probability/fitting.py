"""From cases and options to a fitted network."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, TypeAlias

import polars as pl

from procmine._core import probability as core
from procmine._progress import Progress
from procmine.errors import OptionError
from procmine.logs import EventLog

from .cases import DURATION, Cases
from .inputs import require_amount, require_progress, require_whole, shown
from .variables import Variables

Pairs: TypeAlias = Iterable[Sequence[str]]
Structure: TypeAlias = Literal["learned", "paper"] | Pairs


class Estimation(NamedTuple):
    smoothing: float
    activities: list[bool]
    exclusive: list[tuple[int, int]]
    rounds: int
    tolerance: float
    seed: int


def learner(
    variables: Variables,
    cases: Cases,
    exclusive: list[tuple[int, int]],
    smoothing: float,
    rounds: int,
    tolerance: float,
    seed: int,
    progress: Progress | None,
) -> core.Learner:
    estimation = Estimation(
        require_amount("smoothing", smoothing),
        [variable.is_activity for variable in variables],
        exclusive,
        require_whole("rounds", rounds),
        require_amount("tolerance", tolerance),
        require_whole("seed", seed),
    )
    return core.Learner(variables.sizes, cases.cells.ravel(), cases.weights, estimation, require_progress(progress))


def numbered_pairs(variables: Variables, pairs: Pairs, option: str) -> list[tuple[int, int]]:
    numbers = []
    for pair in pairs if isinstance(pairs, Iterable) else [pairs]:
        if isinstance(pair, str) or not isinstance(pair, Sequence) or len(pair) != 2:
            raise OptionError(f"{option} must hold pairs of names, such as [('a', 'b')], not {shown(pair)}")
        numbers.append((variables.number(pair[0]), variables.number(pair[1])))
    return numbers


def exclusive_pairs(variables: Variables, pairs: Pairs | None) -> list[tuple[int, int]]:
    numbers = numbered_pairs(variables, () if pairs is None else pairs, "exclusive")
    for a, b in numbers:
        if a == b or not (variables[a].is_activity and variables[b].is_activity):
            raise OptionError(f"exclusive takes two different activities, not {variables.names[a], variables.names[b]}")
    return numbers


def node_order(data: EventLog | pl.DataFrame, variables: Variables) -> list[int]:
    """What a case brings with it, its activities as they tend to come, and its duration. A table keeps its order."""
    if not isinstance(data, EventLog):
        return list(range(len(variables)))
    activities = core.activity_order(data._variants)
    others = range(len(activities), len(variables))
    last = [node for node in others if variables.names[node] == DURATION]
    return [*(node for node in others if node not in last), *activities, *last]


def parents_along(order: Sequence[int], pairs: Iterable[tuple[int, int]]) -> list[list[int]]:
    """An edge for each pair, from the node that comes first."""
    places = {node: place for place, node in enumerate(order)}
    return _parents(len(order), ((a, b) if places[a] < places[b] else (b, a) for a, b in pairs))


def stated_parents(
    data: EventLog | pl.DataFrame, variables: Variables, structure: Structure, exclusive: list[tuple[int, int]] | None
) -> list[list[int]]:
    """The parents by the paper's recipe or by the user's edges, with an edge for each exclusive pair."""
    if not isinstance(structure, str):
        edges = numbered_pairs(variables, structure, "structure")
        parents = _parents(len(variables), edges)
        # An order that the user's edges follow lets the others join them without closing a cycle.
        order = core.Shape(variables.names, variables.sizes, parents, 2**63).order
        more = parents_along(order, exclusive or ())
        return [list(dict.fromkeys(stated + added)) for stated, added in zip(parents, more, strict=True)]
    if structure != "paper":
        raise OptionError(f"structure must be 'learned', 'paper' or a list of edges, not {structure!r}")
    if not isinstance(data, EventLog) or len(variables) > len(data.activities):
        raise OptionError("the paper's structure joins the activities of a log only; use 'learned' or your own edges")
    return core.paper_parents(data._variants, exclusive)


def _parents(nodes: int, edges: Iterable[tuple[int, int]]) -> list[list[int]]:
    parents: list[list[int]] = [[] for _ in range(nodes)]
    for parent, child in dict.fromkeys(edges):
        parents[child].append(parent)
    return parents
