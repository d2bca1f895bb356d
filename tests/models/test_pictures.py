import random
import subprocess
import sys
from xml.etree import ElementTree

import pygraphviz
import pytest
from hypothesis import given

from procmine import CausalMatrix, OptionError, PetriNet, ProcessModel
from procmine._drawing import Diagram, Edge, Node, placing, render
from procmine._drawing.layout import lay_out, laying_out
from procmine.models.diagrams import net_diagram

from .geometry import assert_tidy
from .nets import HOSTILE_NAMES, LOAN, nested_machines

SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = PetriNet([(name, "start", "end") for name in HOSTILE_NAMES])


def assert_well_laid_out(diagram):
    layout = lay_out(diagram)
    routes = [route.points for route in layout.routes]
    edges = [(edge.source, edge.target) for edge in diagram.edges]
    assert_tidy([node.shape for node in diagram.nodes], layout.frames, edges, routes)
    assert all(0 <= x <= layout.width and 0 <= y <= layout.height for points in routes for x, y in points)
    return layout


def classes(picture):
    return [group.get("class") for group in ElementTree.fromstring(picture).iter(f"{SVG}g")]


@given(nested_machines())
def test_a_net_is_laid_out_tidily(net):
    assert_well_laid_out(net_diagram(net._net, {}))


def test_a_long_flow_is_folded_without_an_edge_through_a_row():
    edges = [*(Edge(node, node + 1) for node in range(79)), Edge(2, 78)]
    layout = assert_well_laid_out(Diagram([Node("activity")] * 80, edges, aspect=1.8))
    assert len({frame.y for frame in layout.frames}) > 1


def test_a_graph_too_tangled_for_layers_is_laid_out_in_a_row():
    dice = random.Random(0)
    edges = [Edge(dice.randrange(30), dice.randrange(30)) for _ in range(2600)]
    layout = assert_well_laid_out(Diagram([Node("a"), Node(shape="exclusive"), Node(shape="place")] * 10, edges))
    assert len({frame.y for frame in layout.frames}) == 1


def test_a_large_graph_has_the_same_picture_in_a_process_of_its_own_as_without_one(monkeypatch, tmp_path):
    net = PetriNet([(f"step {n}", f"p{n // 2}", f"p{n // 2 + 1}") for n in range(60)])
    with monkeypatch.context() as patch:
        patch.delattr(placing, "place")
        apart = net.render(".svg")
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    assert net.render(".svg") == apart


def test_layouts_in_the_background_are_the_same_and_leave_no_process(monkeypatch):
    children, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: children.append(popen(*a, **k)) or children[-1])
    diagrams = [Diagram([Node("a")] * n, [Edge(i // 2, i) for i in range(1, n)]) for n in (5, *range(110, 116))]
    with laying_out() as start:
        layouts = [future.result() for future in list(map(start, diagrams))]
        abandoned = list(map(start, diagrams * 20))
    assert abandoned[-1].cancelled()
    assert 1 <= len(children) <= 4
    assert None not in [child.returncode for child in children]
    assert layouts == list(map(lay_out, diagrams))


def test_the_style_is_bpmn_where_bpmn_can_express_the_net():
    assert classes(ProcessModel(LOAN).render()).count("node parallel") == 2
    assert classes(ProcessModel(LOAN).render(style="petri")).count("edge") == LOAN.arcs
    weighted = ProcessModel(PetriNet([("a", "p", {"q": 2}), ("b", {"q": 2}, "r")]))
    assert classes(weighted.render()).count("edge-label") == 2
    with pytest.raises(OptionError, match="style must be"):
        weighted.render(style="uml")


@pytest.mark.parametrize("subject", [HOSTILE, ProcessModel(HOSTILE), CausalMatrix(HOSTILE_NAMES, [], HOSTILE_NAMES)])
def test_names_stay_text(subject):
    picture = ElementTree.fromstring(subject.render(".svg", notes={"a & b": 12345}))
    assert {title.text for title in picture.iter(f"{SVG}title")} >= set(HOSTILE_NAMES)
    assert "12,345" in {text.text for text in picture.iter(f"{SVG}text")}
    tags = {element.tag.removeprefix(SVG) for element in picture.iter()}
    assert tags <= {"svg", "g", "title", "rect", "path", "polygon", "text"}
    drawn = ElementTree.fromstring(pygraphviz.AGraph(subject.render(".dot").decode()).draw(format="svg", prog="dot"))
    assert {text.text for text in drawn.iter(f"{SVG}text")} >= set(HOSTILE_NAMES)


@pytest.mark.parametrize(("suffix", "signature"), [(".PNG", b"\x89PNG"), (".pdf", b"%PDF"), (".svg", b"<svg")])
def test_a_picture_is_saved_by_its_suffix_and_is_the_same_each_time(tmp_path, suffix, signature):
    HOSTILE.save(path := tmp_path / f"net{suffix}")
    assert path.read_bytes().startswith(signature)
    assert path.read_bytes() == HOSTILE.render(suffix)


def test_an_empty_matrix_has_an_empty_picture():
    assert classes(CausalMatrix("ab", []).render()) == []


def test_a_bar_is_as_long_as_its_share():
    diagram = Diagram([Node("rain", bars=[("yes 25%", 0.25), ("no 0%", 0)])], [])
    _, _, track, bar, _, empty = ElementTree.fromstring(render(diagram, ".svg")).iter(f"{SVG}rect")
    assert (bar.get("x"), float(empty.get("width"))) == (track.get("x"), 0)
    assert float(bar.get("width")) == pytest.approx(float(track.get("width")) / 4, abs=0.1)
    assert render(diagram, ".png").startswith(b"\x89PNG")
