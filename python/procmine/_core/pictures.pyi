from pathlib import Path
from typing import Self, TypeAlias, final

__all__ = ["Placing", "pdf", "png"]

_Point: TypeAlias = tuple[float, float]
_Route: TypeAlias = tuple[list[_Point], _Point | None]

@final
class Placing:
    """A layout that runs in the background. If it is dropped before its turn, it is never made."""

    def __new__(cls, request: str) -> Self: ...
    def wait(self) -> tuple[list[_Point], list[_Route], tuple[_Point, _Point]] | None:
        """Once: the centres, the routes with their labels, and the bounds. None if the graph is past a limit."""

def png(svg: str, font: Path) -> bytes: ...
def pdf(svg: str, font: Path) -> bytes: ...
