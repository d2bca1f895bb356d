"""The public logs and other miners' nets, with scores that were worked out by listing every marking."""

from functools import cache

import polars as pl
import pytest

from procmine import check, read_log, read_model, soundness, token_replay


@cache
def load(data, name):
    (path,) = (data / "logs").glob(f"{name}.*")
    return read_log(path, lifecycle="all")


@pytest.mark.parametrize("method", ["auto", "search"])
def test_every_listed_score(data, method):
    rows = pl.read_csv(data / "peers.tsv", separator="\t").select("log", "miner", "fitness", "precision").rows()
    for name, miner, *expected in rows:
        if method == "search" and (name, miner) == ("bpic2012", "inductive-0.2"):
            continue  # It takes several seconds.
        model = read_model(data / "models" / (f"{name[:3]}_true.pnml" if miner == "true" else f"{name}/{miner}.pnml"))
        result = check(load(data, name), model, method=method)
        assert [result.fitness, result.precision] == pytest.approx(expected, abs=5.1e-7), (name, miner)
        assert soundness(model)


def test_a42_is_exact(data):
    model = read_model(data / "models" / "a42_true.pnml")
    assert check(load(data, "a42_noise00"), model).fitness == 1
    result = check(load(data, "a42_noise10"), model)
    assert (result.over_budget, result.standard_ties) == (0, True)
    assert result.token_replay.cases["fits"].equals(result.cases["fits"])


@pytest.mark.parametrize("net", ["helpdesk/alpha", "helpdesk/heuristics", "sepsis/alpha", "sepsis/heuristics"])
def test_unbounded_nets_stay_within_the_budget(data, net):
    result = check(load(data, net.partition("/")[0]), read_model(data / "models" / f"{net}.pnml"))
    assert (result.over_budget, result.standard_ties) == (0, True)


@pytest.mark.filterwarnings("ignore")
def test_token_replay_equals_pm4py_without_silent_transitions(data):
    pm4py = pytest.importorskip("pm4py")
    from pm4py.objects.log import obj

    path, names = data / "models" / "helpdesk" / "alpha.pnml", ["missing", "remaining", "consumed", "produced"]
    ours = token_replay(load(data, "helpdesk"), read_model(path)).variants
    events = obj.EventLog([obj.Trace([obj.Event({"concept:name": name}) for name in t]) for t in ours["variant"]])
    theirs = pm4py.conformance_diagnostics_token_based_replay(events, *pm4py.read_pnml(str(path)))
    assert ours.select(names).rows() == [tuple(case[f"{name}_tokens"] for name in names) for case in theirs]
