"""A frame with one column a node, as rows of states."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._core import probability as core

from .variables import UNOBSERVED, Codes, Variables, plain

_CORE_TYPES = (pl.String, pl.Enum, pl.Categorical, pl.Boolean)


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
