"""Our own files: JSON with a format name and a version."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, NoReturn, Protocol, TypeVar

from procmine._files import StrPath, as_path, read_bytes
from procmine.errors import ModelError, OptionError


class Format(NamedTuple):
    """The kind of thing that a file holds, and the version that is written and read."""

    kind: str
    version: int

    @property
    def name(self) -> str:
        return f"procmine-{self.kind}"


class Restorable(Protocol):
    def __setstate__(self, state: dict[str, Any]) -> None: ...


T = TypeVar("T", bound=Restorable)


def write(form: Format, fields: dict[str, Any]) -> bytes:
    """One field a line, and one row a line for a field that is a table."""

    def written(value: object) -> str:
        if isinstance(value, list) and value and isinstance(value[0], list | tuple | dict):
            return "[\n  " + ",\n  ".join(json.dumps(row, ensure_ascii=False) for row in value) + "\n ]"
        return json.dumps(value, ensure_ascii=False)

    head = {"format": form.name, "version": form.version}
    lines = [f'"{name}": {written(value)}' for name, value in (head | fields).items()]
    return ("{\n " + ",\n ".join(lines) + "\n}\n").encode()


@contextmanager
def parsed(form: Format, content: bytes) -> Iterator[dict[str, Any]]:
    """The fields of a document. Whatever the block finds wrong with them is damage."""
    try:
        document = json.loads(content, parse_constant=_refuse)
    except (ValueError, RecursionError) as error:
        raise ModelError(f"it is not JSON, or it is cut off ({error})") from error
    if not isinstance(document, dict) or document.get("format") != form.name:
        raise ModelError(f"it is not a {form.kind} that procmine has saved")
    if (version := document.get("version")) != form.version:
        raise ModelError(f"it has format version {version!r} and this procmine reads {form.version}; upgrade procmine")
    try:
        yield document
    except KeyError as error:
        raise ModelError(f"it is damaged: {error} is missing") from error
    except (TypeError, ValueError, OverflowError) as error:
        raise ModelError(f"it is damaged: {error}") from error


@contextmanager
def reading(path: StrPath) -> Iterator[None]:
    """Put the name of the file before what is wrong with it."""
    name = as_path(path)
    try:
        yield
    except (ModelError, OptionError) as error:
        raise ModelError(f"cannot read {name}: {error}") from error


def restore(cls: type[T], form: Format, path: StrPath) -> T:
    restored = cls.__new__(cls)
    with reading(path), parsed(form, read_bytes(path)) as fields:
        restored.__setstate__(fields)
    return restored


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a number")
