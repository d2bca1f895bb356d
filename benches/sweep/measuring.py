"""Running one job in a process of its own, which imports only what that job needs."""

import ast
import importlib
import os
import resource
import signal
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from threading import Timer
from typing import Any, NamedTuple, TypeVar

from benches.sweep.jobs import FILES, INPUTS, MODULES
from benches.sweep.shapes import Shape

CAPPED, FAILED = "capped", "failed"
MOST_RUNS = 3
REPEAT_BUDGET_SECONDS = 1.0
MOST_BYTES = 8 << 30
PRESSED_AT = (0.05, 0.2, 0.4, 0.6, 0.8)  # as shares of a job's time
MEGABYTE = 1 << 20 if sys.platform == "darwin" else 1 << 10  # in the unit of ru_maxrss

T = TypeVar("T")


class Cost(NamedTuple):
    seconds: float
    megabytes: int


def prepared(expression: str, known: dict[str, Any] | None = None) -> Callable[[], Any]:
    """The expression as a job, with its imports done and its inputs newly made."""
    known = {} if known is None else known
    for name in (node.id for node in ast.walk(ast.parse(expression)) if isinstance(node, ast.Name)):
        if name in known:
            continue
        if name in INPUTS:
            known[name] = prepared(INPUTS[name], known)()
        elif name in MODULES:
            known[name] = importlib.import_module(MODULES[name])
        elif name in (procmine := importlib.import_module("procmine")).__all__:
            known[name] = getattr(procmine, name)
    return partial(eval, compile(expression, "job", "eval"), known)


def write_inputs(shape: Shape, seed: int) -> None:
    from benches.sweep.generating import generate

    generate(shape, seed)
    for file, expression in FILES.items():
        prepared(expression)().save(file)


def measure(expression: str, cap: float) -> Cost:
    """The best time of a few runs, each on new inputs, and the peak memory up to the end of the first."""
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    costs, job = [], prepared(expression)
    began = time.perf_counter()
    while True:
        signal.setitimer(signal.ITIMER_REAL, cap)
        started = time.perf_counter()
        job()
        costs.append(Cost(time.perf_counter() - started, _peak(resource.RUSAGE_SELF)))
        signal.setitimer(signal.ITIMER_REAL, 0)
        if len(costs) == MOST_RUNS or time.perf_counter() - began > REPEAT_BUDGET_SECONDS:
            return Cost(min(costs).seconds, costs[0].megabytes)
        job = prepared(expression)


def measure_command(line: str, cap: float) -> Cost | str:
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, "-m", *line.split()], stdout=subprocess.DEVNULL) as process:
        # A timeout of subprocess's own would poll, and so round the time up to 50 ms.
        signal.signal(signal.SIGALRM, lambda *_: process.kill())
        signal.setitimer(signal.ITIMER_REAL, cap)
    if process.returncode:
        return CAPPED if time.perf_counter() - started >= cap else FAILED
    return Cost(time.perf_counter() - started, _peak(resource.RUSAGE_CHILDREN))


def interrupt(expression: str, cap: float) -> float:
    def run(delay: float) -> float:
        job = prepared(expression)
        started, press = time.perf_counter(), Timer(delay, os.kill, [os.getpid(), signal.SIGINT])
        with suppress(KeyboardInterrupt), suppress(KeyboardInterrupt):  # polars raises its own, and then Python does
            press.start()
            job()
            press.cancel()
            press.join()
        return time.perf_counter() - started

    return _longest_wait(run, cap)


def interrupt_command(line: str, cap: float) -> float:
    def run(delay: float) -> float:
        started, quiet = time.perf_counter(), subprocess.DEVNULL
        with subprocess.Popen([sys.executable, "-m", *line.split()], stdout=quiet, stderr=quiet) as process:
            (press := Timer(delay, process.send_signal, [signal.SIGINT])).start()
            process.wait()
        press.cancel()
        return time.perf_counter() - started

    return _longest_wait(run, cap)


def _longest_wait(run: Callable[[float], float], cap: float) -> float:
    """`run` presses Ctrl-C after a delay, and gives its whole time. The delays lie within the job and within `cap`."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    whole = run(cap)
    wait = max(0, whole - cap, *(run(delay := share * min(whole, cap)) - delay for share in PRESSED_AT))
    assert not list(Path().rglob(".*")), "a scratch file is left"
    return wait


def _peak(who: int) -> int:
    return resource.getrusage(who).ru_maxrss // MEGABYTE


def apart(job: Callable[..., T], *arguments: object) -> T | str:
    """In a new process, so that no cache helps it and its memory is its own. Text says why it gave no result."""
    context = get_context("fork")
    receiver, sender = context.Pipe()

    def serve() -> None:
        warnings.simplefilter("ignore")
        sender.send(job(*arguments))

    (process := context.Process(target=serve)).start()
    process.join()
    return receiver.recv() if receiver.poll() else CAPPED if process.exitcode == -signal.SIGALRM else FAILED
