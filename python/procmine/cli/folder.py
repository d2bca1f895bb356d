"""What a command writes: all the files of its --out folder or none, and never over its input."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from procmine._files import as_path, file_errors, write_files
from procmine._text import printable
from procmine.errors import FileError

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure

F = TypeVar("F", bound=Callable[..., Any])


def out_option(description: str, *, required: bool = False) -> Callable[[F], F]:
    """Add --out. A folder that cannot be written is refused before the work starts."""
    kind = click.Path(path_type=Path)
    return click.option("--out", type=kind, metavar="FOLDER", required=required, callback=_usable, help=description)


def spare_logs(targets: Iterable[Path]) -> None:
    """Refuse to write over a file that the running command reads as a log or a model."""
    for target in targets:
        if _is_input(target):
            raise click.UsageError(f"writing {target} would overwrite the input; write somewhere else")


def write_folder(folder: Path, files: Mapping[str, bytes], *, others: str = "") -> list[Path]:
    """`others` is a pattern for the files that this command writes only at times."""
    spare_logs(folder / name for name in files)
    created, stale = _missing(folder), _left_by_earlier_run(folder, files, others)
    try:
        with file_errors("create", folder):
            folder.mkdir(parents=True, exist_ok=True)
        write_files({folder / name: content for name, content in files.items()})
    except BaseException:
        for path in created:
            with suppress(OSError):
                path.rmdir()
        raise
    if stale:
        _set_aside(folder, stale)
    return [folder / name for name in files]


def write_results(
    folder: Path, tables: Mapping[str, "pl.DataFrame"], charts: Mapping[str, "Figure"], files: Mapping[str, bytes] = {}
) -> list[Path]:
    """Write each table as NAME.csv and each chart as NAME.svg, with any other files."""
    from procmine._drawing import figure_bytes
    from procmine.logs import csv_bytes

    contents = {f"{name}.csv": csv_bytes(table) for name, table in tables.items()}
    contents |= {f"{name}.svg": figure_bytes(chart, ".svg") for name, chart in charts.items()}
    return write_folder(folder, {**contents, **files})


def closing_line(folder: Path | None, written: Sequence[Path], what: str) -> str:
    if folder is None:
        return f"Add --out FOLDER to save {what}."
    return printable(f"Wrote {', '.join(path.name for path in written)} to {folder}")


def _is_input(path: Path) -> bool:
    from procmine.logs.sources import expand

    given = click.get_current_context().params
    for source in (given["log"], given.get("running"), given.get("model_path"), *given.get("models", ())):
        with suppress(OSError):
            logs = expand(source, []) if isinstance(source, str) else []
            if any(isinstance(log, Path) and as_path(path).samefile(log) for log in logs):
                return True
    return False


def _left_by_earlier_run(folder: Path, names: Collection[str], others: str) -> list[Path]:
    """The files that would pass for a part of this run. Where no file is replaced there was no earlier one."""
    with file_errors("read", folder):
        if not others or not any((folder / name).is_file() for name in names):
            return []
        kin = [path for path in sorted(folder.iterdir()) if re.fullmatch(others, path.name) and path.is_file()]
    return [path for path in kin if path.name not in names and not _is_input(path)]


def _set_aside(folder: Path, paths: Sequence[Path]) -> None:
    aside = next(path for number in count(1) if not (path := folder / f"earlier-{number}").exists())
    with file_errors("move an earlier run's files to", aside):
        aside.mkdir()
        for path in paths:
            path.rename(aside / path.name)
    click.echo(printable(f"Moved {', '.join(path.name for path in paths)} of an earlier run to {aside}"), err=True)


def _missing(folder: Path) -> list[Path]:
    """The folder and its parents as far as they do not exist, innermost first."""
    with file_errors("write to", folder):
        return [path for path in (folder.absolute(), *folder.absolute().parents) if not path.exists()]


def _usable(_context: click.Context, _option: click.Parameter, folder: Path | None) -> Path | None:
    if folder is None:
        return None
    folder = as_path(folder)
    existing = missing[-1].parent if (missing := _missing(folder)) else folder
    if not existing.is_dir():
        raise FileError(f"cannot write to {folder}: {existing} is a file; give --out a folder")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise FileError(f"cannot write to {folder}: permission denied")
    return folder
