"""What every race needs: the data folder, a stopwatch and the row that it reports."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

DATA = Path(os.environ.get("PROCMINE_DATA", Path(__file__).parents[2] / "shared" / "data"))
MOST_REPEATS = 7
REPEAT_BUDGET_SECONDS = 1.0

T = TypeVar("T")


@dataclass(frozen=True)
class Row:
    """One job on one input, timed side by side. Yield it only after checking that the answers agree."""

    job: str
    input: str
    seconds: float
    peer: str
    peer_seconds: float
    peer_capped: bool = False  # the peer was stopped, so its time is a lower bound
    note: str = ""

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds


def timed(job: Callable[[], T]) -> tuple[float, T]:
    """The best wall time of a few runs, or of one if it is slow, and the result."""
    times: list[float] = []
    while True:
        started = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - started)
        if len(times) == MOST_REPEATS or sum(times) > REPEAT_BUDGET_SECONDS:
            return min(times), result


def log_path(name: str) -> Path:
    (path,) = (DATA / "logs").glob(f"{name}.*")
    return path
