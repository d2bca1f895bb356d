"""A model whose names are not quite the log's."""

import json

import pytest

from procmine import EventLog, OptionError, ProcessModel, check, similar_names
from tests.conformance.nets import sequence


def log_of(*names):
    return EventLog.from_variants({names: 1})


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("Create  Order ", "create_order"),
        ("Freigabe pruefen", "Freigabe prüfen"),
        ("Rechnung zahlen", "Rechnung bezahlen"),
        ("Approve order", "Order approved"),
        ("Level 2 review", "level-2 Review"),
        ("Send a letter", "Send letter"),
        ("Amount>500", "amount > 500"),
    ],
)
def test_another_spelling_is_found(ours, theirs):
    assert similar_names(log_of("Ship", theirs, "Archive"), sequence("Ship", ours, "Call")) == {ours: theirs}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (["Review level 1"], ["Review level 2"]),
        (["Review level I"], ["Review level II"]),
        (["A_ACCEPTED"], ["O_ACCEPTED"]),
        (["Amount < 500"], ["Amount > 500"]),
        (["Send offer"], ["Send invoice"]),
        (["Pay"], ["pay", "PAY"]),
        (["Pay", "pay"], ["pay"]),
        (["+"], ["-"]),
    ],
)
def test_what_is_in_doubt_is_not_paired(ours, theirs):
    assert similar_names(log_of(*theirs), sequence(*ours)) == {}


def test_renaming_swaps_at_once_and_can_make_a_step_silent():
    model = ProcessModel(sequence("a", "b", "c"), 0.5, 0.5).rename({"a": "b", "b": "a", "c": None})
    assert (model.fitness, check(log_of("b", "a"), model).fitness) == (None, 1)
    with pytest.raises(OptionError, match="no activity 'Shipp'; did you mean 'Ship'"):
        sequence("Ship").rename({"Shipp": "Send"})
    with pytest.raises(OptionError, match="must be a dict"):
        model.rename(["a"])


def test_the_commands_point_out_and_mend_the_names(cli, tmp_path):
    log, model = tmp_path / "log.csv", tmp_path / "model.bpmn"
    log.write_text("case,activity\n1,Create order\n1,Ship\n")
    sequence("Create Order", "Call", "Dispatch").save(model)
    printed = cli("check", log, model).stdout
    assert "'Create Order' like 'Create order'" in printed
    assert "The log does not have the model's 'Call', 'Dispatch'" in printed
    assert "--match-names" in cli("report", log, "--model", model, "--out", tmp_path / "report.html").stderr
    done = cli("check", log, model, "--match-names", "--rename", "Dispatch", "Ship", "--rename", "Call", "", "--json")
    assert (json.loads(done.stdout)["fitness"], json.loads(done.stdout)["notes"]) == (1, [])
    assert done.stderr == "Matched: 'Create Order' in the model is 'Create order' in the log\n"
    assert "the log comes first" in cli("check", model, log).stderr
