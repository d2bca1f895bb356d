"""What `check` reports, on cases small enough to work out by hand."""

import math
import pickle

import polars as pl
import pytest

from procmine import (
    EventLog,
    LogError,
    ModelError,
    NoEventsError,
    OptionError,
    PetriNet,
    ProcessModel,
    check,
    example_log,
    read_log,
    token_replay,
)
from tests.conformance.nets import sequence

ABC = sequence("a", "b", "c")


def log_of(**cases):
    rows = [(case, activity) for case, trace in cases.items() for activity in trace]
    return read_log(pl.DataFrame(rows, ["case", "activity"], orient="row"))


@pytest.fixture(scope="module")
def log():
    return log_of(k1="abc", k2="ac", k3="axxbc", k4="ac", k5="bc")


def test_scores(log):
    result = check(log, ProcessModel(ABC))
    assert result.fitness == pytest.approx((1 + 3 * 4 / 5 + 6 / 8) / 5)
    assert result.fitness_bounds == (result.fitness, result.fitness)
    assert result.pooled_fitness == pytest.approx(1 - 5 / 29)
    assert (result.fitting_cases, result.fitting_share, result.precision) == (1, 0.2, 1)
    assert result.f_score == pytest.approx(2 * result.fitness / (result.fitness + 1))
    assert result.model == ProcessModel(ABC, result.fitness, 1.0)
    assert result.notes == ["The model does not have 'x', so these events count as inserted."]


def test_cases_and_variants(log):
    result = check(log, ABC)
    assert result.cases.select("case", "fits", "fitness", "cost", "inserted", "skipped", "deviations").rows() == [
        ("k1", True, 1.0, 0, 0, 0, []),
        ("k2", False, 0.8, 1, 0, 1, ['"b" was skipped after "a"']),
        ("k3", False, 0.75, 2, 2, 0, ['"x" was inserted after "a"']),
        ("k4", False, 0.8, 1, 0, 1, ['"b" was skipped after "a"']),
        ("k5", False, 0.8, 1, 0, 1, ['"a" was skipped at the start']),
    ]
    assert result.variants.select("variant", "cases").equals(log.variants())
    assert result.variants["cost"].to_list() == [1, 0, 2, 1]
    assert result.activities.rows() == [("a", 4, 0, 1), ("b", 3, 0, 2), ("c", 5, 0, 0), ("x", 0, 2, 0)]


def test_deviations_are_ranked_by_cases_and_not_by_events(log):
    assert check(log, ABC).deviations.rows() == [
        ('"b" was skipped after "a"', 2, 0.4, 2, "skipped", "b", "a", ["k2", "k4"]),
        ('"x" was inserted after "a"', 1, 0.2, 2, "inserted", "x", "a", ["k3"]),
        ('"a" was skipped at the start', 1, 0.2, 1, "skipped", "a", None, ["k5"]),
    ]


def test_tables_keep_their_types_when_nothing_deviates(log):
    deviating = check(log, ABC)
    for clean in (check(log_of(k="abc"), ABC), check(EventLog.from_variants({(): 1}), sequence(None))):
        assert clean.deviations.is_empty()
        assert (clean.deviations.schema, clean.variants.schema) == (
            deviating.deviations.schema,
            deviating.variants.schema,
        )
        assert (clean.fitness, clean.precision, clean.token_replay.fitness) == (1, 1, 1)


def test_one_alignment(log):
    result = check(log, ABC)
    assert str(result.alignment("k2")) == "Case k2: 1 deviation, fitness 0.8000\n  a\n- b  (skipped)\n  c"
    alignment = result.alignment(list("axxbc"))
    assert (alignment.cost, alignment.trace, alignment.run) == (2, tuple("axxbc"), tuple("abc"))
    assert alignment.to_polars()["kind"].to_list() == ["matched", "inserted", "inserted", "matched", "matched"]


def test_ending_counts_as_a_move():
    stops = [(None, f"p{place}", "p3") for place in range(3)]
    assert check(log_of(k="abc"), PetriNet([*ABC.transitions, *stops])).precision == 4 / 7


def test_generalization_and_simplicity():
    net = PetriNet([("a", "p", "q"), ("b", "p", "q"), ("c", "p", "q"), ("d", "p", "q"), (None, "q", "r")])
    result = check(EventLog.from_variants({("a",): 16, ("b",): 3, ("b", "x"): 1}), net)
    assert result.firings["firings"].to_list() == [16, 4, 0, 0, 20]
    assert result.generalization == 1 - (1 / 4 + 1 / 2 + 1 + 1) / 4
    assert result.simplicity == 1 / (1 + 20 / 8 - 2)


def test_being_unfinished_is_no_deviation_for_a_running_case():
    log = log_of(done="abc", dropped="ab", open="ab", astray="b")
    result = check(log, ABC, running=["open", "astray"])
    assert result.cases.select("cost", "running").rows() == [(0, False), (1, False), (0, True), (1, True)]
    assert result.cases["fitness"].to_list() == [1, 0.8, 1, 0]
    assert result.token_replay.cases["fits"].to_list() == [True, False, True, False]
    assert result.running_cases == 2
    assert check(log, ABC, running_until="c").cases["running"].to_list() == [False, True, True, True]
    assert check(log, ABC, running=True).fitting_cases == 3
    assert check(log, ABC, running=[]).running_cases == 0


