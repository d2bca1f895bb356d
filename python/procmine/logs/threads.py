"""Work on a second thread."""

from collections.abc import Callable, Iterator
from concurrent import futures
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Thread
from typing import TypeVar

from procmine._forking import left_behind

T = TypeVar("T")


def ahead(items: Iterator[T]) -> Iterator[T]:
    """The same items, each made on another thread while the one before it is in use."""
    with ThreadPoolExecutor(1) as thread:
        pending = thread.submit(next, items, None)
        while (item := pending.result()) is not None:
            pending = thread.submit(next, items, None)
            yield item


def aside(job: Callable[[], T], *, of_polars: bool = False) -> T:
    """The result of a library's job that cannot be stopped. After Ctrl-C, it is left to end by itself."""

    def run() -> None:
        try:
            outcome.set_result(job())
        except BaseException as error:
            outcome.set_exception(error)

    def wait() -> None:
        while not futures.wait([outcome], 0.05).done:
            pass  # on Windows, a wait with no end is deaf to Ctrl-C

    outcome = Future[T]()
    Thread(target=run, daemon=True).start()
    try:
        wait()
    except KeyboardInterrupt:
        if of_polars:
            left_behind.append(wait)
        raise
    return outcome.result()
