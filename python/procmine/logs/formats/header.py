"""Finding the header among the first rows of a sheet or a text file, below any titles."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._core.logs import MAX_ATTRIBUTES
from procmine.errors import LimitError
from procmine.logs.account import Account
from procmine.logs.frames import distinct_names
from procmine.logs.options import ReadOptions
from procmine.logs.roles import header_score
from procmine.logs.spreadsheet import without_apostrophe

SEARCHED_ROWS = 100
TRIMMED_ROWS = "rows with spaces around a field, which were removed"


def find_header(rows: Sequence[Sequence[str]], options: ReadOptions) -> tuple[tuple[int, int], int]:
    """How good the best header is, for comparing separators or sheets, and its position among the rows."""
    widths = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual_width = next((width for width, _ in Counter(width for width in widths if width).most_common(1)), 0)
    best = ((0, 0), 0)
    for position, (row, width) in enumerate(zip(rows, widths, strict=True)):
        score = header_score([cell.strip() for cell in row[:MAX_ATTRIBUTES]], options) if width > 1 else 0
        if score == 2:
            return (score, width), position
        if width >= usual_width and (score, usual_width) > best[0]:
            best = ((score, usual_width), position)
    return best


def column_names(header: Sequence[str]) -> list[str]:
    if len(header) > MAX_ATTRIBUTES:
        raise LimitError(f"there are more than the limit of {MAX_ATTRIBUTES:,} columns")
    names = without_apostrophe(pl.Series(header, dtype=pl.String))
    return distinct_names(name or f"column {position + 1}" for position, name in enumerate(names))


def data_rows(
    rows: pl.DataFrame, header: Sequence[str], account: Account
) -> tuple[pl.DataFrame, NDArray[np.bool_] | None]:
    """The rows without empty nameless columns or repeats of the header, and which rows stayed if not all did."""
    titled = [(column, title) for column, title in zip(rows, header, strict=True) if title]
    rows = pl.DataFrame([column for column, title in zip(rows, header, strict=True) if title or column.count()])
    if not titled or not (titled[-1][0] == titled[-1][1]).any():
        return rows, None
    # Files that were joined end to end bring their byte order marks along.
    same = [column.str.strip_chars('\ufeff"').eq_missing(title).to_numpy() for column, title in titled]
    kept = ~np.logical_and.reduce(same)
    account.left_out["repeats of the header"] += len(kept) - int(kept.sum())
    return rows.filter(kept), kept
