import itertools
import json
import sys
from types import SimpleNamespace

import polars as pl
import pytest

from procmine import (
    EventLog,
    FileError,
    InductiveMiner,
    MoDProM,
    OptionError,
    PetriNet,
    RivalError,
    RivalMiner,
    check,
    compare,
    example_log,
    read_model,
)

STRAIGHT = PetriNet([(step, str(at), str(at + 1)) for at, step in enumerate("ABCDFG")])
DEADLOCKS = PetriNet([("A", "i", "p"), ("G", "p", "o"), ("B", "p", "q"), ("C", ["p", "q"], "o")])
NEVER_ENDS = PetriNet([("A", "i", "p"), ("B", "i", "q"), ("G", ["p", "q"], "o")])
QUICK = MoDProM(population=5, iterations=1)


def rows(comparison):
    return {row["name"]: row for row in comparison.to_polars().to_dicts()}


@pytest.fixture
def fake_pm4py(tmp_path, monkeypatch):
    """Puts a package called pm4py, whose import runs the given code, before any real one."""

    def install(code):
        (tmp_path / "pm4py.py").write_text(code)
        monkeypatch.syspath_prepend(tmp_path)

    return install


def test_every_kind_of_entry_is_scored_by_check_and_ranked_by_the_weighted_sum(etm, tmp_path):
    STRAIGHT.save(tmp_path / "straight.pnml")
    front = QUICK.fit(etm)
    entries = {"net": STRAIGHT, "file": tmp_path / "straight.pnml", "front": front, "miner": InductiveMiner(0.5)}
    comparison = compare(etm, entries, miners=["inductive"])
    table = rows(comparison)
    for name, model in comparison.models.items():
        result, row = check(etm, model), table[name]
        measures = (result.fitness, result.precision, result.generalization, result.simplicity)
        assert (row["fitness"], row["precision"], row["generalization"], row["simplicity"]) == measures
        assert row["weighted_sum"] == pytest.approx((9 * result.fitness + sum(measures)) / 13)
        assert row["rank"] == 1 + sum(other["weighted_sum"] > row["weighted_sum"] + 1e-9 for other in table.values())
        assert (row["arcs"], row["sound"], row["note"]) == (model.arcs, True, None)
    assert table["net"]["rank"] == table["file"]["rank"] == 4
    assert comparison.models["front"] is front.best()
    assert [name for name, row in table.items() if row["seconds"] is not None] in (
        ["miner", "inductive"],
        ["inductive", "miner"],
    )


def test_by_default_four_of_our_miners_run(etm):
    assert set(rows(compare(etm))) == {"modprom", "inductive", "heuristics", "genetic"}


def test_an_unsound_net_is_a_row_that_says_so(etm):
    comparison = compare(etm, {"<b>stuck": DEADLOCKS, "endless": NEVER_ENDS, "_front": QUICK})
    table = rows(comparison)
    assert list(table) == ["_front", "<b>stuck", "endless"]
    assert (table["<b>stuck"]["sound"], table["<b>stuck"]["fitness"]) == (False, check(etm, DEADLOCKS).fitness)
    assert table["<b>stuck"]["note"].startswith("not sound: ")
    assert (table["endless"]["rank"], table["endless"]["fitness"]) == (None, None)
    assert "not scored: the model has no complete run" in table["endless"]["note"]
    (legend,) = comparison.plot().legends
    labels = [f"_front: {table['_front']['arcs']} arcs", "<b>stuck: 9 arcs, unsound"]
    assert [text.get_text() for text in legend.get_texts()] == labels
    assert "<b>" not in comparison._repr_html_()


def test_a_front_from_another_log_is_drawn_with_its_scores_on_this_one(etm):
    front = QUICK.fit(etm.filter(top_variants=2))
    drawn = compare(etm, {"front": front}).plot().axes[0].collections[0].get_offsets()
    assert sorted(map(tuple, drawn)) == sorted(front.score(etm)["fitness", "precision"].rows())


