"""Work on a second thread."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Thread
from typing import TypeVar

T = TypeVar("T")


def ahead(items: Iterator[T]) -> Iterator[T]:
    """The same items, each made on another thread while the one before it is in use."""
    with ThreadPoolExecutor(1) as thread:
        pending = thread.submit(next, items, None)
        while (item := pending.result()) is not None:
            pending = thread.submit(next, items, None)
            yield item


def aside(job: Callable[[], T]) -> T:
    """The result of a library's job that cannot be stopped. After Ctrl-C, it is left to end by itself."""

    def run() -> None:
        try:
            outcome.set_result(job())
        except BaseException as error:
            outcome.set_exception(error)

    outcome, thread = Future[T](), Thread(target=run, daemon=True)
    thread.start()
    while thread.is_alive():
        thread.join(0.05)  # on Windows, a wait with no end is deaf to Ctrl-C
    return outcome.result()
