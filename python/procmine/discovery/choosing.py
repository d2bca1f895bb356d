"""Choosing one model of a front, or a few. Each function takes the front's table and returns row positions."""

from collections.abc import Callable, Mapping
from itertools import product
from math import isfinite
from numbers import Real

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._core.discovery import USUAL_FITNESS
from procmine._inputs import require_count, require_share
from procmine.errors import OptionError

TOLERANCE = 0.01
READABLE_ARCS = 300
VAGUE_PRECISION = 0.15
# A model that explains less than this of the log is a curiosity, and is shortlisted last.
SHORTLIST_FITNESS = 0.8
# Nearer than this in fitness, precision and size, two models count as copies.
COPY_DISTANCE = 0.1
# A good bargain is the best model for some reader who weighs fitness and size so, against precision.
_FITNESS_WEIGHTS = (1, 2, 4, 8, 16, 32, 64)
_SIZE_WEIGHTS = (0.01, 0.03, 0.1)

_Mask = NDArray[np.bool_]


def within_bounds(table: pl.DataFrame, min_fitness: float | None, max_arcs: int | None) -> _Mask:
    """The models that meet the user's own bounds, of which there must be one."""
    fitness, arcs = table["fitness"].to_numpy(), table["arcs"].to_numpy()
    allowed = np.ones(len(table), np.bool_)
    if min_fitness is not None:
        require_share("min_fitness", min_fitness)
        if not (allowed := fitness >= min_fitness).any():
            raise OptionError(f"no model has a fitness of {min_fitness}; the highest is {fitness.max():.6f}")
    if max_arcs is not None:
        require_count("max_arcs", max_arcs)
        if (fewest := arcs[allowed].min()) > max_arcs:
            which = "no model" if min_fitness is None else "no model that fit"
            raise OptionError(f"{which} has {max_arcs} arcs or fewer; the smallest has {fewest}")
        allowed &= arcs <= max_arcs
    return allowed


def fit_enough(table: pl.DataFrame, allowed: _Mask) -> _Mask:
    """The allowed models with the usual fitness, or else those that come nearest."""
    fitness = table["fitness"].to_numpy()
    return allowed & (fitness >= min(USUAL_FITNESS, fitness[allowed].max()))


def keeping_most(allowed: _Mask, dropped: Callable[[int], int]) -> _Mask:
    """The allowed models that drop the fewest activities."""
    counts = np.full(len(allowed), np.inf)
    counts[allowed] = [dropped(position) for position in np.flatnonzero(allowed).tolist()]
    return np.asarray(counts == counts.min())


def smallest_near_top(table: pl.DataFrame, allowed: _Mask, tolerance: float) -> int:
    """The smallest allowed model whose F-score is within `tolerance` of the highest."""
    scores, arcs = table["f_score"].to_numpy(), table["arcs"].to_numpy()
    near = np.flatnonzero(allowed & (scores >= scores[allowed].max() - tolerance))
    return int(near[np.lexsort((-scores[near], arcs[near]))[0]])


def readable_if_near(table: pl.DataFrame, allowed: _Mask) -> _Mask:
    """The allowed models that are small enough to read, if the best of those has nine tenths of the top F-score."""
    scores, small = table["f_score"].to_numpy(), allowed & (table["arcs"].to_numpy() <= READABLE_ARCS)
    return small if (small & (scores >= 0.9 * scores[allowed].max())).any() else allowed


def unless_tangled(table: pl.DataFrame, choice: int, max_arcs: int | None, tolerance: float) -> int:
    """`choice`, unless it is too large to read or allows almost anything, and a small model is twice as good."""
    scores, arcs = table["f_score"].to_numpy(), table["arcs"].to_numpy()
    small = arcs <= (READABLE_ARCS if max_arcs is None else max_arcs)
    if (small[choice] and table["precision"][choice] >= VAGUE_PRECISION) or not (
        small & (scores > 2 * scores[choice])
    ).any():
        return choice
    return smallest_near_top(table, small, tolerance)


def heaviest(table: pl.DataFrame, allowed: _Mask, weights: Mapping[str, float]) -> int:
    """The allowed model with the highest weighted sum. Arcs count as 1 for the smallest and 0 for the largest."""
    known = [name for name in table.columns if name not in ("model", "activities")]
    if not isinstance(weights, Mapping) or not weights or not set(weights) <= set(known):
        raise OptionError(f"weights must be a dict with some of the keys {', '.join(known)}, not {weights!r}")
    if not all(isinstance(w, Real) and isfinite(w) and w >= 0 for w in weights.values()) or not any(weights.values()):
        raise OptionError(f"weights must be numbers that are not negative and not all 0, not {weights!r}")
    arcs = table["arcs"].to_numpy()
    smallness = 1 - _scaled(arcs.astype(np.float64))
    total = np.sum([w * (smallness if name == "arcs" else table[name].to_numpy()) for name, w in weights.items()], 0)
    return int(np.lexsort((arcs, -table["f_score"].to_numpy(), -total, ~allowed))[0])


def spread(table: pl.DataFrame, best: int, size: int, *, paper: bool) -> list[int]:
    """`best`, the pick of the fittest and of the smaller models, then the good bargains least like any so far."""
    merit = np.zeros(len(table))
    if paper:
        points = np.column_stack([_scaled(table[name].to_numpy()) for name in ("completeness", "generalization")])
    else:
        fitness, precision, arcs = (table[name].to_numpy() for name in ("fitness", "precision", "arcs"))
        # The root sets 0.99 as far from 1 as 0.96 is from 0.99. Half as many arcs again weigh as 0.1 of precision.
        points = np.column_stack([1.5 * np.sqrt(1 - fitness), precision, np.log(arcs) / 4])
        scores = table["f_score"].to_numpy()
        useful = (fitness >= min(SHORTLIST_FITNESS, 0.85 * fitness[best])) & (scores >= 0.6 * scores[best])
        merit[useful] = 1
        for fitness_weight, size_weight in product(_FITNESS_WEIGHTS, _SIZE_WEIGHTS):
            worth = fitness_weight * fitness + precision - size_weight * np.log(arcs)
            merit[np.argmax(np.where(useful, worth, -np.inf))] = 2
        for wish in (fitness == fitness.max(), useful & (arcs <= arcs[best] * 2 / 3)):
            if wish.any():
                merit[smallest_near_top(table, wish, TOLERANCE)] = 3

    chosen, distance = [best], np.linalg.norm(points - points[best], axis=1)
    while len(chosen) < min(size, len(table)):
        distance[chosen] = -1
        rank = merit * (distance >= COPY_DISTANCE)
        # Once the bargains run out, the most distant models are the worst ones, so the F-score decides.
        chosen.append(int(np.lexsort((np.where(rank == 1, table["f_score"].to_numpy(), distance), rank))[-1]))
        distance = np.minimum(distance, np.linalg.norm(points - points[chosen[-1]], axis=1))
    return sorted(chosen)


def _scaled(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray((values - values.min()) / (np.ptp(values) or 1))
