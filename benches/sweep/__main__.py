"""Time every public function and command on logs that grow tenfold in one direction at a time. Unix only.

python -m benches.sweep [PATTERN] [--shape NAME ...]    time and peak memory, with the peers' below ours
python -m benches.sweep --interrupt [PATTERN]           the longest wait for Ctrl-C, pressed at several moments
python -m benches.sweep --write                         replace the table in docs/growth.md
"""

import argparse
import random
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path
from typing import Any

from benches.page import duration, ratio, replace_table
from benches.sweep.jobs import COMMANDS, EXPRESSIONS, FILES
from benches.sweep.measuring import (
    CAPPED,
    Cost,
    apart,
    interrupt,
    interrupt_command,
    measure,
    measure_command,
    write_inputs,
)
from benches.sweep.shapes import SHAPES


def in_each(folders: list[Path], job: Callable[..., Any], text: str, cap: float) -> list[Any]:
    def inside(folder: Path) -> Any:
        with chdir(folder):
            return apart(job, text, cap)

    return list(map(inside, folders))


def cell(cost: Cost | str, cap: float, ours: Cost | str = "") -> str:
    if isinstance(cost, str) and cost != CAPPED:
        return cost
    seconds, text = (cap, f"> {cap:g} s") if cost == CAPPED else (cost[0], f"{duration(cost[0])} ({cost[1]})")
    return f"{text}, **{ratio(seconds / ours.seconds)}**" if isinstance(ours, Cost) else text


def rows(text: str, folders: list[Path], options: argparse.Namespace) -> Iterator[list[str]]:
    is_command = text in COMMANDS
    if options.interrupt:
        waits = in_each(folders, interrupt_command if is_command else interrupt, text, options.cap)
        yield [f"`{text}`", *(wait if isinstance(wait, str) else duration(wait) for wait in waits)]
        return
    ours = in_each(folders, measure_command if is_command else measure, text, options.cap)
    yield [f"`{text}`", *(cell(cost, options.cap) for cost in ours)]
    for peer, expression in {} if options.alone else EXPRESSIONS.get(text, {}).items():
        theirs = in_each(folders, measure, expression, options.peer_cap)
        yield [f"↳ {peer}", *(cell(cost, options.peer_cap, own) for cost, own in zip(theirs, ours, strict=True))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pattern", nargs="?", default="", help="only the jobs that this regular expression finds")
    parser.add_argument("--shape", action="append", choices=SHAPES)
    parser.add_argument("--interrupt", action="store_true")
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--cap", type=float, default=30, help="the seconds after which a job is stopped")
    parser.add_argument("--peer-cap", type=float, default=2)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--keep", type=Path, help="a folder in which the generated files stay for later runs")
    options = parser.parse_args()
    shapes = options.shape or [name for name in SHAPES if name != "huge"]
    lines = [f"| Job | {' | '.join(shapes)} |", f"|---|{'--:|' * len(shapes)}"]
    print(f"Seed {options.seed}\n", *lines, sep="\n", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(options.keep or scratch, str(options.seed), name).resolve() for name in shapes]
        for folder in folders:
            folder.mkdir(parents=True, exist_ok=True)
            if not all((folder / file).exists() for file in FILES):
                with chdir(folder):
                    apart(write_inputs, SHAPES[folder.name], options.seed)
        for text in filter(re.compile(options.pattern).search, [*EXPRESSIONS, *COMMANDS]):
            for row in rows(text, folders, options):
                lines.append(f"| {' | '.join(row)} |")
                print(lines[-1], flush=True)
    if options.write:
        replace_table("growth.md", "sweep", lines, f"python -m benches.sweep --seed {options.seed}")


if __name__ == "__main__":
    main()
