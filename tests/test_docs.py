"""The examples of the manual run, and its links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from procmine import InductiveMiner, example_log

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The first three build the project, as CI does, and the last has a test of its own.
NOT_RUN_HERE = ["pip install .", "make demo", "make test", "python -m benches.papers LOGS OUT"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.fixture(scope="module")
def given_files(tmp_path_factory):
    """What a page may assume that its reader has."""
    folder, log = tmp_path_factory.mktemp("docs"), example_log()
    log.save(folder / "loans.csv")
    InductiveMiner(noise=0.2).fit(log).save(folder / "loans.bpmn")
    return folder


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, given_files, tmp_path, monkeypatch, cli):
    shutil.copytree(given_files, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    names, text = {"__name__": "__main__"}, page.read_text(encoding="utf-8")
    blocks = re.findall(r"^```(python|sh|console|text)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    assert 2 * len(blocks) == text.count("```"), "a block is indented, or in a language that is not run"
    for language, code in blocks:
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        elif language != "text":
            for line in code.replace("\\\n", "").splitlines():
                words = shlex.split(line.removeprefix("$ "), comments=True)
                if " ".join(words) not in NOT_RUN_HERE:
                    assert words[0] == "procmine", f"nothing runs {line!r}"
                    done = cli(*words[1:])
                    assert done.returncode == 0, done.stderr


def test_the_papers_experiments_run(data, tmp_path):
    subprocess.run([sys.executable, "-m", "benches.papers", data / "logs", tmp_path], cwd=ROOT, check=True)
    for paper in ("modprom", "bayesian"):
        assert {file.suffix for file in (tmp_path / paper).iterdir()} >= {".csv", ".svg"}
