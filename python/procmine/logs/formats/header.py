"""Finding the header among the first rows of a sheet or a text file, below any titles."""

from collections import Counter
from collections.abc import Sequence

from procmine._core.logs import MAX_ATTRIBUTES, without_apostrophe
from procmine.errors import LimitError
from procmine.logs.frames import distinct_names
from procmine.logs.options import ReadOptions
from procmine.logs.roles import header_score

SEARCHED_ROWS = 100


def find_header(rows: Sequence[Sequence[str]], options: ReadOptions) -> tuple[tuple[int, int], int]:
    """How good the best header is, for comparing separators or sheets, and its position among the rows."""
    widths = [len(row) - row.count("") for row in rows]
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
    names = map(without_apostrophe, header)
    return distinct_names(name or f"column {position + 1}" for position, name in enumerate(names))
