"""Nets whose markings cannot be listed, long cases, budgets, threads and vector instructions."""

import random
import signal
import threading
import time
from functools import reduce

import pytest

from procmine import EventLog, LimitError, PetriNet, check, simulate, soundness
from tests.conformance.nets import COUNTER, net_of_tree, parallel, sequence


def shuffled_log(net, cases, length):
    dice = random.Random(0)
    return EventLog.from_variants({tuple(dice.choices(net.activities, k=length)): 1 for _ in range(cases)})


def test_thirty_concurrent_branches():
    net = parallel(30)
    run = [f"b{branch}s{step}" for step in range(2) for branch in range(30)]
    costs = {tuple(run): 0, tuple(run[:25]): 35, tuple(run[::-1]): 60, (*run, "b3s0", "x"): 2}
    result = check(EventLog.from_variants(dict.fromkeys(costs, 1)), net, max_states=20_000)
    assert {trace: result.alignment(trace).cost for trace in costs} == costs
    assert (result.standard_ties, result.over_budget) == (True, 0)
    assert soundness(net)


def test_precision_among_concurrent_branches_by_formula():
    run = tuple(f"b{branch}s0" for branch in range(40))
    assert check(EventLog.from_variants({run: 1}), parallel(40, 1)).precision == 41 / (sum(range(41)) + 1)


def test_an_unbounded_net_counts_exactly():
    traces = {("open", *["order"] * 300, *["ship"] * ships, "close"): 1 for ships in (0, 290, 300, 304)}
    result = check(EventLog.from_variants(traces), COUNTER)
    assert [result.alignment(trace).cost for trace in traces] == [300, 10, 0, 4]
    assert check(EventLog.from_variants({("open", "order", "order"): 1}), COUNTER, running=True).fitness == 1


def test_a_running_case_may_not_enter_an_endless_part_that_never_finishes():
    rows = [("open", "s", "p"), ("close", "p", "e"), ("stray", "p", ["p", "x"]), ("pile", "x", ["x", "x"])]
    net = PetriNet([*rows, ("move", "x", "y"), ("back", "y", "x")], initial_marking="s", final_marking="e")
    costs = {("open",): 0, ("open", "stray"): 1, ("open", "stray", *["pile", "move"] * 30, "close"): 61}
    result = check(EventLog.from_variants(dict.fromkeys(costs, 1)), net, running=True, max_states=5000)
    assert {trace: result.alignment(trace).cost for trace in costs} == costs


