"""Alignments against r4pm, and token replay and soundness against pm4py, on the public logs and nets."""

import math
import multiprocessing
import resource
import statistics
import time
from collections.abc import Callable, Iterator
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from benches.harness import DATA, Row, log_path, timed
from benches.peers import UNIT_COSTS
from procmine import EventLog, check, from_pm4py, read_log, read_model, simulate, soundness, to_pm4py, token_replay

CAP_SECONDS = 10
CAP_BYTES = 4 << 30
SIMULATED_CASES = 2000
SLOW_ENOUGH_SECONDS = 0.05

# Loads a log and a net, and gives the job to time and a way to read the answer from its result.
Peer = Callable[[str, Path], tuple[Callable[[], Any], Callable[[Any], Any]]]


def r4pm_alignments(log: str, path: Path) -> tuple[Callable[[], Any], Callable[[Any], float]]:
    import pm4py
    import r4pm
    from r4pm import bindings

    variants = bindings.log_to_activity_projection(r4pm.import_item("EventLog", str(log_path(log))))
    net = r4pm.petri_net.from_pm4py(*pm4py.read_pnml(str(path)))
    return (
        lambda: bindings.align_variants(net, variants, UNIT_COSTS),
        lambda aligned: bindings.compute_fitness(aligned, net, UNIT_COSTS)["average_fitness"],
    )


def pm4py_token_replay(log: str, path: Path) -> tuple[Callable[[], Any], Callable[[Any], list[bool]]]:
    import pm4py
    from pm4py.algo.conformance.tokenreplay import algorithm

    events = pm4py.read_xes(str(log_path(log)), return_legacy_log_object=True, show_progress_bar=False)
    net = pm4py.read_pnml(str(path))
    # pm4py ignores an activity that the net lacks, so such a case has to be told apart here.
    labels = {transition.label for transition in net[0].transitions}
    known = [all(event["concept:name"] in labels for event in case) for case in events]
    return (
        lambda: algorithm.apply(events, *net, parameters={"show_progress_bar": False}),
        lambda cases: [ok and case["trace_is_fit"] for case, ok in zip(cases, known, strict=True)],
    )


def pm4py_prefix_precision(log: str, path: Path) -> tuple[Callable[[], Any], Callable[[Any], float]]:
    import pm4py
    from pm4py.algo.evaluation.precision.variants import etconformance_token

    events, net = to_pm4py(load(log), objects=True), pm4py.read_pnml(str(path))
    return lambda: etconformance_token.apply(events, *net, parameters={"show_progress_bar": False}), float


def pm4py_soundness(_log: str, path: Path) -> tuple[Callable[[], Any], Callable[[Any], bool]]:
    import pm4py

    net = pm4py.read_pnml(str(path))
    return lambda: pm4py.check_soundness(*net), lambda verdict: verdict[0]


def _serve(pipe: Connection, peer: Peer, log: str, path: Path) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))
    job, answer = peer(log, path)
    pipe.send("loaded")
    seconds, result = timed(job)
    pipe.send((seconds, answer(result)))


