"""The types of attributes that a file gives as text. A column changes type only if every value agrees."""

import re

import polars as pl

from procmine._core.logs import infer_values

_NAMES = re.compile(r"(case:)?(org:.*|concept:.*|resource)", re.IGNORECASE)


def holds_names(column: str) -> bool:
    """Whether a column holds the names of things or people, which are text even if they are all digits."""
    return bool(_NAMES.fullmatch(column))


def typed(text: pl.Series) -> pl.Series:
    """The column as integers, floats, booleans or instants, or else as it is."""
    if text.dtype != pl.String or holds_names(text.name) or (values := infer_values(text)) is None:
        return text
    return values.alias(text.name)
