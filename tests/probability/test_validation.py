import pytest
from hypothesis import assume, given

from procmine import BayesianNetwork, EventLog, LogError
from tests.probability.strategies import counted, traces
from tests.reference import probability as reference


def cases_with(variants, *activities):
    return sum(cases for trace, cases in variants.items() if set(activities) <= set(trace))


@given(traces("abc", 4), traces("abcd", 3))
def test_every_cell_is_what_its_column_says(train, test):
    known = reference.activities(train)
    firsts = [activity for activity in known if cases_with(test, activity) >= 2]
    assume(firsts and len(known) > 1)
    network, steps = BayesianNetwork.fit(EventLog.from_variants(train)), reference.chain(train)
    result = network.validate(EventLog.from_variants(test), train=EventLog.from_variants(train), min_cases=2)
    assert result.queries.select("given", "target").rows() == [(a, b) for a in firsts for b in known if a != b]
    for a, b, cases, *answers in result.queries.rows():
        frequency, answer = cases_with(test, a, b) / cases_with(test, a), network.probability(b, given=a)
        chain = reference.visits_all(steps, reference.START, a + b) / reference.visits_all(steps, reference.START, a)
        training = cases_with(train, a, b) / cases_with(train, a)
        assert cases == cases_with(test, a)
        assert answers == pytest.approx([frequency, answer, training, chain, abs(answer - frequency)], abs=1e-9)
    assert result.sets["cases"].sum() == cases_with(test)
    for activities, cases, _, answer, chain in result.sets.rows():
        orders = [trace for trace in test if set(trace) & set(known) == set(activities)]
        assert cases == sum(map(test.get, orders))
        assert answer == pytest.approx(network.probability_of_set(activities))
        assert chain == pytest.approx(sum(reference.trace_probability(steps, trace) for trace in orders))


def test_the_errors_are_summed_up():
    train, test = counted(ab=30, a=10), counted(ab=20, a=20)
    result = BayesianNetwork.fit(train, structure=[]).validate(test, train=train, min_cases=1)
    assert (result.mean_error, result.max_error, result.floor) == pytest.approx((0.125, 0.25, 0.125))
    assert result.summary["model"].to_list() == ["network", "chain", "floor"]
    assert "mean error 0.1250" in result._repr_html_()
    assert BayesianNetwork.fit(train).validate(test).floor is None


def test_too_few_test_cases_are_an_error():
    with pytest.raises(LogError, match="min_cases"):
        BayesianNetwork.fit(counted(ab=5)).validate(counted(ab=5))
