import pickle
from datetime import timedelta
from itertools import product
from math import inf

import numpy as np
import pytest
from hypothesis import given

from procmine import EventLog, LogError, MarkovChain, ModelError, OptionError, read_chain
from tests.probability.strategies import counted, traces
from tests.reference import probability as reference

EQUATION_1 = [[0.9, 0.075, 0.025], [0.15, 0.8, 0.05], [0.25, 0.25, 0.5]]


def test_the_chain_of_the_paper():
    chain = MarkovChain(EQUATION_1, "ABC")
    assert chain.distribution(1, after="B") == pytest.approx({"A": 0.15, "B": 0.8, "C": 0.05})
    assert chain.probability(list("ABBC")) == pytest.approx(0.003)
    assert chain.distribution(10**18, after="C") == pytest.approx({"A": 0.625, "B": 0.3125, "C": 0.0625})
    assert (chain.reach("C", after="A"), chain.remaining_steps("A")) == (pytest.approx(1), inf)
    with pytest.raises(OptionError, match="no start"):
        chain.next_activities()


@pytest.mark.parametrize("steps", [0, 2, 9, 10, 37])
def test_steps_are_powers_of_the_table(steps):
    found = MarkovChain(EQUATION_1, "ABC").distribution(steps, after="C")
    assert list(found.values()) == pytest.approx(np.linalg.matrix_power(EQUATION_1, steps)[2])


@given(traces("abcd", 4))
def test_answers_equal_stepping_through_every_run(variants):
    chain, steps = MarkovChain.fit(EventLog.from_variants(variants)), reference.chain(variants)
    for trace in variants:
        assert chain.probability(trace) == pytest.approx(reference.trace_probability(steps, trace))
    for after, state in ((None, reference.START), (chain.states[0],) * 2):
        following = {None if name is reference.END else name: chance for name, chance in steps[state].items()}
        assert chain.next_activities(after) == pytest.approx(following)
        assert chain.remaining_steps(after) == pytest.approx(reference.expected_steps(steps, state))
        for activity in chain.states:
            assert chain.reach(activity, after) == pytest.approx(reference.visits_all(steps, state, activity))


@given(traces("abc", 4))
def test_no_trace_that_is_left_out_is_more_probable(variants):
    steps, found = reference.chain(variants), MarkovChain.fit(EventLog.from_variants(variants)).most_probable(6)
    listed = {tuple(trace): probability for trace, probability in found.rows()}
    assert len(listed) == len(found)
    assert listed == pytest.approx({trace: reference.trace_probability(steps, trace) for trace in listed})
    least = found["probability"][-1] if len(found) == 6 else 0
    for trace in (trace for length in range(6) for trace in product("abc", repeat=length)):
        assert trace in listed or reference.trace_probability(steps, trace) <= least + 1e-12


def test_prefixes_and_continuations():
    chain = MarkovChain.fit(counted(abc=3, abd=1, e=4))
    assert chain.probability(["a", "b"]) == 0
    assert chain.probability(["a", "b"], end=False) == 0.5
    assert chain.probability(["b", "c"], start=False) == 0.75
    assert chain.most_probable(after=["a"]).rows() == [(["b", "c"], pytest.approx(0.75)), (["b", "d"], 0.25)]
    assert chain.distribution(2)[None] == 0.5
    assert (None, "e", 0.5) in chain.transitions.rows()


def test_a_trap_makes_the_rest_infinite_only_where_it_can_be_entered():
    chain = MarkovChain({"a": {"b": 0.5, "trap": 0.5}, "trap": {"trap": 1}}, start={"a": 1}, end={"b": 1})
    assert [chain.remaining_steps(state) for state in (None, "a", "b")] == [inf, inf, 0]
    assert chain.reach("b") == 0.5
    assert chain.most_probable().rows() == [(["a", "b"], 0.5)]


def test_a_tiny_chance_of_ending_keeps_its_digits():
    chain = MarkovChain({"a": {"b": 1}, "b": {"a": 1 - 1e-15}}, end={"b": 1e-15})
    assert chain.remaining_steps("a") == pytest.approx(2e15, rel=1e-9)


def test_the_time_from_the_start_is_the_mean_duration(loans):
    chain = pickle.loads(pickle.dumps(MarkovChain.fit(loans)))
    assert abs(chain.remaining_time() - loans.case_durations()["duration"].mean()) < timedelta(milliseconds=1)
    assert chain.remaining_time("Pay out loan") == timedelta(0)
    with pytest.raises(LogError, match="no times"):
        MarkovChain.fit(counted(ab=1)).remaining_time()


def test_mistakes_are_named():
    with pytest.raises(ModelError, match=r"row of 'A' sums to 0\.5"):
        MarkovChain([[0.5]], ["A"])
    with pytest.raises(ModelError, match="must map the next states"):
        MarkovChain({"A": 1})
    with pytest.raises(ModelError, match="2 rows of 2"):
        MarkovChain([[1]], ["A", "B"])
    with pytest.raises(OptionError, match="did you mean 'a'"):
        MarkovChain.fit(counted(ab=1)).probability(["A"])


def test_a_start_that_is_only_a_name_is_refused():
    with pytest.raises(ModelError, match="map states to their chances"):
        MarkovChain([[1]], states=["a"], start="a")


@pytest.mark.parametrize(("wait", "message"), [("1e999", "out of range"), ("-1", "out of range"), ("5", "never end")])
def test_a_saved_chain_without_a_finite_time_says_so(tmp_path, wait, message):
    saved = MarkovChain([[1]], states=["a"]).render(".json").decode()
    (tmp_path / "chain.json").write_text(saved.replace('"waits": null', f'"waits": [{wait}]'))
    with pytest.raises(ModelError, match=message):
        read_chain(tmp_path / "chain.json").remaining_time("a")
