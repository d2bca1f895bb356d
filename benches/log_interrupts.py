"""The longest wait for Ctrl-C in each operation on a large generated log, in ms. Unix only.

python -m benches.log_interrupts FOLDER EVENTS [PATTERN]     files in FOLDER are used again
"""

import os
import re
import signal
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from subprocess import DEVNULL
from threading import Timer

import polars as pl

from benches.large_log import generate
from procmine import EventLog, read_log

PRESSES = 8


def wait(job: Callable[[], object], delay: float) -> float:
    started, press = time.perf_counter(), Timer(delay, os.kill, [os.getpid(), signal.SIGINT])
    with suppress(KeyboardInterrupt), suppress(KeyboardInterrupt):  # polars raises its own, and then Python does
        press.start()
        job()
        press.cancel()
        press.join()
    return time.perf_counter() - started - delay


def wait_of_command(arguments: list[str], delay: float) -> float:
    """Until the process has gone."""
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, "-m", "procmine", *arguments], stdout=DEVNULL, stderr=DEVNULL) as process:
        with suppress(subprocess.TimeoutExpired):
            process.wait(delay)
        process.send_signal(signal.SIGINT)
    return time.perf_counter() - started - delay


def main(folder: str, events: str, pattern: str = "") -> None:
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    Path(folder).mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    if not (parquet := Path(f"{events}.parquet")).exists():
        generate(parquet, int(events))
    log: Callable[[], EventLog] = cache(partial(read_log, parquet))
    for suffix in ("csv", "xes.gz"):
        if not Path(f"{events}.{suffix}").exists():
            log().save(f"{events}.{suffix}")
    jobs = {f"read .{suffix}": partial(read_log, f"{events}.{suffix}") for suffix in ("parquet", "csv", "xes.gz")}
    jobs |= {
        "read streamed .parquet": partial(read_log, parquet, stream=True),
        "statistics": lambda: (log().bottlenecks(), log().case_durations(), log().variants(), log().rework()),
        "filter activities": lambda: log().filter(without_activities="Check credit").events,
        "filter cases": lambda: log().filter(min_duration="5d", attributes={"resource": "Analyst 1"}).events,
        "filter where": lambda: log().filter(where=pl.col("resource").str.contains("1")).events,
        "split": lambda: [part.events for part in (log().split()[1], log().split(by="time")[1])],
    }
    jobs |= {f"write .{suffix}": lambda s=suffix: log().save(f"out.{s}") for suffix in ("parquet", "csv", "xes.gz")}
    waits = {name: partial(wait, job) for name, job in jobs.items()}
    for command in (f"info {parquet}", f"convert {parquet} --out out.parquet"):
        waits[f"procmine {command.split()[0]}"] = partial(wait_of_command, command.split())
    for name in filter(re.compile(pattern).search, waits):
        if not name.startswith(("read", "procmine")):
            log()
        seconds = 3600 + waits[name](3600)
        found = [max(0, waits[name](seconds * (press + 0.5) / PRESSES)) * 1e3 for press in range(PRESSES)]
        assert not list(Path().glob(".*")), "a scratch file is left"
        print(
            f"{name}: takes {seconds:.2f} s, waits {max(found):.0f} ({' '.join(f'{ms:.0f}' for ms in found)})",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
