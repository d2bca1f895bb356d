import json
from itertools import combinations
from pathlib import Path

import polars as pl
import pytest

from procmine import EventLog, FileError, ModelError, MoDProM, OptionError, ParetoFront, PetriNet, read_front
from procmine.discovery.record import Iteration, Member, Search
from tests.reference import evolution

SAMPLES = Path(__file__).parent / "samples"


def made_up(*rows):
    """A front of (fitness, precision, activities in sequence). Every case has a, b and c, and few have z."""
    members = []
    for number, (fitness, precision, steps) in enumerate(rows):
        net = PetriNet([(step, str(at), str(at + 1)) for at, step in enumerate(steps)])
        members.append(Member(number, net._net, fitness, precision))
    cases = {"a": 100, "b": 100, "c": 100, "z": 4}
    return ParetoFront(
        members, Search("MoDProM", {"objectives": "replay"}, 100, cases, [Iteration(1, 1, 1, (1, 1, 1))])
    )


CHOICES = made_up(
    (1.0, 0.5, "abczzzzz"),
    (0.97, 0.9, "abczz"),
    (0.96, 0.9, "abc"),
    (0.96, 1.0, "ab"),
    (0.94, 1.0, "cba"),
    (0.5, 1.0, "a"),
)


def test_a_front_is_a_sequence_of_models_that_do_not_beat_each_other(front):
    table = front.to_polars()
    assert table.rows() == [
        (number, model.fitness, model.precision, model.f_score, model.arcs, len(model.activities))
        for number, model in enumerate(front)
    ]
    points = [(model.fitness, model.precision, -model.arcs) for model in front]
    assert points == evolution.front(points)
    assert front[-1] is front[len(front) - 1]
    assert front[2:4].to_polars()["model"].to_list() == [2, 3]
    assert front.index(front.best()) in front.shortlist().to_polars()["model"]
    with pytest.raises(IndexError):
        front[len(front)]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, 2),
        ({"tolerance": 0}, 1),
        ({"common": 0.04}, 1),
        ({"min_fitness": 0.99}, 0),
        ({"min_fitness": 0.9}, 4),
        ({"max_arcs": 4}, 3),
        ({"max_arcs": 2}, 5),
        ({"weights": {"fitness": 1}}, 0),
        ({"weights": {"fitness": 1, "precision": 1}}, 3),
        ({"weights": {"arcs": 1}, "min_fitness": 0.97}, 1),
    ],
)
def test_the_rule_for_the_best_model(options, expected):
    assert CHOICES.best(**options) is CHOICES[expected]


def test_a_large_net_gives_way_to_one_that_is_nearly_as_good():
    front = made_up((0.97, 1.0, "abc" * 60), (0.96, 0.9, "abc" * 9), (0.96, 0.5, "abc"))
    assert front.best() is front[1]
    assert front.best(max_arcs=1000) is front[::2].best() is front[0]


def test_a_tangle_gives_way_to_the_main_paths():
    front = made_up((1.0, 0.2, "abc" * 60), (0.99, 0.1, "abc"), (0.7, 0.9, "ab"))
    assert front.best() is front.best(max_arcs=10) is front[2]
    assert front.best(min_fitness=0.95) is front[0]
    assert front[1:].best() is front[2]
    assert made_up((0.99, 0.2, "abc"), (0.7, 0.9, "ab")).best().fitness == 0.99


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_fitness": 2}, "between 0 and 1"),
        ({"max_arcs": 1}, "the smallest has 2"),
        ({"min_fitness": 1, "max_arcs": 10}, "the smallest has 16"),
        ({"weights": {"beauty": 1}}, "keys fitness, precision"),
        ({"weights": {"fitness": -1}}, "not negative"),
    ],
)
def test_a_wish_that_cannot_be_met_says_what_can(options, message):
    with pytest.raises(OptionError, match=message):
        CHOICES.best(**options)


def test_a_shortlist_passes_over_near_copies():
    copies = [(0.96 + step / 1e4, 0.9 - step / 1e4, "abczz") for step in range(20)]
    front = made_up((1.0, 0.5, "abczzzzzzzzz"), *copies, (0.85, 1.0, "abc"), (0.82, 0.8, "a"))
    assert [model.fitness for model in front.shortlist(4)] == [1.0, front.best().fitness, 0.85, 0.82]
    assert len(front.shortlist(99)) == len(front)
    assert list(front.shortlist(1)) == [front.best()]


