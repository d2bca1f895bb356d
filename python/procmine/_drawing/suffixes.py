"""File suffixes as the names of formats."""

from collections.abc import Collection

from procmine.errors import OptionError


def normal_suffix(suffix: str, known: Collection[str]) -> str:
    """`suffix` in lower case with its dot, if it is among those known."""
    normal = "." + str(suffix).lower().removeprefix(".")
    if normal not in known:
        problem = f"{suffix!r} is not a format that can be written" if suffix else "the file name has no suffix"
        raise OptionError(f"{problem}; use one of {', '.join(known)}")
    return normal
