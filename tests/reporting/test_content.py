import json
import random
from datetime import datetime, timedelta

import polars as pl
import pytest
from lxml import html

from procmine import EventLog, FileError, OptionError, PetriNet, check, example_log, read_log, report
from procmine.discovery.record import Member

from .conftest import QUICK

FINALS = ["Pay out loan", "Reject application", "Cancel application"]


def text(page, path):
    return " ".join(" ".join(element.text_content() for element in page.xpath(path)).split())


def sections(page):
    return page.xpath("//section/@id")


def timed(*cases):
    """A log of cases that are given as (activity, hour) pairs."""
    start = datetime(2025, 3, 1)
    rows = [(f"c{n}", name, start + timedelta(hours=hour)) for n, case in enumerate(cases) for name, hour in case]
    return read_log(pl.DataFrame(rows, ["case", "activity", "timestamp"], orient="row"))


@pytest.fixture
def page_of(tmp_path):
    def page(log, front=None, **options):
        return html.parse(report(log, tmp_path / "report.html", front=front or QUICK.fit(log), **options))

    return page


def test_the_answers_come_first(page_of):
    log = timed(*[[("a", 0), ("b", 1), ("c", 4)]] * 3, [("a", 0), ("c", 4)])
    page = page_of(log, model=PetriNet([("a", "p", "q"), ("b", "q", "r"), ("c", "r", "s")]))
    answers = text(page, "//*[@class='answers']")
    assert "25% of cases depart from your model at least once. Most often, b is skipped after a." in answers
    assert "56% of waiting lies between b and c, which takes 3 hours on average." in answers
    assert text(page, "//*[@id='delays']//tbody/tr[1]") == "#1 b → c 3 3 hours 3 hours 9 hours 56%"
    assert text(page, "//*[@id='deviations']/div[not(@hidden)]//tbody").endswith("25% c3")


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        (EventLog.from_variants({("a", "b"): 3, ("a",): 1, (): 1}), ["likelihood"]),
        (read_log(pl.DataFrame({"case": ["1", "1", "2"], "activity": ["a", "b", "a"]})), ["likelihood"]),
        (timed([("a", 0)]), []),
        (timed([("a", 0), ("b", 0)]), []),
        (timed([("a", 0), ("a", 1)]), ["delays"]),
    ],
    ids=["variants only", "no times", "one event", "no waits", "one activity"],
)
def test_what_does_not_apply_is_left_out(page_of, log, expected):
    assert sections(page_of(log)) == ["overview", "process", "deviations", *expected]


def test_a_wide_log_keeps_its_lists_and_pictures_short(page_of):
    dice = random.Random(0)
    cases = [[(f"step {n}", n) for n in sorted(dice.sample(range(80), 6))] for _ in range(60)]
    log = timed(*cases)
    front = QUICK.fit(log)
    sizes = [model.arcs for model in front]
    first, last = sorted([sizes.index(min(sizes)), sizes.index(max(sizes))])
    assert max(sizes) > 300
    page = page_of(log, front=front[first : last + 1 : last - first])
    assert max(map(int, page.xpath("//*[@class='scores']/div[3]//*[@class='figure']/text()"))) <= 300
    assert len(page.xpath("//*[@id='map']//*[@class='node box']")) <= 20
    assert len(page.xpath("//*[@class='chances']/li")) == 24


def test_a_model_that_allows_almost_anything_is_not_offered(page_of):
    log = EventLog.from_variants({("a", "b", "c"): 300, ("a", "b"): 99, tuple("defghijklmnopqrstuvwxyz"): 1})
    flower = PetriNet([(None, "s", "p"), *((name, "p", "p") for name in log.activities), (None, "p", "e")])
    line = PetriNet([("a", "s", "p"), ("b", "p", "q"), ("c", "q", "e")])
    scored = [check(log, net).model for net in (flower, line)]
    members = [Member(number, m.petri_net._net, m.fitness, m.precision) for number, m in enumerate(scored)]
    front = QUICK.fit(log)._part(members)
    assert (front[0].fitness, front.best().petri_net) == (1, line)
    page = page_of(log, front=front)
    assert page.xpath("//*[@class='scores']/div[3]//*[@class='figure']/text()") == [str(line.arcs)]
    assert "explains 95% of it is too large or too vague" in text(page, "//*[@id='process']/p")


