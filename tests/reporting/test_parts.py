from collections import Counter
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from procmine import EventLog, check, simulate
from procmine._core.formats import Flowchart
from procmine.reporting import traffic, wording
from procmine.reporting.axes import Axis
from tests.models.nets import LOAN, nested_machines


def bpmn_picture(net, log):
    return traffic.bpmn_picture(Flowchart(net._net), check(log, net), len(log))


def choices(diagram):
    return sorted(edge.label for edge in diagram.edges if edge.label)


def test_arcs_carry_the_aligned_cases():
    steps = ("register", "check credit", "check income", "decide")
    log = EventLog.from_variants({(*steps, "pay"): 7, (*steps, "appeal", *steps[1:]): 2, steps[:3]: 1})
    for diagram in (bpmn_picture(LOAN, log), traffic.petri_picture(LOAN, check(log, LOAN), len(log))):
        assert choices(diagram) == ["2", "3", "7"]
        assert {node.note for node in diagram.nodes if node.label == "decide"} == {"12 times"}


@given(nested_machines())
def test_the_tasks_of_an_activity_add_up_to_its_events(net):
    log = simulate(net, 20)
    counts = Counter()
    for node in bpmn_picture(net, log).nodes:
        if node.shape == "box":
            counts[node.label] += int(node.note.split()[0].replace(",", ""))
    assert +counts == dict(log.activity_statistics()["activity", "events"].rows())


@pytest.mark.parametrize(
    ("share", "words"),
    [(0, "0%"), (1e-5, "<0.1%"), (0.014, "1.4%"), (0.5, "50%"), (0.996, "99.6%"), (0.9999, ">99.9%"), (1, "100%")],
)
def test_only_none_is_0_percent_and_only_all_is_100(share, words):
    assert wording.percent(share) == words


@pytest.mark.parametrize(
    ("seconds", "words"), [(0, "0 seconds"), (90, "1.5 minutes"), (3600, "1 hour"), (2_000_000, "23 days")]
)
def test_durations(seconds, words):
    assert wording.duration(timedelta(seconds=seconds)) == words


def test_a_list_never_hides_just_one_name():
    assert [wording.listed("abcd"[:n], 2) for n in (1, 3, 4)] == ["“a”", "“a”, “b” and “c”", "“a”, “b” and 2 more"]


@given(st.floats(0, 1))
def test_an_axis_covers_its_values_with_few_ticks(low):
    axis = Axis.covering(low, 1, 0.01)
    assert (axis.at(low) >= 0, axis.at(1)) == (True, 100)
    assert 2 <= len(axis.ticks) <= 7
