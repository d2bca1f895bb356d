"""Reading and writing files, so that a failure is one clear line and never leaves half a file."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeAlias

from procmine.errors import FileError, OptionError, ProcmineError

StrPath: TypeAlias = str | os.PathLike[str]


def as_path(path: object) -> Path:
    """What a user gave as a path, with `~` expanded."""
    name = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(name, str):
        raise OptionError(f"expected the path of a file, as text or a Path, not a {type(path).__name__}")
    if "\0" in name:
        raise OptionError(f"{name[:80]!r} is not the path of a file")
    # Path.expanduser raises for a name such as "~draft.bpmn".
    return Path(os.path.expanduser(name))  # noqa: PTH111


@contextmanager
def file_errors(verb: str, path: StrPath) -> Iterator[None]:
    """Turn what the operating system raises into a FileError that names the file."""
    try:
        yield
    except ProcmineError:
        raise
    except OSError as error:
        raise FileError(f"cannot {verb} {os.fspath(path)}: {error.strerror or error}") from error


def read_bytes(path: StrPath) -> bytes:
    with file_errors("read", path):
        return as_path(path).read_bytes()


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """A scratch path, with the same suffixes, that takes the place of `path` if the block succeeds."""
    target = as_path(path).resolve()
    scratch = target.parent / f".{secrets.token_hex(4)}.{target.name[-40:]}"
    with file_errors("write", path):
        if target.is_dir():
            raise FileError(f"cannot write {os.fspath(path)}: it is a folder")
        try:
            yield scratch
            if target.is_file():
                shutil.copymode(target, scratch)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)


def write_files(contents: dict[Path, bytes]) -> None:
    """Write every file, or none if one cannot be written."""
    with ExitStack() as pending:
        for path, content in contents.items():
            pending.enter_context(replacing(path)).write_bytes(content)


def write_bytes(path: StrPath, content: bytes) -> None:
    write_files({as_path(path): content})
