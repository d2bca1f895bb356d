"""The observations behind a prediction, in words."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .features import COUNT_OF, DAY, HOUR, TIME_SINCE
from .variables import text_of

_REASONS = 3
_LEAST_EFFECT = 0.005


def strongest(columns: Sequence[pl.Series], effects: NDArray[np.float64]) -> tuple[NDArray[np.intp], list[str]]:
    """The few observations that weigh most in each row of `effects`, row after row, and the row of each."""
    ranked = np.argsort(-np.abs(effects), axis=1, kind="stable")[:, :_REASONS]
    rows, ranks = np.nonzero(np.abs(np.take_along_axis(effects, ranked, axis=1)) >= _LEAST_EFFECT)
    features, names = ranked[rows, ranks], [column.name for column in columns]
    parts = zip(features.tolist(), described(columns, rows, features), effects[rows, features].tolist(), strict=True)
    return rows, [f"{names[feature]}: {value} ({effect:+.2f})" for feature, value, effect in parts]


def described(columns: Sequence[pl.Series], rows: NDArray[np.intp], features: NDArray[np.intp]) -> list[str]:
    """The value of each of `features` in its row, in words."""
    texts = np.empty(len(rows), object)
    for feature in np.unique(features).tolist():
        places = np.flatnonzero(features == feature)
        texts[places] = [_in_words(value) for value in columns[feature].gather(rows[places]).to_list()]
        if (before := columns[feature - 1]).name == COUNT_OF + columns[feature].name.removeprefix(TIME_SINCE):
            texts[places[before.gather(rows[places]).to_numpy() == 0]] = "not yet"
    return list(texts)


def _in_words(value: Any) -> str:
    if not isinstance(value, timedelta):
        return "none" if value is None else text_of(value)
    units = [("days", DAY), ("hours", HOUR), ("minutes", 60)]
    unit, length = next((pair for pair in units if abs(value.total_seconds()) >= pair[1]), ("seconds", 1))
    return f"{value.total_seconds() / length:.1f} {unit}"
