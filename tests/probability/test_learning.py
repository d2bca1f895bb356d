from datetime import timedelta
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benches.papers.bayesian import sprinkler
from procmine import (
    BayesianNetwork,
    EventLog,
    ImpossibleEvidenceError,
    LimitError,
    LogError,
    ModelError,
    OptionError,
    read_log,
)
from tests.probability.strategies import (
    built,
    counted,
    entries,
    frame,
    networks,
    observations,
    traces,
    untimed,
)
from tests.reference import probability as reference


def assert_tables(network, plain):
    for node in plain:
        assert network.table(node)["probability"].to_list() == pytest.approx(entries(plain, node), abs=1e-9)


@given(traces(), st.none() | st.lists(st.permutations("abcde").map(lambda names: tuple(names[:2])), max_size=2))
def test_the_papers_structure_follows_its_recipe(variants, exclusive):
    exclusive = exclusive and [pair for pair in exclusive if set(pair) <= set(reference.activities(variants))]
    network = BayesianNetwork.fit(EventLog.from_variants(variants), structure="paper", exclusive=exclusive)
    assert set(network.edges) == reference.paper_edges(variants, exclusive)


@given(traces(), st.sampled_from(["bdeu", "bic"]), st.integers(0, 3))
def test_no_single_change_improves_the_learned_parents(variants, score, most):
    network = BayesianNetwork.fit(EventLog.from_variants(variants), score=score, max_parents=most)
    order = reference.first_occurrence_order(variants)
    for place, node in enumerate(order):
        parents = set(network.parents(node))
        assert parents <= set(order[:place])
        assert len(parents) <= most
        best = reference.family_score(variants, node, sorted(parents), score)
        # An activity that is in every case tells nothing, and is never a parent.
        for other in (name for name in order[:place] if not all(name in trace for trace in variants)):
            if len(changed := parents ^ {other}) <= most:
                assert reference.family_score(variants, node, sorted(changed), score) <= best + 1e-6


@given(networks(), st.sampled_from([0, 1, 5]), st.integers(1, 30))
def test_complete_cases_are_counted(plain, smoothing, count):
    cases = built(plain).sample(count)
    fitted = built(plain).refit(cases, smoothing=smoothing)
    expected = reference.estimate(plain, [(world, 1) for world in cases.to_dicts()], smoothing)
    assert_tables(fitted, expected)
    assert fitted.history == pytest.approx([reference.log_likelihood(expected, cases.to_dicts())])


@given(networks(), st.data())
def test_a_round_of_em_equals_enumeration(plain, data):
    rows = [{}, *data.draw(st.lists(observations(plain), max_size=11))]
    if not all(reference.chance(plain, row) for row in rows):
        with pytest.raises(ImpossibleEvidenceError):
            built(plain).refit(frame(plain, rows))
    rows = [row for row in rows if reference.chance(plain, row)]
    fitted, expected = built(plain).refit(frame(plain, rows), rounds=1), reference.em_round(plain, rows)
    likelihoods = [reference.log_likelihood(network, rows) for network in (plain, expected)]
    assert [fitted.history[0], fitted.history[-1]] == pytest.approx(likelihoods, abs=1e-9)
    if likelihoods[1] > likelihoods[0] + 1e-12:
        assert_tables(fitted, expected)


@given(networks(), st.data(), st.sampled_from([0, 1, 20]), st.booleans())
def test_the_likelihood_never_falls(plain, data, smoothing, is_learned):
    table = frame(plain, data.draw(st.lists(observations(plain), min_size=1, max_size=20)))
    structure = "learned" if is_learned else built(plain).edges
    states = {node: states for node, (states, _, _) in plain.items()}
    network = BayesianNetwork.fit(table, structure=structure, states=states, smoothing=smoothing)
    assert list(network.history) == sorted(network.history)
    assert network.history[-1] == pytest.approx(network.log_likelihood(table), abs=1e-9)


def test_em_finds_structure_and_tables_behind_missing_values():
    cases, random = sprinkler().sample(8000), np.random.default_rng(0)
    table = cases.select(pl.when(pl.Series(random.random(8000) < 0.6)).then(c).alias(c.name) for c in cases)
    network = BayesianNetwork.fit(table)
    assert set(network.edges) == set(sprinkler().edges)
    assert network.probability("Rain", given="Wet") == pytest.approx(0.3577, abs=0.02)


def test_em_finds_a_node_that_is_never_observed():
    table = pl.DataFrame({name: [True] * 30 + [False] * 70 for name in "abc"})
    network = BayesianNetwork.fit(table, structure=[("kind", name) for name in "abc"], states={"kind": ["p", "q"]})
    assert sorted(network.marginals()["kind"].values()) == pytest.approx([0.3, 0.7], abs=1e-3)


