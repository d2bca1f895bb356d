"""Taguchi's analysis of an experiment, with grey relational grades to join several responses into one."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from procmine._inputs import require_share
from procmine.errors import OptionError

SIGNIFICANCE = 0.05
# The ratios need positive responses, so anything lower counts as this.
_LEAST_RESPONSE = 1e-9

Floats: TypeAlias = NDArray[np.float64]


def grey_relational_grades(responses: ArrayLike, *, distinguishing: float = 0.5) -> Floats:
    """One grade for each run, from a table of runs by responses in which larger is better.

    A run that is the best in every response has grade 1. A lower `distinguishing` coefficient spreads the grades.
    """
    return np.asarray(grey_coefficients(responses, distinguishing).mean(axis=1))


def grey_coefficients(responses: ArrayLike, distinguishing: float = 0.5) -> Floats:
    require_share("distinguishing", distinguishing)
    if distinguishing == 0:
        raise OptionError("distinguishing must be more than 0")
    return distinguishing / (1 - normalised(responses) + distinguishing)


def normalised(responses: ArrayLike) -> Floats:
    """Each response scaled to run from 0 to 1. One that never varies is 1 throughout, as no run falls short."""
    try:
        table = np.asarray(responses, np.float64)
    except (TypeError, ValueError) as error:
        raise OptionError(f"responses must be a table of numbers, one row a run: {error}") from error
    if table.ndim != 2 or not table.size or not np.isfinite(table).all():
        raise OptionError("responses must be a table of finite numbers, with one row a run and one column a response")
    extent = np.ptp(table, axis=0)
    return np.asarray(1 - (table.max(axis=0) - table) / np.where(extent > 0, extent, 1))


def signal_to_noise(replicates: Floats, *, larger_is_better: bool) -> Floats:
    """The ratio in decibels of each row of replicates. It rises as they get better, and as they vary less."""
    # Sorted, so that equal sets of replicates tie exactly.
    losses = np.maximum(np.sort(replicates), _LEAST_RESPONSE) ** (-2 if larger_is_better else 2)
    return np.asarray(-10 * np.log10(losses.mean(axis=1)))


def main_effect(levels: NDArray[np.int64], values: Floats) -> Floats:
    """The mean of the values at each level of one factor."""
    return np.asarray(np.bincount(levels, values) / np.bincount(levels))


class Variance:
    """The analysis of variance of values under an orthogonal design, with interactions counted as noise."""

    def __init__(self, design: NDArray[np.int64], values: Floats) -> None:
        deviations = values - values.mean() if np.ptp(values) else np.zeros(len(values))
        self._factors = [_Factor(main_effect(levels, deviations), np.bincount(levels)) for levels in design.T]
        explained = sum(factor.effects[levels] for factor, levels in zip(self._factors, design.T, strict=True))
        self._freedom = len(values) - 1 - sum(len(factor.effects) - 1 for factor in self._factors)
        self._noise = max(float(np.sum((deviations - explained) ** 2)) / max(self._freedom, 1), 1e-24)

    def p_value(self, factor: int) -> float:
        """The chance of effects this large from a factor that does nothing. It is 1 if the noise is unknown."""
        effects, sizes = self._factors[factor]
        return self._tail(float(sizes @ effects**2) / (len(effects) - 1), len(effects) - 1)

    def is_worse(self, factor: int, level: int, winner: int) -> bool:
        """Whether a level is behind the winner by more than noise, allowing for all the pairs that could have met."""
        effects, sizes = self._factors[factor]
        gap = max(effects[winner] - effects[level], 0)
        pairs = len(effects) * (len(effects) - 1) / 2
        return self._tail(gap**2 / (1 / sizes[winner] + 1 / sizes[level]), 1) < SIGNIFICANCE / pairs

    def _tail(self, mean_square: float, freedom: int) -> float:
        from scipy.special import fdtrc

        return float(fdtrc(freedom, self._freedom, mean_square / self._noise)) if self._freedom > 0 else 1.0


class _Factor(NamedTuple):
    effects: Floats
    sizes: NDArray[np.intp]
