"""Networks in files. The core reads and writes the formats of other programs."""

import gzip
import io
import os
import zlib
from contextlib import suppress
from itertools import starmap
from pathlib import Path

from procmine import _documents
from procmine._core import probability as core
from procmine._files import StrPath, as_path, file_errors
from procmine._text import encoding_of
from procmine.errors import LimitError, ModelError

from ..definition import Definition
from ..inputs import unknown
from ..variables import Variable, Variables
from . import native

_FOREIGN = {".net": "hugin", ".bif": "bif", ".xmlbif": "xmlbif", ".bifxml": "xmlbif", ".xml": "xmlbif"}
SUFFIXES = (".json", *_FOREIGN)
_MOST_BYTES = 256 << 20
_UNPACKING_ERRORS = (OSError, EOFError, zlib.error)


def write(variables: Variables, network: core.Network, suffix: str) -> bytes:
    if suffix in _FOREIGN:
        return core.write_network(_FOREIGN[suffix], list(variables), variables.aliases, network)
    return native.write(Definition.of(variables, network))


def is_network_file(path: StrPath) -> bool:
    """An .xml file may be an event log too, so its start decides."""
    suffix, is_packed = _suffix(file := as_path(path))
    if suffix != ".xml":
        return suffix in SUFFIXES
    with suppress(*_UNPACKING_ERRORS), gzip.open(file) if is_packed else file.open("rb") as opened:
        return b"<BIF" in opened.read(1 << 16).replace(b"\0", b"").upper()
    return False


def read(path: StrPath, memory_limit: int) -> tuple[Variables, core.Network]:
    suffix, is_packed = _suffix(file := as_path(path))
    with _documents.reading(file):
        if suffix not in SUFFIXES:
            raise ModelError(f"its suffix names no format for networks; use one of {', '.join(SUFFIXES)}")
        content = _content(file, is_packed)
        if suffix not in _FOREIGN:
            definition = native.read(content)
            return definition.variables, definition.compiled(memory_limit)
        fields, aliases, network = core.read_network(_FOREIGN[suffix], decoded(content), memory_limit, unknown)
        return Variables(starmap(Variable, fields), aliases), network


def decoded(content: bytes) -> str:
    return content.decode(encoding_of(content) or "utf-8", "replace")


def _suffix(file: Path) -> tuple[str, bool]:
    """The one that names the format, and whether .gz follows it."""
    name = file.name.lower()
    _, dot, suffix = name.removesuffix(".gz").rpartition(".")
    return dot + suffix, name.endswith(".gz")


def _content(file: Path, is_packed: bool) -> bytes:
    with file_errors("read", file), io.FileIO(file) as opened:
        _check_size(os.fstat(opened.fileno()).st_size)
        content = opened.readall()
    if is_packed:
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(_MOST_BYTES + 1)
        except _UNPACKING_ERRORS as error:
            raise ModelError(f"it is not gzip, or it is cut off ({error})") from error
        _check_size(len(content))
    return content


def _check_size(size: int) -> None:
    if size > _MOST_BYTES:
        raise LimitError(f"a network file may hold at most {_MOST_BYTES >> 20} MiB")
