"""Ranks, and the Mann-Whitney test. scipy's test gives the same, but takes half a second to import."""

from itertools import combinations
from math import comb, erfc, sqrt

import numpy as np
import polars as pl

from .taguchi import SIGNIFICANCE, Floats

_MOST_RUNS_EXACT = 8


def ranks(scores: pl.Expr) -> pl.Expr:
    """1 for the highest. Scores that differ only by rounding share the better rank."""
    return scores.round(10).rank("min", descending=True)


def rank_tests(runs: pl.DataFrame, column: str) -> pl.DataFrame:
    """The two-sided test of each pair of miners, with p multiplied by the number of pairs."""
    samples = {str(name): rows[column].to_numpy() for (name,), rows in runs.group_by("miner", maintain_order=True)}
    pairs, rows = list(combinations(samples, 2)), []
    for first, second in pairs:
        chance, p_value = mann_whitney(samples[first], samples[second])
        p_value = min(1.0, p_value * len(pairs))
        winner = None if p_value >= SIGNIFICANCE else first if chance > 0.5 else second
        rows.append((first, second, chance, p_value, winner))
    schema = {"first": str, "second": str, "chance": float, "p_value": float, "winner": str}
    return pl.DataFrame(rows, schema, orient="row")


def mann_whitney(first: Floats, second: Floats) -> tuple[float, float]:
    """The chance that a value of the first beats one of the second, a tie being half, and the two-sided p-value."""
    pairs, total, ordered = len(first) * len(second), len(first) + len(second), np.sort(second)
    wins = float((ordered.searchsorted(first, "left") + ordered.searchsorted(first, "right")).sum()) / 2
    lead = abs(wins - pairs / 2)
    ties = np.unique(np.concatenate([first, second]), return_counts=True)[1]
    if len(ties) == 1:
        return 0.5, 1.0
    if len(ties) == total and max(len(first), len(second)) <= _MOST_RUNS_EXACT:
        middle = len(first) * (total - 1) / 2
        as_far = sum(abs(sum(places) - middle) >= lead for places in combinations(range(total), len(first)))
        return wins / pairs, as_far / comb(total, len(first))
    # The normal approximation, corrected for ties and for continuity.
    variance = pairs / 12 * (total + 1 - float((ties**3 - ties).sum()) / (total * (total - 1)))
    return wins / pairs, min(1.0, erfc((lead - 0.5) / sqrt(2 * variance)))