def test_a_running_case_in_a_dead_end_deviates():
    net = PetriNet([("a", "p", "end"), ("b", "p", "trap")], final_marking="end")
    for method in ("auto", "search"):
        assert check(log_of(k1="a", k2="b"), net, running=True, method=method).cases["cost"].to_list() == [0, 1]


def test_token_replay(log):
    replay = token_replay(log, ABC)
    counts = replay.cases.select("missing", "remaining", "consumed", "produced").rows()
    assert counts == [(0, 0, 4, 4), (1, 1, 3, 3), (2, 2, 6, 6), (1, 1, 3, 3), (1, 1, 3, 3)]
    assert math.isclose(replay.fitness, 1 - 5 / 19)


def test_token_replay_looks_ahead_and_uses_silent_steps_after_a_fault():
    twins = PetriNet([("a", "s", "p"), ("a", "s", "q"), ("b", "p", "e"), ("c", "q", "e")])
    assert token_replay(log_of(k1="ab", k2="ac"), twins).fitness == 1
    replay = token_replay(log_of(k="bc"), sequence("a", "b", None, "c", None))
    assert (replay.missing, replay.remaining) == (1, 1)


def test_a_model_without_a_complete_run_can_be_replayed_but_not_aligned(log):
    stuck = PetriNet([("a", "s", "p"), ("b", ["p", "never"], "e")], initial_marking="s")
    assert token_replay(log, stuck).missing > 0
    for method in ("auto", "search"):
        with pytest.raises(ModelError, match="no complete run"):
            check(log, stuck, method=method)


def test_a_log_of_variants_has_everything_but_case_ids():
    result = check(EventLog.from_variants({("a", "c"): 10**12, ("a", "b", "c"): 1}), ABC)
    assert result.deviations.select("cases", "examples").rows() == [(10**12, [])]
    with pytest.raises(NoEventsError):
        result.cases  # noqa: B018


def test_results_pickle(log):
    result = check(log, ABC, running=["k2"])
    cases = result.cases
    copy = pickle.loads(pickle.dumps(result))
    assert copy.cases.equals(cases)
    assert (copy.precision, copy.alignment("k3")) == (result.precision, result.alignment("k3"))
    assert pickle.loads(pickle.dumps(result.token_replay)).cases.equals(result.token_replay.cases)


def test_names_stay_text_in_notebooks_and_terminals():
    name = "<script>\x1b[2J"
    result = check(log_of(**{name: ["a", name]}), ABC)
    for view in (result, result.alignment(name), result.token_replay):
        assert "<script>" not in view._repr_html_()
    assert "&lt;script&gt;" in result._repr_html_()
    assert "\x1b" not in str(result.alignment(name))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda log: check(log, "model.pnml"), ModelError, "read_model"),
        (lambda log: check("log.csv", ABC), LogError, "read_log"),
        (lambda log: check(log, ABC, running=["k9"]), OptionError, "no case 'k9'"),
        (lambda log: check(log, ABC, running_until="cc"), OptionError, "did you mean 'c'"),
        (lambda log: check(log, ABC, running=True, running_until="c"), OptionError, "not both"),
        (lambda log: check(log, ABC, method="fast"), OptionError, "method"),
        (lambda log: check(log, ABC, max_states=0), OptionError, "max_states"),
        (lambda log: check(log, ABC).alignment("k9"), OptionError, "no case 'k9'"),
        (lambda log: check(log, ABC).alignment(["c"]), OptionError, "no variant"),
    ],
)
def test_mistakes_are_named(log, call, error, message):
    with pytest.raises(error, match=message):
        call(log)


def test_running_cases_can_be_given_as_a_log():
    log = read_log(pl.DataFrame({"case": ["1", "1", "2"], "activity": ["a", "b", "a"]}))
    result = check(log, sequence("a", "b"), running=log.filter(not_containing="b"))
    assert (result.running_cases, result.fitness) == (1, 1)


def test_counts_that_would_overflow_a_score_are_refused():
    with pytest.raises(LogError, match="cases and events"):
        EventLog.from_variants({("a", "b") * 2400: 2**52})
    result = check(EventLog.from_variants({("a",) + ("x",) * 9000: 10**10}), sequence("a"))
    assert result.deviations["occurrences"].to_list() == [9000 * 10**10]


def test_what_a_log_gives_can_be_passed_back():
    log, model = example_log(100), PetriNet([("Submit application", "p", "q")])
    running = log.filter(running=True)
    assert check(log, model, running_until=True).running_cases == len(running) > 0
    result = check(log, model, running=running.cases)
    assert result.running_cases == len(running)
    variant = log.variants()["variant"][0]
    assert result.alignment(variant).trace == tuple(variant)
