import pickle

import pytest
from hypothesis import given

from procmine import ModelError, OptionError, PetriNet, check, simulate, soundness
from tests.conformance.nets import COUNTER, net_of_tree, parallel, sequence, trees


@pytest.mark.parametrize(
    ("rows", "flaw", "reason"),
    [
        (
            [("a", "start", "p"), ("b", "start", "q"), ("c", ["p", "q"], "end")],
            "deadlock",
            "after 'a' it is stuck, with tokens on 'p'",
        ),
        (
            [(None, "start", ["p", "q"]), ("b", "p", "end")],
            "tokens left",
            "after 'silent t0', 'b' it has finished, but tokens are left on 'q'",
        ),
        (
            [("a", "start", "end"), ("b", "start", "p"), ("c", "p", "p")],
            "livelock",
            "after 'b', with tokens on 'p', it runs on and can never finish",
        ),
        (COUNTER.transitions, "unbounded", "after 'open', repeating 'order' piles up tokens on 'due' without bound"),
        ([("a", "start", "end"), ("b", "end", "start")], "goes on", "'b' can still fire in the final marking"),
        ([("a", "start", "end"), ("b", ["start", "end"], "end")], "dead transitions", "'b' can never fire"),
    ],
)
def test_each_flaw_has_its_reason(rows, flaw, reason):
    verdict = soundness(PetriNet(rows, initial_marking="start", final_marking="end"))
    assert (bool(verdict), verdict.flaw, verdict.reason) == (False, flaw, f"The model is not sound: {reason}.")
    assert pickle.loads(pickle.dumps(verdict)) == verdict


def test_a_deadlock_is_found_among_very_many_markings():
    net = PetriNet([*parallel(40).transitions, ("astray", "17.1", "trap")], final_marking="end")
    verdict = soundness(net)
    assert (verdict.flaw, verdict.places["trap"]) == ("deadlock", 1)
    assert "astray" in [step.label for step in verdict.sequence]


@given(trees.map(net_of_tree))
def test_simulated_cases_fit(net):
    assert check(simulate(net, 20), net).fitting_cases == 20


def test_the_seed_decides_and_more_cases_extend_fewer():
    net = parallel(3)
    log = simulate(net, 2500, noise=0.2, seed=1)
    assert log.events.equals(simulate(net, 2500, noise=0.2, seed=1).events)
    assert not log.events.equals(simulate(net, 2500, noise=0.2, seed=2).events)
    fewer = simulate(net, 10, noise=0.2, seed=1).events
    assert fewer.equals(log.events.head(len(fewer)))


def test_noise_is_one_fault_in_that_share_of_cases():
    net = sequence(*"abcdef")
    cases = check(simulate(net, 3000, noise=0.3), net).cases.filter(fits=False)
    assert len(cases) / 3000 == pytest.approx(0.3, abs=0.03)
    assert set(cases.select("inserted", "skipped").rows()) == {(1, 0), (0, 1), (1, 1)}


def test_runs_that_get_stuck_or_grow_too_long_are_drawn_again():
    log = simulate(COUNTER, 200, max_length=6)
    assert check(log, COUNTER).fitness == 1
    assert log.variants()["variant"].list.len().max() == 6


def test_simulation_refuses_what_it_cannot_do():
    with pytest.raises(ModelError, match="max_length"):
        simulate(sequence(*"abc"), max_length=2)
    for options in ({"cases": 0}, {"noise": 1.5}, {"noise": float("nan")}, {"seed": -1}):
        with pytest.raises(OptionError, match=next(iter(options))):
            simulate(COUNTER, **options)


def test_heavy_arcs_are_decided():
    weight = 100_000
    rows = [("split", "start", {"p": weight}), ("double", "p", {"q": 2}), ("join", {"q": 2 * weight}, "end")]
    assert soundness(PetriNet(rows))
    leaking = PetriNet([*rows[:2], ("leak", {"q": 2 * weight}, {"q": 2 * weight, "r": 1})], final_marking="r")
    assert soundness(leaking).flaw == "unbounded"
