"""Whether polars' threads can be used. A forked child has lost them, and polars would wait for them for ever."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress

from procmine.errors import ProcmineError

_POLARS_THREADS = ("polars-0", "async-executor", "tokio")
_had_threads = _lost_threads = False
# Each waits for a job of polars that Ctrl-C has left behind. Until that ends, polars takes any call for interrupted.
left_behind: list[Callable[[], None]] = []


def require_threads() -> None:
    """Refuse work on tables in a process that was forked from one that had done some."""
    if _lost_threads:
        raise ProcmineError(
            "tables do not work in a process that was forked after polars had been used; "
            'start it from multiprocessing.get_context("spawn")'
        )
    for wait in left_behind:
        wait()
    left_behind.clear()


def _polars_has_threads() -> bool:
    """Only Linux tells the names of threads, so elsewhere it is enough that polars is loaded."""
    if sys.platform != "linux":
        return "polars" in sys.modules
    names = []
    for thread in os.listdir("/proc/self/task"):  # noqa: PTH208
        # A thread may end meanwhile.
        with suppress(OSError), open(f"/proc/self/task/{thread}/comm", errors="replace") as name:  # noqa: PTH123
            names.append(name.read())
    return any(name.startswith(_POLARS_THREADS) for name in names)


def _before_fork() -> None:
    global _had_threads
    _had_threads = _polars_has_threads()


def _in_child() -> None:
    global _lost_threads
    _lost_threads |= _had_threads


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_in_child)
