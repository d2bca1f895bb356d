import itertools

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from procmine import ModelError, OptionError
from tests.reference.bpmn import MODEL, distinguishing_trace, token_game
from tests.reference.conformance import TooManyMarkingsError

from .nets import runs

TAGS = {"S": "startEvent", "E": "endEvent", "X": "exclusiveGateway", "P": "parallelGateway", "O": "inclusiveGateway"}


def scope(*paths, **elements):
    """Flow nodes from paths of ids. An id's first letter is a key of TAGS, or else the node is a task."""
    paths = [path.split() for path in paths]
    ids = dict.fromkeys(node for path in paths for node in path)
    nodes = [elements.get(node) or f'<{TAGS.get(node[0], "task")} id="{node}" name="{node}"/>' for node in ids]
    pairs = [pair for path in paths for pair in itertools.pairwise(path)]
    return "".join(nodes + [f'<sequenceFlow id="{a}-{b}" sourceRef="{a}" targetRef="{b}"/>' for a, b in pairs])


def bpmn(*scopes):
    processes = "".join(f'<process id="p{number}">{body}</process>' for number, body in enumerate(scopes))
    return f'<definitions xmlns="{MODEL[1:-1]}">{processes}</definitions>'


def task(inner):
    return f'<userTask id="a" name="a">{inner}</userTask>'


TERMINATE = '<endEvent id="E"><terminateEventDefinition/></endEvent>'


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (scope("S X a E", "X b E"), {"a", "b"}),
        (scope("S P a P2 c E", "P b P2"), {"a b c", "b a c"}),
        (scope("S a b E", "a c E2"), {"a b c", "a c b"}),
        (scope("S X a E", "X P b E", "P c E"), {"a", "b c", "c b"}),
        (scope("S a E", "S2 b E"), {"a", "b"}),
        (scope("a b"), {"a b"}),
        (scope("S a E", a=task("<standardLoopCharacteristics/>")), {"a", "a a", "a a a"}),
        (scope("S a E", a=task('<standardLoopCharacteristics testBefore="true"/>')), {"", "a", "a a", "a a a"}),
        (scope("S u c E", u=f'<subProcess id="u">{scope("S1 P a E1", "P b E2")}</subProcess>'), {"a b c", "b a c"}),
        (scope("S u E", u='<subProcess id="u" name="closed"/>'), {"closed"}),
        (scope("S w a E", w='<intermediateCatchEvent id="w" name="wait"/>', E=TERMINATE), {"a"}),
        (
            scope(
                "S a t",
                "c b E",
                t='<intermediateThrowEvent id="t"><linkEventDefinition name="l"/></intermediateThrowEvent>',
                c='<intermediateCatchEvent id="c"><linkEventDefinition name="l"/></intermediateCatchEvent>',
            ),
            {"a b"},
        ),
    ],
    ids=lambda value: "/".join(sorted(value)) if isinstance(value, set) else "",
)
def test_a_diagram_means_what_it_shows(read, body, expected):
    assert runs(read(bpmn(body)), longest=3) == expected


@st.composite
def tangles(draw):
    inner = draw(st.permutations(["a", "b", "c", "X1", "X2", "P1", "P2"]))[: draw(st.integers(2, 7))]
    extra = st.tuples(st.sampled_from(inner), st.sampled_from([*inner, "E"])).map(" ".join)
    return bpmn(scope(" ".join(["S", *inner, "E"]), *draw(st.lists(extra, max_size=3))))


@given(tangles())
def test_any_diagram_has_the_language_of_the_token_game(read, content):
    try:
        assert distinguishing_trace(token_game(content), read(content).petri_net._net, most_markings=300) is None
    except TooManyMarkingsError:
        assume(False)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (scope("S O a E", "O b E"), "inclusiveGateway 'O' takes any subset"),
        (scope("S a E") + '<boundaryEvent id="t" name="late" attachedToRef="a"/>', "boundaryEvent 'late'"),
        (scope("S a E", a=task("<multiInstanceLoopCharacteristics/>")), "userTask 'a' runs as multiple instances"),
        (scope("S a E") + '<subProcess id="u" triggeredByEvent="true"/>', "subProcess 'u' is started by an event"),
        (scope("S P a E", "P b E2", E=TERMINATE), "endEvent 'E' may stop other branches"),
        (scope("S a E", "b E"), "task 'b' has no incoming flow"),
        (scope("S a E") + '<sequenceFlow id="f" sourceRef="a"/>', "sequenceFlow 'f' is not joined"),
        ("", "no process"),
    ],
    ids=lambda value: value[:20],
)
def test_an_element_that_cannot_be_honoured_is_named(read, body, message):
    with pytest.raises(ModelError, match=message):
        read(bpmn(body))


def test_one_of_several_processes_is_picked(read):
    content = bpmn(scope("S a E"), scope("S b E"))
    assert runs(read(content, process="p1")) == {"b"}
    with pytest.raises(ModelError, match=r"2 processes \('p0', 'p1'\).*process="):
        read(content)
    with pytest.raises(OptionError, match="'p2' names no single process"):
        read(content, process="p2")
