"""Reading and writing logs."""

import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

from benches.harness import Row, log_path, timed
from procmine import read_log

XES_LOGS = ("sepsis", "bpic2013_incidents", "bpic2015_1", "bpic2012", "road_traffic_fines")
KEYS = {"case:concept:name": "case", "concept:name": "activity", "time:timestamp": "timestamp"}
CSV_FORMAT = "%Y-%m-%d %H:%M:%S%.3f"
PEAK = "int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"


def peak_megabytes(imports: str, job: str) -> tuple[float, float]:
    """The peak resident memory of a new process that does the job, and how much of it the job added."""
    script = f"{imports}; before = {PEAK}; result = {job}; print({PEAK}, before)"
    peak, before = map(int, subprocess.check_output([sys.executable, "-c", script]).split())
    return peak / 1024, (peak - before) / 1024


def race_xes() -> Iterator[Row]:
    import r4pm

    for name in XES_LOGS:
        path = str(log_path(name))
        seconds, log = timed(partial(read_log, path, lifecycle="all"))
        peer_seconds, (theirs, _) = timed(partial(r4pm.df.import_xes, path))
        for key, column in KEYS.items():
            mine, other = log.events[column], theirs[key]
            assert (mine.dt.epoch("us") == other.dt.epoch("us") if column == "timestamp" else mine == other).all()
        assert log.events.width + log.cases.width - 1 >= theirs.width
        note = ""
        if sys.platform == "linux":
            own = peak_megabytes("from procmine import read_log", f"read_log({path!r}, lifecycle='all').events")
            peer = peak_megabytes("import r4pm, polars", f"r4pm.df.import_xes({path!r})")
            note = f"peak {own[0]:.0f} MB against {peer[0]:.0f} MB; beyond imports, {own[1]:.0f} against {peer[1]:.0f}"
        yield Row("Read .xes.gz to a frame", name, seconds, "r4pm", peer_seconds, note=note)


def _csv_files() -> Iterator[tuple[str, Path]]:
    """Each log's events and their attributes, in order of time as a database would export them."""
    with tempfile.TemporaryDirectory() as folder:
        for name in ("sepsis", "bpic2013_incidents", "bpic2012", "road_traffic_fines"):
            events = read_log(log_path(name), lifecycle="all").events.sort("timestamp", maintain_order=True)
            events.write_csv(path := Path(folder, f"{name}.csv"), datetime_format=CSV_FORMAT)
            yield name, path


def _bare_polars(path: Path) -> pl.DataFrame:
    rows = pl.read_csv(path, infer_schema=False).with_columns(pl.col("timestamp").str.to_datetime(CSV_FORMAT))
    return rows.sort("case", "timestamp", maintain_order=True)


def _with_pm4py(path: Path) -> object:
    import pandas as pd
    import pm4py

    with warnings.catch_warnings(action="ignore"):
        rows = pd.read_csv(path, dtype={"case": str}, keep_default_na=False, na_values=[""])
        return pm4py.format_dataframe(rows, "case", "activity", "timestamp")


def race_csv() -> Iterator[Row]:
    for name, path in _csv_files():
        seconds, log = timed(partial(read_log, path, lifecycle="all"))
        activities = log.events.sort("case", maintain_order=True)["activity"].to_list()
        _with_pm4py(path)
        peer_seconds, theirs = timed(partial(_with_pm4py, path))
        assert list(theirs["concept:name"]) == activities
        yield Row("Read CSV", name, seconds, "pandas and pm4py", peer_seconds)
        peer_seconds, rows = timed(partial(_bare_polars, path))
        assert rows["activity"].to_list() == activities
        yield Row("Read CSV", name, seconds, "bare polars", peer_seconds, note="reads as text, parses times, sorts")


def race_writing() -> Iterator[Row]:
    import r4pm

    with tempfile.TemporaryDirectory() as folder:
        for name, suffix in (("sepsis", "xes"), ("bpic2012", "xes"), ("bpic2012", "xes.gz")):
            log, (frame, _) = read_log(log_path(name), lifecycle="all"), r4pm.df.import_xes(str(log_path(name)))
            mine, theirs = Path(folder, f"mine.{suffix}"), Path(folder, f"theirs.{suffix}")
            seconds, _ = timed(partial(log.save, mine))
            peer_seconds, _ = timed(partial(r4pm.df.export_xes, frame, str(theirs)))
            assert read_log(mine).variants().equals(read_log(theirs).variants())
            note = f"{mine.stat().st_size / 1e6:.1f} MB against {theirs.stat().st_size / 1e6:.1f} MB"
            yield Row(f"Write .{suffix}", name, seconds, "r4pm", peer_seconds, note=note)
