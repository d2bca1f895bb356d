"""What a graph picture shows, before it has any geometry."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

Shape: TypeAlias = Literal["box", "start", "end", "exclusive", "parallel", "place", "final place", "silent"]

SCREEN_ASPECT = 2.2


@dataclass(frozen=True)
class Node:
    """A shape with any text as its label. A box also shows `note`, in smaller type below the label.

    Below that come its `bars`, each a caption and a share from 0 to 1.
    """

    label: str = ""
    shape: Shape = "box"
    note: str = ""
    fill: str | None = None
    bars: Sequence[tuple[str, float]] = ()


@dataclass(frozen=True)
class Edge:
    """An arrow between two nodes, given by their positions in the diagram."""

    source: int
    target: int
    label: str = ""
    width: float = 1.3
    colour: str | None = None


@dataclass(frozen=True)
class Diagram:
    """A directed graph that flows to the right, or downward.

    With an `aspect`, a long flow is folded into rows so as to come nearer that ratio of width to height.
    """

    nodes: Sequence[Node]
    edges: Sequence[Edge]
    downward: bool = False
    aspect: float | None = None
