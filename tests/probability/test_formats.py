import gzip
import re
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benches.papers.bayesian import sprinkler
from procmine import (
    BayesianNetwork,
    EventLog,
    FileError,
    LimitError,
    LogError,
    MarkovChain,
    ModelError,
    OptionError,
    ProcmineError,
    read_cases,
    read_chain,
    read_network,
    read_predictor,
)
from tests.probability.strategies import built, networks, untimed

SAMPLES = Path(__file__).parent / "samples"
SUFFIXES = [".json", ".net", ".bif", ".xmlbif"]
AWKWARD = [
    'a: "b"',
    "<x>",
    "C:\\new",
    "a,b",
    "a b",
    "a_b",
    "审批",
    "=1+1",
    "node",
    "NaN",
    "1st",
    "(1, 20]",
    "5%",
    "N/A",
]
AWKWARD += ["two\nlines", " padded ", "}", "//", "table", "probability"]


def contents(network):
    return [(network.states(node), network.table(node).columns, network.table(node).rows()) for node in network.nodes]


def awkward():
    tables = {name: [[1e-30, 1 - 1e-5, 1e-5]] * (3 if index else 1) for index, name in enumerate(AWKWARD)}
    states = {name: (AWKWARD * 2)[index : index + 3] for index, name in enumerate(AWKWARD)}
    return BayesianNetwork(tables, parents=dict(zip(AWKWARD[1:], AWKWARD, strict=False)), states=states)


@pytest.fixture(scope="module")
def reread(tmp_path_factory):
    folder = tmp_path_factory.mktemp("networks")

    def read(content, suffix):
        (path := folder / f"network{suffix}").write_bytes(content)
        return read_network(path)

    return read


@given(networks())
def test_every_format_keeps_every_bit(reread, plain):
    network = built(plain)
    for suffix in SUFFIXES:
        assert contents(reread(network.render(suffix), suffix)) == contents(network)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_names_and_cuts_survive(reread, loans, suffix):
    assert contents(reread(awkward().render(suffix), suffix)) == contents(awkward())
    network = BayesianNetwork.fit(loans, attributes="amount")
    assert reread(network.render(suffix), suffix).marginals({"amount": 7000}) == network.marginals({"amount": 7000})


def test_a_hugin_file_keeps_to_what_samiam_reads():
    text = awkward().render(".net").decode("ascii")
    identifiers = re.findall(r"^node (.*)", text, re.MULTILINE)
    assert len(set(identifiers)) == len(AWKWARD)
    assert all(re.fullmatch(r"[A-Za-z_]\w*", name) and name not in ("node", "NaN") for name in identifiers)
    assert 'label = "a b";' in text
    assert all(line.count('"') % 2 == 0 for line in text.splitlines())
    assert len(re.findall(r"position = \(\d+ \d+\);", text)) == len(AWKWARD)
    numbers = re.findall(r"[^\s()]+", " ".join(re.findall(r"data =([^;]*)", text)))
    assert all(re.fullmatch(r"\d\.\d+", number) for number in numbers)


@pytest.mark.parametrize("suffix", [".net", ".bif", ".bifxml"])
@pytest.mark.filterwarnings("ignore:builtin type")
def test_pyagrum_reads_what_we_write_and_we_read_what_it_writes(tmp_path, loans, suffix):
    gum = pytest.importorskip("pyagrum")
    for network in (sprinkler(), awkward(), BayesianNetwork.fit(loans, attributes="amount", duration=True)):
        network.save(path := tmp_path / f"network{suffix}")
        peer = gum.loadBN(str(path))
        engine = gum.LazyPropagation(peer)
        for number, shares in enumerate(network.marginals().values()):
            assert engine.posterior(number).tolist() == pytest.approx(list(shares.values()), abs=1e-6)
    # It does not escape names in XML, so the way back is for plain ones.
    sprinkler().save(path)
    gum.saveBN(gum.loadBN(str(path)), str(path))
    assert read_network(path).probability("Rain", "Wet") == pytest.approx(0.3577, abs=1e-4)


@pytest.mark.parametrize("name", ["sprinkler.net", "sprinkler.bif", "sprinkler.xml", "network-1.json"])
def test_files_as_others_write_them(reread, name):
    text, suffix = (SAMPLES / name).read_text(), Path(name).suffix
    windows = text.replace("\n", "\r\n")
    saved = [(text.encode(), ""), (windows.encode("utf-8-sig"), ""), (windows.encode("utf-16"), "")]
    for content, packing in (*saved, (gzip.compress(text.encode()), ".gz")):
        assert contents(reread(content, suffix.upper() + packing)) == contents(sprinkler())


