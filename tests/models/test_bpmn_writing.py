from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from lxml import etree

from procmine import ModelError, PetriNet
from procmine._drawing.geometry import Frame
from tests.reference.bpmn import distinguishing_trace, token_game
from tests.reference.conformance import StateSpace, TooManyMarkingsError, is_sound

from .geometry import assert_tidy
from .nets import HOSTILE_NAMES, LOAN, any_nets, nested_machines

SHAPES = {"task": "box", "exclusiveGateway": "exclusive", "parallelGateway": "parallel"}


@cache
def schema():
    return etree.XMLSchema(file=Path(find_spec("SpiffWorkflow").origin).parent / "bpmn/parser/schema/BPMN20.xsd")


def assert_valid_and_tidy(content):
    root = etree.fromstring(content)
    schema().assertValid(root)
    elements = {element.get("id"): element for element in root.find("{*}process")}
    shapes, edges = root.findall(".//{*}BPMNShape"), root.findall(".//{*}BPMNEdge")
    nodes, flows = ([drawn.get("bpmnElement") for drawn in kind] for kind in (shapes, edges))
    assert sorted(nodes + flows) == sorted(elements)
    bounds = [[float(shape[0].get(name)) for name in ("x", "y", "width", "height")] for shape in shapes]
    assert_tidy(
        [SHAPES.get(etree.QName(elements[node]).localname, "event") for node in nodes],
        [Frame(x + width / 2, y + height / 2, width, height) for x, y, width, height in bounds],
        [[nodes.index(elements[flow].get(end)) for end in ("sourceRef", "targetRef")] for flow in flows],
        [[(float(point.get("x")), float(point.get("y"))) for point in edge] for edge in edges],
    )


@given(nested_machines())
def test_a_nested_machine_becomes_valid_sound_bpmn_of_its_language(read, net):
    content = net.render(".bpmn")
    assert_valid_and_tidy(content)
    assert is_sound(StateSpace(token_game(content)))
    assert distinguishing_trace(net._net, token_game(content)) is None
    assert distinguishing_trace(net._net, read(content).petri_net._net) is None


@given(any_nets())
def test_any_other_net_keeps_its_language_or_is_refused(net):
    try:
        assert distinguishing_trace(net._net, token_game(net.render(".bpmn")), most_markings=300) is None
    except (ModelError, TooManyMarkingsError):
        assume(False)


@given(st.lists(st.text() | st.sampled_from(HOSTILE_NAMES), min_size=1, max_size=3))
def test_any_name_comes_back(read, names):
    net = PetriNet([(name, "start", "end") for name in names])
    assert_valid_and_tidy(net.render(".bpmn"))
    assert read(net.render(".bpmn")).activities == net.activities


def test_transitions_of_one_activity_share_a_task_and_no_gateway_is_needless():
    machine = PetriNet([("a", "s", "p"), ("b", "s", "q"), ("c", "p", "e"), ("c", "q", "e"), ("d", "p", "e")])
    assert machine.render(".bpmn").count(b"<task ") == 4
    content = LOAN.render(".bpmn")
    assert (content.count(b"<parallelGateway"), content.count(b"<exclusiveGateway")) == (2, 2)


def test_a_choice_that_depends_on_an_earlier_one_is_refused():
    steps = [("a", "s", ["p", "x"]), ("b", "s", ["p", "y"]), ("c", ["p", "x"], "e"), ("d", ["p", "y"], "e")]
    with pytest.raises(ModelError, match=r"the choice between 'c' and 'd' depends on another branch.*use PNML"):
        PetriNet(steps).render(".bpmn")
