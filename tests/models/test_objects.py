import pickle

import pytest

from procmine import (
    CausalMatrix,
    FileError,
    ModelError,
    OptionError,
    PaperScores,
    PetriNet,
    ProcessModel,
    ProcmineError,
    read_model,
)

from .nets import LOAN

MATRIX = CausalMatrix("abc", [("b", "c"), ("a", "b"), ("a", "b")], starts="a", ends="c")


def test_a_net_infers_its_markings_and_counts_its_arcs():
    assert (LOAN.initial_marking, LOAN.final_marking, LOAN.arcs) == ({"start": 1}, {"end": 1}, 17)
    assert LOAN.activities == ("appeal", "check credit", "check income", "decide", "pay", "register")
    assert PetriNet(LOAN.transitions) == LOAN


def test_a_place_named_twice_is_a_weight():
    assert PetriNet([("a", ["p", "p"], {"q": 3})]).transitions[0][:3] == ("a", {"p": 2}, {"q": 3})


@pytest.mark.parametrize(
    ("transitions", "message"),
    [
        ([], "at least one transition"),
        ([(1, "p", "q")], "text or None"),
        ([("a", 1, "q")], "named by text"),
        ([("a", {"p": -1}, "q")], "whole number of tokens"),
        ([("a", "p", "q"), ("b", "r", "q")], "several places have no incoming arcs .*initial_marking="),
    ],
)
def test_a_malformed_net_is_refused(transitions, message):
    with pytest.raises(ModelError, match=message):
        PetriNet(transitions)


def test_a_matrix_keeps_each_arc_once_in_order():
    assert MATRIX.arcs == (("a", "b"), ("b", "c"))
    assert MATRIX.to_numpy().tolist() == [[False, True, False], [False, False, True], [False] * 3]
    with pytest.raises(ModelError, match="'z'"):
        CausalMatrix("ab", [("a", "z")])


@pytest.mark.parametrize(("fitness", "precision", "expected"), [(1, 0.25, 0.4), (0, 0, 0), (1, None, None)])
def test_f_score(fitness, precision, expected):
    assert ProcessModel(LOAN, fitness, precision).f_score == expected


def test_a_model_pickles():
    model = ProcessModel(LOAN, 1.0, 0.5, MATRIX, PaperScores(1, 0.5, 1, 1))
    copy = pickle.loads(pickle.dumps(model))
    assert (copy, hash(copy)) == (model, hash(model))


def test_a_failed_save_loses_nothing(tmp_path):
    path = tmp_path / "model.bpmn"
    path.write_text("kept")
    with pytest.raises(ModelError, match="BPMN cannot express"):
        PetriNet([("a", "p", {"q": 2}), ("b", {"q": 2}, "r")]).save(path)
    with pytest.raises(OptionError, match=r"'\.jpg' is not a format"):
        LOAN.save(tmp_path / "model.jpg")
    with pytest.raises(FileError, match="cannot write"):
        LOAN.save(tmp_path / "absent" / "model.svg")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["kept"]


def test_a_model_is_made_from_a_net_only():
    with pytest.raises(ModelError, match="load a file with read_model"):
        ProcessModel("model.pnml")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: LOAN.save(3), "path of a file"),
        (lambda: LOAN.save("a\0.svg"), "path of a file"),
        (lambda: read_model(None), "path of a file"),
        (lambda: read_model("~nobody-has-this-name.bpmn"), "cannot read ~nobody"),
        (lambda: read_model("model.bpmn", process=3), "process must be"),
        (lambda: LOAN.render(3), "not a format"),
        (lambda: LOAN.render(notes=["pay"]), "notes must be a dict"),
        (lambda: MATRIX.render(notes=["a"]), "notes must be a dict"),
        (lambda: PetriNet(3), "a transition is"),
        (lambda: ProcessModel(LOAN, "high"), "must be numbers"),
        (lambda: CausalMatrix("ab", ["a"]), "pairs of names"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_named(call, message):
    with pytest.raises(ProcmineError, match=message):
        call()
