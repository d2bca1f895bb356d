"""The real peers, where they are installed."""

import pytest

from procmine import (
    EventLog,
    InductiveMiner,
    LogError,
    ModelError,
    OptionError,
    PetriNet,
    RivalMiner,
    from_pm4py,
    to_pm4py,
)
from tests.discovery.logs import counted

pytestmark = pytest.mark.filterwarnings("ignore")
pm4py = pytest.importorskip("pm4py")

TEXTBOOK = {tuple("abcd"): 30, tuple("acbd"): 20, tuple("aed"): 10}


@pytest.mark.parametrize("name", ["alpha+++", "split"])
def test_a_rival_finds_a_plain_choice_and_prints_nothing(name, capfd):
    pytest.importorskip("r4pm")
    model = RivalMiner(name).fit(EventLog.from_variants({tuple("abcd"): 30, tuple("aed"): 20}))
    assert (model.fitness, model.precision, model.activities) == (1, 1, tuple("abcde"))
    assert capfd.readouterr() == ("", "")


def test_a_net_goes_there_and_back_with_its_weights_and_silent_steps():
    net = PetriNet([("a", "i", {"p": 2}), (None, "p", "q"), ("a", {"q": 2}, "o")], final_marking="o")
    back = from_pm4py(to_pm4py(net)).petri_net
    assert (back.transitions, back.initial_marking, back.final_marking) == (net.transitions, {"i": 1}, {"o": 1})
    assert from_pm4py(to_pm4py(net)[0]).petri_net == back


def test_pm4py_agrees_on_the_fitness_of_a_converted_log_and_model(etm):
    model = InductiveMiner(0.5).fit(etm)
    theirs = pm4py.fitness_alignments(to_pm4py(etm, objects=True), *to_pm4py(model))
    assert model.fitness == pytest.approx(theirs["average_trace_fitness"])
    assert model.fitness < 1


def test_places_that_share_a_name_stay_apart_and_reset_arcs_are_refused():
    net, initial, final = to_pm4py(PetriNet([("a", "i", "p"), ("b", "p", "o")]))
    for place in net.places:
        place.name = "same"
    model = from_pm4py(net, initial, final)
    assert len(model.petri_net.places) == 3
    next(iter(net.arcs)).properties["arctype"] = "reset"
    with pytest.raises(ModelError, match="reset arcs"):
        from_pm4py(net, initial, final)


@pytest.mark.parametrize("objects", [False, True])
def test_a_log_goes_there_and_back_with_its_attributes(loans, objects):
    log = loans.split(0.05)[0]
    theirs = to_pm4py(log, objects=objects)
    assert sum(pm4py.get_start_activities(theirs).values()) == len(log)
    back = from_pm4py(theirs)
    assert back.events.select(log.events.columns).rows() == log.events.rows()
    assert back.cases.select(log.cases.columns).rows() == log.cases.rows()


def test_empty_cases_and_logs_without_times_need_objects():
    variants = TEXTBOOK | {(): 2}
    log = EventLog.from_variants(variants)
    assert counted(from_pm4py(to_pm4py(log, objects=True))) == variants
    with pytest.raises(LogError, match="objects=True"):
        to_pm4py(log)
    for convert in (to_pm4py, from_pm4py):
        with pytest.raises(OptionError, match="not a str"):
            convert("log.xes")
