"""Random inputs: nested processes, noisy logs of them, and tables with gaps."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice, pairwise

import numpy as np
import polars as pl

from procmine import PetriNet
from procmine.models.petri_net import Places

OPERATORS = {"sequence": 0.45, "choice": 0.2, "parallel": 0.25, "loop": 0.1}
SILENT_SHARE = 0.25  # of choices that may be skipped, and of loops with a silent way back
REPEAT_CHANCE = 0.3


@dataclass(frozen=True)
class Process:
    """An operator over `children`, or the activity `name`, or with neither a silent step."""

    operator: str = ""
    children: tuple["Process", ...] = ()
    name: str | None = None

    def play(self, rng: random.Random) -> list[str]:
        match self.operator:
            case "sequence":
                return [event for child in self.children for event in child.play(rng)]
            case "choice":
                return rng.choice(self.children).play(rng)
            case "parallel":
                return interleaved([child.play(rng) for child in self.children], rng)
            case "loop":
                body, back = self.children
                trace = body.play(rng)
                while rng.random() < REPEAT_CHANCE:
                    trace += back.play(rng) + body.play(rng)
                return trace
        return [self.name] if self.name else []

    def net(self) -> PetriNet:
        """The usual translation, with silent transitions only for skips and around loops and parallel blocks."""
        return PetriNet(list(self._steps("source", "sink", map(str, count()))))

    def _steps(self, start: str, end: str, places: Iterator[str]) -> Iterator[tuple[str | None, Places, Places]]:
        match self.operator:
            case "sequence":
                ends = list(pairwise([start, *islice(places, len(self.children) - 1), end]))
            case "choice":
                ends = [(start, end)] * len(self.children)
            case "parallel":
                ends = [(next(places), next(places)) for _ in self.children]
                yield from [(None, start, [first for first, _ in ends]), (None, [last for _, last in ends], end)]
            case "loop":
                first, last = islice(places, 2)
                ends = [(first, last), (last, first)]
                yield from [(None, start, first), (None, last, end)]
            case _:
                ends = []
                yield self.name, start, end
        for child, (first, last) in zip(self.children, ends, strict=True):
            yield from child._steps(first, last, places)


def interleaved(branches: list[list[str]], rng: random.Random) -> list[str]:
    trace = []
    while branches := [branch for branch in branches if branch]:
        trace.append(rng.choice(branches).pop(0))
    return trace


def random_process(names: list[str], rng: random.Random) -> Process:
    if len(names) == 1:
        return Process(name=names[0])
    (operator,) = rng.choices(list(OPERATORS), list(OPERATORS.values()))
    silent = operator in ("choice", "loop") and rng.random() < SILENT_SHARE
    parts = 2 - silent if operator == "loop" else rng.randint(2, min(3, len(names)))
    cuts = [0, *sorted(rng.sample(range(1, len(names)), parts - 1)), len(names)]
    children = [random_process(names[cuts[part] : cuts[part + 1]], rng) for part in range(parts)]
    return Process(operator, (*children, *[Process()] * silent))


def disturbed(trace: list[str], names: list[str], rng: random.Random) -> list[str]:
    """The trace with a part of its head, body or tail lost, two events swapped, or one event inserted."""
    kind = rng.choice(["head", "body", "tail", "swap", "insert"]) if len(trace) > 2 else "insert"
    if kind == "insert":
        position = rng.randint(0, len(trace))
        return [*trace[:position], rng.choice(names), *trace[position:]]
    if kind == "swap":
        first, second = sorted(rng.sample(range(len(trace)), 2))
        return [*trace[:first], trace[second], *trace[first + 1 : second], trace[first], *trace[second + 1 :]]
    lost = rng.randint(1, len(trace) // 3)
    start = {"head": 0, "tail": len(trace) - lost}.get(kind, rng.randint(1, len(trace) - lost - 1))
    return trace[:start] + trace[start + lost :]


def noisy_log(seed: int, cases: int = 1000, noise: float = 0.1) -> tuple[Process, Counter[tuple[str, ...]]]:
    """A process of 10 to 30 activities, and the variants of its cases."""
    rng = random.Random(seed)
    names = [f"{number:02}" for number in rng.sample(range(100), rng.randint(10, 30))]
    process = Process("sequence", (Process(name=names[0]), random_process(names[1:-1], rng), Process(name=names[-1])))
    traces = (process.play(rng) for _ in range(cases))
    return process, Counter(tuple(disturbed(t, names, rng) if rng.random() < noise else t) for t in traces)


def partly_observed(cases: pl.DataFrame, share: float) -> pl.DataFrame:
    random = np.random.default_rng(0)
    return cases.select(pl.when(pl.Series(random.random(len(cases)) < share)).then(c).alias(c.name) for c in cases)
