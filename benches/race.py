"""Race procmine against its peers, checking that the answers agree.

python -m benches.race [--write] [NAME ...]

Only the races whose `area.job` starts with a NAME run; by default all do. The rows are printed as a Markdown table.
With --write, each whole area that ran replaces its table in docs/benchmarks.md.
"""

import argparse
import importlib
import pkgutil
from collections.abc import Iterator

from benches import races
from benches.harness import Row
from benches.page import duration, ratio, replace_table

HEADER = "| Job | Input | procmine | Peer | Peer's time | Ratio | Note |\n|---|---|--:|---|--:|--:|---|"


def rows(area: str, wanted: tuple[str, ...]) -> Iterator[Row]:
    for name, race in list(vars(importlib.import_module(f"{races.__name__}.{area}")).items()):
        if name.startswith("race_") and f"{area}.{name.removeprefix('race_')}".startswith(wanted or ""):
            yield from race()


def line(row: Row) -> str:
    bound = "> " if row.peer_capped else ""
    cells = [row.job, row.input, duration(row.seconds), row.peer, bound + duration(row.peer_seconds)]
    return f"| {' | '.join([*cells, bound + ratio(row.ratio), row.note])} |"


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
            replace_table("benchmarks.md", area, [HEADER, *lines], f"python -m benches.race {area}")


if __name__ == "__main__":
    main()
