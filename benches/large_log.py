"""Time and peak memory from a generated Parquet log to a front, each size in a new process (Linux).

python -m benches.large_log FOLDER [EVENTS ...]     default: 10 and 100 million; files in FOLDER are used again
"""

import subprocess
import sys
from pathlib import Path

import polars as pl

from procmine import example_log

SCRIPT = """
import sys, time
from procmine import MoDProM, read_log
started = time.perf_counter()
log = read_log(sys.argv[1], stream=True)
read = time.perf_counter()
front = MoDProM().fit(log)
peak = int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024
seconds = time.perf_counter() - started
print(f"{log}: read in {read - started:.1f} s, {len(front)} models after {seconds:.1f} s, {peak:.0f} MB")
"""


def generate(path: Path, events: int) -> None:
    """Copies of 20,000 example cases under new names, in order of time: each case is spread over the file."""
    pattern = example_log(20_000).events.sort("timestamp", maintain_order=True)
    copies = pl.LazyFrame({"copy": range(-(-events // len(pattern)))})
    rows = pattern.lazy().join(copies, how="cross", maintain_order="left_right")
    rows.with_columns(
        case=pl.format("{}-{}", "case", "copy"), timestamp=pl.col("timestamp") + pl.duration(milliseconds="copy")
    ).drop("copy").sink_parquet(path)


def main(folder: str, *sizes: str) -> None:
    for events in map(int, sizes or ("10_000_000", "100_000_000")):
        if not (path := Path(folder, f"{events}.parquet")).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            generate(path, events)
        subprocess.run([sys.executable, "-c", SCRIPT, path], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
