"""Whether a model is sound and, if not, why."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape

from procmine._core.conformance import find_flaw
from procmine._text import listing
from procmine.models import Transition

from .subject import Model, net_of


@dataclass(frozen=True, repr=False)
class Soundness:
    """True if the model is sound. Otherwise it holds one flaw, and how to bring it about."""

    reason: str
    """The verdict in a sentence."""
    flaw: str | None = None
    """One of "deadlock", "livelock", "tokens left", "unbounded", "goes on" and "dead transitions"."""
    sequence: tuple[Transition, ...] = ()
    """The firings that lead from the initial marking to the flaw."""
    transitions: tuple[Transition, ...] = ()
    """Those that are dead, that go on after the end, or that close `sequence` and can be repeated without bound."""
    places: dict[str, int] = field(default_factory=dict)
    """The marking that `sequence` reaches, or else the place that is unbounded."""

    @property
    def sound(self) -> bool:
        """Whether every reachable marking can reach the final one, which enables nothing, and no transition is dead."""
        return self.flaw is None

    def __bool__(self) -> bool:
        return self.sound

    def __repr__(self) -> str:
        return f"<Soundness: {self.reason}>"

    def _repr_html_(self) -> str:
        return f"<p>{escape(self.reason)}</p>"


def soundness(model: Model) -> Soundness:
    """Decide whether every run of `model` can finish cleanly and every transition can fire.

    Raises:
        LimitError: If deciding it would take more than 1 GB.
    """
    net = net_of(model)
    if (found := find_flaw(net._net)) is None:
        return Soundness("The model is sound.")
    flaw, all_transitions, all_places = found[0], net.transitions, net.places
    sequence, blamed = (tuple(all_transitions[index] for index in indices) for indices in found[1:3])
    places = {all_places[place]: tokens for place, tokens in found[3]}
    lead = sequence[: len(sequence) - len(blamed)]
    when = f"after {_names(lead)}" if lead else "at the start"
    held = f"tokens on {listing(places, 10)}" if places else "no tokens"
    surplus = [place for place, tokens in places.items() if tokens > net.final_marking.get(place, 0)]
    reasons = {
        "deadlock": f"{when} it is stuck, with {held}",
        "livelock": f"{when}, with {held}, it runs on and can never finish",
        "tokens left": f"{when} it has finished, but tokens are left on {listing(surplus, 10)}",
        "unbounded": f"{when}, repeating {_names(blamed)} piles up {held} without bound",
        "goes on": f"{_names(blamed)} can still fire in the final marking",
        "dead transitions": f"{_names(blamed)} can never fire",
    }
    return Soundness(f"The model is not sound: {reasons[flaw]}.", flaw, sequence, blamed, places)


def _names(transitions: Sequence[Transition]) -> str:
    return listing(f"silent {step.id}" if step.label is None else step.label for step in transitions)