def test_what_an_open_case_has_not_reached_is_unobserved():
    log = untimed(*["ab"] * 6, *["ac"] * 2, *["a"] * 12)
    options = {"structure": [("a", "b")], "tolerance": 1e-14, "rounds": 500}
    assert BayesianNetwork.fit(log, **options).probability("b") == pytest.approx(0.3)
    assert BayesianNetwork.fit(log, open_cases=range(8, 20), **options).probability("b") == pytest.approx(0.75)
    with pytest.raises(OptionError, match="no case '20'"):
        BayesianNetwork.fit(log, open_cases=["20"])


@pytest.mark.parametrize("structure", ["learned", "paper", [("a", "b"), ("a", "c"), ("d", "c")]])
def test_exclusive_activities_stay_impossible_together_under_smoothing(structure):
    log = counted(ab=3, ac=2, adc=1)
    network = BayesianNetwork.fit(log, structure=structure, exclusive=[("c", "b")], smoothing=1)
    assert network.probability(["b", "c"]) == 0
    assert network.probability(["b", "d"]) > 0


def test_a_row_that_was_never_seen_means_absent():
    network = BayesianNetwork.fit(counted(ab=1), structure="paper")
    assert network.table("b")["probability"].to_list() == [1, 0, 0, 1]


def test_attributes_and_duration_say_what_makes_a_case_end_badly(loans):
    finished = loans.filter(finished=True)
    network = BayesianNetwork.fit(finished, attributes=["credit_rating", "amount", "existing_customer"], duration=True)
    assert network.probability("Reject application", {"credit_rating": "poor"}) > 0.6
    assert network.probability("Reject application", {"credit_rating": "good"}) < 0.15
    assert network.probability("Review by manager", {"amount": 40_000}) > 0.8
    assert network.probability("Review by manager", {"amount": "500"}) < 0.01
    assert network.probability({"duration": "slow"}) == pytest.approx(0.5, abs=0.02)
    assert network.probability({"duration": "slow"}, "Receive documents") > 0.7
    assert 0.3 < network.probability("existing_customer") < 0.4
    assert BayesianNetwork.fit(finished, duration=timedelta(days=999)).probability({"duration": "slow"}) < 0.01


def test_an_attribute_on_the_events_of_a_table_counts_as_its_first_value():
    events = pl.DataFrame({"case": list("11223"), "activity": list("ababa"), "kind": [None, "x", "y", "x", "y"]})
    network = BayesianNetwork.fit(read_log(events), structure=[], attributes="kind")
    assert network.marginals()["kind"] == pytest.approx({"x": 1 / 3, "y": 2 / 3})


def test_rare_values_of_an_attribute_are_pooled():
    events = pl.DataFrame(
        {"case": range(60), "activity": "a", "town": [f"town {n if n < 30 else 0}" for n in range(60)]}
    )
    network = BayesianNetwork.fit(read_log(events), structure=[], attributes="town")
    assert network.probability({"town": "(other)"}) == pytest.approx(19 / 60)


def test_whatever_is_learned_answers_within_its_memory_limit():
    random = np.random.default_rng(0)
    columns = list(random.random((8, 1500)) < 0.5)
    for _ in range(90):
        a, b, c = (columns[index].astype(int) for index in random.choice(len(columns), 3, replace=False))
        columns.append((a + b + c > 1) ^ (random.random(1500) < 0.15))
    table = pl.DataFrame({str(number): column for number, column in enumerate(columns)})
    narrow, wide = (BayesianNetwork.fit(table, memory_limit=limit) for limit in (4 << 20, 2 << 30))
    assert 90 < len(narrow.edges) < len(wide.edges)
    assert narrow.marginals(table.head(20)[:, ::2])["possible"].all()
    assert narrow.most_probable().probability > 0


def test_a_table_too_large_for_memory_is_refused():
    log = EventLog.from_variants({(f"step {number}", "end"): 1 for number in range(45)})
    with pytest.raises(LimitError, match="'end' has 45 parents"):
        BayesianNetwork.fit(log, structure="paper")


def test_a_cycle_is_spelt_out():
    with pytest.raises(ModelError, match="'a' -> 'b' -> 'c' -> 'a'"):
        BayesianNetwork.fit(counted(abc=1), structure=list(pairwise("abca")))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"structure": "best"}, "'learned', 'paper' or a list"),
        ({"structure": ["ab"]}, "pairs of names"),
        ({"exclusive": [("a", "a")]}, "two different activities"),
        ({"exclusive": [("a", "B")]}, "did you mean 'b'"),
        ({"smoothing": float("nan")}, "smoothing"),
        ({"max_parents": -1}, "max_parents"),
        ({"score": "aic"}, "score"),
        ({"duration": 3}, "duration"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(OptionError, match=message):
        BayesianNetwork.fit(counted(ab=1), **options)


def test_a_misspelt_state_in_training_data_is_an_error():
    with pytest.raises(OptionError, match="did you mean 'present'"):
        sprinkler().refit(pl.DataFrame({"Rain": ["absent", "presnt"]}))


def test_a_table_of_events_is_not_taken_for_a_table_of_cases(loans):
    with pytest.raises(LogError, match="read_log"):
        BayesianNetwork.fit(loans.events)
