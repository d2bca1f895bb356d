"""Arguments that take one value or several."""

from collections.abc import Iterable
from typing import Any


def as_list(given: object) -> list[Any]:
    """One value or several. A string is never taken for a list of letters."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
