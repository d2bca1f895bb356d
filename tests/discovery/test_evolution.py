from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from procmine._core import discovery as core
from tests.reference import evolution as reference

# Few distinct values, so that ties and copies are common.
VALUES = st.integers(-2, 5).map(float) | st.integers(-99, 99).map(lambda number: number / 32)
LENGTHS = st.sampled_from([1, 2, 63, 64, 65, 129])
SAMPLES = 600


def point_lists(most=25):
    return st.sampled_from([2, 3]).flatmap(lambda size: st.lists(st.tuples(*[VALUES] * size), max_size=most))


@st.composite
def families(draw):
    """A parent and two mates."""
    length, random = draw(LENGTHS), draw(st.randoms(use_true_random=True))
    return [[random.random() < 0.5 for _ in range(length)] for _ in range(3)]


@given(point_lists())
def test_ranks_and_the_front_match_the_reference(points):
    assert core.ranks(points) == reference.ranks(points)
    assert [points[index] for index in core.front(points)] == reference.front(points)


@given(point_lists())
def test_crowding_distances_match_the_reference(points):
    assert core.crowding_distances(points) == reference.crowding_distances(points)


@given(point_lists(), st.integers(0, 25))
def test_survivors_match_the_reference(points, size):
    assert core.survivors(points, size) == reference.survivors(points, size)


@given(st.lists(st.tuples(VALUES, VALUES), max_size=30), st.integers(0, 30))
def test_one_long_rank_is_thinned_as_in_the_reference(pairs, size):
    points = [(x, y, -x - y) for x, y in pairs]
    assert core.survivors(points, size) == reference.survivors(points, size)


@given(point_lists(most=9), VALUES)
def test_hypervolume_matches_the_reference(points, corner):
    assert core.hypervolume(points, corner) == pytest.approx(reference.hypervolume(points, corner))


@pytest.mark.parametrize("objectives", [2, 3])
def test_hypervolume_matches_moocore(objectives):
    moocore = pytest.importorskip("moocore")
    points = np.random.default_rng(0).dirichlet(np.ones(objectives), 500)
    expected = moocore.hypervolume(points, ref=np.zeros(objectives), maximise=True)
    assert core.hypervolume(points.tolist(), 0) == pytest.approx(expected)


@given(families(), st.sampled_from([0, 1]), st.integers(0, 2**64 - 1))
def test_without_chance_a_dichotomous_child_is_the_reference_s(family, cr1, seed):
    parent, *mates = family
    expected = reference.dichotomous_child(parent, mates, cr1, 0, Random(0))
    assert core.dichotomous_child(parent, mates, cr1, 0, seed) == expected


def assert_same_distribution(ours, theirs, parent):
    """Each bit is set as often, and a child differs from its parent by as much and as variably."""
    ours, theirs = (np.array([child(seed) for seed in range(SAMPLES)]) != parent for child in (ours, theirs))
    share = (ours.mean(0) + theirs.mean(0)) / 2
    assert np.all(np.abs(ours.mean(0) - theirs.mean(0)) <= 5 * np.sqrt(2 * share * (1 - share) / SAMPLES))
    changes = [sample.sum(1) for sample in (ours, theirs)]
    assert changes[0].mean() == pytest.approx(changes[1].mean(), abs=5 * np.std(changes) * np.sqrt(2 / SAMPLES))
    assert changes[0].std() == pytest.approx(changes[1].std(), rel=0.25, abs=0.1)


@settings(max_examples=15)
@given(families(), st.sampled_from([0, 0.2, 0.7, 1]), st.sampled_from([0.1, 0.5, 1]))
def test_dichotomous_children_are_distributed_as_the_reference_s(family, cr1, cr2):
    parent, *mates = family
    assert_same_distribution(
        lambda seed: core.dichotomous_child(parent, mates, cr1, cr2, seed),
        lambda seed: reference.dichotomous_child(parent, mates, cr1, cr2, Random(seed)),
        parent,
    )


@settings(max_examples=10)
@given(families())
def test_nsga2_children_are_distributed_as_the_reference_s(family):
    parent, mate, _ = family
    assert_same_distribution(
        lambda seed: core.nsga2_child(parent, mate, seed),
        lambda seed: reference.nsga2_child(parent, mate, Random(seed)),
        parent,
    )