def capped(peer: Peer, log: str, path: Path) -> tuple[float, Any]:
    """The peer's time and answer, from a process of its own. If it passes a cap: its time until then, and None."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["pm4py", __name__])
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs, peer, log, path))
    process.start()
    theirs.close()
    ours.recv()
    started = time.perf_counter()
    try:
        return ours.recv() if ours.poll(CAP_SECONDS) else (CAP_SECONDS, None)
    except EOFError:
        return time.perf_counter() - started, None
    finally:
        process.kill()
        process.join()


@cache
def load(log: str) -> EventLog:
    return read_log(log_path(log), lifecycle="all")


def net_path(name: str) -> Path:
    return DATA / "models" / f"{name}.pnml"


def race_alignments() -> Iterator[Row]:
    """Every net that r4pm finishes, but not in 50 ms. Our time includes building the automaton."""
    pairs = [(path.parent.name, path) for path in sorted(DATA.glob("models/*/*.pnml"))]
    pairs += [(f"a{n}_noise{noise}", net_path(f"a{n}_true")) for n in (12, 22, 42) for noise in ("00", "10")]
    rows, finished = [], 0
    for name, path in pairs:
        peer_seconds, fitness = capped(r4pm_alignments, name, path)
        if fitness is None:
            continue
        log, model, finished = load(name), read_model(path), finished + 1
        seconds, result = timed(lambda: check(log, model))  # noqa: B023
        assert math.isclose(result.fitness, fitness, rel_tol=0, abs_tol=1e-9), (name, path.stem)
        if peer_seconds > SLOW_ENOUGH_SECONDS:
            rows.append(Row("Alignments", f"{name}, {path.stem}", seconds, "r4pm", peer_seconds))
            yield rows[-1]
    ours, theirs = (statistics.geometric_mean(getattr(row, of) for row in rows) for of in ("seconds", "peer_seconds"))
    note = f"least ratio {min(row.ratio for row in rows):.0f}; fitness equal on all {finished} that r4pm finishes"
    yield Row("Alignments", f"geometric mean of {len(rows)}", ours, "r4pm", theirs, note=note)


def race_large_nets() -> Iterator[Row]:
    """Fitness and precision, against r4pm's alignments alone."""
    for name, net in [("bpic2012", "bpic2012/inductive-0.2"), ("a42_noise10", "a42_true")]:
        log, model = load(name), read_model(net_path(net))
        seconds, scored = timed(lambda: check(log, model).model)  # noqa: B023
        peer_seconds, fitness = capped(r4pm_alignments, name, net_path(net))
        assert fitness is None or math.isclose(scored.fitness, fitness, rel_tol=0, abs_tol=1e-9)
        note = f"fitness {scored.fitness:.6f}, precision {scored.precision:.6f}"
        yield Row(
            "Fitness and precision", f"{name}, {Path(net).name}", seconds, "r4pm", peer_seconds, fitness is None, note
        )


def race_token_replay() -> Iterator[Row]:
    path = net_path("sepsis/inductive-0.2")
    log, model = load("sepsis"), read_model(path)
    seconds, replay = timed(lambda: token_replay(log, model))
    peer_seconds, fitting = capped(pm4py_token_replay, "sepsis", path)
    assert fitting == replay.cases["fits"].to_list()
    yield Row(
        "Token replay",
        "sepsis, inductive-0.2",
        seconds,
        "pm4py",
        peer_seconds,
        note=f"the same {sum(fitting)} cases fit",
    )


def race_soundness() -> Iterator[Row]:
    for name in ("bpic2013_incidents", "sepsis"):
        path = net_path(f"{name}/inductive-0.2")
        model = read_model(path)
        seconds, verdict = timed(lambda: soundness(model))  # noqa: B023
        peer_seconds, sound = capped(pm4py_soundness, name, path)
        assert sound in (None, verdict.sound)
        yield Row("Soundness", f"{name}, inductive-0.2", seconds, "pm4py", peer_seconds, sound is None)


def race_prefix_precision() -> Iterator[Row]:
    """On a net whose silent transitions hide no activity from pm4py."""
    log, path = load("a12_noise10"), net_path("a12_true")
    model = read_model(path)
    seconds, precision = timed(lambda: check(log, model).prefix_precision)
    peer_seconds, theirs = capped(pm4py_prefix_precision, "a12_noise10", path)
    assert math.isclose(precision, theirs, rel_tol=0, abs_tol=1e-9)
    yield Row("Prefix precision", "a12_noise10, a12_true", seconds, "pm4py", peer_seconds, note="ours also aligns")


def race_simulation() -> Iterator[Row]:
    """Their random numbers differ, so it is checked that all cases fit, and are about as long."""
    import pm4py

    model, net = read_model(path := net_path("a22_true")), pm4py.read_pnml(str(path))
    seconds, ours = timed(lambda: simulate(model, SIMULATED_CASES))
    peer_seconds, played = timed(lambda: pm4py.play_out(*net, parameters={"noTraces": SIMULATED_CASES}))
    theirs = from_pm4py(played)
    assert check(ours, model).fitness == check(theirs, model).fitness == 1
    assert math.isclose(len(ours.events), len(theirs.events), rel_tol=0.1)
    yield Row(f"Simulate {SIMULATED_CASES:,} cases", "a22_true", seconds, "pm4py", peer_seconds)