@pytest.mark.parametrize(
    ("code", "time_limit", "note"),
    [
        ("raise MemoryError('no\\nroom')", 60, "alpha failed: MemoryError: no room"),
        ("import os; os._exit(3)", 60, "alpha crashed with exit status 3"),
        ("import time; time.sleep(60)", 0.3, "alpha timed out after 0.3 s"),
    ],
)
def test_a_rival_in_trouble_is_a_row_that_says_so(etm, fake_pm4py, code, time_limit, note):
    fake_pm4py(code)
    table = rows(compare(etm, {"rival": RivalMiner("alpha", time_limit)}, miners=["inductive"]))
    assert (table["rival"]["note"], table["rival"]["rank"]) == (f"not mined: {note}", None)
    assert table["inductive"]["fitness"] == 1


def test_a_missing_rival_and_an_endless_miner_are_rows_that_say_so(etm, monkeypatch):
    monkeypatch.setitem(sys.modules, "r4pm", None)
    endless = SimpleNamespace(fit=lambda log, progress: any(progress(0, 0) for _ in itertools.count()))
    ours = MoDProM(objectives="paper", iterations=10**9, patience=10**9, time_limit=0.3)
    table = rows(compare(etm, {"slow": endless, "ours": ours}, miners=["alpha+++"], time_limit=0.1))
    assert table["slow"]["note"] == "not mined: timed out after 0.1 s"
    assert table["ours"]["arcs"]
    assert "r4pm is not installed" in table["alpha+++"]["note"]
    with pytest.raises(RivalError, match="pip install r4pm"):
        RivalMiner("alpha+++").fit(etm)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"miners": ["alpha++"]}, OptionError, r"they offer alpha, alpha\+ and alpha\+\+\+"),
        ({"miners": "fuzzy"}, OptionError, "no miner called 'fuzzy'; choose from modprom"),
        ({"models": ["inductive"]}, OptionError, r"write miners=\["),
        ({"models": {}}, OptionError, "nothing to compare"),
        ({"models": {"x": MoDProM}}, OptionError, "'x' must be a model"),
        ({"models": {"ilp": STRAIGHT}, "miners": ["ilp"]}, OptionError, "both a model and a miner"),
        ({"models": {"x": "absent.pnml"}}, FileError, "absent.pnml"),
        ({"time_limit": 0}, OptionError, "more than 0 seconds"),
    ],
)
def test_a_mistake_is_refused_before_any_work(etm, options, error, message):
    with pytest.raises(error, match=message):
        compare(etm, **options)


def test_the_command(cli, loans, tmp_path):
    QUICK.fit(loans).shortlist().save(tmp_path / "front.json")
    NEVER_ENDS.save(tmp_path / "endless.pnml")
    arguments = [
        "compare",
        "example",
        tmp_path / "endless.pnml",
        "--miner",
        "heuristics",
        "--front",
        tmp_path / "front.json",
    ]
    done = cli(*arguments, "--out", tmp_path / "out")
    assert (done.returncode, done.stderr) == (0, "")
    assert "endless.pnml: not sound" in done.stdout
    assert {file.name for file in (tmp_path / "out").iterdir()} == {
        "comparison.csv",
        "comparison.svg",
        "heuristics.pnml",
    }
    printed = pl.DataFrame(json.loads(cli(*arguments, "--json").stdout)["models"])
    assert printed["name", "fitness"].equals(pl.read_csv(tmp_path / "out" / "comparison.csv")["name", "fitness"])
    assert (
        printed.filter(name="heuristics")["fitness"][0]
        == check(loans, read_model(tmp_path / "out" / "heuristics.pnml")).fitness
    )


def test_the_command_does_not_write_a_mined_model_over_one_that_it_was_given(cli, tmp_path):
    STRAIGHT.save(given := tmp_path / "inductive.pnml")
    QUICK.fit(example_log(50)).save(front := tmp_path / "front.json")
    done = cli("compare", "example", given, "--front", front, "--miner", "inductive", "--out", tmp_path)
    assert ("would overwrite the input" in done.stderr, read_model(given).petri_net) == (True, STRAIGHT)


def test_a_model_with_other_spellings_gets_a_note():
    log, net = EventLog.from_variants({("Pay",): 1}), PetriNet([("pay", "p", "q")])
    assert compare(log, {"drawn": net}).to_polars()["note"][0] == "it seems to spell 'pay' differently from the log"
