import pickle
from itertools import combinations
from math import log

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from benches.papers.bayesian import sprinkler
from procmine import BayesianNetwork, ImpossibleEvidenceError, LimitError, ModelError, OptionError
from tests.probability.strategies import built, frame, networks, observations
from tests.reference import probability as reference


def close(expected):
    return pytest.approx(expected, rel=1e-9, abs=1e-13)


@given(networks(), st.data())
def test_queries_equal_enumeration(plain, data):
    network, evidence, target = built(plain), data.draw(observations(plain)), data.draw(observations(plain))
    if not reference.chance(plain, evidence):
        asks = (network.marginals, network.most_probable, lambda given: network.probability(target, given))
        for ask in (*asks, lambda given: network.sample(1, given), lambda given: network.joint(list(target), given)):
            with pytest.raises(ImpossibleEvidenceError):
                ask(evidence)
        return
    assert network.probability(target, evidence) == close(reference.posterior(plain, target, evidence))
    for node, shares in network.marginals(evidence).items():
        assert shares == close({state: reference.posterior(plain, {node: state}, evidence) for state in plain[node][0]})
    for row in network.joint(list(target)[::-1][:3], evidence).to_dicts():
        assert row.pop("probability") == close(reference.posterior(plain, row, evidence))


@given(networks(), st.data())
def test_a_batch_equals_enumeration_and_marks_impossible_rows(plain, data):
    rows = data.draw(st.lists(observations(plain), max_size=12))
    nodes = data.draw(st.lists(st.sampled_from(list(plain)), unique=True, max_size=3))
    for row, answer in zip(rows, built(plain).marginals(frame(plain, rows), nodes=nodes).to_dicts(), strict=True):
        chance = reference.chance(plain, row)
        assert answer["possible"] == (chance > 0)
        assert answer["log_evidence"] == (close(log(chance)) if chance else None)
        for node, state in [(name, state) for name in nodes for state in plain[name][0]]:
            assert answer[f"{node}={state}"] == (
                close(reference.posterior(plain, {node: state}, row)) if chance else None
            )


@pytest.mark.parametrize("free", [0, 1, 3])
def test_rows_that_all_observe_the_same_nodes_are_answered_like_single_queries(free):
    random, names = np.random.default_rng(free), [f"n{number}" for number in range(9)]
    parents = {name: names[max(0, index - 5) : index] for index, name in enumerate(names)}
    weights = {name: random.integers(0, 4, (3 ** len(parents[name]), 3)) + np.array([0, 0, 1]) for name in names}
    tables = {name: rows / rows.sum(axis=1, keepdims=True) for name, rows in weights.items()}
    network = BayesianNetwork(tables, parents=parents, states=dict.fromkeys(names, ("x", "y", "z")))
    rows = pl.DataFrame({name: random.choice(list("xyzz"), 45) for name in names}).drop(names[2 : 2 + 2 * free : 2])
    answers = network.marginals(rows := pl.concat([rows, rows.reverse()]))
    assert 0 < answers["possible"].sum() < len(rows)
    for row, answer in zip(rows.to_dicts(), answers.to_dicts(), strict=True):
        assert answer["log_evidence"] == (close(log(chance)) if (chance := network.probability(row)) else None)
        for name in names:
            assert answer[f"{name}=y"] == (close(network.probability({name: "y"}, row)) if chance else None)


def test_a_frame_large_enough_for_all_threads_keeps_each_row_in_its_place():
    distinct = pl.DataFrame({"Wet": [True, None, False, True, None], "Rain": ["absent", None, "present", None, "damp"]})
    order = np.random.default_rng(0).integers(0, len(distinct), 150_000)
    for table in (distinct.head(4), distinct):
        chosen = order[order < len(table)]
        pieces = pl.concat([table[chosen[:1001]], table[chosen].slice(1001)], rechunk=False)
        assert sprinkler().marginals(pieces).equals(sprinkler().marginals(table)[chosen])


