"""What a command writes: all the files of its --out folder or none, and never over its log."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

import click

from procmine._files import file_errors, write_files
from procmine._text import printable
from procmine.errors import FileError
from procmine.logs.sources import expand

F = TypeVar("F", bound=Callable[..., Any])


def out_option(description: str, *, required: bool = False) -> Callable[[F], F]:
    """Add --out. A folder that cannot be written is refused before the work starts."""
    kind = click.Path(path_type=Path)
    return click.option("--out", type=kind, metavar="FOLDER", required=required, callback=_usable, help=description)


def spare_logs(targets: Iterable[Path]) -> None:
    """Refuse to write over a file that the running command reads as a log."""
    given = click.get_current_context().params
    sources = [name for name in (given["log"], given.get("running")) if isinstance(name, str)]
    for target, source in product(targets, sources):
        with suppress(OSError):
            if any(isinstance(log, Path) and target.expanduser().samefile(log) for log in expand(source, [])):
                raise click.UsageError(f"writing {target} would overwrite the input; write somewhere else")


def write_folder(folder: Path, files: Mapping[str, bytes]) -> list[Path]:
    spare_logs(folder / name for name in files)
    created = _missing(folder)
    try:
        with file_errors("create", folder):
            folder.mkdir(parents=True, exist_ok=True)
        write_files({folder / name: content for name, content in files.items()})
    except BaseException:
        for path in created:
            with suppress(OSError):
                path.rmdir()
        raise
    return [folder / name for name in files]


def closing_line(folder: Path | None, written: Sequence[Path], what: str) -> str:
    if folder is None:
        return f"Add --out FOLDER to save {what}."
    return printable(f"Wrote {', '.join(path.name for path in written)} to {folder}")


def _missing(folder: Path) -> list[Path]:
    """The folder and its parents as far as they do not exist, innermost first."""
    with file_errors("write to", folder):
        return [path for path in (folder.absolute(), *folder.absolute().parents) if not path.exists()]


def _usable(_context: click.Context, _option: click.Parameter, folder: Path | None) -> Path | None:
    if folder is None:
        return None
    folder = folder.expanduser()
    existing = missing[-1].parent if (missing := _missing(folder)) else folder
    if not existing.is_dir():
        raise FileError(f"cannot write to {folder}: {existing} is a file; give --out a folder")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise FileError(f"cannot write to {folder}: permission denied")
    return folder
