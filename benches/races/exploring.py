"""Statistics, filters and tables. pm4py runs on each form of log that it takes, and the fastest peer is reported."""

import functools
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from benches.harness import Row, log_path, timed
from procmine import EventLog, example_log, read_log

CASE, ACTIVITY, TIME = "case:concept:name", "concept:name", "time:timestamp"
TINY_CASES = 60
PM4PY_SECONDS = 1  # on polars, it drops the fractions of seconds

Timings = dict[str, tuple[float, Any]]
"""The seconds and the answer of each peer."""


@dataclass(frozen=True)
class Loaded:
    """One log as each tool holds it."""

    name: str
    log: EventLog
    in_pm4py: dict[str, Any]
    in_r4pm: str


@functools.cache
def _logs() -> list[Loaded]:
    import pm4py
    import r4pm

    warnings.simplefilter("ignore")
    loaded = []
    with tempfile.TemporaryDirectory() as folder:
        example_log(TINY_CASES).save(tiny := Path(folder, "tiny.xes"))
        for name, path in {f"{TINY_CASES} cases": tiny, **{n: log_path(n) for n in ("sepsis", "bpic2012")}}.items():
            frame = r4pm.df.import_xes(str(path))[0].with_columns(pl.col(TIME).dt.replace_time_zone("UTC"))
            forms = {"pm4py on pandas": frame.to_pandas(), "pm4py on polars": frame.lazy()}
            forms["pm4py on objects"] = pm4py.convert_to_event_log(forms["pm4py on pandas"])
            loaded.append(Loaded(name, read_log(path, lifecycle="all"), forms, r4pm.import_item("EventLog", str(path))))
    return loaded


def _with_pm4py(loaded: Loaded, job: Callable[[Any], Any]) -> Timings:
    def finished(form: Any) -> Any:
        result = job(form)
        return result.collect() if isinstance(result, pl.LazyFrame) else result

    return {peer: timed(partial(finished, form)) for peer, form in loaded.in_pm4py.items()}


def _row(job: str, name: str, seconds: float, peers: Timings, agrees: Callable[[Any], Any]) -> Row:
    peer = min(peers, key=lambda each: peers[each][0])
    assert agrees(peers[peer][1]), f"{job} on {name} differs from {peer}"
    return Row(job, name, seconds, peer, peers[peer][0])


def _counted(variants: dict[Any, Any]) -> dict[Any, int]:
    return {tuple(trace): len(cases) if isinstance(cases, list) else cases for trace, cases in variants.items()}


def _statistics(loaded: Loaded) -> Iterator[Row]:
    import pm4py
    from r4pm import bindings

    def race(job: str, ours: Any, theirs: Any, agrees: Any, r4pm: tuple[float, Any] | None = None) -> Row:
        seconds, table = timed(ours)
        peers = _with_pm4py(loaded, theirs) | ({"r4pm": r4pm} if r4pm else {})
        return _row(job, loaded.name, seconds, peers, partial(agrees, table))

    def same_as(column: str) -> Callable[[pl.DataFrame, dict[str, int]], bool]:
        return lambda table, theirs: +Counter(dict(table.select("activity", column).rows())) == theirs

    log, projection = loaded.log, bindings.log_to_activity_projection(loaded.in_r4pm)
    seconds, variants = timed(partial(bindings.get_variants, projection))
    yield race(
        "Variants",
        log.variants,
        pm4py.get_variants,
        lambda table, theirs: {tuple(trace): cases for trace, cases in table.rows()} == _counted(theirs),
        (seconds, {tuple(variant["activities"]): variant["count"] for variant in variants}),
    )
    seconds, graph = timed(partial(bindings.discover_dfg, loaded.in_r4pm))
    yield race(
        "Directly-follows counts",
        log.directly_follows,
        pm4py.discover_dfg,
        lambda table, theirs: {row[:2]: row[2] for row in table.rows()} == dict(theirs[0]),
        (seconds, [{tuple(pair): count for pair, count in graph["directly_follows_relations"]}]),
    )
    yield race(
        "Waiting times",
        log.bottlenecks,
        pm4py.discover_performance_dfg,
        lambda table, theirs: np.allclose(
            [[theirs[0][pair][kind] for kind in ("mean", "median", "max")] for pair in table[:, :2].rows()],
            table.select(pl.col("mean_wait", "median_wait", "max_wait").dt.total_seconds(fractional=True)),
            rtol=0,
            atol=PM4PY_SECONDS,
        ),
    )
    events = partial(pm4py.get_event_attribute_values, attribute=ACTIVITY)
    yield race("Events of each activity", log.activity_statistics, events, same_as("events"))
    yield race("Start activities", log.activity_statistics, pm4py.get_start_activities, same_as("starts"))
    yield race("End activities", log.activity_statistics, pm4py.get_end_activities, same_as("ends"))
    yield race("Rework", log.rework, pm4py.get_rework_cases_per_activity, same_as("cases"))
    yield race(
        "Case durations",
        log.case_durations,
        pm4py.get_all_case_durations,
        lambda table, theirs: np.allclose(
            table["duration"].sort().dt.total_seconds(fractional=True), sorted(theirs), rtol=0, atol=PM4PY_SECONDS
        ),
    )