@given(networks(), st.data())
def test_the_explanation_is_the_most_probable_world(plain, data):
    evidence = data.draw(observations(plain))
    assume(chance := reference.chance(plain, evidence))
    states, probability = built(plain).most_probable(evidence)
    best = max(probability for _, probability in reference.worlds(plain, evidence))
    assert states.items() >= evidence.items()
    assert reference.chance(plain, states) == close(best)
    assert probability == close(best / chance)


@given(networks(), st.data())
def test_samples_follow_the_posterior(plain, data):
    evidence = data.draw(observations(plain))
    assume(chance := reference.chance(plain, evidence))
    drawn = built(plain).sample(2000, evidence).group_by(pl.all()).len()
    counts = {row[:-1]: row[-1] for row in drawn.rows()}
    for world, probability in reference.worlds(plain, evidence):
        share = counts.pop(tuple(world.values()), 0) / 2000
        assert abs(share - probability / chance) <= (0.06 if probability else 0)
    assert not counts


@given(networks(weights=(1, 2, 7)))
def test_influences_are_the_answers_after_each_observation(plain):
    first = next(iter(plain))
    target = {first: plain[first][0][-1]}
    ranking = built(plain).influences(target, min_chance=0)
    assert len(ranking) == sum(len(states) for node, (states, _, _) in plain.items() if node != first)
    assert ranking["change"].abs().round(12).is_sorted(descending=True)
    for node, state, chance, probability, _ in ranking.rows():
        assert (chance, probability) == close(
            (reference.chance(plain, {node: state}), reference.posterior(plain, target, {node: state}))
        )


def test_the_sprinkler_of_the_paper():
    network = sprinkler()
    assert round(network.probability("Rain", given="Wet"), 4) == 0.3577
    assert round(network.probability("Wet"), 4) == 0.4484
    assert network.probability_of_set(["Rain", "Wet"]) == close(0.2 * 0.99 * 0.8)
    assert network.table("Sprinkler").row(3) == ("present", "present", 0.01)
    assert network.parents("Wet") == ("Sprinkler", "Rain")


def test_evidence_far_below_the_smallest_double_is_answered():
    signs = [f"sign {number}" for number in range(400)]
    tables = {"cause": [0.5, 0.5]} | {sign: [[0.999, 0.001], [0.998999, 0.001001]] for sign in signs}
    network, odds = BayesianNetwork(tables, parents=dict.fromkeys(signs, "cause")), 1.001**400
    assert network.probability("cause", given=signs) == close(odds / (1 + odds))
    rows = pl.DataFrame({sign: [True, False, None, number > 0] for number, sign in enumerate(signs)})
    answer = network.marginals(rows, nodes="cause").row(0, named=True)
    assert answer["cause=present"] == close(odds / (1 + odds))
    assert answer["log_evidence"] == close(400 * log(0.001) + log(0.5 + 0.5 * odds))
    assert network.most_probable(signs).probability == close(odds / (1 + odds))


@pytest.mark.parametrize(
    "column",
    [
        pl.Series([True, False, None]),
        pl.Series([1, 0, None]),
        pl.Series([1.0, 0.0, float("nan")]),
        pl.Series(["present", "absent", None], dtype=pl.Categorical),
        pl.Series(["present", "absent", None], dtype=pl.Enum(["present", "absent"])),
        pl.Series(["Yes", "FALSE", None]),
    ],
)
def test_every_way_to_write_evidence_gives_the_same_answer(column):
    table = pl.DataFrame({"case": ["p", "q", "r"], "Wet": column, "Sprinkler": None})
    expected = [sprinkler().probability("Rain", {"Wet": state}) for state in (True, False, None)]
    for rows in (table, table.to_pandas(), pd.DataFrame({"case": list("pqr"), "Wet": [True, False, None]})):
        answers = sprinkler().marginals(rows)
        assert answers["Rain=present"].to_list() == close(expected)
        assert answers.select("case", "unknown_values").rows() == [("p", 0), ("q", 0), ("r", 0)]


