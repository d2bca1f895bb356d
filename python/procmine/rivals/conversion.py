"""Logs and nets as pm4py's objects, and back."""

from collections import Counter
from collections.abc import Iterable
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl

from procmine.errors import LogError, ModelError, OptionError, RivalError
from procmine.logs import EventLog, read_log
from procmine.logs.roles import XES_KEYS
from procmine.models import PetriNet, ProcessModel, Transition


def to_pm4py(item: EventLog | ProcessModel | PetriNet, *, objects: bool = False) -> Any:
    """A model as pm4py's `(net, initial_marking, final_marking)`, or a log as a pandas frame with pm4py's columns.

    With `objects`, a log becomes pm4py's `EventLog`, which can also hold empty cases and events without a time.
    """
    if isinstance(item, EventLog):
        return _log_objects(item) if objects else _log_frame(item)
    if isinstance(item, ProcessModel | PetriNet):
        return _net_objects(item if isinstance(item, PetriNet) else item.petri_net)
    raise OptionError(f"to_pm4py takes a log, a model or a net, not a {type(item).__name__}")


def from_pm4py(item: Any, initial_marking: Any = None, final_marking: Any = None) -> Any:
    """pm4py's net with its markings as a ProcessModel, or its frame or `EventLog` as an EventLog with every event.

    A marking that is left out is inferred from the net's only source or sink place.
    """
    require_installed("pm4py")
    import pandas
    from pm4py.objects.log import obj as logs
    from pm4py.objects.log.exporter.xes import exporter
    from pm4py.objects.petri_net import obj as nets

    if isinstance(item, tuple) and len(item) == 3:
        return from_pm4py(*item)
    if isinstance(item, nets.PetriNet):
        return ProcessModel(_net(item, initial_marking, final_marking))
    if isinstance(item, pandas.DataFrame):
        return read_log(item, lifecycle="all")
    if not isinstance(item, logs.EventLog):
        raise OptionError(f"from_pm4py takes a Petri net, an EventLog or a pandas frame, not a {type(item).__name__}")
    with TemporaryDirectory() as folder:
        path = Path(folder) / "pm4py.xes"
        exporter.apply(item, str(path), parameters={"show_progress_bar": False})
        return read_log(path, lifecycle="all")


def require_installed(package: str) -> None:
    if find_spec(package) is None:
        raise RivalError(f"{package} is not installed; add it with `pip install {package}`")


def _log_frame(log: EventLog) -> Any:
    if not log.has_events or log.events["timestamp"].has_nulls() or not np.diff(log._offsets).all():
        raise LogError("pm4py's frames need events in every case and a time for every event; pass objects=True")
    require_installed("pandas")
    require_installed("pyarrow")
    of_cases = log.cases.drop("case").select(pl.all().name.prefix("case:").gather(log._case_of_event))
    return _renamed(log.events).with_columns(of_cases.get_columns()).to_pandas()


def _log_objects(log: EventLog) -> Any:
    require_installed("pm4py")
    from pm4py.objects.log.obj import Event, EventLog, Trace

    name = XES_KEYS["activity"]
    if log.has_events:
        events = _rows(_renamed(log.events.drop("case")))
        traces = [events[start:end] for start, end in pairwise(log._offsets.tolist())]
        cases = _rows(log.cases.rename({"case": name}))
    else:
        counted = [([{name: activity} for activity in trace], count) for trace, count in log.variants().rows()]
        traces = [trace for trace, count in counted for _ in range(count)]
        cases = [{name: str(number)} for number in range(1, len(traces) + 1)]
    objects = [Trace(list(map(Event, trace)), attributes=case) for trace, case in zip(traces, cases, strict=True)]
    return EventLog(objects, attributes=dict(log.attributes))


def _renamed(events: pl.DataFrame) -> pl.DataFrame:
    return events.rename(XES_KEYS, strict=False)


def _rows(table: pl.DataFrame) -> list[dict[str, Any]]:
    return [{key: value for key, value in row.items() if value is not None} for row in table.iter_rows(named=True)]


def _net_objects(net: PetriNet) -> tuple[Any, Any, Any]:
    require_installed("pm4py")
    from pm4py.objects.petri_net import obj as nets
    from pm4py.objects.petri_net.utils.petri_utils import add_arc_from_to

    places = {name: nets.PetriNet.Place(name) for name in net.places}
    theirs = nets.PetriNet("procmine", set(places.values()))
    for label, inputs, outputs, name in net.transitions:
        theirs.transitions.add(transition := nets.PetriNet.Transition(name, label))
        for place, weight in inputs.items():
            add_arc_from_to(places[place], transition, theirs, weight)
        for place, weight in outputs.items():
            add_arc_from_to(transition, places[place], theirs, weight)
    markings = (net.initial_marking, net.final_marking)
    initial, final = (nets.Marking({places[name]: count for name, count in each.items()}) for each in markings)
    return theirs, initial, final


def _net(net: Any, initial: Any, final: Any) -> PetriNet:
    if any(arc.properties.get("arctype") in ("inhibitor", "reset") for arc in net.arcs):
        raise ModelError("the net has inhibitor or reset arcs, which procmine cannot read")
    # pm4py's places are told apart by identity, so several may have one name.
    names: dict[Any, str] = {}
    taken: set[str] = set()
    for place in sorted(net.places, key=lambda place: str(place.name)):
        name = str(place.name)
        while name in taken:
            name += "'"
        taken.add(names.setdefault(place, name))

    def tokens(weighted: Iterable[tuple[Any, int]]) -> dict[str, int]:
        counts = Counter[str]()
        for name, weight in sorted((names[place], weight) for place, weight in weighted):
            counts[name] += weight
        return counts

    steps = [
        Transition(
            step.label,
            tokens((arc.source, arc.weight) for arc in step.in_arcs),
            tokens((arc.target, arc.weight) for arc in step.out_arcs),
            str(step.name),
        )
        for step in sorted(net.transitions, key=lambda step: (str(step.name), str(step.label)))
    ]
    initial, final = (None if marking is None else tokens(marking.items()) for marking in (initial, final))
    return PetriNet(steps, initial_marking=initial, final_marking=final)
