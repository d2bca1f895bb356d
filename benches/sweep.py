"""Time every public function and command on logs that grow tenfold in one direction at a time. Unix only.

python -m benches.sweep [PATTERN] [--shape NAME ...]    a table of CPU ms / wall ms / peak MB
python -m benches.sweep --interrupt [PATTERN]           the longest wait for Ctrl-C in ms, pressed at several moments
"""

import argparse
import os
import random
import re
import resource
import signal
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from threading import Timer
from typing import Any, NamedTuple

import numpy as np
import polars as pl

import procmine
from benches.processes import Process, disturbed, random_process
from benches.sweep_jobs import COMMANDS, EXPRESSIONS, INPUTS


class Shape(NamedTuple):
    cases: int = 10_000
    variants: int = 1000
    departments: int = 1  # each with activities of its own
    rounds: int = 1  # of the process in each case
    activities: int = 20  # of a department


SHAPES = {
    "tiny": Shape(cases=60, variants=12, activities=5),
    "usual": Shape(),
    "cases": Shape(cases=100_000),
    "variants": Shape(variants=10_000),
    "activities": Shape(departments=10),
    "length": Shape(rounds=10),
}
NOISE, RUNNING = 0.2, 0.1
PRESSED_AT = (0.05, 0.2, 0.4, 0.6, 0.8)  # as shares of a job's time
MEGABYTE = 1 << 20 if sys.platform == "darwin" else 1 << 10  # in the unit of ru_maxrss


def generate(shape: Shape, seed: int) -> None:
    """Write log.parquet, and model.pnml with the process behind it."""
    rng = random.Random(seed)
    names = [[f"step {group}.{step}" for step in range(shape.activities)] for group in range(shape.departments)]
    departments = [random_process(own, random.Random(seed)) for own in names]
    variants: dict[tuple[str, ...], None] = {}
    while len(variants) < shape.variants:
        group = rng.randrange(shape.departments)
        trace = ["open", *(event for _ in range(shape.rounds) for event in departments[group].play(rng))]
        while rng.random() < NOISE or tuple(trace) in variants:
            trace = disturbed(trace, names[group], rng)
        variants[tuple(trace)] = None
    popular = rng.choices(list(variants), 1 / np.arange(1, shape.variants + 1), k=shape.cases - shape.variants)
    endings = rng.choices([["accept"], ["reject"], []], [0.6, 0.4 - RUNNING, RUNNING], k=shape.cases)
    traces = [[*trace, *ending] for trace, ending in zip([*variants, *popular], endings, strict=True)]
    events = pl.DataFrame({"activity": traces}).with_row_index("case").explode("activity")
    events = events.with_columns(minutes=np.random.default_rng(seed).integers(1, 600, len(events)))
    # Cases that still run are the latest to start.
    start = pl.when(pl.col("activity").last().over("case").is_in(["accept", "reject"])).then(pl.col("case") % 9973)
    offset = start.fill_null(9973) * 600 + pl.col("minutes").cum_sum().over("case")
    timestamp = pl.datetime(2024, 1, 1) + pl.duration(minutes=offset)
    events.select("case", "activity", timestamp=timestamp, amount=pl.col("case") % 97).write_parquet("log.parquet")
    work = Process("choice", tuple(departments))
    work = Process("loop", (work, Process())) if shape.rounds > 1 else work
    ending_choice = Process("choice", (Process(name="accept"), Process(name="reject")))
    Process("sequence", (Process(name="open"), work, ending_choice)).net().save("model.pnml")


class Inputs(dict[str, Any]):
    """The names that an expression may use, each made when it is first asked for."""

    def __missing__(self, name: str) -> Any:
        return self.setdefault(
            name, eval(INPUTS[name], {"saved": self.saved}, self) if name in INPUTS else vars(procmine)[name]
        )

    def saved(self, file: str, expression: str) -> str:
        if not Path(file).exists():
            eval(expression, {}, self).save(file)
        return file