def test_running_cases_can_be_left_to_the_ranking(page_of, loans, front):
    page = page_of(loans, front=front, outcome="Pay out loan", running_until=FINALS)
    finished = len(loans.filter(finished=FINALS))
    assert text(page, "//header/p").startswith(f"{finished} finished cases")
    assert f"Another {len(loans) - finished} are still running" in text(page, "//header/p")
    assert page.xpath("//*[@id='outcome']//td[@class='case']")


def test_a_finished_case_is_not_ranked_even_if_nothing_decided_it(page_of, loans, front):
    page = page_of(loans, front=front, outcome="Pay out loan", decided_by="Reject application", running_until=FINALS)
    ranked = set(page.xpath("//*[@id='outcome']//td[@class='case']/b/text()"))
    assert ranked
    assert ranked <= set(loans.filter(running=FINALS).cases["case"])


def test_the_same_log_gives_the_same_bytes(loans, front, loan_report, tmp_path):
    again = report(loans, tmp_path / "again.html", front=front, outcome="Pay out loan")
    assert again.read_bytes() == loan_report.read_bytes()


@pytest.mark.parametrize(
    ("name", "options", "error", "message"),
    [
        ("log.csv", {}, OptionError, "use one of .html"),
        ("absent/report.html", {}, FileError, "cannot write"),
        ("report.html", {"outcome": "Pay out"}, OptionError, "Pay out loan"),
        ("report.html", {"outcome": ["Pay out loan"]}, OptionError, "outcome must be"),
        ("report.html", {"attributes": "amount"}, OptionError, "outcome must be an activity"),
        ("report.html", {"front": []}, OptionError, "front must be"),
    ],
)
def test_a_mistake_is_refused_and_leaves_no_file(loans, tmp_path, name, options, error, message):
    with pytest.raises(error, match=message):
        report(loans, tmp_path / name, **options)
    assert not any(tmp_path.iterdir())


def test_the_command_names_the_file_but_not_its_folder(cli, front, tmp_path):
    example_log(400).events.write_csv(log := tmp_path / "loans.csv")
    front.save(saved := tmp_path / "front.json")
    front[0].save(model := tmp_path / "model.bpmn")
    out = tmp_path / "out.html"
    done = cli("report", log, "--front", saved, "--model", model, "--outcome", "Pay out loan", "--out", out, "--json")
    assert (done.returncode, json.loads(done.stdout)) == (0, {"file": str(out)})
    page = html.parse(out)
    assert text(page, "//h1") == "Process report: loans.csv"
    assert text(page, "//*[@id='deviations']/div[not(@hidden)]/h3") == "Your model"
    assert sections(page)[-1] == "outcome"
    assert str(tmp_path) not in out.read_text("utf-8")
    assert cli("report", log, "--use", "amount").stderr == "procmine: --decided-by and --use need --outcome\n"


def test_deviations_that_come_from_spelling_or_from_running_cases_are_called_so(page_of):
    log = EventLog.from_variants({("Open", "Pay"): 18, ("Open",): 2})
    page = page_of(log, model=PetriNet([("Open", "p", "q"), ("Pay", "q", "r")]))
    assert "Most of these cases stop early" in text(page, "//*[@class='answers']")
    assert "2 stop before the model's end" in text(page, "//*[@id='deviations']/div[not(@hidden)]")
    page = page_of(log, model=PetriNet([("open", "p", "q"), ("Pay", "q", "r")]))
    assert "It spells 1 name differently" in text(page, "//*[@class='answers']")
    assert "The model has “open”, and the log “Open”." in text(page, "//*[@id='deviations']/div[not(@hidden)]")


@pytest.mark.parametrize(("outcome", "first"), [("Cancel application", "most"), ("Assess risk", "least")])
def test_the_cases_that_head_for_a_rare_outcome_come_first(page_of, loans, front, outcome, first):
    page = page_of(loans, front=front[:1], outcome=outcome, decided_by=[outcome, *FINALS])
    assert page.xpath("//*[@data-end][@aria-pressed='true']/@data-end") == [first]
    assert page.xpath("//*[@data-ranking][not(@hidden)]/@data-ranking") == [first]
