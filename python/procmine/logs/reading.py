"""Reading a log."""

import gzip
from xml.etree import ElementTree

import numpy as np
import polars as pl

from procmine._files import StrPath, read_bytes
from procmine.logs.log import EventLog


def read_log(source: StrPath, *, lifecycle: str = "complete") -> EventLog:
    content = read_bytes(source)
    root = ElementTree.fromstring(gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content)
    traces = [
        (
            next((child.get("value") for child in trace if child.get("key") == "concept:name"), ""),
            [{child.get("key"): child.get("value", "") for child in event} for event in trace.iterfind("{*}event")],
        )
        for trace in root.iterfind("{*}trace")
    ]
    if lifecycle != "all":
        kept = [(n, [e for e in t if e.get("lifecycle:transition", "complete").lower() == "complete"]) for n, t in traces]
        traces = kept if any(trace for _, trace in kept) else traces
    rows = [(name, event["concept:name"], event.get("time:timestamp")) for name, trace in traces for event in trace]
    events = pl.DataFrame(rows, dict.fromkeys(["case", "activity", "timestamp"], pl.String), orient="row")
    events = events.with_columns(pl.col("timestamp").str.to_datetime("%+", time_zone="UTC", strict=False))
    cases = pl.DataFrame({"case": [name for name, _ in traces]})
    return EventLog._from_events(events, cases, np.cumsum([0, *(len(trace) for _, trace in traces)]))
