"""What every miner promises."""

import pickle
import signal
import threading
import time
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from procmine import (
    NSGA2,
    EventLog,
    GeneticMiner,
    HeuristicsMiner,
    InductiveMiner,
    LogError,
    MoDProM,
    OptionError,
    ParetoFront,
)
from tests.discovery.logs import small_logs
from tests.reference import conformance as reference

QUICK = {"population": 6, "iterations": 3}
SEARCHES = [kind(objectives=objectives, **QUICK) for kind in (MoDProM, NSGA2) for objectives in ("replay", "paper")]
MINERS = [*SEARCHES, InductiveMiner(), InductiveMiner(noise=0.3), HeuristicsMiner(), GeneticMiner(**QUICK)]


def name(miner):
    return f"{type(miner).__name__}-{getattr(miner, 'objectives', '')}"


def models(found):
    return list(found) if isinstance(found, ParetoFront) else [found]


@pytest.mark.parametrize("miner", MINERS, ids=name)
@settings(max_examples=25)
@given(log=small_logs("abcd", longest=5))
def test_every_model_is_sound_and_exactly_scored(miner, log):
    for model in models(miner.fit(EventLog.from_variants(log))):
        space = reference.StateSpace(model.petri_net._net)
        assert reference.is_sound(space)
        assert model.fitness == pytest.approx(reference.fitness(space, log))
        assert model.precision == pytest.approx(reference.precision(space, log))
        assert model.arcs == sum(len(step.inputs) + len(step.outputs) for step in model.petri_net.transitions)


@pytest.mark.parametrize("miner", MINERS, ids=name)
def test_miners_and_their_results_pickle(miner, etm):
    found = miner.fit(etm)
    assert pickle.loads(pickle.dumps(miner)).fit(etm) == found
    assert pickle.loads(pickle.dumps(found)) == found
    assert pickle.loads(pickle.dumps(models(found))) == models(found)


@pytest.mark.parametrize("miner", MINERS, ids=name)
def test_a_log_without_events_and_a_path_are_refused(miner):
    with pytest.raises(LogError, match="no events"):
        miner.fit(EventLog.from_variants({(): 3}))
    with pytest.raises(LogError, match="read_log"):
        miner.fit("log.xes")


def test_the_result_does_not_depend_on_the_threads(python):
    script = f"""
import hashlib
from procmine import NSGA2, GeneticMiner, HeuristicsMiner, InductiveMiner, MoDProM, ParetoFront, example_log
log = example_log()
for miner in {[*MINERS, MoDProM(objectives="paper", population=2000, iterations=3, penalty=True)]}:
    found = miner.fit(log)
    print(hashlib.sha256(found.render(".json" if isinstance(found, ParetoFront) else ".pnml")).hexdigest())
"""
    assert python(script, RAYON_NUM_THREADS="1") == python(script, RAYON_NUM_THREADS="3")


@pytest.mark.parametrize("miner", SEARCHES, ids=name)
def test_the_seed_decides_the_search(miner, loans):
    histories = {tuple(replace(miner, seed=seed).fit(loans).history["hypervolume"]) for seed in (0, 0, 1, 2, 3)}
    assert 1 < len(histories) <= 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"population": 2}, "population must be between 3 and"),
        ({"population": 2.5}, "population must be a whole number"),
        ({"cr1": 1.5}, "cr1 must be between 0 and 1"),
        ({"cr2": float("nan")}, "cr2 must be between 0 and 1"),
        ({"iterations": -1}, "iterations must be a whole number"),
        ({"patience": 0}, "patience must be at least 1"),
        ({"seed": -1}, "seed must be a whole number"),
        ({"time_limit": 0}, "time limit must be more than 0"),
        ({"objectives": "both"}, "objectives must be 'replay' or 'paper'"),
        ({"penalty": True}, "needs the paper objectives"),
    ],
)
def test_an_option_out_of_range_is_named_at_once(options, message):
    with pytest.raises(OptionError, match=message):
        MoDProM(**options)


def test_numpy_numbers_are_plain_settings(etm):
    miner = MoDProM(objectives="paper", seed=np.int64(3), cr1=np.float32(0.5))
    assert miner.fit(etm).render() == MoDProM(objectives="paper", seed=3, cr1=0.5).fit(etm).render()


def test_the_time_limit_ends_an_endless_search_and_progress_is_reported(etm):
    calls = []
    miner = MoDProM(objectives="paper", iterations=10**9, patience=10**9, time_limit=0.15)
    assert miner.fit(etm, progress=lambda *call: calls.append(call))
    assert calls[-1][1] == 10**9


@pytest.mark.parametrize("objectives", ["replay", "paper"])
def test_ctrl_c_stops_an_endless_search(loans, objectives):
    started = time.monotonic()
    threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        MoDProM(objectives=objectives, iterations=10**9, patience=10**9, time_limit=60).fit(loans)
    assert time.monotonic() - started < 30


@given(small_logs(), st.floats(0, 1))
def test_the_inductive_miner_fits_every_case_unless_told_to_ignore_noise(log, noise):
    events = EventLog.from_variants(log)
    assert InductiveMiner().fit(events).fitness == 1
    assert set(InductiveMiner(noise).fit(events).activities) <= set(events.activities)


def test_the_inductive_miner_gives_its_tree_and_matrix(etm):
    model = InductiveMiner().fit(etm)
    assert model.tree == "->('A', +('B', 'C', X('D', tau)), X('E', 'F'), 'G')"
    assert (model.fitness, model.precision) == pytest.approx((1, 0.949495), abs=1e-6)
    assert (model.matrix.starts, model.matrix.ends) == (("A",), ("G",))
    assert ("A", "B") in model.matrix
    assert ("B", "C") not in model.matrix
    with pytest.raises(OptionError, match="noise must be between 0 and 1"):
        InductiveMiner(noise=2)