def test_a_shortlist_spans_the_front(front):
    shortlist = front.shortlist()
    assert shortlist[0].fitness == 1
    assert min(model.arcs for model in shortlist) < front.best().arcs
    for a, b in combinations(shortlist, 2):
        ratio = max(a.arcs, b.arcs) / min(a.arcs, b.arcs)
        assert abs(a.fitness - b.fitness) > 0.02 or abs(a.precision - b.precision) > 0.05 or ratio > 1.2


def test_scoring_on_the_mined_log_repeats_the_table(front, loans):
    from polars.testing import assert_frame_equal

    assert_frame_equal(front.score(loans), front.to_polars(), abs_tol=1e-12, rel_tol=0)


def test_scoring_on_another_log_counts_unknown_activities():
    scores = made_up((1, 1, "abc"), (1, 1, "a")).score(EventLog.from_variants({tuple("axc"): 1}))
    assert scores["fitness"].to_list() == pytest.approx([1 - 2 / 6, 1 - 2 / 4])


def test_the_history_ends_at_the_front(front):
    last = front.history.row(-1, named=True)
    assert last["fitness"] == max(model.fitness for model in front)
    assert last["arcs"] == min(model.arcs for model in front)
    assert front.history["evaluations"].is_sorted()


@pytest.mark.parametrize("which", ["front", "paper_front"])
def test_a_saved_front_comes_back_equal(request, tmp_path, which):
    front = request.getfixturevalue(which)
    front.save(tmp_path / "front.json")
    loaded = read_front(tmp_path / "front.json")
    assert loaded == front
    assert list(loaded) == list(front)
    assert loaded.best().render(".pnml") == front.best().render(".pnml")
    front.save(tmp_path / "front.csv")
    assert pl.read_csv(tmp_path / "front.csv").equals(front.to_polars())


@pytest.mark.parametrize("name", ["replay", "paper"])
def test_a_version_1_file_still_reads(etm, name):
    path = SAMPLES / f"{name}-front-1.json"
    front = read_front(path)
    assert front.settings["objectives"] == name
    assert front.score(etm)["precision"].to_list() == pytest.approx([model.precision for model in front])
    assert json.loads(front.render()) == json.loads(path.read_bytes())


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-30], "cut off"),
        (lambda text: "[]", "not a front"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "upgrade procmine"),
        (lambda text: text.replace('"precision"', '"other"'), "'precision' is missing"),
        (lambda text: text.replace('"net": "', '"net": "99'), "malformed transition"),
        (lambda text: text.replace('"fitness": 1.0', '"fitness": NaN'), "NaN is not a number"),
        (lambda text: text.replace('"fitness": 1.0', '"fitness": 1.5'), "not a number in range"),
        (lambda text: text.replace('"replay"', '"other"'), "objectives are unknown"),
        (lambda text: text.replace('"name": "A"', '"name": "Z"'), "out of order"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, damage, message):
    (tmp_path / "front.json").write_text(damage((SAMPLES / "replay-front-1.json").read_text()))
    with pytest.raises(ModelError, match=f"front.json: .*{message}"):
        read_front(tmp_path / "front.json")


def test_a_missing_file_and_an_unknown_suffix_are_named(front, tmp_path):
    with pytest.raises(FileError, match=r"absent\.json"):
        read_front(tmp_path / "absent.json")
    with pytest.raises(OptionError, match=r"\.json"):
        front.save(tmp_path / "front.txt")
    assert not list(tmp_path.iterdir())


def test_charts_and_the_notebook_view(front, paper_front, tmp_path):
    (axes, _) = front.plot(tmp_path / "front.svg").axes
    assert len(axes.collections[0].get_offsets()) == len(front)
    assert f"{front.index(front.best())} (best)" in (tmp_path / "front.svg").read_text()
    assert paper_front.plot().axes[0].get_ylabel() == "Generalization"
    assert list(front.plot_history().axes[0].lines[0].get_ydata()) == front.history["hypervolume"].to_list()
    assert all(part in front._repr_html_() for part in (f"{len(front)} models", "<table", "<img"))
    assert "0 models" in front[:0]._repr_html_()


def test_an_endless_time_limit_is_saved_as_none(etm):
    saved = MoDProM(iterations=0, time_limit=float("inf")).fit(etm).render()
    assert json.loads(saved)["settings"]["time_limit"] is None
