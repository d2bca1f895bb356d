import re
from datetime import datetime, timedelta

import polars as pl
import pytest

from procmine import BayesianNetwork, EventLog, OutcomePredictor, PetriNet, check, read_log, read_model, report
from procmine.reporting.wording import percent
from tests.models.nets import HOSTILE_NAMES

from .conftest import QUICK

expect = pytest.importorskip("playwright.sync_api").expect


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path()


def drawn(page, state):
    page.wait_for_selector(f'#process[data-drawn="{state}"]')


def chance(page, activity):
    return page.locator(".chances li").filter(has=page.get_by_text(activity, exact=True))


def test_a_chosen_model_is_the_one_that_is_scored_drawn_checked_and_downloaded(visit, loan_report, loans, front):
    page = visit(loan_report)
    assert read_model(downloaded(page, "Download PNML")).petri_net == front.best().petri_net
    page.locator('.point[data-choose="0"]').click()
    drawn(page, "0 bpmn")
    model = read_model(downloaded(page, "Download PNML"))
    result = check(loans, model)
    assert model.arcs < front.best().arcs
    assert check(loans, read_model(downloaded(page, "Download BPMN"))).fitness == result.fitness
    figures = page.locator(".scores:not([hidden]) .figure").all_inner_texts()
    assert figures == [percent(result.fitness), percent(result.precision), str(model.arcs)]
    assert set(page.locator("#model .box title").all_text_contents()) == set(model.activities)
    worst, row = result.deviations.row(0, named=True), page.locator("#deviations .card:visible tbody tr").first
    assert all(text in row.inner_text() for text in (worst["activity"], str(worst["cases"]), worst["examples"][0]))

    page.get_by_role("button", name="Petri net").click()
    drawn(page, "0 petri")
    assert page.locator("#model .edge").count() == model.arcs


def test_the_keyboard_chooses_zooms_pans_and_marks(visit, loan_report):
    page = visit(loan_report)
    page.get_by_role("slider").press("Home")
    page.keyboard.press("ArrowRight")
    drawn(page, "1 bpmn")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    drawn(page, "1 petri")
    stage, picture = page.locator("#model .stage"), page.locator("#model .stage > svg")
    for key in "++++":
        stage.press(key)
    assert picture.bounding_box()["width"] > stage.bounding_box()["width"]
    before = stage.evaluate("stage => stage.scrollLeft")
    stage.press("ArrowRight")
    expect(stage).not_to_have_js_property("scrollLeft", before)
    stage.press("0")
    assert picture.bounding_box()["width"] <= stage.bounding_box()["width"]
    chance(page, "Send offer").get_by_role("button", name="No").press("Space")
    expect(page.get_by_role("status")).to_contain_text("“Send offer” does not happen")


def test_the_mouse_zooms_and_drags(visit, loan_report):
    page = visit(loan_report)
    for _ in range(4):
        page.locator("#map").get_by_role("button", name="Zoom in").click()
    stage = page.locator("#map .stage")
    stage.hover(position={"x": 300, "y": 200})
    before, box = stage.evaluate("stage => stage.scrollTop"), stage.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + 300, box["y"] + 150, steps=5)
    page.mouse.up()
    assert stage.evaluate("stage => stage.scrollTop") == pytest.approx(before + 50, abs=2)


def test_marks_give_the_answers_of_the_network(visit, loan_report, loans):
    page, network = visit(loan_report), BayesianNetwork.fit(loans)
    value = chance(page, "Pay out loan").locator(".value")
    at_first = value.inner_text()
    chance(page, "Review by manager").get_by_role("button", name="Yes").click()
    chance(page, "Reject application").get_by_role("button", name="No").click()
    answer = network.probability("Pay out loan", given={"Review by manager": True, "Reject application": False})
    expect(value).to_have_text(f"{answer:.0%}")
    expect(page.locator("#network .node", has_text="Pay out loan")).to_contain_text(f"{answer:.0%}")
    cases = len(loans.filter(containing="Review by manager", not_containing="Reject application"))
    expect(page.get_by_role("status")).to_contain_text(f"({cases} cases in the log)")
    page.get_by_role("button", name="Clear").click()
    expect(value).to_have_text(at_first)

    page.locator("#network .node", has_text="Reject application").click()
    expect(value).to_have_text("<1%")
    expect(chance(page, "Pay out loan").get_by_role("button", name="Yes")).to_be_disabled()


def test_running_cases_are_ranked_from_either_end(visit, loan_report, loans):
    page = visit(loan_report)
    cases = OutcomePredictor.fit(loans, "Pay out loan").predict(loans).filter(~pl.col("decided"))
    chances = dict(cases["case", "probability"].rows())
    first = page.locator("#outcome table:visible .case").first
    assert chances[first.inner_text()] == min(chances.values())
    page.get_by_role("button", name="Most likely").click()
    assert chances[first.inner_text()] == max(chances.values())
    assert dict(pl.read_csv(downloaded(page, "Download all"))["case", "probability"].rows()) == pytest.approx(chances)


def test_a_phone_needs_no_sideways_scrolling_and_a_preview_no_script(visit, loan_report):
    for script in (True, False):
        page = visit(loan_report, width=360, java_script_enabled=script)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.locator("#model .box").count() > 5


def test_names_ids_and_values_stay_text(visit, tmp_path):
    script, image, *others = HOSTILE_NAMES
    rows = []
    for number in range(300):
        ending = [] if number > 290 else [script if number % 3 else image]
        for step, activity in enumerate([*others[number % 2 :], *ending]):
            time = datetime(2025, 1, 1) + timedelta(days=number, hours=step)
            rows.append((f"{image}{script}{number}", activity, time, script if number % 3 else image))
    log = read_log(pl.DataFrame(rows, ["case", "activity", "timestamp", "case:<b>kind"], orient="row"))
    predictor = OutcomePredictor.fit(log, script, attributes=log.cases.columns[1:])
    options = {"front": QUICK.fit(log), "model": PetriNet([(image, "p", "q")]), "outcome": predictor, "title": script}
    page = visit(report(log, tmp_path / "hostile.html", **options))
    page.get_by_role("slider").press("ArrowLeft")
    chance(page, image).get_by_role("button", name="Yes").click()
    expect(page.get_by_role("status")).to_contain_text(image)
    expect(page.locator("#outcome table:visible")).to_contain_text(f"<b>kind: {image}")
    expect(page.locator("#outcome .case").first).to_contain_text(image + script)
    expect(page.locator("#model .box title").filter(has_text=re.compile(f"^{script}$")).first).to_be_attached()
    assert (page.title(), page.locator("img").count(), page.locator("script:not([type])").count()) == (script, 0, 1)


def test_a_log_of_one_activity_has_nothing_to_choose(visit, tmp_path):
    page = visit(report(EventLog.from_variants({("only",): 3}), tmp_path / "one.html"))
    assert page.locator("nav a").all_inner_texts() == ["Overview", "Process", "Deviations"]
    assert page.get_by_role("slider").count() == 0
    assert read_model(downloaded(page, "Download BPMN")).activities == ("only",)


def test_a_model_that_bpmn_cannot_express_is_shown_as_a_net(visit, tmp_path):
    weighted = PetriNet([("a", "p", {"q": 2}), ("b", {"q": 2}, "r")])
    page = visit(report(EventLog.from_variants({("a", "b"): 3}), tmp_path / "weighted.html", model=weighted))
    expect(page.get_by_role("button", name="Petri net")).to_have_attribute("aria-pressed", "true")
    expect(page.get_by_role("button", name="Download BPMN")).to_be_disabled()
    expect(page.locator("#model")).to_contain_text("2 tokens")
