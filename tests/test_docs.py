"""The examples of the manual run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from procmine import InductiveMiner, example_log

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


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
    model = InductiveMiner(noise=0.2).fit(log)
    for name in ("loans.bpmn", "loans.pnml"):
        model.save(folder / name)
    return folder


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, given_files, tmp_path, monkeypatch, cli):
    shutil.copytree(given_files, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for language, code in re.findall(
        r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    ):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        for arguments in re.findall(r"^(?:\$ )?procmine (.*)", code.replace("\\\n", ""), re.MULTILINE):
            done = cli(*shlex.split(arguments, comments=True))
            assert done.returncode == 0, done.stderr
