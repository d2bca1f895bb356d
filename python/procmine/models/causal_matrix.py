"""Which activity may cause which."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from procmine._drawing import Diagram, Edge, Node, notebook_view, render
from procmine._files import StrPath, as_path, write_bytes
from procmine._text import count
from procmine.errors import ModelError

from .diagrams import Notes, activity_node, stated_notes

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True, init=False, repr=False)
class CausalMatrix:
    """The causal arcs between activities, and the activities with which a case may start and end.

    Arcs, starts and ends are kept once each, in the order of `activities`. `("a", "b") in matrix` tests for an arc.
    """

    activities: tuple[str, ...]
    arcs: tuple[tuple[str, str], ...]
    starts: tuple[str, ...]
    ends: tuple[str, ...]

    def __init__(
        self,
        activities: Iterable[str],
        arcs: Iterable[tuple[str, str]],
        starts: Iterable[str] = (),
        ends: Iterable[str] = (),
    ) -> None:
        try:
            index = {activity: position for position, activity in enumerate(dict.fromkeys(activities))}
            pairs = sorted(
                {(source, target) for source, target in arcs}, key=lambda arc: (index[arc[0]], index[arc[1]])
            )
            first, last = (sorted(set(names), key=index.__getitem__) for names in (starts, ends))
        except KeyError as error:
            raise ModelError(f"the matrix refers to {error}, which is not among its activities") from None
        except (TypeError, ValueError) as error:
            raise ModelError(f"a matrix takes lists of names, and its arcs as pairs of names: {error}") from None
        vars(self).update(activities=tuple(index), arcs=tuple(pairs), starts=tuple(first), ends=tuple(last))

    def to_numpy(self) -> "NDArray[np.bool_]":
        """A square array, true at [i, j] where there is an arc from `activities[i]` to `activities[j]`."""
        import numpy as np

        index = {activity: position for position, activity in enumerate(self.activities)}
        cells = np.zeros((len(index), len(index)), dtype=np.bool_)
        for source, target in self.arcs:
            cells[index[source], index[target]] = True
        return cells

    def render(self, suffix: str = ".svg", *, notes: Notes | None = None) -> bytes:
        """The bytes that `save` writes to a file with this suffix."""
        return render(self._diagram(stated_notes(notes)), suffix)

    def save(self, path: StrPath, *, notes: Notes | None = None) -> None:
        """Write a picture of the arcs as .svg, .png, .pdf or .dot. An activity without any arc is left out."""
        write_bytes(path, self.render(as_path(path).suffix, notes=notes))

    def _diagram(self, notes: Notes) -> Diagram:
        used = {*self.starts, *self.ends, *(activity for arc in self.arcs for activity in arc)}
        shown = [activity for activity in self.activities if activity in used]
        index = {activity: position for position, activity in enumerate(shown)}
        nodes = [activity_node(activity, notes) for activity in shown]
        edges = [Edge(index[source], index[target]) for source, target in self.arcs]
        if self.starts:
            edges += [Edge(len(nodes), index[activity]) for activity in self.starts]
            nodes.append(Node(shape="start"))
        if self.ends:
            edges += [Edge(index[activity], len(nodes)) for activity in self.ends]
            nodes.append(Node(shape="end"))
        return Diagram(nodes, edges, downward=True)

    def __contains__(self, arc: object) -> bool:
        return arc in self.arcs

    def __repr__(self) -> str:
        return f"<CausalMatrix: {count(len(self.activities), 'activity')}, {count(len(self.arcs), 'arc')}>"

    def _repr_html_(self) -> str:
        return notebook_view(self, self.render())
