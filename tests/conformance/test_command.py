import json

import pytest

from procmine import PetriNet
from tests.conformance.nets import sequence


@pytest.fixture
def files(tmp_path):
    (tmp_path / "log.csv").write_text("case,activity\n1,a\n1,b\n1,c\n2,a\n2,c\n3,a\n=4,a\n=4,=x\n=4,b\n=4,c\n")
    sequence("a", "b", "c").save(tmp_path / "model.pnml")
    return tmp_path / "log.csv", tmp_path / "model.pnml"


def test_scores_deviations_and_one_case_are_printed(cli, files):
    done = cli("check", *files, "--show", "2")
    assert done.returncode == 0
    for text in (
        "Fitting cases     1",
        "The model is sound.",
        '2   50.0%  "b" was skipped after "a"',
        "- b  (skipped)",
    ):
        assert text in done.stdout


def test_json_with_running_cases_and_all_measures(cli, files):
    answer = json.loads(cli("check", *files, "--running-until", "c", "--all-measures", "--json", "--show", "3").stdout)
    assert answer["fitness"] == pytest.approx((2 + 4 / 5 + 6 / 7) / 4)
    assert (answer["running_cases"], answer["missing_tokens"], answer["sound"]) == (1, 2, True)
    assert [row["examples"] for row in answer["deviations"]] == [["=4"], ["2"]]
    assert answer["alignments"] == {"3": [{"kind": "matched", "activity": "a"}]}


def test_files_are_written_and_inert_in_a_spreadsheet(cli, files, tmp_path):
    out = tmp_path / "out"
    assert cli("check", *files, "--out", out).returncode == 0
    assert {path.name for path in out.iterdir()} == {"cases.csv", "variants.csv", "deviations.csv", "summary.json"}
    assert "\n'=4,false," in (out / "cases.csv").read_text()
    assert ",'=x," in (out / "deviations.csv").read_text()


def test_min_fitness_sets_the_exit_status(cli, files):
    assert cli("check", *files, "--min-fitness", "0.5").returncode == 0
    done = cli("check", *files, "--min-fitness", "0.99")
    assert (done.returncode, "is below 0.99" in done.stderr) == (3, True)


def test_a_mistake_is_one_line(cli, files):
    log, model = files
    for arguments, cause in [((log, "absent.pnml"), "absent.pnml"), ((log, model, "--show", "9"), "no case '9'")]:
        done = cli("check", *arguments)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
        assert cause in done.stderr


def test_a_measure_that_passes_the_budget_is_unknown_and_the_rest_is_printed(cli, files):
    log, model = files
    log.write_text("case,activity\n1,a\n")
    rows = [("a", "s", "e"), (None, "pump", ["pump", "p"]), ("b", ["pump", "p"], "trap")]
    PetriNet(rows, initial_marking=["s", "pump"], final_marking=["e", "pump"]).save(model)
    answer = json.loads(cli("check", log, model, "--json").stdout)
    assert (answer["fitness"], answer["precision"], answer["sound"]) == (1, None, False)
    assert answer["notes"][-1].startswith("Precision is unknown: silent transitions")


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("cases.csv", ["check", "model.pnml", "--out", "."]),
        ("front.csv", ["discover", "--iterations", 0, "--out", "."]),
        ("cases.csv", ["convert", "--out", "cases.csv"]),
        ("cases.csv", ["predict", "--outcome", "b", "--out", "cases.csv"]),
    ],
)
@pytest.mark.parametrize("pattern", [None, "*.csv"])
def test_no_command_writes_over_its_log(cli, files, monkeypatch, name, arguments, pattern):
    monkeypatch.chdir(files[0].parent)
    log = files[0].rename(files[0].with_name(name))
    content = log.read_bytes()
    done = cli(arguments[0], pattern or log, *arguments[1:])
    assert (done.returncode, log.read_bytes()) == (2, content)
    assert "would overwrite the input" in done.stderr
    assert {path.name for path in log.parent.iterdir()} == {name, "model.pnml"}


def test_a_minimum_that_is_no_number_does_not_pass_the_check(cli, files):
    assert "between 0 and 1" in cli("check", *files, "--min-fitness", "nan").stderr


def test_cases_that_stop_early_are_pointed_out_unless_some_are_running(cli, files):
    assert "Stopping before the model's end: 1 case." in cli("check", *files).stdout
    assert "Stopping" not in cli("check", *files, "--running-until", "c").stdout


def test_an_earlier_table_of_cases_is_set_aside_by_a_run_that_has_none(cli, files, tmp_path):
    for options in ([], ["--stream"]):
        cli("check", *files, "--out", tmp_path / "out", *options)
    assert list(tmp_path.rglob("cases.csv")) == [tmp_path / "out" / "earlier-1" / "cases.csv"]
