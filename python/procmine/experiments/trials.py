"""Running many searches, here or on an executor, and keeping only their numbers."""

import time
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, wait
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from procmine._core.variants import Variants
from procmine._progress import Progress
from procmine.discovery.evolutionary import EvolutionaryMiner
from procmine.discovery.record import OBJECTIVES, Iteration
from procmine.errors import LimitError, OptionError

MOST_TRIALS = 100_000
_POLL_SECONDS = 0.1

RESPONSES = {
    "replay": ("hypervolume", "f_score", "fitness", "precision", "arcs", "models", "evaluations", "seconds"),
    "paper": ("hypervolume", "completeness", "generalization", "models", "evaluations", "seconds"),
}


class Trial(NamedTuple):
    """One search: its responses, the points of its front, its history and its wall time."""

    responses: dict[str, float]
    points: list[tuple[float, ...]]
    history: Sequence[Iteration]
    seconds: float


def require_search(miner: object) -> None:
    if not isinstance(miner, EvolutionaryMiner):
        raise OptionError(f"expected a search such as MoDProM() or NSGA2(), not {miner!r}")


def require_few(trials: int) -> None:
    if trials > MOST_TRIALS:
        raise LimitError(f"that is {trials:,} searches, and the limit is {MOST_TRIALS:,}; ask for fewer")


def reseeded(miner: EvolutionaryMiner, step: int) -> EvolutionaryMiner:
    return replace(miner, seed=(miner.seed + step) % 2**64)


def run_trials(
    log: Variants, miners: Sequence[EvolutionaryMiner], executor: Executor | None, progress: Progress | None
) -> list[Trial]:
    """One trial for each miner, in order. An executor is sent the counted variants, and never the events."""
    if progress is not None and not callable(progress):
        raise OptionError(f"progress must be a function of the steps done and the steps in all, not {progress!r}")
    report = progress or (lambda done, total: None)
    if executor is None:
        trials: list[Trial] = []
        for miner in miners:
            trials.append(_trial(miner, log))
            report(len(trials), len(miners))
        return trials
    if not isinstance(executor, Executor):
        hint = "a Dask client gives one by get_executor()"
        raise OptionError(f"executor must be a concurrent.futures.Executor, not a {type(executor).__name__}; {hint}")

    futures = []
    try:
        for miner in miners:
            futures.append(executor.submit(_trial, miner, log))
        pending = set(futures)
        while pending:
            done, pending = wait(pending, _POLL_SECONDS, FIRST_COMPLETED)
            for future in done:
                future.result()
            report(len(futures) - len(pending), len(futures))
        return [future.result() for future in futures]
    finally:
        for future in futures:
            future.cancel()


def response_table(trials: Sequence[Trial]) -> pl.DataFrame:
    return pl.DataFrame([trial.responses | {"seconds": trial.seconds} for trial in trials])


def _trial(miner: EvolutionaryMiner, log: Variants) -> Trial:
    names, started = OBJECTIVES[miner.objectives], time.perf_counter()
    if miner.objectives == "paper":
        # The measures need no nets, and scoring those would take longer than the search.
        matrices, history = miner._evolve_matrices(log, None)
        seconds = time.perf_counter() - started
        points, extra = [tuple(scores[:2]) for _, scores in matrices], {}
    else:
        front = miner._fit(log, None)
        seconds = time.perf_counter() - started
        history = list(front._search.history)
        # A query on the table would wait for ever in a forked worker, where polars has lost its threads.
        points = list(zip(*(front._table[name].to_list() for name in names), strict=True))
        extra = {"f_score": front._table["f_score"][front._best()]}
    last = history[-1]
    counts = {"models": len(points), "iterations": len(history) - 1, "evaluations": last.evaluations}
    means = dict(zip(names, np.mean(points, axis=0).tolist(), strict=True))
    return Trial({"hypervolume": last.hypervolume, **extra, **means, **counts}, points, history, seconds)
