"""Choosing the settings of a search for a log, by Taguchi design and grey relational analysis."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import fields, replace
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._drawing import saved
from procmine._files import StrPath
from procmine._forking import require_threads
from procmine._inputs import require_count, variants_of
from procmine._lists import as_list
from procmine._progress import Progress
from procmine.discovery import MoDProM
from procmine.discovery.evolutionary import EvolutionaryMiner
from procmine.errors import OptionError
from procmine.logs import EventLog

from . import plots
from .arrays import MOST_LEVELS, orthogonal_array
from .ranks import ranks
from .taguchi import SIGNIFICANCE, Variance, grey_relational_grades, main_effect, signal_to_noise
from .trials import RESPONSES, require_few, require_search, reseeded, response_table, run_trials

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PAPER_FACTORS = {"cr1": (0.2, 0.4, 0.6, 0.8), "cr2": (0.3, 0.5, 0.7, 0.9)}
_USUAL_RESPONSES = {"replay": ("hypervolume", "f_score"), "paper": ("completeness", "generalization")}
_USUAL_REPLICATES = {"replay": 3, "paper": 30}
_SMALLER_IS_BETTER = {"arcs", "evaluations", "seconds"}


def tune(
    log: EventLog,
    miner: EvolutionaryMiner | None = None,
    *,
    factors: Mapping[str, Iterable[float]] = PAPER_FACTORS,
    replicates: int | None = None,
    responses: Sequence[str] | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> "Tuning":
    """Try settings of a search on `log`, and give the best of them with how sure that is.

    miner: the search, with the settings that stay fixed. The default is `MoDProM()`.
    factors: the levels to try for each setting. The default is the paper's L16 array of `cr1` and `cr2`.
    replicates: the searches for each run of the array, each with its own seed: 3, or 30 with the paper's objectives.
    responses: what makes a search good. The default is hypervolume and f_score, or the paper's two objectives.
    executor: spreads the searches over processes or a cluster. The result is the same as without.
    """
    require_threads()
    variants, miner = variants_of(log), MoDProM() if miner is None else miner
    require_search(miner)
    levels, responses = _levels(miner, factors), _responses(miner, responses)
    replicates = _USUAL_REPLICATES[miner.objectives] if replicates is None else replicates
    require_count("replicates", replicates)
    design = orthogonal_array([len(values) for values in levels.values()])
    require_few(len(design) * replicates)

    settings = _settings(levels, design.repeat(replicates, axis=0))
    miners = [reseeded(replace(miner, **row), step) for step, row in enumerate(settings.to_dicts())]
    results = response_table(run_trials(variants, miners, executor, progress))
    seeds = pl.Series("seed", [each.seed for each in miners], pl.UInt64)
    return Tuning(miner, levels, design, results.insert_column(0, seeds), responses)


class Tuning:
    """What `tune` found.

    miner: the search with the winning settings, ready to `fit`.
    settings: for each factor, the level with the highest mean grade.
    within_noise: true if no factor has a significant effect, so that other seeds could as well pick other winners.
    runs: each run of the array, with its mean responses, their signal-to-noise ratios, its grade and its rank.
    effects: each level of each factor, with its mean grade and responses, and the factor's p-value.
    trials: each search, with its run, seed and everything that was measured.
    """

    def __init__(
        self,
        miner: EvolutionaryMiner,
        levels: Mapping[str, Sequence[float]],
        design: NDArray[np.int64],
        trials: pl.DataFrame,
        responses: Sequence[str],
    ) -> None:
        replicates = len(trials) // len(design)
        values = {name: trials[name].cast(pl.Float64).to_numpy().reshape(len(design), -1) for name in responses}
        ratios, singles = _ratios(values), _ratios({name: table.reshape(-1, 1) for name, table in values.items()})
        grades = grey_relational_grades(ratios.to_numpy())
        means = {f"mean_{name}": table.mean(axis=1) for name, table in values.items()}
        runs = _settings(levels, design).with_columns(**means, **ratios.to_dict(), grade=grades)
        self.runs = runs.with_columns(rank=ranks(pl.col("grade"))).with_row_index("run", 1)
        self.trials = trials.select(pl.Series("run", self.runs["run"].to_numpy().repeat(replicates)), pl.all())

        # The replicates show the noise only while they are apart, so the test grades each search by itself.
        variance = Variance(design.repeat(replicates, axis=0), grey_relational_grades(singles.to_numpy()))
        self.settings: dict[str, Any] = {}
        effects = []
        for factor, (name, column) in enumerate(zip(levels, design.T, strict=True)):
            by_level = {key: main_effect(column, series) for key, series in ({"grade": grades} | means).items()}
            # Of levels that tie, the miner keeps its own.
            own = [level == getattr(miner, name) for level in levels[name]]
            winner = max(range(len(own)), key=list(zip(by_level["grade"].round(12), own, strict=True)).__getitem__)
            self.settings[name] = levels[name][winner]
            p_value = variance.p_value(factor)
            for position, level in enumerate(levels[name]):
                is_worse = _matters(p_value, len(levels)) and variance.is_worse(factor, position, winner)
                verdict = "best" if position == winner else "worse" if is_worse else "within noise"
                row = {key: float(series[position]) for key, series in by_level.items()}
                effects.append({"factor": name, "level": float(level), **row, "verdict": verdict, "p_value": p_value})
        self.effects = pl.DataFrame(effects)
        self.within_noise = not any(_matters(p_value, len(levels)) for p_value in self.effects["p_value"])
        self.miner = replace(miner, **self.settings)

    def summary(self) -> str:
        """The winner of each factor, and whether it is more than noise, in words."""
        lines = []
        for (name,), rows in self.effects.group_by("factor", maintain_order=True):
            level, p_value = self.settings[str(name)], rows["p_value"][0]
            close = ", ".join(f"{other:g}" for other in rows.filter(verdict="within noise")["level"])
            if not _matters(p_value, len(self.settings)):
                lines.append(f"{name} = {level:g} wins, but within noise (p = {p_value:.2g}).")
            else:
                others = f", though {close} may be as good" if close else ""
                lines.append(f"{name} = {level:g} wins{others}. The setting matters (p = {p_value:.2g}).")
        if self.within_noise:
            lines.append("No setting has a significant effect here, so there is no reason to change any.")
        return "\n".join(lines)

    def plot(self, path: StrPath | None = None) -> "Figure":
        """The main effects on the grade and on each response, which are also saved if `path` is given."""
        return saved(plots.effects_figure(self.effects), path)

    def __repr__(self) -> str:
        winners = ", ".join(f"{name}={level:g}" for name, level in self.settings.items())
        return f"<Tuning: {winners}{', within noise' * self.within_noise}>"

    def _repr_html_(self) -> str:
        return f"<pre>{escape(self.summary())}</pre>{self.effects._repr_html_()}"


def _matters(p_value: float, factors: int) -> bool:
    return p_value < SIGNIFICANCE / factors


def _ratios(values: Mapping[str, NDArray[np.float64]]) -> pl.DataFrame:
    return pl.DataFrame(
        {
            f"sn_{name}": signal_to_noise(table, larger_is_better=name not in _SMALLER_IS_BETTER)
            for name, table in values.items()
        }
    )


def _settings(levels: Mapping[str, Sequence[float]], design: NDArray[np.int64]) -> pl.DataFrame:
    return pl.DataFrame({name: np.array(levels[name])[column] for name, column in zip(levels, design.T, strict=True)})


def _levels(miner: EvolutionaryMiner, factors: Mapping[str, Iterable[Any]]) -> dict[str, list[float]]:
    known = [field.name for field in fields(miner) if field.name not in ("objectives", "seed", "penalty")]
    if not isinstance(factors, Mapping) or not factors:
        raise OptionError("factors must be a dict of settings and their levels, such as {'cr1': [0.2, 0.8]}")
    levels = {}
    for name, given in factors.items():
        if name not in known:
            raise OptionError(f"{type(miner).__name__} has no factor {name!r}; give factors from {', '.join(known)}")
        values = [getattr(replace(miner, **{name: v}), name) for v in (given if isinstance(given, Iterable) else [])]
        if None in values or not 2 <= len(set(values)) == len(values) <= MOST_LEVELS:
            raise OptionError(f"{name} needs 2 to {MOST_LEVELS} different numbers as its levels, not {given!r}")
        levels[name] = sorted(values)
    return levels


def _responses(miner: EvolutionaryMiner, responses: Sequence[str] | None) -> list[str]:
    if responses is None:
        return list(_USUAL_RESPONSES[miner.objectives])
    names, known = as_list(responses), RESPONSES[miner.objectives]
    if not names or any(name not in known for name in names):
        raise OptionError(f"responses must be some of {', '.join(known)}, not {responses!r}")
    return list(dict.fromkeys(names))