@pytest.mark.parametrize(("branches", "length"), [(2, 2), (3, 3), (4, 2), (3, 5), (4, 4)])
@pytest.mark.parametrize("events", [12, 260])
def test_the_search_agrees_with_rows_of_every_width(branches, length, events):
    net = parallel(branches, length)
    log = shuffled_log(net, 600 // events, events)
    rows, search = check(log, net), check(log, net, method="search")
    assert search.standard_ties
    assert rows.variants.equals(search.variants)
    assert rows.precision == search.precision


def optional_loops(branches):
    """Many markings that differ only by silent moves, and so a graph that several threads list."""
    loops = [
        ("or", None, ("loop", ("then", f"a{branch}", ("or", f"b{branch}", None)), None)) for branch in range(branches)
    ]
    return net_of_tree(("then", "start", reduce(lambda left, right: ("and", left, right), loops)))


@pytest.mark.parametrize("running", [False, True])
@pytest.mark.parametrize("noise", [0, 0.01, 0.5])
def test_the_search_agrees_however_many_cases_fit(noise, running):
    net = optional_loops(5)
    log = simulate(net, 700, noise=noise, max_length=14)
    rows, search = check(log, net, running=running), check(log, net, running=running, method="search")
    assert rows.variants["cost"].equals(search.variants["cost"])
    if not running:
        assert rows.variants.equals(search.variants)
        assert rows.precision == search.precision
        assert rows.firings.equals(search.firings)


def test_a_very_long_case():
    result = check(EventLog.from_variants({("b",) * 70_000: 1}), sequence("a", "b", "c"))
    assert result.variants["cost"].to_list() == [70_001]


def test_a_case_over_budget_is_marked_counted_and_bounded():
    easy, hard = ("open", "close"), ("open", *["order"] * 60, "close")
    log = EventLog.from_variants({easy: 3, hard: 2})
    exact, result = check(log, COUNTER), check(log, COUNTER, max_states=50)
    assert (exact.over_budget, result.over_budget, result.fitting_cases) == (0, 2, 3)
    assert result.fitness == result.fitness_bounds[0] == 3 / 5
    assert result.fitness < exact.fitness <= result.fitness_bounds[1]
    assert result.variants.select("cost", "fits", "over_budget").rows() == [(0, True, False), (None, None, True)]
    assert "2 over budget" in repr(result)
    assert any(note.startswith("Over budget: 2 cases") for note in result.notes)
    with pytest.raises(LimitError, match="over budget"):
        result.alignment(hard)


def test_the_work_for_a_whole_log_is_bounded():
    net = parallel(12)
    log = shuffled_log(net, 3000, 10)
    result = check(log, net, max_states=3000)
    assert 0 < result.over_budget < len(log)
    left_over = result.variants.filter("over_budget")["variant"][-1]
    assert check(EventLog.from_variants({tuple(left_over): 1}), net, max_states=3000).over_budget == 0


def test_a_net_that_is_too_hard_backwards_says_that_its_ties_differ():
    # Backwards, the silent transition that drains "p" fills it for ever.
    rows = [("a", "s", ["e", "p"]), ("b", ["e", "p"], "e"), (None, "p", []), (None, ["p", "p"], "p")]
    net = PetriNet(rows, initial_marking="s", final_marking="e")
    log = EventLog.from_variants({("a", "b", "b"): 1})
    result = check(log, net, method="search", max_memory=1)
    assert (result.fitness, result.standard_ties) == (check(log, net).fitness, False)
    assert "tie rule" in result.notes[-1]


def test_a_search_for_a_run_that_does_not_exist_ends():
    rows = [("a", "s", ["s", "p", "p"]), ("b", ["p", "p", "s"], "s"), ("c", ["s", "p"], "e")]
    net = PetriNet(rows, initial_marking="s", final_marking="e")
    with pytest.raises(LimitError, match="complete run"):
        check(EventLog.from_variants({("a",): 1}), net, max_states=1000)


def test_ctrl_c_stops_a_long_search():
    log = EventLog.from_variants({("open", *["order"] * (3000 + extra), "close"): 1 for extra in range(200)})
    started = time.perf_counter()
    threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        check(log, COUNTER, max_states=10**7)
    assert time.perf_counter() - started < 5


def digest():
    """Everything about a few nets whose rows are 1 to 20 blocks wide, in bytes and in wider lanes."""
    looped = net_of_tree(("loop", ("and", ("or", "a", ("then", "b", "c")), ("loop", "d", "e")), "f"))
    parts = []
    for net in (looped, parallel(3, 3), parallel(3, 5), parallel(4, 4), parallel(12), optional_loops(5)):
        for log in (simulate(net, 300, noise=0.5), shuffled_log(net, 3, 300 if net.arcs < 50 else 9)):
            result = check(log, net)
            parts += [result.fitness, result.precision, result.variants.rows(), result.deviations.rows()]
            parts += [result.token_replay.variants.rows(), result.firings.rows()]
    return repr(parts)


@pytest.mark.parametrize(("simd", "threads"), [("off", "1"), ("avx2", "5")])
def test_results_are_the_same_without_wide_vectors_and_on_any_threads(python, simd, threads):
    script = f"from {__name__} import digest; print(digest())"
    same = python(script, PROCMINE_SIMD=simd, RAYON_NUM_THREADS=threads).strip() == digest()
    assert same
