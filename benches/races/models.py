"""Reading model files."""

import warnings
from collections.abc import Iterator
from functools import partial

from benches.harness import DATA, Row, timed
from procmine import read_model


def race_reading() -> Iterator[Row]:
    import pm4py
    import r4pm

    warnings.simplefilter("ignore")
    for name in ("a42_true.pnml", "bpic2015_1f/inductive-0.pnml"):
        path = str(DATA / "models" / name)
        seconds, model = timed(partial(read_model, path))
        peer_seconds, net = timed(partial(r4pm.petri_net.import_pnml, path))
        assert len(net["arcs"]) == model.arcs
        yield Row("read PNML", name, seconds, "r4pm", peer_seconds)

    path = str(DATA / "formats/bpmn/pm4pyrepo_receipt.bpmn")
    seconds, model = timed(partial(read_model, path))
    peer_seconds, (net, _, _) = timed(lambda: pm4py.convert_to_petri_net(pm4py.read_bpmn(path)))
    assert {step.label for step in net.transitions} - {None} == set(model.activities)
    yield Row("read BPMN as a net", "receipt", seconds, "pm4py", peer_seconds)
