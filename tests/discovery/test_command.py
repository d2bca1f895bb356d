import gzip
import json

import pytest

from procmine import EventLog, check, read_front, read_log, read_model
from tests.discovery.logs import ETM

QUICK = ["--population", 10, "--iterations", 2]


@pytest.fixture
def path(tmp_path):
    traces = [trace for trace, cases in ETM.items() for _ in range(cases)]
    rows = [f"{case},{step},2024-01-01 10:0{at}:00" for case, t in enumerate(traces) for at, step in enumerate(t)]
    (tmp_path / "log.csv").write_text("\n".join(["case,activity,timestamp", *rows]))
    return tmp_path / "log.csv"


def test_the_written_models_have_the_printed_scores(cli, path, tmp_path):
    out = tmp_path / "new" / "out"
    result = json.loads(cli("discover", path, "--out", out, "--json", "--save-shortlist", *QUICK).stdout)
    assert {"front.json", "front.csv", "front.svg", "best.pnml", "best.svg"} <= {file.name for file in out.iterdir()}
    assert sorted(result["files"]) == sorted(map(str, out.iterdir()))
    assert len(read_front(out / "front.json")) == result["models"]
    for name, row in [("best", result["best"]), *((f"model-{row['model']}", row) for row in result["shortlist"])]:
        model = read_model(out / f"{name}.pnml")
        scores = check(read_log(path), model)
        expected = (row["fitness"], row["precision"], row["arcs"])
        assert (scores.fitness, scores.precision, model.arcs) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("arguments", "column"),
    [
        (QUICK, "precision"),
        (["--miner", "nsga2", "--objectives", "paper"], "completeness"),
        (["--miner", "inductive"], "arcs"),
    ],
)
def test_the_table_marks_one_best_model_and_stderr_stays_empty(cli, path, arguments, column):
    done = cli("discover", path, *arguments)
    assert (done.returncode, done.stderr) == (0, "")
    assert "from 100 cases with 7 activities" in done.stdout
    assert column in done.stdout
    assert sum(line.endswith(" best") for line in done.stdout.splitlines()) == 1


def assert_one_line(done, message, out):
    assert done.returncode != 0
    assert done.stdout == ""
    assert message in done.stderr
    assert len(done.stderr.splitlines()) == 1
    assert not out.exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--cr1", 7], "cr1 must be between 0 and 1"),
        (["--population", "many"], "--population"),
        (["--shortlist", 0], "--shortlist must be"),
        (["--noise", 0.2], "--noise is not an option of the modprom miner"),
        (["--miner", "inductive", "--max-arcs", 9], "gives one model"),
        (["--min-fitness", 1, "--max-arcs", 2, *QUICK], "the smallest has"),
        (["--activity", "step"], "step"),
    ],
)
def test_a_wrong_option_is_one_line(cli, path, tmp_path, arguments, message):
    assert_one_line(cli("discover", path, "--out", tmp_path / "out", *arguments), message, tmp_path / "out")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("absent.xes", None),
        ("cut.xes", b'<log><trace><event><string key="concept:name" value="a"/></event>'),
        ("cut.xes.gz", gzip.compress(b"<log>" + b"<trace/>" * 99 + b"</log>")[:-12]),
        ("empty.xes", b"<log></log>"),
        ("empty.csv", b"case,activity,timestamp\n"),
    ],
)
def test_an_unusable_log_is_one_line(cli, tmp_path, name, content):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    message = "no events" if name.startswith("empty") else name
    assert_one_line(cli("discover", tmp_path / name, "--out", tmp_path / "out"), message, tmp_path / "out")


def test_earlier_results_survive_a_failed_write(cli, path, tmp_path):
    (tmp_path / "out" / "best.svg").mkdir(parents=True)
    (tmp_path / "out" / "front.json").write_text("earlier")
    assert "it is a folder" in cli("discover", path, "--out", tmp_path / "out", *QUICK).stderr
    assert sorted(file.name for file in (tmp_path / "out").iterdir()) == ["best.svg", "front.json"]
    assert (tmp_path / "out" / "front.json").read_text() == "earlier"
    assert "is a file" in cli("discover", path, "--out", path / "out").stderr


def test_ctrl_c_while_writing_leaves_nothing(cli, path, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("pathlib.Path.write_bytes", interrupt)
    done = cli("discover", path, "--out", tmp_path / "new" / "out", *QUICK)
    assert (done.returncode, done.stderr.strip()) == (130, "procmine: interrupted")
    assert not (tmp_path / "new").exists()


def test_a_net_that_bpmn_cannot_express_is_still_written_and_drawn(cli, path, tmp_path, monkeypatch):
    skippable_pair = EventLog.from_variants({(): 50, tuple("ab"): 1, tuple("baba"): 1})
    monkeypatch.setattr("procmine.logs.read_log", lambda *_, **__: skippable_pair)
    done = cli("discover", path, "--miner", "heuristics", "--out", tmp_path / "out")
    assert done.returncode == 0
    assert "best.bpmn is not written: BPMN cannot express" in done.stderr
    assert {file.name for file in (tmp_path / "out").iterdir()} == {"best.pnml", "best.svg"}


def test_what_an_earlier_run_left_is_set_aside_and_nothing_else(cli, path, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "model-1000.bpmn").write_text("the user's")
    assert cli("discover", path, "--out", out, *QUICK).stderr == ""
    (out / "model-1000.bpmn").rename(out / "mine.bpmn")
    front = (out / "front.json").read_bytes()
    assert (
        "Moved front.csv, front.json, front.svg" in cli("discover", path, "--out", out, "--miner", "inductive").stderr
    )
    assert {file.name for file in out.iterdir()} == {"best.pnml", "best.bpmn", "best.svg", "earlier-1", "mine.bpmn"}
    assert (out / "earlier-1" / "front.json").read_bytes() == front
