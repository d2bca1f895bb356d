"""Race procmine against its peers and print a Markdown table.

python -m benches.race [NAME ...]     only the races whose `area.job` starts with a NAME; default: all
"""

import importlib
import pkgutil
import sys
from collections.abc import Iterator

from benches import races
from benches.harness import Row


def rows(wanted: tuple[str, ...]) -> Iterator[Row]:
    for area in (module.name for module in pkgutil.iter_modules(races.__path__)):
        if wanted and not any(area.startswith(name.partition(".")[0]) for name in wanted):
            continue
        for name, race in vars(importlib.import_module(f"{races.__name__}.{area}")).items():
            if name.startswith("race_") and f"{area}.{name.removeprefix('race_')}".startswith(wanted or ""):
                yield from race()


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.1f} s"
    return f"{seconds * 1e3:.3g} ms"


def main() -> None:
    print("| Job | Input | procmine | Peer | Peer's time | Ratio | Note |\n|---|---|--:|---|--:|--:|---|")
    for row in rows(tuple(sys.argv[1:])):
        bound = "> " if row.peer_capped else ""
        ratio = f"{row.ratio:,.0f}" if row.ratio >= 20 else f"{row.ratio:.1f}"
        cells = [row.job, row.input, duration(row.seconds), row.peer, bound + duration(row.peer_seconds)]
        print("|", " | ".join([*cells, bound + ratio, row.note]), "|", flush=True)


if __name__ == "__main__":
    main()
