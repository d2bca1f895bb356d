"""The search under the replay objectives."""

import random
from collections import Counter

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from benches.processes import noisy_log, random_process
from procmine import EventLog, MoDProM, PetriNet, check, soundness
from procmine._core import discovery as core
from tests.reference.bpmn import distinguishing_trace, token_game
from tests.reference.conformance import StateSpace, TooManyMarkingsError, is_sound


@st.composite
def nested_logs(draw):
    """Cases of a small random process, which often has parallel blocks within each other."""
    rng = random.Random(draw(st.integers(0, 10_000)))
    process = random_process(list("abcdefg"[: draw(st.integers(3, 7))]), rng)
    return EventLog.from_variants(Counter(tuple(process.play(rng)) for _ in range(40)))


def assert_sound_and_the_same_in_bpmn(net):
    try:
        assert is_sound(StateSpace(net._net))
        assert distinguishing_trace(net._net, token_game(net.render(".bpmn"))) is None
    except TooManyMarkingsError:
        assume(False)


@given(nested_logs(), st.lists(st.integers(0, 10_000), max_size=30))
def test_every_genome_is_a_sound_net_with_the_language_of_its_bpmn(log, flips):
    net = core.mutant(log._variants, flips)
    assume(net is not None)
    assert_sound_and_the_same_in_bpmn(PetriNet._wrap(net))


@settings(max_examples=12)
@given(nested_logs())
def test_edited_models_stay_sound_and_score_as_check_does(log):
    front = MoDProM(population=20, iterations=8).fit(log)
    for model in front:
        result = check(log, model)
        assert (model.fitness, model.precision) == pytest.approx((result.fitness, result.precision), abs=1e-12)
        assert soundness(model).sound
    for model in front.shortlist(3):
        assert_sound_and_the_same_in_bpmn(model.petri_net)


@given(nested_logs())
def test_no_model_beats_another_and_one_fits_every_case(log):
    points = [(m.fitness, m.precision, -m.arcs) for m in MoDProM(population=5, iterations=2).fit(log)]
    assert points[0][0] == 1
    assert not any(all(x >= y for x, y in zip(a, b, strict=True)) for a in points for b in points if a is not b)


def is_found_at_once(seed):
    process, variants = noisy_log(seed)
    log, truth = EventLog.from_variants(variants), process.net()
    scores = check(log, truth)
    return any(
        model.fitness >= scores.fitness - 0.005
        and model.precision >= scores.precision - 0.02
        and model.arcs <= truth.arcs
        for model in MoDProM(iterations=3).fit(log)
    )


def test_most_nested_processes_are_found_under_noise_within_three_iterations():
    assert sum(map(is_found_at_once, range(100, 108))) >= 6


def test_the_search_improves_on_its_starting_models(loans):
    volumes = MoDProM(iterations=10).fit(loans).history["hypervolume"]
    assert volumes[-1] > volumes[0]


def test_an_activity_that_means_two_things_gets_two_transitions():
    log = EventLog.from_variants({tuple("axb"): 50, tuple("cxd"): 50, tuple("axxb"): 9, tuple("axxxb"): 3})
    model = MoDProM().fit(log).best(min_fitness=1)
    assert check(EventLog.from_variants({tuple("axd"): 1}), model).fitness < 1


def many_variants():
    rng = random.Random(0)
    return Counter(("start", *rng.choices("abcdef", k=40), "end") for _ in range(4500))


@pytest.mark.parametrize(
    "variants",
    [
        pytest.param(many_variants, id="many prefixes"),
        pytest.param(lambda: {("a", f"x{number}", "b"): 1 for number in range(1100)}, id="many activities"),
        pytest.param(lambda: {("a", *"bc" * 3000, "d"): 1, ("a", "d"): 5}, id="a long case"),
    ],
)
def test_a_log_that_is_searched_on_a_sample_gets_its_exact_scores(variants):
    log = EventLog.from_variants(variants())
    front = MoDProM(population=3, iterations=1).fit(log)
    assert front[0].fitness == 1
    for model in front.shortlist(3):
        result = check(log, model)
        assert (model.fitness, model.precision) == pytest.approx((result.fitness, result.precision), abs=1e-12)
