"""What commands print: results on stdout, progress on stderr and only on a terminal."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import click

from procmine._progress import Progress
from procmine._text import printable as printable

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, for programs.")


def json_text(result: object) -> str:
    return json.dumps(result, ensure_ascii=False, indent=2, default=str)


def print_json(result: object) -> None:
    click.echo(json_text(result))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns, with numbers on the right. Nothing is cut off or wrapped."""
    from rich.cells import cell_len

    values = [list(row) for row in rows]
    numeric = [any(isinstance(row[column], int | float) for row in values) for column in range(len(header))]
    lines = [[printable(name) for name in header], *([_cell(value) for value in row] for row in values)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = [" " * (width - cell_len(text)) for text, width in zip(line, widths, strict=True)]
        cells = [gap + text if right else text + gap for text, gap, right in zip(line, gaps, numeric, strict=True)]
        click.echo("  ".join(cells).rstrip())


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6f}"
    return "" if value is None else printable(str(value))


@contextmanager
def progress_bar(description: str) -> Iterator[Progress | None]:
    """A callback that draws a bar, or None when nobody is watching."""
    if not sys.stderr.isatty():
        yield None
        return
    import rich.console
    import rich.progress

    with rich.progress.Progress(console=rich.console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total or None)
