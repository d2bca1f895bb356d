from dataclasses import astuple
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from procmine import EventLog, LogError, OptionError, paper_scores, read_log
from procmine._core import discovery as core
from tests.discovery.logs import ETM, TABLE_I, counted, small_logs, wide_logs
from tests.reference.paper import Measures


def observed(log, without=()):
    return [(a, b) for a, b in Measures(log).pairs if b not in without]


def assert_scores(log, arcs, expected):
    log = EventLog.from_variants(log)
    found = (*astuple(paper_scores(log, arcs)), paper_scores(log, arcs, penalty=True).completeness)
    assert found == pytest.approx(expected, abs=6e-7)


@pytest.mark.parametrize(
    ("log", "arcs", "expected"),
    [
        (ETM, observed(ETM), (1, 0.879883, 1, 1, 1)),
        (ETM, observed(ETM, "E"), (0.966102, 0.911827, 0.814103, 0.993737, 0.966039)),
        (ETM, observed(ETM, "DE"), (0.813559, 0.926885, 0.621795, 0.984211, 0.811944)),
        (ETM, observed(ETM, "EF"), (0.830508, 0.927799, 0.628205, 0.984211, 0.820339)),
        (ETM, observed(ETM, "BDE"), (0.644068, 0.941171, 0.435897, 0.967972, 0.622034)),
        (ETM, [], (0.169492, 0.985714, 0, 0, 0.140678)),
        (ETM, list(product("ABCDEFG", repeat=2)), (1, 0.879883, 1, 0.981154, 0.999883)),
        (TABLE_I, observed(TABLE_I), (1, 0.288125, 1, 1, 1)),
        (TABLE_I, observed(TABLE_I, ["T3"]), (0.933333, 0.430982, 0.857143, 0.993103, 0.911111)),
    ],
)
def test_golden_values(log, arcs, expected):
    assert_scores(log, arcs, expected)


@pytest.mark.parametrize(
    ("name", "without", "expected"),
    [
        ("sepsis", ["Release E"], (0.999606, 0.938694, 0.955256, 0.999884, 0.999605)),
        ("bpic2012", [], (1, 0.983297, 1, 1, 1)),
    ],
)
def test_golden_values_of_public_logs(data, name, without, expected):
    log = counted(read_log(data / "logs" / f"{name}.xes.gz"))
    assert_scores(log, observed(log, without), expected)


def dependencies(log):
    log = EventLog.from_variants(log)
    return {(log.activities[a], log.activities[b]): value for a, b, _, value in core.dependencies(log._variants)}


def test_golden_dependencies():
    found = [dependencies(ETM)[tuple(pair)] for pair in ("AB", "BC", "CB", "DC")]
    assert found == pytest.approx([0.989011, 0.885246, 0.098361, 0.471910], abs=6e-7)


@given(small_logs() | wide_logs())
def test_dependencies_match_the_reference(log):
    reference = Measures(log)
    assert dependencies(log) == {pair: reference.dependency(*pair) for pair in reference.pairs}


@given(small_logs() | wide_logs(), st.randoms(use_true_random=True), st.floats(0, 1), st.sampled_from([0, 0.3, 1]))
def test_measures_match_the_reference(log, random, observed_share, other_share):
    reference = Measures(log)
    pairs = product(reference.activities, repeat=2)
    arcs = {pair for pair in pairs if random.random() < (observed_share if reference.follows[pair] else other_share)}
    assert_scores(log, arcs, (*reference.scores(arcs), reference.penalised_completeness(arcs)))


def test_the_weighted_sum_counts_completeness_ten_times():
    scores = paper_scores(EventLog.from_variants(ETM), observed(ETM, "E"))
    assert scores.weighted_sum == pytest.approx((9.66102 + 0.911827 + 0.814103 + 0.993737) / 13, abs=1e-6)


@pytest.mark.parametrize(
    ("arcs", "message"),
    [([("A", "Z")], "no activity 'Z'"), (["AB"], "a pair of activity names"), (7, "arcs must be pairs")],
)
def test_bad_arcs_are_named(arcs, message):
    with pytest.raises(OptionError, match=message):
        paper_scores(EventLog.from_variants(ETM), arcs)


def test_a_path_in_place_of_a_log_says_how_to_read_it():
    with pytest.raises(LogError, match="read_log"):
        paper_scores("log.xes", [])
