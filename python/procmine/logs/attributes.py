"""The types of attributes that a file gives as text. A column changes type only if every value agrees."""

import re
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._core.logs import infer_values
from procmine.logs.frames import packed, spread
from procmine.logs.times import instants

_NAMES = re.compile(r"(case:)?(org:.*|concept:.*|resource)", re.IGNORECASE)


def holds_names(column: str) -> bool:
    """Whether a column holds the names of things or people, which are text even if they are all digits."""
    return bool(_NAMES.fullmatch(column))


def from_arrays(arrays: list[NDArray[Any]]) -> pl.Series:
    """The values that the core inferred: one array, or the two parts of dates."""
    return pl.Series(arrays[0]) if len(arrays) == 1 else instants(*arrays)


def typed(text: pl.Series) -> pl.Series:
    """The column as integers, floats, booleans or instants, or else as it is."""
    if text.dtype != pl.String or holds_names(text.name) or not (arrays := infer_values(*packed(text.drop_nulls()))):
        return text
    is_filled = text.is_not_null().to_numpy()
    return spread(from_arrays(arrays), np.cumsum(is_filled, dtype=np.uint32) * is_filled).alias(text.name)
