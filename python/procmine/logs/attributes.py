"""The types of attributes that a file gives as text. A column changes type only if every value agrees."""

import re

import polars as pl

from procmine.logs.times import ORDERS, parse_times

# No leading zeros and no more digits than the type holds, so that 007 and long account numbers stay text.
_INTEGER = r"^(0|-?[1-9][0-9]{0,18})$"
_FLOAT = r"^(-?(0|[1-9][0-9]{0,15})(\.[0-9]+)?([eE][-+]?[0-9]{1,3})?|NaN|-?inf)$"
_DECIMAL_COMMA = r"^-?(0|[1-9][0-9]{0,14})(,[0-9]+)?$"
_THOUSANDS = r"^-?[0-9]{1,3}(,[0-9]{3})?$"
_BOOLEAN = r"^(true|false|True|False|TRUE|FALSE)$"
_YEAR_FIRST = r"^[0-9]{4}[-/.][0-9]{1,2}[-/.]"
_YEAR_LAST = r"^\w{1,9}[-/. ]\w{1,9}[-/., ]+[0-9]{4}"
_NAMES = re.compile(r"(case:)?(org:.*|concept:.*|resource)", re.IGNORECASE)


def typed(text: pl.Series, date_format: str = "year-first") -> pl.Series:
    """The column as integers, floats, booleans or instants, or else as it is."""
    if text.dtype != pl.String or not text.count() or _NAMES.fullmatch(text.name):
        return text
    first = text[text.is_not_null().arg_max() or 0]

    def holds(pattern: str) -> bool:
        return bool(re.search(pattern, first)) and text.str.contains(pattern).all()

    if holds(_INTEGER):
        numbers = text.cast(pl.Int64, strict=False)
        return numbers if numbers.count() == text.count() else text
    if holds(_FLOAT) and not text.str.contains(r"^-?[0-9]{16}$").any():
        return text.cast(pl.Float64)
    if holds(_DECIMAL_COMMA) and not holds(_THOUSANDS):
        return text.str.replace(",", ".", literal=True).cast(pl.Float64)
    if holds(_BOOLEAN):
        return text.str.len_bytes() == len("true")
    for pattern, order in ((_YEAR_FIRST, "year-first"), (_YEAR_LAST, date_format)):
        if (
            order in ORDERS
            and re.search(pattern, first)
            and (times := parse_times(text, order)).count() == text.count()
        ):
            return times
    return text
