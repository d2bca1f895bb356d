"""Starting Python with procmine, against starting it with the two libraries that procmine stands on."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from benches.harness import Row

TURNS = 21
BASELINE = "import polars, numpy"
STARTS = {
    BASELINE: ["-c", BASELINE],
    "import procmine": ["-c", "import procmine"],
    "from procmine import MoDProM, read_log": ["-c", "from procmine import MoDProM, read_log"],
    "procmine --help": ["-m", "procmine", "--help"],
    "procmine discover --help": ["-m", "procmine", "discover", "--help"],
}


def race_start() -> Iterator[Row]:
    """Whole processes, taking turns. All have their bytecode cached, as after `pip install`."""
    times: dict[str, list[float]] = {name: [] for name in STARTS}
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
        for name in [*STARTS] * TURNS:
            started = time.perf_counter()
            subprocess.run([sys.executable, *STARTS[name]], env=environment, stdout=subprocess.DEVNULL, check=True)
            times[name].append(time.perf_counter() - started)
    baseline = min(times.pop(BASELINE))
    for name, seconds in times.items():
        yield Row(
            "Start",
            f"`{name}`",
            min(seconds),
            f"`{BASELINE}`",
            baseline,
            note=f"costs {min(seconds) / baseline:.2f} times as much",
        )
