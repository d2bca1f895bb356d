"""Every result shows in a notebook as a table or a picture, in which names stay text."""

import pytest
from lxml import html

from procmine import BayesianNetwork, EventLog, MarkovChain, check, example_log

from .conftest import QUICK

NAME = "<img src=x onerror=alert(1)>"
LOG = EventLog.from_variants({(NAME, "b"): 50, (NAME, "c", "b"): 40, ("b",): 1})


@pytest.mark.parametrize(
    ("make", "tag"),
    [
        (lambda: LOG, "table"),
        (lambda: QUICK.fit(LOG).best(), "svg"),
        (lambda: QUICK.fit(LOG).best().petri_net, "svg"),
        (lambda: QUICK.fit(LOG).best().matrix, "svg"),
        (lambda: check(LOG, QUICK.fit(LOG.filter(top_variants=1)).best()), "table"),
        (lambda: BayesianNetwork.fit(LOG), "svg"),
        (lambda: MarkovChain.fit(LOG), "svg"),
    ],
    ids=["log", "model", "net", "matrix", "conformance", "network", "chain"],
)
def test_a_result_shows_its_names_as_text(make, tag):
    view = html.fromstring(make()._repr_html_())
    assert view.xpath(f"//{tag}")
    assert NAME in view.text_content()
    assert not view.xpath("//img")


def test_a_log_shows_its_first_events():
    assert "L00001" in example_log(5)._repr_html_()


def test_a_front_shows_its_chart_and_shortlist(front):
    view = html.fromstring(front._repr_html_())
    assert view.xpath("//table")
    assert view.xpath("//img | //svg")
