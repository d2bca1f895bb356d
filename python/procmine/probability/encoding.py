"""From columns to nodes, and from a frame with one column a node to rows of states."""

from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._core import probability as core

from .variables import OTHER, UNOBSERVED, Codes, Variable, Variables, plain, text_of

_CORE_TYPES = (pl.String, pl.Enum, pl.Categorical, pl.Boolean)


def variable_for(column: pl.Series, *, most_states: int, bins: int) -> Variable:
    """A state for each value. If there are too many, numbers are cut at quantiles and the rarer texts are pooled."""
    if isinstance(column.dtype, pl.Enum) and len(column.dtype.categories) <= most_states:
        return Variable(column.name, tuple(column.dtype.categories))
    values = plain(column).drop_nulls()
    if values.dtype == pl.Boolean:
        return Variable(column.name, ("false", "true"))
    if values.dtype.is_numeric():
        numbers = np.sort(values.cast(pl.Float64).to_numpy())
        distinct = numbers[np.flatnonzero(numbers[1:] != numbers[:-1])]
        if len(distinct) < most_states and (values.dtype.is_integer() or len(distinct) < bins):
            return Variable(column.name, tuple(map(text_of, values.unique().sort())))
        quantiles = numbers[np.arange(1, bins) * (len(numbers) - 1) // bins]
        cuts = np.unique(np.nan_to_num(np.minimum(quantiles, distinct[-1]))).tolist()
        between = (f"({low}, {high}]" for low, high in pairwise(map(text_of, cuts)))
        return Variable(column.name, (f"<= {text_of(cuts[0])}", *between, f"> {text_of(cuts[-1])}"), tuple(cuts))
    ranked = values.value_counts().sort("count", "value", descending=[True, False])["value"]
    if len(ranked) <= most_states:
        return Variable(column.name, tuple(ranked.sort()))
    return Variable(column.name, (*ranked.filter(ranked != OTHER).head(most_states - 1).sort(), OTHER))


def encode(variables: Variables, frame: pl.DataFrame) -> tuple[Codes, NDArray[np.uint32]]:
    """One row of states for each row of `frame`, and how many of its values stand for no state."""
    has_ids = "case" not in variables
    given = {variables.number(c.name): c for c in frame.get_columns() if not (has_ids and c.name == "case")}
    cells, strangers = np.empty((frame.height, len(variables)), np.uint16), np.zeros(frame.height, np.uint32)
    # The core takes the columns that hold only states or truth values, which is nearly all of them.
    nodes = [node for node, column in given.items() if isinstance(column.dtype, _CORE_TYPES)]
    columns = [(given[node], node, variables[node].states, variables[node].truths) for node in nodes]
    for node in given.keys() - core.fill_rows(cells, columns):
        cells[:, node] = codes = variables[node].encode(given[node])
        strangers += (codes == UNOBSERVED) & plain(given[node]).is_not_null().to_numpy()
    return cells, strangers
