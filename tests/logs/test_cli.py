import json

import pytest

from procmine import example_log, read_log
from tests.logs.helpers import counts


def test_info_tells_how_the_log_was_read(cli, tmp_path):
    (tmp_path / "log.csv").write_text("Title\nCase;Step;When\n1;a\x1b[2J;13.01.2024\n1;b;14.01.2024\n;c;14.01.2024\n")
    done = cli("info", tmp_path / "log.csv", "--skip-bad-rows")
    for fact in (
        "separator: ';'",
        "header row: 2",
        "dates: day-first",
        "timestamp: When",
        "rows with no case: 1",
        "1.0 d",
    ):
        assert fact in done.stdout
    assert "\x1b" not in done.stdout
    result = json.loads(cli("info", tmp_path / "log.csv", "--skip-bad-rows", "--json").stdout)
    assert (result["cases"], result["events"], result["median_duration_seconds"]) == (1, 2, 86_400)
    assert result["account"]["left_out"] == {"rows with no case": 1}


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        (
            ["--keep-activity", "Send offer", "--keep-activity", "Pay out loan"],
            {"activities": ["Send offer", "Pay out loan"]},
        ),
        (
            ["--drop-activity", "Check credit", "--top-variants", 3],
            {"without_activities": "Check credit", "top_variants": 3},
        ),
        (["--only", "running"], {"running": True}),
        (["--finished-by", "Pay out loan"], {"finished": "Pay out loan"}),
        (["--follows", "Verify income", "Check credit"], {"follows": ("Verify income", "Check credit")}),
        (["--since", "2025-03-01", "--window", "ended"], {"since": "2025-03-01", "window": "ended"}),
        (["--min-duration", "2w", "--coverage", 0.5], {"min_duration": "2w", "coverage": 0.5}),
        (
            ["--attribute", "amount>=20000", "--attribute", "channel=branch"],
            {"attributes": {"amount": ">=20000", "channel": "branch"}},
        ),
    ],
)
def test_filters_are_those_of_python(cli, tmp_path, arguments, options):
    done = cli("convert", "example", "--out", tmp_path / "log.parquet", *arguments)
    assert counts(read_log(tmp_path / "log.parquet")) == counts(example_log().filter(**options))
    assert done.stderr.startswith("Filter: ")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.xes"], "cannot read absent.xes"),
        (["cut.xes"], "cut off"),
        (["empty.csv"], "empty"),
        (["empty.csv", "--case", "order"], "no column 'order'"),
        (["example", "--lifecycle", "start"], "--lifecycle"),
        (["example", "--coverage", 2], "coverage"),
        (["example", "--attribute", "amount"], "NAME=VALUE"),
        (["example", "--ends-with", "Send offer", "--containing", "Pay out loan"], "no case is left"),
        (["empty.csv", "--out", "empty.csv"], "would overwrite"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_no_file(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cut.xes").write_text("<log><trace></trace>")
    (tmp_path / "empty.csv").write_text("case,activity\n")
    done = cli("convert", "--out", "out.xes", *arguments)
    assert (done.returncode > 0, done.stdout, done.stderr.count("\n")) == (True, "", 1)
    assert message in done.stderr
    assert len(list(tmp_path.iterdir())) == 2
