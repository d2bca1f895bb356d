"""The positions that a layout gives."""

from dataclasses import dataclass
from typing import TypeAlias

Point: TypeAlias = tuple[float, float]
Size: TypeAlias = tuple[float, float]


@dataclass(frozen=True)
class Frame:
    """The centre and size of a node."""

    x: float
    y: float
    width: float
    height: float

    @property
    def left(self) -> float:
        return self.x - self.width / 2

    @property
    def top(self) -> float:
        return self.y - self.height / 2


@dataclass(frozen=True)
class Route:
    """The corners of an edge, from the outline of its source to that of its target, and the centre of its label."""

    points: list[Point]
    label_at: Point | None


@dataclass(frozen=True)
class Layout:
    """A frame for each node and a route for each edge, in pixels from the top left corner."""

    frames: list[Frame]
    routes: list[Route]
    width: float
    height: float
