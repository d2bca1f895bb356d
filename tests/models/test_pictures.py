import io
import random
from xml.etree import ElementTree

import pygraphviz
import pytest
from hypothesis import given
from matplotlib.image import imread
from pypdf import PdfReader

from procmine import CausalMatrix, OptionError, PetriNet, ProcessModel
from procmine._drawing import Diagram, Edge, Node, render
from procmine._drawing.layout import PendingLayout, lay_out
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


def test_layouts_in_the_background_are_the_same_and_may_be_dropped():
    diagrams = [Diagram([Node("a")] * n, [Edge(i // 2, i) for i in range(1, n)]) for n in (5, *range(110, 116))]
    wanted = list(map(PendingLayout, diagrams * 20))[: len(diagrams)]
    assert [pending.result() for pending in wanted] == list(map(lay_out, diagrams))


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


def test_a_png_shows_the_label_in_its_box():
    def middle(label):
        pixels = imread(io.BytesIO(render(Diagram([Node(label)], []), ".png")))
        height, width, _ = pixels.shape
        assert (pixels[:, :, 3] == 1).all()
        return pixels[height // 2 - 8 : height // 2 + 8, width // 2 - 20 : width // 2 + 20, 0]

    assert middle("").min() > 0.8
    assert middle("Prüfung").min() < 0.3


def test_the_text_of_a_pdf_can_be_copied():
    names = ["Prüfung", "<b>$x$</b>", "Οδός"]
    (page,) = PdfReader(io.BytesIO(render(Diagram(list(map(Node, names)), []), ".pdf"))).pages
    assert sorted(page.extract_text().split()) == sorted(names)


def test_an_empty_matrix_has_an_empty_picture():
    assert classes(CausalMatrix("ab", []).render()) == []


def test_a_bar_is_as_long_as_its_share():
    diagram = Diagram([Node("rain", bars=[("yes 25%", 0.25), ("no 0%", 0)])], [])
    _, _, track, bar, _, empty = ElementTree.fromstring(render(diagram, ".svg")).iter(f"{SVG}rect")
    assert (bar.get("x"), float(empty.get("width"))) == (track.get("x"), 0)
    assert float(bar.get("width")) == pytest.approx(float(track.get("width")) / 4, abs=0.1)
    assert render(diagram, ".png").startswith(b"\x89PNG")
