"""What a reader of a check's scores should know, in words."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from procmine._text import count, listing
from procmine.logs import EventLog
from procmine.models import PetriNet

from .names import similar_names

if TYPE_CHECKING:
    from .result import ConformanceResult

_NAMES_SHOWN = 5


def on_names(log: EventLog, net: PetriNet) -> Iterator[str]:
    if unknown := sorted(set(log.activities) - set(net.activities)):
        amount = (
            "any of the log's activities" if len(unknown) == len(log.activities) else listing(unknown, _NAMES_SHOWN)
        )
        yield f"The model does not have {amount}, so these events count as inserted."
    similar = similar_names(log, net)
    if unused := sorted(set(net.activities) - set(log.activities) - similar.keys()):
        remedy = " If it has other names for them, use model.rename (--rename)." * (len(unknown) > len(similar))
        yield f"The log does not have the model's {listing(unused, _NAMES_SHOWN)}.{remedy}"
    if similar:
        pairs = [f"{ours!r} like {theirs!r}" for ours, theirs in similar.items()]
        shown = ", ".join(pairs[:_NAMES_SHOWN]) + ", and so on" * (len(pairs) > _NAMES_SHOWN)
        remedy = "model.rename(similar_names(log, model)) (--match-names)"
        yield f"Some of the model's names look like the log's: {shown}. If they are the same, use {remedy}."


def on_cases(result: "ConformanceResult") -> Iterator[str]:
    if result.running_cases:
        yield f"Checked as prefixes: {count(result.running_cases, 'running case')}."
    elif result._stopping_early:
        yield (
            f"Stopping before the model's end: {count(result._stopping_early, 'case')}. If such cases are still "
            "running, name the activities that finish one with running_until= (--running-until)."
        )
    if result.over_budget:
        least, most = result.fitness_bounds
        yield (
            f"Over budget: {count(result.over_budget, 'case')}. They count 0 in fitness, which is thus between "
            f"{least:.4f} and {most:.4f}, and are not in precision or the deviations. Raise max_states."
        )
    if not result.standard_ties:
        yield "The model's states are too many for the usual tie rule; ties were broken from the start."
