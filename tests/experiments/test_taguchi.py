from collections import Counter
from itertools import combinations, product

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from procmine import MoDProM, OptionError, PaperScores, Tuning, grey_relational_grades
from procmine.experiments import taguchi
from procmine.experiments.arrays import orthogonal_array
from procmine.experiments.ranks import mann_whitney
from procmine.experiments.tuning import PAPER_FACTORS
from tests.reference import published

RESPONSES = np.array(published.TABLE_III)[:, 2:]
L16 = orthogonal_array([4, 4])


def test_the_default_array_is_the_paper_s():
    runs = [(PAPER_FACTORS["cr1"][a], PAPER_FACTORS["cr2"][b]) for a, b in L16]
    assert runs == [row[:2] for row in published.TABLE_III]


@pytest.mark.parametrize(
    ("levels", "runs"),
    [
        ([2] * 3, 4),
        ([2] * 7, 8),
        ([3] * 4, 9),
        ([4] * 5, 16),
        ([5] * 6, 25),
        ([3] * 7, 27),
        ([8] * 9, 64),
        ([9] * 10, 81),
    ],
)
def test_the_standard_arrays_hold_each_pair_of_levels_equally_often(levels, runs):
    array = orthogonal_array(levels)
    assert array.shape == (runs, len(levels))
    for a, b in combinations(array.T, 2):
        assert Counter(zip(a, b, strict=True)) == dict.fromkeys(
            product(range(levels[0]), repeat=2), runs / levels[0] ** 2
        )


@given(st.lists(st.integers(2, 9), min_size=1, max_size=7))
def test_any_mix_of_levels_is_orthogonal_and_no_dearer_than_trying_all(levels):
    array = orthogonal_array(levels)
    assert len(array) <= np.prod(levels)
    assert [sorted(set(column)) for column in array.T] == [list(range(count)) for count in levels]
    for a, b in combinations(array.T, 2):
        together = np.zeros((a.max() + 1, b.max() + 1))
        np.add.at(together, (a, b), 1)
        assert np.array_equal(together * len(array), np.outer(np.bincount(a), np.bincount(b)))


def test_tables_iv_and_v_follow_from_table_iii():
    grades, expected = grey_relational_grades(RESPONSES), np.array(published.TABLES_IV_AND_V)
    found = np.column_stack([taguchi.normalised(RESPONSES), taguchi.grey_coefficients(RESPONSES), grades])
    assert found == pytest.approx(expected[:, :5], abs=0.001)
    assert list((-grades).argsort().argsort() + 1) == list(expected[:, 5])
    effects = [taguchi.main_effect(levels, grades) for levels in L16.T]
    assert effects[0] == pytest.approx([0.6067, 0.5537, 0.5967, 0.5602], abs=1e-4)
    assert effects[1] == pytest.approx([0.5618, 0.6344, 0.5489, 0.5722], abs=1e-4)


def tuning_of(responses, design=L16, levels=PAPER_FACTORS):
    return Tuning(MoDProM(cr1=0.8, cr2=0.9), levels, design, pl.DataFrame(responses), list(responses))


def test_the_paper_s_winner_is_within_noise():
    tuning = tuning_of({"completeness": RESPONSES[:, 0], "generalization": RESPONSES[:, 1]})
    assert tuning.miner == MoDProM(cr1=0.2, cr2=0.5)
    assert tuning.runs["rank"].to_list() == [row[5] for row in published.TABLES_IV_AND_V]
    assert tuning.effects["p_value"].unique(maintain_order=True).to_list() == pytest.approx([0.98, 0.94], abs=0.005)
    assert tuning.within_noise
    assert "cr1 = 0.2 wins, but within noise (p = 0.98)" in tuning.summary()


def test_table_x_follows_from_table_ix():
    errata = {("inductive", "g8"): 0.775, ("inductive", "g10"): 0.608}
    for rival, measures in published.TABLE_IX.items():
        for log, (c, p, s, g), printed in zip(
            published.LOGS, zip(*measures, strict=True), published.TABLE_X[rival], strict=True
        ):
            is_cut = rival == "inductive" and log in ("g2", "g3", "g4", "g5")
            expected = pytest.approx(errata.get((rival, log), printed), abs=0.01 if is_cut else 0.001)
            assert PaperScores(c, g, p, s).weighted_sum == expected, (rival, log)


def test_a_real_effect_is_told_from_noise_and_from_a_near_tie():
    noise = np.random.default_rng(0).normal(0, 0.02, 160)
    tuning = tuning_of({"hypervolume": np.array([1, 1.2, 1.199, 0.9])[L16[:, 0]].repeat(10) + noise})
    verdicts = tuning.effects["verdict"].to_list()
    assert (verdicts[0], sorted(verdicts[1:3]), verdicts[3]) == ("worse", ["best", "within noise"], "worse")
    assert "worse" not in verdicts[4:]
    assert not tuning.within_noise
    assert "may be as good. The setting matters" in tuning.summary()


def test_pure_noise_is_seldom_taken_for_an_effect():
    random = np.random.default_rng(0)
    assert sum(not tuning_of({"hypervolume": random.uniform(1, 2, 48)}).within_noise for _ in range(100)) <= 10


def test_smaller_is_better_for_arcs_and_a_tie_keeps_the_miner_s_own_settings():
    assert tuning_of({"arcs": 10.0 + L16[:, 0] + L16[:, 1]}).settings == {"cr1": 0.2, "cr2": 0.3}
    tied = tuning_of({"hypervolume": np.full(32, 0.7), "arcs": np.zeros(32)})
    assert (tied.settings, tied.within_noise) == ({"cr1": 0.8, "cr2": 0.9}, True)


def test_one_factor_is_tested_as_scipy_does():
    from scipy.stats import f_oneway

    groups = np.random.default_rng(1).normal([[0], [0.5], [0.2]], 1, (3, 9))
    variance = taguchi.Variance(np.arange(3).repeat(9)[:, None], groups.ravel())
    assert variance.p_value(0) == pytest.approx(f_oneway(*groups).pvalue)
    assert taguchi.Variance(np.arange(3)[:, None], groups[:, 0]).p_value(0) == 1


def test_signal_to_noise_rewards_level_and_steadiness():
    replicates = np.array([[10.0, 10.0], [5.0, 15.0]])
    assert taguchi.signal_to_noise(replicates, larger_is_better=True) == pytest.approx([20, 16.532125])
    assert taguchi.signal_to_noise(replicates, larger_is_better=False) == pytest.approx([-20, -20.969100])


def test_grades_take_frames_and_constant_responses():
    assert grey_relational_grades(pl.DataFrame({"a": [1, 2, 3], "b": [5, 5, 5]})) == pytest.approx([2 / 3, 0.75, 1])


@pytest.mark.parametrize("responses", [[], [1, 2], [[1, 2], [3]], [["a"]], [[float("nan")]]])
def test_grades_refuse_what_is_no_table_of_numbers(responses):
    with pytest.raises(OptionError, match="responses must be a table"):
        grey_relational_grades(responses)


@pytest.mark.parametrize("runs", [1, 4, 8, 9, 30])
@pytest.mark.parametrize("decimals", [0, 9], ids=["ties", "no ties"])
def test_two_searches_are_tested_as_scipy_does(runs, decimals):
    from scipy.stats import mannwhitneyu

    for seed in range(10):
        first, second = np.random.default_rng(seed).normal([[0], [seed / 5]], 1, (2, runs)).round(decimals)
        wins, p_value = mannwhitneyu(first, second)
        assert mann_whitney(first, second) == pytest.approx((wins / runs**2, np.nan_to_num(p_value, nan=1)))
