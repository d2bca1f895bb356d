"""Networks in files."""

import gzip
import io
import zlib
from contextlib import suppress
from pathlib import Path

from procmine import _documents
from procmine._core import probability as core
from procmine._files import StrPath, read_bytes
from procmine.errors import LimitError, ModelError

from ..definition import Definition
from . import bif, hugin, native, xmlbif

_FORMATS = {".json": native, ".net": hugin, ".bif": bif, ".xmlbif": xmlbif, ".bifxml": xmlbif, ".xml": xmlbif}
SUFFIXES = tuple(_FORMATS)
_MOST_BYTES = 256 << 20


def write(definition: Definition, suffix: str) -> bytes:
    content: bytes = _FORMATS[suffix].write(definition)
    return content


def is_network_file(path: StrPath) -> bool:
    """An .xml file may be an event log too, so its start decides."""
    if _suffix(path) != ".xml":
        return _suffix(path) in _FORMATS
    opener = gzip.open if Path(path).suffix.lower() == ".gz" else open
    with suppress(OSError, EOFError, zlib.error), opener(Path(path).expanduser(), "rb") as file:
        return b"<BIF" in file.read(1 << 16).replace(b"\0", b"").upper()
    return False


def read(path: StrPath, memory_limit: int) -> tuple[Definition, core.Network]:
    with _documents.reading(path):
        if _suffix(path) not in _FORMATS:
            raise ModelError(f"its suffix names no format for networks; use one of {', '.join(SUFFIXES)}")
        definition: Definition = _FORMATS[_suffix(path)].read(_content(path), memory_limit)
        return definition, definition.compiled(memory_limit)


def _suffix(path: StrPath) -> str:
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def _content(path: StrPath) -> bytes:
    content = read_bytes(path)
    if Path(path).suffix.lower() == ".gz":
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(_MOST_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise ModelError(f"it is not gzip, or it is cut off ({error})") from error
    if len(content) > _MOST_BYTES:
        raise LimitError(f"a network file may hold at most {_MOST_BYTES >> 20} MiB")
    return content
