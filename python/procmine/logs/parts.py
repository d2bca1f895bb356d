"""What every format's reader yields: a run of rows as the file has them, with the roles of their columns."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._text import shortened
from procmine.errors import LogError
from procmine.logs.account import Account
from procmine.logs.options import ReadOptions, option
from procmine.logs.roles import Roles, find_roles, is_variant_table

BATCH_ROWS = 1_000_000


@dataclass
class Part:
    rows: pl.DataFrame
    roles: Roles | None
    """None for a table of variants."""
    place: Callable[[int], str]
    """Where a row stands in the file, for a message."""
    account: Account
    cases: pl.DataFrame | None = None
    """The cases and their attributes, if the file says itself where each begins. Then its order is kept."""
    offsets: NDArray[np.int64] | None = None
    """The first row of each of `cases`, and then the number of rows."""
    case_columns: dict[str, str] | None = None
    """The columns that describe the case, and their names without prefix, if the file says which they are."""
    log_attributes: dict[str, str] = field(default_factory=dict)

    @property
    def source(self) -> str:
        return self.account.sources[0]


def table_roles(rows: pl.DataFrame, options: ReadOptions) -> Roles | None:
    return None if is_variant_table(rows.columns, options) else find_roles(rows, options)


def bad_row(place: str, fault: str, text: str, remedy: str = "") -> LogError:
    return LogError(
        f"{place} {fault}: {shortened(text, 200)!r}; {remedy}leave such rows out with {option('skip_bad_rows')}"
    )