def race_statistics() -> Iterator[Row]:
    for loaded in _logs():
        yield from _statistics(loaded)


def _events_by_case(theirs: Any) -> Counter[str]:
    if hasattr(theirs, "columns"):
        return Counter(theirs[CASE].to_list())
    return Counter({trace.attributes[ACTIVITY]: len(trace) for trace in theirs if len(trace)})


def _filters(log: EventLog) -> dict[str, tuple[dict[str, Any], Callable[[Any], Any]]]:
    import pm4py

    table, cases, counts = log.activity_statistics(), log.case_durations(), log.variants()["cases"]
    some, usual = table["activity"].to_list()[::2], table["activity"][len(table) // 2]
    first, last = (table.sort(column, "activity")["activity"][-1] for column in ("starts", "ends"))
    pairs = log.directly_follows().filter(pl.col("source") != pl.col("target"))
    pair = pairs.row(len(pairs) // 8)[:2]
    window = [f"{cases['start'].sort()[len(cases) * share // 4]:%Y-%m-%d %H:%M:%S}" for share in (1, 3)]
    longest = int(cases["duration"].median().total_seconds()) + 0.5
    attribute = next(
        column
        for column in (*log.cases[:, 1:], *log.events.drop("lifecycle", strict=False)[:, 3:])
        if column.dtype == pl.String
    )
    of_cases, value = attribute.name in log.cases.columns, attribute.drop_nulls().mode().min()
    # Tools break ties between variants differently.
    top = next(rank for rank in range(3, len(counts)) if counts[rank - 1] > counts[rank])
    by_value = pm4py.filter_event_attribute_values
    return {
        "activities": ({"activities": some}, lambda form: by_value(form, ACTIVITY, some, level="event")),
        "containing": ({"containing": usual}, lambda form: by_value(form, ACTIVITY, [usual], level="case")),
        "start": ({"starts_with": first}, lambda form: pm4py.filter_start_activities(form, [first])),
        "end": ({"ends_with": last}, lambda form: pm4py.filter_end_activities(form, [last])),
        "follows": ({"follows": pair}, lambda form: pm4py.filter_eventually_follows_relation(form, [pair])),
        "directly follows": (
            {"directly_follows": pair},
            lambda form: pm4py.filter_directly_follows_relation(form, [pair]),
        ),
        "time window": (
            {"since": window[0], "until": window[1]},
            lambda form: pm4py.filter_time_range(form, *window, mode="traces_contained"),
        ),
        "duration": (
            {"max_duration": timedelta(seconds=longest)},
            lambda form: pm4py.filter_case_performance(form, 0, longest),
        ),
        "attribute": (
            {"attributes": {attribute.name: value}},
            lambda form: (
                pm4py.filter_trace_attribute_values(form, "case:" * hasattr(form, "columns") + attribute.name, [value])
                if of_cases
                else by_value(form, attribute.name, [value], level="case")
            ),
        ),
        "top variants": ({"top_variants": top}, lambda form: pm4py.filter_variants_top_k(form, top)),
    }


def _with_events(job: Callable[[], Any]) -> None:
    logs = job()
    for log in logs if isinstance(logs, tuple) else [logs]:
        _ = log.events


def _selection_row(name: str, loaded: Loaded, job: Callable[[], Any], peers: Timings, agrees: Any) -> Row:
    """The closer of two races. pm4py's frames copy the events that are kept and its objects share them: so do we."""
    sharing = {"pm4py on objects": peers.pop("pm4py on objects")}
    rows = [
        _row(name, loaded.name, timed(job)[0], sharing, agrees),
        _row(name, loaded.name, timed(partial(_with_events, job))[0], peers, agrees),
    ]
    return min(rows, key=lambda row: row.ratio)


def race_filters() -> Iterator[Row]:
    import pm4py

    for loaded in _logs():
        for name, (keywords, theirs) in _filters(loaded.log).items():
            job = partial(loaded.log.filter, **keywords)
            sizes, peers = Counter(job().events["case"]), _with_pm4py(loaded, theirs)
            yield _selection_row(f"Filter: {name}", loaded, job, peers, lambda log, n=sizes: _events_by_case(log) == n)
        forms = {peer: form for peer, form in loaded.in_pm4py.items() if not isinstance(form, pl.LazyFrame)}
        peers = {peer: timed(partial(pm4py.split_train_test, form, 0.7)) for peer, form in forms.items()}
        sizes = Counter(loaded.log.events["case"])
        yield _selection_row(
            "Split",
            loaded,
            loaded.log.split,
            peers,
            lambda two, n=sizes: sum(map(_events_by_case, two), Counter()) == n,
        )


def _tables(loaded: Loaded, folder: Path) -> Iterator[Row]:
    import pandas as pd
    import pm4py
    import r4pm

    log, frame = loaded.log, loaded.in_pm4py["pm4py on pandas"]
    activities = log.events.sort("case", maintain_order=True)["activity"].to_list()
    frame.to_parquet(parquet := folder / "log.parquet")
    readers = {
        "a pandas frame": (frame, frame.copy),
        "Parquet": (parquet, partial(pd.read_parquet, parquet)),
    }
    if len(frame) < 100_000:
        naive = pl.from_pandas(frame).with_columns(pl.col(pl.Datetime).dt.replace_time_zone(None))
        naive.write_excel(workbook := folder / "log.xlsx")
        options = {"engine": "calamine", "keep_default_na": False, "na_values": [""]}
        readers["Excel"] = (workbook, partial(pd.read_excel, workbook, **options))
    for kind, (source, read) in readers.items():
        seconds, ours = timed(partial(read_log, source, lifecycle="all"))
        peer_seconds, theirs = timed(lambda read=read: pm4py.format_dataframe(read()))
        assert ours.variants().equals(log.variants())
        assert list(theirs[ACTIVITY]) == activities
        yield Row(f"Read {kind}", loaded.name, seconds, "pandas and pm4py", peer_seconds)

    in_polars = loaded.in_pm4py["pm4py on polars"].collect()
    writers = {
        "csv": ("pandas", partial(frame.to_csv, index=False)),
        "parquet": ("pandas", frame.to_parquet),
        "xes": ("r4pm", partial(r4pm.df.export_xes, in_polars)),
    }
    for suffix, (peer, write) in writers.items():
        files = [str(folder / f"{owner}.{suffix}") for owner in ("mine", "theirs")]
        seconds, peer_seconds = timed(partial(log.save, files[0]))[0], timed(partial(write, files[1]))[0]
        assert all(read_log(file, lifecycle="all").variants().equals(log.variants()) for file in files)
        yield Row(f"Write .{suffix}", loaded.name, seconds, peer, peer_seconds)


def race_tables() -> Iterator[Row]:
    for loaded in _logs():
        with tempfile.TemporaryDirectory() as folder:
            yield from _tables(loaded, Path(folder))
