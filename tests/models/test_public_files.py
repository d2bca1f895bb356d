"""Models as other programs wrote them."""

import pytest

from procmine import ModelError, read_model
from tests.reference.bpmn import distinguishing_trace

from .nets import runs
from .test_bpmn_writing import assert_valid_and_tidy

REFUSED = {
    "miwg_reference_A.4.0.bpmn": "2 processes",
    "miwg_reference_C.1.0.bpmn": "2 processes",
    "pm4pyrepo_LVR-Dejure.bpmn": "boundaryEvent '6 Wochen'",
    "pm4pyrepo_Subprocess1.bpmn": "boundaryEvent 'Breakup'",
    "pm4pyrepo_Subprocess3.bpmn": "boundaryEvent 'C1'",
    "pm4pyrepo_LVR_Reduced_RINet.pnml": "of type 'reset'",
    "pm4pyrepo_LVR_Reduced_RINet_with_art_end.pnml": "of type 'reset'",
    "pm4pyrepo_data_petri_net.pnml": "guard on data",
    "woped_VendingMachine.pnml": "no final marking",
}


def test_every_file_loads_or_is_refused_with_its_cause(data):
    for path in (*data.glob("formats/pnml/*"), *data.glob("formats/bpmn/*")):
        if path.name in REFUSED:
            with pytest.raises(ModelError, match=REFUSED[path.name]):
                read_model(path)
        else:
            assert read_model(path).activities


@pytest.mark.parametrize("tool", ["adonis", "aris", "camunda", "signavio"])
def test_four_editors_export_one_process(data, tool):
    model = read_model(data / f"formats/bpmn/miwg_{tool}_A.2.0-export.bpmn")
    assert runs(model) == {"Task 1 Task 2", "Task 1 Task 3", "Task 1 Task 4"}


def test_one_process_as_pnml_and_as_bpmn_has_one_language(data):
    nets = (read_model(data / f"formats/{kind}/pm4pyrepo_running-example.{kind}") for kind in ("pnml", "bpmn"))
    assert distinguishing_trace(*(model.petri_net._net for model in nets)) is None


def test_other_miners_nets_become_valid_and_tidy_bpmn(data):
    for path in (*data.glob("models/*/split.pnml"), *data.glob("models/*/inductive-0.4.pnml")):
        assert_valid_and_tidy(read_model(path).render(".bpmn"))
