"""The Heuristics Miner and the Genetic Miner."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from procmine import EventLog, GeneticMiner, HeuristicsMiner, OptionError, check, read_log, read_model, soundness
from tests.discovery.logs import small_logs, wide_logs

MINERS = [HeuristicsMiner(), GeneticMiner(population=20, iterations=10)]
SHARES = st.sampled_from([0, 0.1, 0.5, 0.9, 1])


def log_of(traces, **rare):
    return EventLog.from_variants(
        {tuple(trace): count for trace, count in (dict.fromkeys(traces.split(), 50) | rare).items()}
    )


@pytest.mark.parametrize("miner", MINERS)
@pytest.mark.parametrize(
    ("traces", "arcs"),
    [
        pytest.param("abcd acbd", 10, id="and"),
        pytest.param("abd acd", 8, id="xor"),
        pytest.param("abcd acbd aed", 14, id="and within xor"),
        pytest.param("abdz adbz acdz adcz", 12, id="xor within and"),
        pytest.param("abcdz abdcz adbcz", 12, id="sequence within and"),
        pytest.param("ab ba", 10, id="and at both ends"),
        pytest.param("abc ac", 8, id="skip"),
    ],
)
def test_each_pattern_is_rediscovered(miner, traces, arcs):
    model = miner.fit(log_of(traces))
    assert (model.fitness, model.precision) == (1, 1)
    assert model.arcs <= arcs


@pytest.mark.parametrize("miner", MINERS)
@pytest.mark.parametrize(("traces", "longer"), [("abc abbc", "abbbbc"), ("abd abcbd", "abcbcbcbd")])
def test_short_loops_are_not_taken_for_parallelism(miner, traces, longer):
    model = miner.fit(log_of(traces))
    assert check(log_of(longer), model).fitness == 1
    assert all(len(step.outputs) == 1 for step in model.petri_net.transitions)


@pytest.mark.parametrize("miner", MINERS)
def test_rare_swaps_and_gaps_are_ignored(miner):
    clean = "abcdz acbdz"
    assert miner.fit(log_of(clean, abdz=1, bacdz=1, abczd=1)).petri_net == miner.fit(log_of(clean)).petri_net


def test_only_the_parallelism_that_is_unsound_is_given_up():
    # x and y are parallel, but y may also be the last activity, which leaves the token of x behind.
    log = log_of("abcdxyz acbdyxz abcdy")
    assert not soundness(HeuristicsMiner(sound=False).fit(log))
    model = HeuristicsMiner().fit(log)
    assert soundness(model)
    assert model.fitness == 1
    assert [step.label for step in model.petri_net.transitions if len(step.outputs) > 1] == ["a"]


def test_the_genetic_miner_improves_on_its_start_and_weighs_precision(etm):
    assert GeneticMiner().fit(etm).f_score > GeneticMiner(iterations=0).fit(etm).f_score
    lax, strict = (GeneticMiner(precision_weight=weight).fit(etm) for weight in (0, 0.25))
    assert lax.fitness == 1 > strict.fitness
    assert lax.precision < strict.precision


@given(small_logs("abcdef") | wide_logs(), SHARES, SHARES, SHARES, SHARES, st.integers(0, 9))
def test_every_net_is_sound_and_has_every_activity(log, dependency, parallel, short_loop, noise, seed):
    log = EventLog.from_variants(log)
    heuristics = HeuristicsMiner(dependency=dependency, parallel=parallel, short_loop=short_loop, noise=noise)
    for miner in (heuristics, GeneticMiner(population=3, iterations=6, seed=seed, precision_weight=noise)):
        model = miner.fit(log)
        assert soundness(model)
        assert list(model.activities) == log.activities


@pytest.mark.parametrize("miner", [HeuristicsMiner(), GeneticMiner()])
@pytest.mark.parametrize("name", ["a12", "a22"])
def test_the_generating_net_is_rediscovered(data, miner, name):
    log = read_log(data / "logs" / f"{name}_noise00.xes.gz")
    model, truth = miner.fit(log), check(log, read_model(data / "models" / f"{name}_true.pnml"))
    assert (model.fitness, model.precision) == pytest.approx((truth.fitness, truth.precision))


def test_an_option_out_of_range_is_named():
    with pytest.raises(OptionError, match="parallel must be between 0 and 1"):
        HeuristicsMiner(parallel=2)
    with pytest.raises(OptionError, match="population must be"):
        GeneticMiner(population=1)
