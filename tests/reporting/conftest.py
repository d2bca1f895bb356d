import shutil

import pytest

from procmine import MoDProM, example_log, report

QUICK = MoDProM(population=20, iterations=2)


@pytest.fixture(scope="package")
def loans():
    return example_log(400)


@pytest.fixture(scope="package")
def front(loans):
    return QUICK.fit(loans).shortlist(8)


@pytest.fixture(scope="package")
def loan_report(loans, front, tmp_path_factory):
    return report(loans, tmp_path_factory.mktemp("report") / "loans.html", front=front, outcome="Pay out loan")


@pytest.fixture(scope="module")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("the page is tested in Chromium, which is not on the PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a report. Afterwards there must have been no console message, dialog, or request for anything else."""
    trouble = []

    def open_page(path, width=1280, **options):
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        page.set_default_timeout(20_000)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, trouble.append)
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        page.goto(path.as_uri())
        if options.get("java_script_enabled", True):
            page.wait_for_selector("#process[data-drawn]")
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert trouble == []
