"""The alignment of one case."""

from dataclasses import dataclass
from html import escape
from typing import Literal, NamedTuple, TypeAlias

import polars as pl

from procmine._text import count, printable

Kind: TypeAlias = Literal["matched", "inserted", "skipped"]
KINDS: tuple[Kind, ...] = ("matched", "inserted", "skipped")

_SIGNS = {"matched": " ", "inserted": "+", "skipped": "-"}
_COLOURS = {"matched": "#8882", "inserted": "#e69f0055", "skipped": "#0072b255"}


class Move(NamedTuple):
    """An event that the model has too (matched) or lacks there (inserted), or a step that the case lacks (skipped)."""

    kind: Kind
    activity: str


@dataclass(frozen=True, repr=False)
class Alignment:
    """A cheapest way to read one case as a run of a model. Printing it shows a move on each line."""

    case: str | None
    moves: tuple[Move, ...]
    fitness: float

    @property
    def cost(self) -> int:
        """The number of inserted and skipped activities."""
        return sum(move.kind != "matched" for move in self.moves)

    @property
    def trace(self) -> tuple[str, ...]:
        """What the case did."""
        return tuple(move.activity for move in self.moves if move.kind != "skipped")

    @property
    def run(self) -> tuple[str, ...]:
        """The nearest thing that the model allows."""
        return tuple(move.activity for move in self.moves if move.kind != "inserted")

    def to_polars(self) -> pl.DataFrame:
        """A row for each move: kind, activity."""
        return pl.DataFrame(self.moves, {"kind": pl.String, "activity": pl.String}, orient="row")

    def _title(self) -> str:
        subject = "Variant" if self.case is None else f"Case {printable(self.case)}"
        return f"{subject}: {count(self.cost, 'deviation')}, fitness {self.fitness:.4f}"

    def __repr__(self) -> str:
        notes = {"matched": "", "inserted": "  (inserted)", "skipped": "  (skipped)"}
        return "\n".join([self._title(), *(f"{_SIGNS[k]} {printable(name)}{notes[k]}" for k, name in self.moves)])

    def _repr_html_(self) -> str:
        style = "display:inline-block;margin:2px;padding:2px 8px;border-radius:4px;background:"
        chips = (
            f'<span style="{style}{_COLOURS[kind]}">{escape(name)}{f" <i>({kind})</i>" * (kind != "matched")}</span>'
            for kind, name in self.moves
        )
        return f"<div><p>{escape(self._title())}</p>{''.join(chips)}</div>"
