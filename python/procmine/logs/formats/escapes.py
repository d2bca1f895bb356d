"""Characters that XML cannot hold, such as most control characters, spelled `_x001B_` as spreadsheets spell them.

A file in which this was done says so in a log attribute, and no other file's text is touched.
"""

import re
from collections.abc import Callable

import polars as pl

ESCAPED_KEY = "procmine:escaped"
_FORBIDDEN = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"


def escaped(column: pl.Series) -> pl.Series:
    pattern = re.compile(f"{_FORBIDDEN}|_(?=x[0-9A-F]{{4}})")
    return _mapped(column, lambda text: pattern.sub(lambda match: f"_x{ord(match[0]):04X}_", text))


def unescaped(column: pl.Series) -> pl.Series:
    pattern = re.compile("_x(00[0-9A-F]{2}|FFF[EF])_")
    return _mapped(column, lambda text: pattern.sub(lambda match: chr(int(match[1], 16)), text))


def _mapped(column: pl.Series, change: Callable[[str], str]) -> pl.Series:
    name = change(column.name)
    if column.dtype == pl.String:
        distinct = column.drop_nulls().unique()
        return column.replace(distinct, pl.Series([change(text) for text in distinct], dtype=pl.String)).alias(name)
    if column.dtype == pl.List(pl.String):
        return pl.Series(name, [items and [change(text) for text in items] for items in column.to_list()], column.dtype)
    return column.alias(name)