def test_a_value_that_is_no_state_is_unobserved_and_counted():
    answers = sprinkler().marginals(pl.DataFrame({"Wet": ["damp", "present"]}))
    assert answers["unknown_values"].to_list() == [1, 0]
    assert answers["Rain=present"][0] == close(0.2)


def test_misspellings_get_the_nearest_name():
    with pytest.raises(OptionError, match="did you mean 'Sprinkler'"):
        sprinkler().probability("sprinkle")
    with pytest.raises(OptionError, match="did you mean 'present'"):
        sprinkler().probability("Rain", {"Wet": "presnt"})
    with pytest.raises(OptionError, match="did you mean 'Wet'"):
        sprinkler().marginals(pl.DataFrame({"wet": [True]}))


@pytest.mark.parametrize(
    ("tables", "parents", "message"),
    [
        ({"a": [[1, 0]] * 2, "b": [[1, 0]] * 2}, {"a": ["b"], "b": ["a"]}, "cycle, 'a' -> 'b' -> 'a'"),
        ({"a": [0.5, 0.4]}, {}, "sums to 0.9"),
        ({"a": [np.nan, 1]}, {}, "not a probability"),
        ({"a": [1.5, -0.5]}, {}, "not a probability"),
        ({"a": [1, 0], "b": [1, 0]}, {"b": ["a"]}, "has 2 entries.* need 4"),
        ({"a": [[1, 0], [1]]}, {}, "rows of numbers"),
        ({}, {}, "at least one node"),
    ],
)
def test_a_malformed_network_is_refused(tables, parents, message):
    with pytest.raises(ModelError, match=message):
        BayesianNetwork(tables, parents=parents)


def test_a_query_too_wide_for_memory_is_refused_and_a_narrow_one_is_answered():
    roots = [f"root {number}" for number in range(40)]
    links = {f"{a} and {b}": [a, b] for a, b in combinations(roots, 2)}
    tables = {root: [0.5, 0.5] for root in roots} | {link: [[0.9, 0.1]] * 3 + [[0.5, 0.5]] for link in links}
    network = BayesianNetwork(tables, parents=links)
    assert network.probability("root 0", given="root 0 and root 1") == close(0.75)
    assert network.marginals()["root 0 and root 1"]["present"] == close(0.2)
    for ask in (network.marginals, network.most_probable, lambda given: network.probability("root 0", given)):
        with pytest.raises(LimitError, match="too wide"):
            ask(list(links))
    with pytest.raises(LimitError):
        network.joint(roots)
    with pytest.raises(LimitError):
        network.sample(10**12)


def test_a_pickle_answers_alike():
    assert pickle.loads(pickle.dumps(sprinkler())).marginals("Wet") == sprinkler().marginals("Wet")


def test_the_same_bits_on_any_threads_and_vectors(python):
    script = """
import hashlib, numpy as np, polars as pl, procmine
log = procmine.example_log(400)
network = procmine.BayesianNetwork.fit(log, attributes="amount", open_cases=log.cases["case"].tail(150))
random = np.random.default_rng(0)
rows = network.sample(3000)
rows = rows.select(pl.when(pl.Series(random.random(3000) < 0.5)).then(column).alias(column.name) for column in rows)
parts = [network.refit(rows, rounds=2).render(".json"), network.marginals(rows).write_json().encode()]
parts += [procmine.OutcomePredictor.fit(log, "Pay out loan").render(), procmine.MarkovChain.fit(log).render(".json")]
print(hashlib.sha256(b"".join(parts)).hexdigest())
"""
    assert python(script, RAYON_NUM_THREADS="1", PROCMINE_SIMD="off") == python(script, RAYON_NUM_THREADS="5")
