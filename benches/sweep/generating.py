"""A noisy log of a random process, in a given shape."""

import random

import numpy as np
import polars as pl

from benches.processes import Process, disturbed, random_process
from benches.sweep.shapes import Shape

NOISE, RUNNING = 0.2, 0.1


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
