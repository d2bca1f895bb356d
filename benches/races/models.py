"""Reading, writing and drawing models."""

import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benches.harness import DATA, Row, timed
from benches.peers import picture
from procmine import read_model

NETS = ("a12_true.pnml", "a42_true.pnml", "bpic2015_1f/inductive-0.pnml")


def race_reading() -> Iterator[Row]:
    import pm4py
    import r4pm

    warnings.simplefilter("ignore")
    for name in NETS:
        path = str(DATA / "models" / name)
        seconds, model = timed(partial(read_model, path))
        peer_seconds, net = timed(partial(r4pm.petri_net.import_pnml, path))
        assert len(net["arcs"]) == model.arcs
        yield Row("Read PNML", name, seconds, "r4pm", peer_seconds)

    path = str(DATA / "formats/bpmn/pm4pyrepo_receipt.bpmn")
    seconds, model = timed(partial(read_model, path))
    peer_seconds, (net, _, _) = timed(lambda: pm4py.convert_to_petri_net(pm4py.read_bpmn(path)))
    assert {step.label for step in net.transitions} - {None} == set(model.activities)
    yield Row("Read BPMN as a net", "receipt", seconds, "pm4py", peer_seconds)


def race_writing() -> Iterator[Row]:
    import r4pm

    with tempfile.TemporaryDirectory() as folder:
        for name in NETS:
            source, ours, theirs = DATA / "models" / name, Path(folder, "ours.pnml"), Path(folder, "theirs.pnml")
            model, net = read_model(source), r4pm.petri_net.import_pnml(str(source))
            seconds, _ = timed(partial(model.save, ours))
            peer_seconds, _ = timed(partial(r4pm.petri_net.export_pnml, net, str(theirs)))
            assert read_model(ours).arcs == read_model(theirs).arcs == model.arcs
            yield Row("Write PNML", name, seconds, "r4pm", peer_seconds)


def race_drawing() -> Iterator[Row]:
    """The layouts differ. Both pictures must show every activity."""
    import pm4py

    for name in NETS:
        path = str(DATA / "models" / name)
        seconds, ours = timed(lambda: read_model(path).render(".svg"))  # noqa: B023
        peer_seconds, theirs = timed(partial(picture, pm4py.read_pnml(path), "svg"))
        assert min(ours.count(b"<text"), theirs.count(b"<text")) >= len(read_model(path).activities)
        yield Row("Draw as SVG", name, seconds, "pm4py and Graphviz", peer_seconds)
