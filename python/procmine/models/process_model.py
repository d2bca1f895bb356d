"""A net with what is known about it."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real

from procmine._drawing import notebook_view
from procmine._files import StrPath, as_path, write_bytes
from procmine._text import count
from procmine.errors import ModelError

from .causal_matrix import CausalMatrix
from .diagrams import Notes
from .petri_net import PetriNet
from .rendering import Style, render_net


@dataclass(frozen=True)
class PaperScores:
    """The four measures by which the MoD-ProM paper judges a causal matrix. Each is 1 at best."""

    completeness: float
    generalization: float
    preciseness: float
    simplicity: float

    @property
    def weighted_sum(self) -> float:
        """The mean of the four, with completeness counted ten times (the paper's Eq. 12)."""
        return (10 * self.completeness + self.preciseness + self.simplicity + self.generalization) / 13


@dataclass(frozen=True, repr=False)
class ProcessModel:
    """A Petri net and, if it was discovered, its causal matrix and its scores on the log that it came from."""

    petri_net: PetriNet
    fitness: float | None = None
    precision: float | None = None
    matrix: CausalMatrix | None = None
    paper: PaperScores | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.petri_net, PetriNet):
            raise ModelError(f"expected a PetriNet, not a {type(self.petri_net).__name__}; load a file with read_model")
        if not all(isinstance(vars(self)[name], Real | None) for name in ("fitness", "precision")):
            raise ModelError("fitness and precision must be numbers or None")

    @property
    def arcs(self) -> int:
        """The number of arcs of the Petri net, which is the measure of size."""
        return self.petri_net.arcs

    @property
    def activities(self) -> tuple[str, ...]:
        """The activities that the model holds, sorted."""
        return self.petri_net.activities

    @property
    def f_score(self) -> float | None:
        """The harmonic mean of fitness and precision; None if either is unknown."""
        if self.fitness is None or self.precision is None:
            return None
        total = self.fitness + self.precision
        return 2 * self.fitness * self.precision / total if total else 0.0

    def rename(self, names: Mapping[str, str | None]) -> "ProcessModel":
        """The same net with these activities renamed, or made silent by None. It has no scores until it is checked."""
        return ProcessModel(self.petri_net.rename(names))

    def render(self, suffix: str = ".svg", *, style: Style = "auto", notes: Notes | None = None) -> bytes:
        """The bytes that `save` writes to a file with this suffix."""
        return render_net(self.petri_net._net, suffix, style, notes)

    def save(self, path: StrPath, *, style: Style = "auto", notes: Notes | None = None) -> None:
        """Write the model as .pnml or .bpmn, or its picture as .svg, .png, .pdf or .dot.

        A picture is in BPMN style if BPMN can express the net, unless `style` is "bpmn" or "petri". `notes` puts a
        number or a short text under each activity that it names.
        """
        write_bytes(path, self.render(as_path(path).suffix, style=style, notes=notes))

    def __repr__(self) -> str:
        scores = {"fitness": self.fitness, "precision": self.precision}
        known = [f"{name} {score:.4f}" for name, score in scores.items() if score is not None]
        sizes = [count(len(self.activities), "activity"), count(self.arcs, "arc")]
        return f"<ProcessModel: {', '.join([*sizes, *known])}>"

    def _repr_html_(self) -> str:
        return notebook_view(self, self.render())
