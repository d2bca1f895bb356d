"""The search with the paper's objectives, and the classic miners."""

import gzip
import random
import time
import warnings
from collections.abc import Iterator
from functools import partial
from operator import itemgetter
from statistics import mean

import polars as pl

from benches.harness import Row, log_path, timed
from benches.peers import stochastic_language
from procmine import (
    EventLog,
    GeneticMiner,
    HeuristicsMiner,
    InductiveMiner,
    MoDProM,
    PetriNet,
    ProcessModel,
    compare,
    from_pm4py,
    read_log,
    to_pm4py,
)
from tests.reference import evolution
from tests.reference.paper import Measures

SCORING_SECONDS = 10


def race_paper_mode() -> Iterator[Row]:
    """Both make all 100 iterations. Their random numbers differ, so their fronts agree only in quality."""
    log = read_log(log_path("bpic2012"))
    counted = {tuple(trace): cases for trace, cases in log.variants().rows()}
    seconds, _ = timed(partial(MoDProM(objectives="paper", patience=100).fit, log))
    peer_seconds, (points, _) = timed(lambda: evolution.modprom(Measures(counted), random.Random(0), patience=100))
    fronts = [MoDProM(objectives="paper", patience=100, seed=seed).fit(log) for seed in range(10)]
    volumes = [front.history["hypervolume"][-1] for front in fronts]
    assert abs(evolution.hypervolume(points, 0) - mean(volumes)) < 0.005
    note = "ours also builds and aligns the nets"
    yield Row("search, paper's objectives", "bpic2012", seconds, "plain Python", peer_seconds, note=note)


def race_inductive() -> Iterator[Row]:
    import ebi

    mine = ebi.discover_non_stochastic_inductive_miner_infrequent
    for name in ("sepsis", "bpic2012"):
        path, miner = log_path(name), InductiveMiner(noise=0.2)
        log = read_log(path, lifecycle="all")
        seconds, _ = timed(lambda path=path, miner=miner: miner.fit(read_log(path, lifecycle="all")))
        peer_seconds, _ = timed(partial(mine, gzip.decompress(path.read_bytes()).decode(), "1/5"))
        yield Row("Inductive Miner, from XES", name, seconds, "Ebi", peer_seconds)
        seconds, ours = timed(partial(miner.fit, log))
        peer_seconds, tree = timed(partial(mine, stochastic_language(log), "1/5"))
        note = quality(log, ours, ebi_net(ebi.convert_labelled_petri_net(tree)))
        yield Row("Inductive Miner, from variants", name, seconds, "Ebi", peer_seconds, note=note)


def race_heuristics() -> Iterator[Row]:
    """Each starts from the log in memory: for pm4py, whichever of a frame and objects it mines faster."""
    import pm4py

    warnings.simplefilter("ignore")
    real = ("helpdesk", "receipt", "bpic2013_closed", "bpic2013_incidents", "bpic2020_international", "bpic2012")
    for name in ("a12_noise00", "a12_noise10", "a22_noise00", "a22_noise10", *real):
        log = read_log(log_path(name), lifecycle="all")
        seconds, ours = timed(partial(HeuristicsMiner().fit, log))
        forms = (frame(log), to_pm4py(log, objects=True))
        peer_seconds, net = min(
            (timed(partial(pm4py.discover_petri_net_heuristics, f)) for f in forms), key=itemgetter(0)
        )
        yield Row("Heuristics Miner", name, seconds, "pm4py", peer_seconds, note=quality(log, ours, from_pm4py(net)))


def race_genetic() -> Iterator[Row]:
    import pm4py

    warnings.simplefilter("ignore")
    for name, size, rounds in (("etm", 10, 2), ("etm", 100, 10), ("a12_noise00", 10, 2), ("bpic2013_closed", 10, 2)):
        log = read_log(log_path(name), lifecycle="all")
        seconds, ours = timed(partial(GeneticMiner(population=size, iterations=rounds).fit, log))
        theirs = frame(log)
        random.seed(0)
        started = time.perf_counter()
        net = pm4py.discover_petri_net_genetic(theirs, population_size=size, generations=rounds)
        peer_seconds, note = time.perf_counter() - started, quality(log, ours, from_pm4py(net))
        yield Row(
            f"Genetic Miner, {size} individuals, {rounds} generations", name, seconds, "pm4py", peer_seconds, note=note
        )


def frame(log: EventLog) -> object:
    """pm4py's frame of the cases and activities. It needs times, so the events get their row numbers."""
    return to_pm4py(read_log(log.events.select("case", "activity", timestamp=pl.from_epoch(pl.row_index()))))


def ebi_net(text: str) -> ProcessModel:
    lines = (line for line in text.splitlines()[1:] if not line.startswith("#"))

    def counted_lines() -> list[str]:
        return [next(lines) for _ in range(int(next(lines)))]

    initial = {str(place): int(tokens) for place, tokens in enumerate(counted_lines()) if int(tokens)}
    steps = [(next(lines).partition(" ")[2] or None, counted_lines(), counted_lines()) for _ in range(int(next(lines)))]
    return ProcessModel(PetriNet(steps, initial_marking=initial))


def quality(log: EventLog, ours: ProcessModel, theirs: ProcessModel) -> str:
    table = compare(log, {"ours": ours, "theirs": theirs}, time_limit=SCORING_SECONDS).to_polars().sort("name")
    return " against ".join(
        ("no score" if precision is None else f"fitness {fitness:.3f}, precision {precision:.3f}")
        + ", unsound" * (not sound)
        for fitness, precision, sound in table["fitness", "precision", "sound"].rows()
    )