def prepared(expression: str) -> Callable[[], object]:
    inputs, code = Inputs(), compile(expression, "job", "eval")
    for name in filter(INPUTS.__contains__, code.co_names):
        inputs[name]
    return partial(eval, code, {}, inputs)


def measure(expression: str, cap: int) -> str:
    signal.setitimer(signal.ITIMER_PROF, 2 * cap)
    job = prepared(expression)
    signal.setitimer(signal.ITIMER_PROF, cap)
    cpu, wall = time.process_time(), time.perf_counter()
    job()
    return cell(time.process_time() - cpu, time.perf_counter() - wall, resource.getrusage(resource.RUSAGE_SELF))


def measure_command(line: str, cap: int) -> str:
    for name in re.findall(r"\{(\w+)\}", line):
        line = line.replace(f"{{{name}}}", Inputs()[name])
    resource.setrlimit(resource.RLIMIT_CPU, (cap + int(time.process_time()),) * 2)
    wall = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", *line.split()], capture_output=True, text=True, check=False)
    if done.returncode:
        return "capped" if done.returncode < 0 else done.stderr.strip()[-90:]
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return cell(usage.ru_utime + usage.ru_stime, time.perf_counter() - wall, usage)


def interrupt(expression: str, cap: int) -> str:
    def waited(delay: float) -> tuple[float, float]:
        job = prepared(expression)
        started, press = time.perf_counter(), Timer(delay, os.kill, [os.getpid(), signal.SIGINT])
        with suppress(KeyboardInterrupt), suppress(KeyboardInterrupt):  # polars raises its own, and then Python does
            press.start()
            job()
            press.cancel()
            press.join()
        assert not list(Path().glob(".*")), "a scratch file is left"
        return (seconds := time.perf_counter() - started), max(0, seconds - delay)

    signal.setitimer(signal.ITIMER_PROF, 12 * cap)
    seconds, wait = waited(cap)
    return f"{max(wait, *(waited(share * min(seconds, cap))[1] for share in PRESSED_AT)) * 1e3:.0f}"


def cell(cpu: float, wall: float, usage: resource.struct_rusage) -> str:
    return f"{cpu * 1e3:.0f} / {wall * 1e3:.0f} / {usage.ru_maxrss // MEGABYTE}"


def apart(job: Callable[..., object], *arguments: object) -> str:
    """In a process of its own, so that no cache helps it, its memory is its own, and it can be stopped."""
    with ProcessPoolExecutor(1, get_context("fork")) as pool:
        try:
            return str(pool.submit(job, *arguments).result())
        except BrokenProcessPool:
            return "capped"
        except (procmine.ProcmineError, AssertionError) as error:
            return f"{type(error).__name__}: {str(error)[:70]}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pattern", nargs="?", default="", help="only the jobs that this regular expression finds")
    parser.add_argument("--shape", action="append", choices=SHAPES)
    parser.add_argument("--interrupt", action="store_true")
    parser.add_argument("--cap", type=int, default=10, help="the CPU seconds after which a job is stopped")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--keep", type=Path, help="a folder in which the generated files stay for later runs")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    vars(procmine).update({name: getattr(procmine, name) for name in procmine.__all__})
    shapes = options.shape or list(SHAPES)
    jobs = dict.fromkeys(EXPRESSIONS, interrupt if options.interrupt else measure)
    jobs |= dict.fromkeys([] if options.interrupt else COMMANDS, measure_command)
    print(f"| Job, seed {options.seed} | {' | '.join(shapes)} |\n|---|{'--:|' * len(shapes)}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(options.keep or scratch).resolve() / str(options.seed)
        for text in filter(re.compile(options.pattern).search, jobs):
            cells = []
            for name in shapes:
                (root / name).mkdir(parents=True, exist_ok=True)
                os.chdir(root / name)
                if not Path("model.pnml").exists():
                    apart(generate, SHAPES[name], options.seed)
                cells.append(apart(jobs[text], text, options.cap))
            print(f"| `{text}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
