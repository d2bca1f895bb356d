"""polars loses its threads in a forked child, and then waits for them for ever. An error is of more use."""

import functools
import os

from procmine.errors import ProcmineError


@functools.cache
def _first_user() -> int:
    return os.getpid()


def require_threads() -> None:
    """Refuse work on tables in a process that was forked from one that had done some."""
    if _first_user() != os.getpid():
        raise ProcmineError(
            "tables do not work in a process that was forked after a log was read; "
            'start it from multiprocessing.get_context("spawn")'
        )