def test_a_hugin_class_and_a_note_with_escaped_characters_are_read(reread):
    note = "$7B$22name$22$3A$22$5Cu5ba1$22$2C$22states$22$3A$5B$22a$22$2C$22b$22$5D$2C$22cuts$22$3A$5B0.1$5D$7D"
    node = f'node A {{ states = (a b ); procmine_node = "{note}"; }} node B {{ states = ("" ""); }}'
    text = f"class C {{ inputs = (); {node} potential (A) {{ data = (1 3); }} potential (B) {{ data = (1 0); }} }}"
    network = reread(text.encode(), ".net")
    assert network.marginals() == {"审": {"a": 0.25, "b": 0.75}, "B": {"0": 1, "1": 0}}
    assert network.probability({"A": 0.11}) == 0.75


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_column_with_infinite_values_can_be_saved(reread, suffix):
    network = BayesianNetwork.fit(pl.DataFrame({"x": [float("-inf")] * 9 + [0.5, 1.5, 2.5, 3.5, 4.5, float("inf")]}))
    assert contents(reread(network.render(suffix), suffix)) == contents(network)


def test_version_1_of_the_chain_and_the_predictor_is_read():
    assert read_chain(SAMPLES / "chain-1.json").probability(["a", "b"]) == 0.75
    cases = read_predictor(SAMPLES / "predictor-1.json").predict(untimed("a", "b", "aw"))
    assert cases["probability"].to_list() == pytest.approx([0.8808, 0.1192, 1], abs=1e-4)


def test_a_predictor_that_lacks_a_feature_is_refused(tmp_path):
    text = (SAMPLES / "predictor-1.json").read_text().replace('"counted": [', '"counted": ["more", ')
    (path := tmp_path / "predictor.json").write_text(text)
    with pytest.raises(ModelError, match="do not match"):
        read_predictor(path)


def test_a_chain_and_a_predictor_are_saved_whole(tmp_path, loans, predictor):
    predictor.save(tmp_path / "predictor.json")
    assert read_predictor(tmp_path / "predictor.json").predict(loans).equals(predictor.predict(loans))
    (chain := MarkovChain.fit(loans)).save(tmp_path / "chain.json")
    assert read_chain(tmp_path / "chain.json").transitions.equals(chain.transitions)
    assert read_chain(tmp_path / "chain.json").remaining_time() == chain.remaining_time()
    with pytest.raises(ModelError, match="not a network"):
        read_network(tmp_path / "chain.json")


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("sprinkler.bif", "(absent, present) 0.2, 0.8;", "", "lacks 1 of its 4 rows"),
        ("sprinkler.bif", "(absent, present)", "(absent, absent)", "same row twice"),
        ("sprinkler.bif", "(absent, present)", "(absent, presnt)", "did you mean 'present'"),
        ("sprinkler.bif", "[ 2 ]", "[ 3 ]", "declares 3 states"),
        ("sprinkler.net", "node Wet", "continuous node Wet", "only discrete"),
        ("sprinkler.net", "0.99", "0,99", "other than numbers"),
        ("sprinkler.net", "(S | R)", "(S | Wet)", "cycle"),
        ("sprinkler.bif", "absent, present }; p", "absent, absent }; p", "same state twice"),
        ("sprinkler.bif", "variable Wet", "variable Rain", "two nodes are called 'Rain'"),
        ("sprinkler.bif", "variable Wet", "varable Wet", "line 5 has 'varable Wet'"),
        ("sprinkler.bif", "property position", 'property procmine_node = "$7B"; x', "damaged"),
        ("sprinkler.net", "(S | R)", "(S | Rr)", "no node 'Rr'; did you mean 'R'"),
        ("sprinkler.net", "(8 2)", "(8 2 1)", "has 3 entries"),
        ("sprinkler.net", "potential (R |)", "potential (S |)", "'S' has two tables"),
        ("sprinkler.xml", "<FOR>Rain</FOR>", "", "has 0 FOR elements"),
        ("sprinkler.xml", "</BIF>", "", "cut off"),
        ("network-1.json", '"version": 1', '"version": 2', "upgrade procmine"),
    ],
)
def test_a_fault_is_named_with_its_file(reread, name, old, new, message):
    with pytest.raises(ModelError, match=f"cannot read .*network.*{message}"):
        reread((SAMPLES / name).read_text().replace(old, new).encode(), Path(name).suffix)


