import itertools
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from procmine import ModelError, OptionError, PetriNet

from .nets import HOSTILE_NAMES, LOAN, any_nets, runs


def pnml(body):
    return f'<pnml><net id="n"><page id="g">{body}</page></net></pnml>'


def transition(name, inner=""):
    return f'<transition id="t{name}"><name><text>{name}</text></name>{inner}</transition>'


def arcs(*path, inner=""):
    return "".join(f'<arc source="{a}" target="{b}">{inner}</arc>' for a, b in itertools.pairwise(path))


PLACES = '<place id="p"/><place id="q"/><place id="r"/>'
CHAIN = PLACES + transition("a") + transition("b") + arcs("p", "ta", "q", "tb", "r")


@given(any_nets(st.none() | st.text() | st.sampled_from(HOSTILE_NAMES), most_tokens=3))
def test_any_net_comes_back_as_it_was_written(read, net):
    assert read(net.render(".pnml")).petri_net == net


def test_missing_markings_are_inferred_or_stated(read):
    assert runs(read(pnml(CHAIN))) == {"a b"}
    assert runs(read(pnml(CHAIN), initial_marking="q")) == {"b"}
    assert runs(read(pnml(CHAIN), final_marking={"q": 1})) == {"a"}
    with pytest.raises(OptionError, match="no place 'z'; its places are 'p', 'q', 'r'"):
        read(pnml(CHAIN), final_marking="z")


@pytest.mark.parametrize(
    "note",
    [
        '<toolspecific tool="ProM" activity="$invisible$"/>',
        '<toolspecific tool="StochasticPetriNet"><property key="invisible">true</property></toolspecific>',
    ],
)
def test_silent_transitions(read, note):
    assert runs(read(pnml(CHAIN.replace(transition("a"), transition("a", note))))) == {"b"}


def test_weights_and_tokens(read):
    body = PLACES.replace('"p"/>', '"p"><initialMarking><text> 2 </text></initialMarking></place>')
    body += transition("a") + transition("b") + arcs("p", "ta", "q") + arcs("tb", "r")
    assert runs(read(pnml(body + arcs("q", "tb", inner="<inscription><text>2</text></inscription>")))) == {"a a b"}


def test_pages_are_joined_by_their_references(read):
    inner = '<page id="h"><referencePlace id="x" ref="q"/>' + transition("b") + arcs("x", "tb", "r") + "</page>"
    assert runs(read(pnml(PLACES + transition("a") + arcs("p", "ta", "q") + inner))) == {"a b"}


def test_a_woped_subprocess_takes_the_place_of_its_transition(read):
    inner = '<place id="q"/><place id="r"/>' + transition("c") + arcs("q", "tc", "r")
    assert runs(read(f'<pnml><net>{CHAIN}<page id="tb"><net>{inner}</net></page></net></pnml>')) == {"a c"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "iso-8859-1"])
def test_encodings_and_wrapped_names(read, encoding):
    body = pnml(CHAIN.replace(">a<", ">\r\n  Prüfung\r\n  &#233;<"))
    text = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>\r\n{body}'
    assert read(text.encode(encoding)).activities == ("Prüfung é", "b")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        ("case,activity", "it is not XML"),
        ("<log/>", "an event log, not a model"),
        ("<svg/>", "root element is 'svg'"),
        (b"<pnml>\xff</pnml>", "not valid UTF-8"),
        ("<pnml><net/><net/></pnml>", "holds 2 nets"),
        (pnml(CHAIN + '<place id="p"/>'), "the id 'p' is used twice"),
        (pnml(CHAIN + arcs("p", "nowhere")), "ends at a node that the net does not have"),
        (pnml(CHAIN + arcs("p", "q")), "does not join a place and a transition"),
        (pnml(CHAIN + arcs("p", "tb", inner="<arctype><text>inhibitor</text></arctype>")), "of type 'inhibitor'"),
        (pnml(CHAIN + arcs("p", "tb", inner="<inscription><text>x</text></inscription>")), "not a number of tokens"),
        (pnml(CHAIN.replace('id="ta"', 'id="ta" guard="x&gt;1"')), "transition 'a' has a guard"),
        (pnml(CHAIN + arcs("r", "ta")), "no final marking, and every place has outgoing arcs"),
        ('<!DOCTYPE pnml [<!ENTITY e "x">]><pnml>&e;</pnml>', "&e; is not defined"),
        ("<pnml>" + "<a>" * 100_000 + "</a>" * 100_000 + "</pnml>", "holds no net"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_file_that_cannot_be_honoured_is_refused_with_its_cause(read, content, message):
    with pytest.raises(ModelError, match=f"cannot read .*model.xml: .*{message}"):
        read(content)


@pytest.mark.parametrize("suffix", [".pnml", ".bpmn"])
def test_a_file_cut_anywhere_is_refused(read, suffix):
    content = LOAN.render(suffix).rstrip()
    for length in range(1, len(content), 23):
        with pytest.raises(ModelError, match="cut off"):
            read(content[:length])


def test_pm4py_opens_our_files(tmp_path):
    with warnings.catch_warnings(action="ignore"):
        pm4py = pytest.importorskip("pm4py")
        ours = PetriNet([*LOAN.transitions, *((name, "decided", "end") for name in HOSTILE_NAMES)])
        for suffix in ("pnml", "bpmn"):
            ours.save(tmp_path / f"net.{suffix}")
        net, initial, final = pm4py.read_pnml(str(tmp_path / "net.pnml"))
        converted, _, _ = pm4py.convert_to_petri_net(pm4py.read_bpmn(str(tmp_path / "net.bpmn")))
    assert {step.label for step in net.transitions} == {None, *ours.activities}
    assert {step.label for step in converted.transitions} - {None} == set(ours.activities)
    assert (len(net.arcs), [place.name for place in (*initial, *final)]) == (ours.arcs, ["start", "end"])
