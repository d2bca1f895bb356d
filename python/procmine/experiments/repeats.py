"""Running searches over many seeds, to tell a real difference from luck."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from html import escape
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from procmine._drawing import saved
from procmine._files import StrPath
from procmine._forking import require_threads
from procmine._inputs import require_count, variants_of
from procmine._progress import Progress
from procmine.discovery import NSGA2, MoDProM
from procmine.discovery.evolutionary import EvolutionaryMiner
from procmine.discovery.record import OBJECTIVES, Objectives
from procmine.errors import OptionError
from procmine.logs import EventLog

from . import plots
from .ranks import rank_tests
from .trials import Trial, require_few, require_search, reseeded, response_table, run_trials

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_USUAL_RUNS = {"replay": 10, "paper": 30}
# With fewer, no outcome of the rank test is significant.
_FEWEST_RUNS = 4


def repeat(
    log: EventLog,
    miners: Mapping[str, EvolutionaryMiner] | None = None,
    *,
    objectives: Objectives | None = None,
    runs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> "Repeats":
    """Run each search over consecutive seeds, starting from its own, and compare their hypervolumes.

    miners: named searches that have the same objectives. The default is MoD-ProM and NSGA-II, with `objectives`.
    runs: the seeds for each: 10, or 30 with the paper's objectives.
    executor: spreads the searches over processes or a cluster. All but the times are the same as without.
    """
    require_threads()
    variants = variants_of(log)
    if miners is None:
        chosen = objectives or "replay"
        miners = {"MoD-ProM": MoDProM(objectives=chosen), "NSGA-II": NSGA2(objectives=chosen)}
    if not isinstance(miners, Mapping) or not miners:
        raise OptionError("miners must be a dict of names and searches, such as {'small': MoDProM(population=20)}")
    for miner in miners.values():
        require_search(miner)
    first = next(iter(miners.values()))
    shared = objectives or first.objectives, first.penalty
    if any((miner.objectives, miner.penalty) != shared for miner in miners.values()):
        raise OptionError("every miner needs the same objectives and penalty, or their hypervolumes cannot be compared")
    runs = _USUAL_RUNS[first.objectives] if runs is None else runs
    require_count("runs", runs)
    require_few(runs * len(miners))

    # The miners take turns, so that a busy spell of the machine slows them alike.
    named = [(str(name), reseeded(miner, step)) for step in range(runs) for name, miner in miners.items()]
    trials = run_trials(variants, [miner for _, miner in named], executor, progress)
    keys = pl.DataFrame([(name, m.seed) for name, m in named], {"miner": pl.String, "seed": pl.UInt64}, orient="row")
    return Repeats(keys, trials, OBJECTIVES[first.objectives])


class Repeats:
    """What `repeat` found.

    runs: each search, with its miner, seed, hypervolume, other responses and time.
    tests: each pair of miners, with the chance that a run of the first beats one of the second, and its p-value.
    history: the hypervolume of each search after each iteration.
    points: the objectives of every model of every search's front.
    """

    def __init__(self, keys: pl.DataFrame, trials: Sequence[Trial], objectives: Sequence[str]) -> None:
        self.objectives = tuple(objectives)
        # The starting population is scored as an iteration's children are, so it counts as one.
        pace = pl.col("seconds") / (pl.col("iterations") + 1)
        self.runs = keys.hstack(response_table(trials)).with_columns(seconds_per_iteration=pace)

        def stacked(tables: Sequence[Sequence[tuple[float, ...]]], columns: Sequence[str]) -> pl.DataFrame:
            owners = keys[np.repeat(np.arange(len(tables)), list(map(len, tables)))]
            return owners.hstack(pl.DataFrame([row for rows in tables for row in rows], columns, orient="row"))

        steps = [[(at, row.evaluations, row.hypervolume) for at, row in enumerate(trial.history)] for trial in trials]
        self.history = stacked(steps, ["iteration", "evaluations", "hypervolume"])
        self.points = stacked([trial.points for trial in trials], self.objectives)
        self.tests = rank_tests(self.runs, "hypervolume")

    def to_polars(self) -> pl.DataFrame:
        """One row a miner: the mean, deviation and range of its hypervolume, its mean effort and its median times."""
        volume = pl.col("hypervolume")
        return self.runs.group_by("miner", maintain_order=True).agg(
            pl.len().alias("runs"),
            volume.mean(),
            volume.std().alias("deviation"),
            volume.min().alias("lowest"),
            volume.max().alias("highest"),
            pl.col("models", "iterations").mean(),
            pl.col("seconds", "seconds_per_iteration").median(),
        )

    def summary(self) -> str:
        """For each pair of miners, whether one is better, in words."""
        lines, runs = [], len(self.runs) // self.runs["miner"].n_unique()
        for first, second, chance, p_value, winner in self.tests.rows():
            if winner is None and runs < _FEWEST_RUNS:
                lines.append(f"It takes at least {_FEWEST_RUNS} runs to tell {first} from {second}.")
            elif winner is None:
                lines.append(f"{first} and {second} differ by no more than noise (p = {p_value:.2g}).")
            else:
                loser, share = (second, chance) if winner == first else (first, 1 - chance)
                lines.append(f"{winner} beats {loser} in {share:.0%} of pairs of runs (p = {p_value:.2g}).")
        return "\n".join(lines)

    def plot(self, path: StrPath | None = None) -> "Figure":
        """Convergence, the spread of the hypervolume, the fronts overlaid and the time per iteration."""
        return saved(plots.repeats_figure(self.runs, self.history, self.points, self.objectives), path)

    def __repr__(self) -> str:
        means = self.to_polars().select("miner", "hypervolume").rows()
        return f"<Repeats: mean hypervolume {', '.join(f'{mean:.6g} for {name}' for name, mean in means)}>"

    def _repr_html_(self) -> str:
        return f"<pre>{escape(self.summary())}</pre>{self.to_polars()._repr_html_()}"
