"""What the pictures of a network and of a chain show."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from html import escape

import numpy as np
from numpy.typing import NDArray

from procmine import _drawing
from procmine._drawing import Diagram, Edge, Node, palette
from procmine.errors import LimitError

from .variables import ACTIVITY_STATES

_MOST_BARS = 8
_MOST_NOTEBOOK_NODES = 80


def network_diagram(
    marginals: Mapping[str, Mapping[str, float]], parents: Sequence[Sequence[int]], observed: Collection[str]
) -> Diagram:
    nodes = [
        Node(
            name,
            bars=[(f"{state}: {share:.1%}", share) for state, share in _bars(shares)],
            fill=palette.PALE_ORANGE if name in observed else None,
        )
        for name, shares in marginals.items()
    ]
    return Diagram(nodes, [Edge(parent, child) for child, own in enumerate(parents) for parent in own], downward=True)


def _bars(shares: Mapping[str, float]) -> tuple[tuple[str, float], ...]:
    if tuple(shares) == ACTIVITY_STATES:
        return (("present", shares["present"]),)
    if len(shares) <= _MOST_BARS:
        return tuple(shares.items())
    ranked = sorted(shares.items(), key=lambda bar: -bar[1])
    rest = ranked[_MOST_BARS - 1 :]
    return (*ranked[: _MOST_BARS - 1], (f"{len(rest)} others", sum(share for _, share in rest)))


def chain_diagram(states: Sequence[str], table: NDArray[np.float64], min_probability: float) -> Diagram:
    every = np.arange(len(table))
    shown = table >= min_probability
    shown[every, table.argmax(axis=1)] = True
    shown[(table - np.diag(table.diagonal())).argmax(axis=0), every] = True
    nodes = [Node(state) for state in states]
    start = len(nodes)
    nodes += [Node(shape="start")] * bool(table[-1].any())
    end = len(nodes)
    nodes += [Node(shape="end")] * bool(table[:, -1].any())
    edges = [
        Edge(min(source, start), end if target == start else target, f"{chance:.2g}", 0.8 + 2.4 * chance)
        for source, target in np.argwhere(shown).tolist()
        if (chance := float(table[source, target]))
    ]
    return Diagram(nodes, edges, downward=True)


def notebook_view(model: object, nodes: int, picture: Callable[[], bytes]) -> str:
    """The summary, and the picture unless it would be slow to make and too large to read."""
    with suppress(LimitError):
        if nodes <= _MOST_NOTEBOOK_NODES:
            return _drawing.notebook_view(model, picture())
    return f"<p>{escape(repr(model)[1:-1])}</p>"
