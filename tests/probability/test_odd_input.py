"""Names, counts and arguments that a network does not expect."""

import polars as pl
import pytest

from procmine import (
    BayesianNetwork,
    EventLog,
    LimitError,
    MarkovChain,
    OptionError,
    OutcomePredictor,
    ProcmineError,
    read_log,
    read_network,
)


@pytest.mark.parametrize("name", ["*", "^a.*$"])
def test_a_name_is_never_taken_for_a_pattern(name):
    network = BayesianNetwork.fit(EventLog.from_variants({(name, "ab"): 3, ("ab",): 1}), smoothing=0)
    assert network.table(name).rows() == network.joint(name).rows() == [("absent", 0.25), ("present", 0.75)]
    assert BayesianNetwork.fit(network.sample(20), states={name: ["absent", "present"]}).nodes == network.nodes
    for values in (["present", None], [1, None]):
        answers = network.marginals(pl.DataFrame({name: values}), nodes=name)
        assert answers.get_column(f"{name}=present").to_list() == pytest.approx([1, 0.75])


def test_too_many_cases_for_a_case_file_are_refused_before_they_are_listed(tmp_path):
    log = EventLog.from_variants({("a",): 2**40})
    with pytest.raises(LimitError, match="cells"):
        BayesianNetwork.fit(log).save_cases(log, tmp_path / "cases.dat")


@pytest.mark.parametrize(
    ("given", "message"), [(pl.DataFrame({"a": [True]}), "only marginals"), ([{"a": 1}], "no node")]
)
def test_several_queries_in_place_of_one_are_refused(given, message):
    with pytest.raises(OptionError, match=message):
        BayesianNetwork({"a": [0.5, 0.5]}).probability("a", given)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda log: BayesianNetwork({"a": [1, 0]}, parents=[("a", "b")]), "parents must be a dict"),
        (lambda log: BayesianNetwork.fit(log, states=["a"]), "states must be a dict"),
        (lambda log: BayesianNetwork.fit(log, smoothing=log.events), "not <DataFrame>$"),
        (lambda log: BayesianNetwork.fit(log, progress=True), "progress must be a function"),
        (lambda log: BayesianNetwork({"a": [1, 0]}).probability_of_set([["a"]]), "give a name"),
        (lambda log: BayesianNetwork({"a": [1, 0]}).save(None), "path of a file"),
        (lambda log: read_network(log), "path of a file"),
        (lambda log: MarkovChain([[1]], ["a"], start=log.events), "map states to their chances"),
        (lambda log: OutcomePredictor.fit(log, "Pay out loan", decided_by=[["a"]]), "give a name"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_named(loans, ask, message):
    with pytest.raises(ProcmineError, match=message):
        ask(loans)


def test_an_attribute_that_is_present_or_absent_is_no_activity():
    log = read_log(pl.DataFrame({"case": [1, 2, 3, 4], "activity": "a", "signature": ["present"] * 3 + ["absent"]}))
    assert BayesianNetwork.fit(log, attributes="signature", structure=[]).probability("signature") == 0.75


def test_an_attribute_may_be_named_like_an_activity():
    events = {
        "case": list("11223"),
        "activity": ["a", "CRP", "a", "CRP", "a"],
        "CRP": [None, "high", None, "low", None],
    }
    log = read_log(pl.DataFrame(events))
    network = BayesianNetwork.fit(log, attributes="CRP", structure=[])
    assert network.probability("CRP") == pytest.approx(2 / 3)
    assert network.refit(log).probability({"CRP (attribute)": "high"}) == pytest.approx(0.5, abs=1e-3)
