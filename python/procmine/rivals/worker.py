"""The process in which a rival runs. It reads a job from one file, and writes a net or a complaint to another."""

import faulthandler
import pickle
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import polars as pl

from procmine._defaults import RIVALS
from procmine.logs import Account, EventLog
from procmine.models import PetriNet

from .conversion import from_pm4py, to_pm4py

_PM4PY_FUNCTIONS = {
    "alpha": "discover_petri_net_alpha",
    "alpha+": "discover_petri_net_alpha_plus",
    "ilp": "discover_petri_net_ilp",
    "split": "discover_bpmn_split_miner",
}
_GRACE_SECONDS = 5
_MOST_COMPLAINT_LENGTH = 200


def main(job: Path, answer: Path) -> None:
    name, variants, time_limit = pickle.loads(job.read_bytes())
    # Ends this process even if the one that waits for it has been killed.
    faulthandler.dump_traceback_later(min(time_limit + _GRACE_SECONDS, 10**6), exit=True)
    log = EventLog._from_counted(variants, Account())
    outcome: tuple[PetriNet | str, float]
    try:
        outcome = _with_pm4py(name, log) if RIVALS[name] == "pm4py" else _with_r4pm(log)
    except Exception as error:
        outcome = " ".join(f"{type(error).__name__}: {error}".split())[:_MOST_COMPLAINT_LENGTH], 0
    answer.write_bytes(pickle.dumps(outcome))


def _with_pm4py(name: str, log: EventLog) -> tuple[PetriNet, float]:
    import pm4py

    theirs, started = to_pm4py(log, objects=True), time.perf_counter()
    found = getattr(pm4py, _PM4PY_FUNCTIONS[name])(theirs)
    seconds = time.perf_counter() - started
    return from_pm4py(pm4py.convert_to_petri_net(found) if name == "split" else found).petri_net, seconds


def _with_r4pm(log: EventLog) -> tuple[PetriNet, float]:
    import r4pm

    cases = log.variants().select(pl.col("variant").gather(pl.row_index().repeat_by("cases").explode()))
    events = cases.select(pl.row_index("case:concept:name").cast(pl.String), pl.col("variant").alias("concept:name"))
    theirs = r4pm.import_item_from_df("EventLog", events.explode("concept:name").drop_nulls())
    started = time.perf_counter()
    net = r4pm.bindings.discover_alphaplusplusplus(r4pm.bindings.log_to_activity_projection(theirs))
    seconds = time.perf_counter() - started
    return _r4pm_net(net), seconds


def _r4pm_net(net: Any) -> PetriNet:
    """r4pm gives its nodes random ids, so they are ordered and named by the activities around them."""
    if not net["initial_marking"]:
        raise ValueError("it found no place at which a case starts")
    inputs, outputs = defaultdict[str, dict[str, int]](dict), defaultdict[str, dict[str, int]](dict)
    for arc in net["arcs"]:
        source, target = arc["from_to"]["nodes"]
        inputs[target][source] = outputs[source][target] = arc["weight"]
    labels = {node: transition["label"] or "" for node, transition in net["transitions"].items()}
    places = sorted(net["places"], key=lambda p: [sorted(labels[t] for t in side[p]) for side in (inputs, outputs)])

    def named(tokens: dict[str, int]) -> dict[str, int]:
        return {f"p{number}": tokens[place] for number, place in enumerate(places) if place in tokens}

    steps = [(label or None, named(inputs[node]), named(outputs[node])) for node, label in labels.items()]
    markings = named(net["initial_marking"]), named(net["final_markings"][0])
    return PetriNet(sorted(steps, key=repr), initial_marking=markings[0], final_marking=markings[1])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
