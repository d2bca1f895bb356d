from itertools import combinations
from random import Random
from statistics import mean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from procmine import NSGA2, EventLog, MoDProM, paper_scores, read_log
from tests.discovery.logs import ETM, counted, small_logs, wide_logs
from tests.reference import evolution as reference
from tests.reference.paper import Measures


def points(front):
    return front.to_polars().select(*front.objectives).rows()


def mean_share(miner, log):
    measures, events = Measures(log), EventLog.from_variants(log)
    fronts = (miner(objectives="paper", seed=seed).fit(events) for seed in range(30))
    return mean(reference.hypervolume_share(points(front), measures.exact_front()) for front in fronts)


@settings(max_examples=30)
@given(small_logs("abc"))
def test_the_exact_front_is_what_brute_force_finds(log):
    measures = Measures(log)
    matrices = (set(arcs) for size in range(len(measures.pairs) + 1) for arcs in combinations(measures.pairs, size))
    found = [(measures.completeness(matrix), measures.generalization(matrix)) for matrix in matrices]
    assert reference.front(found) == reference.front(measures.exact_front())


@given(small_logs() | wide_logs(), st.sampled_from([MoDProM, NSGA2]), st.booleans(), st.integers(0, 99))
def test_a_front_is_scored_as_in_the_reference_and_never_passes_the_exact_one(log, miner, penalty, seed):
    measures, events = Measures(log), EventLog.from_variants(log)
    front = miner(objectives="paper", population=8, iterations=4, penalty=penalty, seed=seed).fit(events)
    assert points(front) == reference.front(points(front))
    completeness = measures.penalised_completeness if penalty else measures.completeness
    for model, point in zip(front, points(front), strict=True):
        arcs = set(model.matrix.arcs)
        assert arcs <= set(measures.pairs)
        assert point == pytest.approx((completeness(arcs), measures.generalization(arcs)))
        assert model.paper == paper_scores(events, model.matrix, penalty=penalty)
        assert any(reference.covers(exact, point) for exact in measures.exact_front())


def test_the_search_does_as_well_as_the_reference_s():
    measures = Measures(ETM)
    fronts = [reference.modprom(measures, Random(seed), population=20)[0] for seed in range(40)]
    theirs = mean(reference.hypervolume_share(front, measures.exact_front()) for front in fronts)
    assert mean_share(lambda **options: MoDProM(population=20, **options), ETM) == pytest.approx(theirs, abs=0.08)


@pytest.mark.parametrize(("miner", "share", "spread"), [(MoDProM, 0.58, 0.13), (NSGA2, 0.67, 0.08)])
def test_share_of_the_exact_hypervolume(miner, share, spread):
    assert mean_share(miner, ETM) == pytest.approx(share, abs=spread)


@pytest.mark.parametrize(
    ("name", "miner", "share", "spread"),
    [
        ("sepsis", MoDProM, 0.56, 0.10),
        ("sepsis", NSGA2, 0.50, 0.09),
        ("bpic2012", MoDProM, 0.15, 0.05),
        ("bpic2012", NSGA2, 0.18, 0.04),
    ],
)
def test_share_of_the_exact_hypervolume_on_public_logs(data, name, miner, share, spread):
    log = counted(read_log(data / "logs" / f"{name}.xes.gz"))
    assert mean_share(miner, log) == pytest.approx(share, abs=spread)


def test_the_search_stops_at_the_iteration_limit_or_when_patience_ends(etm):
    history = MoDProM(objectives="paper", population=10, iterations=3).fit(etm).history
    assert history.select("iteration", "evaluations").rows() == [(0, 10), (1, 20), (2, 30), (3, 40)]
    history = MoDProM(objectives="paper", iterations=10_000, patience=4).fit(etm).history
    last = history.select("front_size", "hypervolume")
    assert last[-5:].n_unique() == 1
    assert last[-6:].n_unique() == 2


def test_the_best_model_has_the_highest_weighted_sum(paper_front):
    assert paper_front.best().paper.weighted_sum == paper_front.to_polars()["weighted_sum"].max()
    assert paper_front.best().fitness == 1