@given(st.data())
def test_a_damaged_file_never_escapes_as_another_error(tmp_path, data):
    readers = {"chain-1.json": read_chain, "predictor-1.json": lambda path: read_predictor(path).predict(untimed("a"))}
    for sample in sorted(SAMPLES.iterdir()):
        parts = re.findall(r"\w+|\W", sample.read_text())
        parts[data.draw(st.integers(0, len(parts) - 1))] = data.draw(
            st.sampled_from(["", "7", '"', "}", "null", *parts])
        )
        (path := tmp_path / sample.name).write_text("".join(parts))
        try:
            readers.get(sample.name, read_network)(path)
        except ProcmineError as error:
            assert "internal" not in str(error)  # noqa: PT017 (reading it is as good an outcome)


def test_a_default_row_cannot_ask_for_a_huge_table(reread):
    names = [f"n{number}" for number in range(50)]
    text = "".join(f"variable {name} {{ type discrete [ 2 ] {{ a, b }}; }}" for name in ["last", *names])
    text += "".join(f"probability ( {name} ) {{ table 0.5, 0.5; }}" for name in names)
    with pytest.raises(LimitError):
        reread(f"{text} probability ( last | {', '.join(names)} ) {{ default 0.5, 0.5; }}".encode(), ".bif")


def test_cases_go_to_samiam_and_back(tmp_path):
    log = untimed(["log in", "pay"], ["log in"], ["log in"])
    network = BayesianNetwork.fit(log, structure="paper")
    network.save_cases(log, path := tmp_path / "cases.dat", open_cases=["2"])
    assert path.read_bytes() == b"log_in,pay\npresent,present\npresent,absent\npresent,N/A\n"
    assert read_cases(path)["pay"].to_list() == ["present", "absent", None]
    assert network.refit(path, tolerance=1e-12).probability("pay") == pytest.approx(0.5, abs=1e-5)
    assert BayesianNetwork.fit(path).nodes == ("log_in", "pay")
    awkward().save_cases(cases := awkward().sample(5), path)
    assert awkward().log_likelihood(path) == awkward().log_likelihood(cases)


@pytest.mark.parametrize("text", ["a;b\r\npresent;x\r\nabsent;\r\n\r\n", "a, b,\nPRESENT, x,\nabsent, N/A,\n"])
def test_a_case_file_as_a_spreadsheet_saves_it(tmp_path, text):
    (path := tmp_path / "cases.dat").write_bytes(text.encode("utf-8-sig"))
    assert BayesianNetwork.fit(path).marginals() == {"a": {"absent": 0.5, "present": 0.5}, "b": {"x": 1}}


@pytest.mark.parametrize(
    ("text", "message"),
    [("a,b\nx,y\nx,y\nx\n", "line 4 has 1 values"), ('a,b\nx,y\nx,y\nx,"y\nx,z\n', "line 4 has a quotation mark")],
)
def test_a_damaged_case_file_is_refused(tmp_path, text, message):
    (path := tmp_path / "cases.dat").write_text(text)
    with pytest.raises(LogError, match=message):
        read_cases(path)


def test_pictures_show_names_as_text_and_bars_under_the_evidence():
    def texts(picture):
        return {element.text for element in ElementTree.fromstring(picture).iter()}

    assert {"Rain", "present: 35.8%", "present: 100.0%"} <= texts(sprinkler().render(".svg", given="Wet"))
    assert {"<x>", 'a: "b"', "审批"} <= texts(awkward().render(".svg"))
    chain = MarkovChain.fit(EventLog.from_variants({("<x>", "=1+1"): 3, ("<x>",): 1}))
    assert {"<x>", "0.75", "0.25"} <= texts(chain.render(".svg"))
    assert "<x>" not in chain._repr_html_() + awkward()._repr_html_()
    assert "<svg" in sprinkler()._repr_html_()
    assert pl.read_csv(chain.render(".csv"))["target"][0] == "'=1+1"


def test_a_wrong_path_is_named(tmp_path):
    with pytest.raises(OptionError, match=r"\.net"):
        sprinkler().save(tmp_path / "network.txt")
    with pytest.raises(FileError):
        read_network(tmp_path / "absent.bif")
    assert not list(tmp_path.iterdir())
