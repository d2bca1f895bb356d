"""Race procmine against its peers, checking that the answers agree.

python -m benches.race [--write] [NAME ...]

Only the races whose `area.job` starts with a NAME run; by default all do. The rows are printed as a Markdown table.
With --write, each whole area that ran replaces its table in docs/benchmarks.md.
"""

import argparse
import importlib
import os
import pkgutil
import platform
from collections.abc import Iterator
from pathlib import Path

from benches import races
from benches.harness import Row

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
HEADER = "| Job | Input | procmine | Peer | Peer's time | Ratio | Note |\n|---|---|--:|---|--:|--:|---|"


def rows(area: str, wanted: tuple[str, ...]) -> Iterator[Row]:
    for name, race in vars(importlib.import_module(f"{races.__name__}.{area}")).items():
        if name.startswith("race_") and f"{area}.{name.removeprefix('race_')}".startswith(wanted or ""):
            yield from race()


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.1f} s"
    return f"{seconds * 1e3:.3g} ms"


def line(row: Row) -> str:
    bound = "> " if row.peer_capped else ""
    ratio = f"{row.ratio:,.0f}" if row.ratio >= 20 else f"{row.ratio:.1f}"
    cells = [row.job, row.input, duration(row.seconds), row.peer, bound + duration(row.peer_seconds), bound + ratio]
    return f"| {' | '.join([*cells, row.note])} |"


def write(area: str, lines: list[str]) -> None:
    machine = f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, Python {platform.python_version()}"
    table = "\n".join([HEADER, *lines, "", f"`python -m benches.race {area}` on {machine}."])
    start = f"<!-- {area} -->\n"
    before, rest = PAGE.read_text(encoding="utf-8").split(start)
    PAGE.write_text(f"{before}{start}{table}\n{rest[rest.index('<!-- end -->') :]}", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("names", nargs="*")
    options = parser.parse_args()
    print(HEADER)
    for area in (module.name for module in pkgutil.iter_modules(races.__path__)):
        if options.names and not any(area.startswith(name.partition(".")[0]) for name in options.names):
            continue
        lines = []
        for row in rows(area, tuple(options.names)):
            lines.append(line(row))
            print(lines[-1], flush=True)
        if options.write and area.startswith(tuple(options.names) or ""):
            write(area, lines)


if __name__ == "__main__":
    main()
