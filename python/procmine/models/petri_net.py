"""Labelled Petri nets."""

from collections import Counter
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import NamedTuple, Self, TypeAlias

from procmine._core import formats
from procmine._core.net import Net
from procmine._drawing import notebook_view
from procmine._files import StrPath, as_path, write_bytes
from procmine._lists import as_list
from procmine._text import name_hint
from procmine.errors import ModelError, OptionError

from .diagrams import Notes
from .rendering import render_net

# One place, several with a token for each mention, or places with their numbers of tokens.
Places: TypeAlias = str | Iterable[str] | Mapping[str, int]

_MOST_TOKENS = 2**32 - 1


class Transition(NamedTuple):
    """A step of a net: its activity (None if it is silent), and the tokens that it takes and gives, by place."""

    label: str | None
    inputs: Mapping[str, int]
    outputs: Mapping[str, int]
    id: str


class PetriNet:
    """An immutable Petri net with an initial and a final marking. Labels may repeat.

    Each transition is `(label, inputs, outputs)`, with None as the label of a silent one. Inputs, outputs and markings
    are each a place name, a list of names, or a dict of names and token counts. A marking that is left out is one
    token on the only place that has no incoming arcs, or no outgoing ones.

        PetriNet([("register", "start", "open"), ("pay", "open", "end"), (None, "open", "end")])
    """

    __slots__ = ("_net",)
    _net: Net

    def __init__(
        self,
        transitions: Iterable[tuple[str | None, Places, Places] | Transition],
        *,
        initial_marking: Places | None = None,
        final_marking: Places | None = None,
    ) -> None:
        initial, final = stated_marking(initial_marking), stated_marking(final_marking)
        steps = [_transition(row, f"t{position}") for position, row in enumerate(as_list(transitions))]
        if not steps:
            raise ModelError("a net needs at least one transition")
        places = list(dict.fromkeys(place for step in steps for place in (*step.inputs, *step.outputs)))
        index = {place: position for position, place in enumerate(places)}

        def indexed(tokens: Mapping[str, int]) -> list[tuple[int, int]]:
            return [(index[place], count) for place, count in tokens.items()]

        rows = [(step.id, step.label, indexed(step.inputs), indexed(step.outputs)) for step in steps]
        self._net = formats.mark(Net(places, rows, [], []), initial, final)

    @classmethod
    def _wrap(cls, net: Net) -> Self:
        wrapper = cls.__new__(cls)
        wrapper._net = net
        return wrapper

    @property
    def places(self) -> tuple[str, ...]:
        """The names of the places."""
        return tuple(self._net.places)

    @property
    def transitions(self) -> tuple[Transition, ...]:
        """The transitions, in a form that the constructor also takes."""
        places = self._net.places
        return tuple(
            Transition(label, _named(inputs, places), _named(outputs, places), name)
            for name, label, inputs, outputs in self._net.transitions
        )

    @property
    def initial_marking(self) -> dict[str, int]:
        """The tokens with which a run starts."""
        return _named(self._net.initial_marking, self._net.places)

    @property
    def final_marking(self) -> dict[str, int]:
        """The tokens with which a complete run ends."""
        return _named(self._net.final_marking, self._net.places)

    @property
    def arcs(self) -> int:
        """The number of arcs, which is the measure of size."""
        return self._net.arcs

    @property
    def activities(self) -> tuple[str, ...]:
        """The distinct labels, sorted."""
        return tuple(self._net.activities)

    def rename(self, names: Mapping[str, str | None]) -> Self:
        """The same net with these activities renamed. None makes one silent, for a step that a log does not record."""
        if not isinstance(names, Mapping) or not all(isinstance(new, str | None) for new in names.values()):
            raise OptionError(f"names must be a dict of activities and their new names, not {names!r}")
        net = self._net
        for unknown in sorted(names.keys() - set(net.activities), key=str):
            raise OptionError(f"the model has no activity {unknown!r}; {name_hint(unknown, net.activities)}")
        labels: dict[str | None, str | None] = {old: new or None for old, new in names.items()}
        rows = [(name, labels.get(label, label), ins, outs) for name, label, ins, outs in net.transitions]
        return self._wrap(Net(net.places, rows, net.initial_marking, net.final_marking))

    def render(self, suffix: str = ".svg", *, notes: Notes | None = None) -> bytes:
        """The bytes that `save` writes to a file with this suffix."""
        return render_net(self._net, suffix, "petri", notes)

    def save(self, path: StrPath, *, notes: Notes | None = None) -> None:
        """Write the net as .pnml or .bpmn, or its picture as .svg, .png, .pdf or .dot.

        In a picture, `notes` puts a number or a short text under each activity that it names.
        """
        write_bytes(path, self.render(as_path(path).suffix, notes=notes))

    def __eq__(self, other: object) -> bool:
        return self._net == other._net if isinstance(other, PetriNet) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._net)

    def __reduce__(self) -> tuple[object, ...]:
        return self._wrap, (self._net,)

    def __repr__(self) -> str:
        return f"<PetriNet: {len(self._net.places)} places, {len(self._net.transitions)} transitions, {self.arcs} arcs>"

    def _repr_html_(self) -> str:
        return notebook_view(self, self.render())


def stated_marking(marking: Places | None) -> list[tuple[str, int]] | None:
    """A marking as the core takes it."""
    return None if marking is None else list(_tokens(marking).items())


def _transition(row: tuple[str | None, Places, Places] | Transition, default_id: str) -> Transition:
    match row:
        case (str() | None as label, inputs, outputs):
            return Transition(label, _tokens(inputs), _tokens(outputs), default_id)
        case (str() | None as label, inputs, outputs, str(name)):
            return Transition(label, _tokens(inputs), _tokens(outputs), name)
    raise ModelError(f"a transition is (label, inputs, outputs), with text or None as its label; got {row!r}")


def _tokens(places: Places) -> dict[str, int]:
    if isinstance(places, Mapping):
        pairs = list(places.items())
    else:
        names = as_list(places)
        # A set has no order of its own, and the order of the places decides the bytes of every file.
        pairs = [(name, 1) for name in (sorted(names, key=str) if isinstance(places, set | frozenset) else names)]
    tokens = Counter[str]()
    for place, count in pairs:
        if not isinstance(place, str):
            raise ModelError(f"a place is named by text, not by {place!r}")
        if not isinstance(count, Integral) or not 0 <= int(count) <= _MOST_TOKENS:
            raise ModelError(f"place {place!r} needs a whole number of tokens from 0 to {_MOST_TOKENS}, not {count!r}")
        tokens[place] += int(count)
    return tokens


def _named(tokens: list[tuple[int, int]], places: list[str]) -> dict[str, int]:
    return {places[place]: count for place, count in tokens}
