"""Two threads against one. Each side has a process of its own, and the two take turns."""

import hashlib
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from typing import Any

from benches.harness import DATA, Row, log_path

MOST_TURNS = 15
BUDGET_SECONDS = 5.0
SIMULATED = "simulated"

# The job, and then what `_prepared` makes it from.
JOBS = [
    ("Discovery", "bpic2012", ""),
    ("Discovery", "sepsis", ""),
    ("Discovery", "bpic2020_international", ""),
    ("Alignments", "bpic2012", "bpic2012/heuristics"),
    ("Alignments", "sepsis", "sepsis/heuristics"),
    ("Alignments", SIMULATED, "a42_true"),
    ("Alignments", SIMULATED, "a22_true"),
    ("Alignments", SIMULATED, "bpic2012/split"),
    ("Alignments", "bpic2012", "bpic2012/inductive-0"),
    ("Alignments", "bpic2012", "bpic2012/inductive-0.2"),
    ("Batch inference", "50000 rows with gaps", "alarm"),
    ("Batch inference", "50000 rows with gaps", "hepar2"),
    ("Batch inference", "2000 rows with gaps", "andes"),
    ("Batch inference", "1000 rows with gaps", "pigs"),
    ("Batch inference", "100000 rows", "alarm"),
    ("Batch inference", "50000 rows", "hepar2"),
    ("Batch inference", "2000 rows", "andes"),
    ("Batch inference", "20000 rows", "andes"),
    ("Batch inference", "1000 rows", "pigs"),
    ("Batch inference", "10000 rows", "pigs"),
]


@cache
def _prepared(job: str, source: str, name: str) -> tuple[Callable[[], Any], Callable[[Any], Any]]:
    """What to time, and how to read the answer from its result."""
    import procmine
    from benches.processes import partly_observed

    if job == "Batch inference":
        network = procmine.read_network(DATA / "networks" / f"{name}.bif.gz")
        rows = network.sample(int(source.split()[0]))
        rows = partly_observed(rows, 0.2) if source.endswith("gaps") else rows.select(network.nodes[::5])
        return lambda: network.marginals(rows), lambda table: table.hash_rows().to_list()
    if job == "Discovery":
        log = procmine.read_log(log_path(source), lifecycle="all")
        return lambda: procmine.MoDProM().fit(log), lambda front: front.to_polars().rows()
    model = procmine.read_model(DATA / "models" / f"{name}.pnml")
    if source == SIMULATED:
        log = procmine.simulate(model, 20_000 if name == "a42_true" else 1_000_000, noise=0.5, max_length=200)
    else:
        log = procmine.read_log(log_path(source), lifecycle="all")
    return lambda: procmine.check(log, model), lambda result: result.fitness


def _limit(threads: int) -> None:
    os.environ["RAYON_NUM_THREADS"] = os.environ["POLARS_MAX_THREADS"] = str(threads)


def _turn(*job: str) -> tuple[float, str]:
    run, answer = _prepared(*job)
    started = time.perf_counter()
    result = run()
    return time.perf_counter() - started, hashlib.sha256(repr(answer(result)).encode()).hexdigest()


def race_threads() -> Iterator[Row]:
    for job in JOBS:
        one, two = (ProcessPoolExecutor(1, get_context("spawn"), _limit, (threads,)) for threads in (1, 2))
        with one, two:
            turns, spent = [], 0.0
            while len(turns) < 3 or (len(turns) < MOST_TURNS and spent < BUDGET_SECONDS):
                turns.append([side.submit(_turn, *job).result() for side in (one, two)])
                spent += turns[-1][0][0]
        assert len({answer for turn in turns for _, answer in turn}) == 1
        alone, together = (min(turn[side][0] for turn in turns) for side in (0, 1))
        yield Row(job[0], ", ".join(filter(None, job[1:])), together, "one thread", alone)
