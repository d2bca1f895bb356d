"""From a file to its parts, telling its format and its packing by its content."""

import re
import zipfile
from collections.abc import Callable, Iterator
from io import BytesIO
from itertools import chain
from pathlib import Path, PurePath
from typing import IO, Any

from procmine._files import file_errors
from procmine._progress import Progress
from procmine.errors import FileError, LogError
from procmine.logs.formats import columnar, delimited, parquet, unpacking, workbook, xml
from procmine.logs.options import ReadOptions
from procmine.logs.parts import Part
from procmine.logs.sources import files_left_out, is_log_name, naming, numbers_in_order, other_names
from procmine.logs.threads import ahead

_GZIP, _ZIP, _PARQUET, _OLD_EXCEL = b"\x1f\x8b", b"PK\x03\x04", b"PAR1", b"\xd0\xcf\x11\xe0"
_OTHER_PACKING = {
    b"BZh91AY": "bzip2",
    b"\xfd7zXZ": "xz",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"7z\xbc\xaf": "7z",
    b"Rar!\x1a": "rar",
}
# A header may start with a column named <id>, but then a separator follows.
_XML_START = rb"\s*<[?!A-Za-z_][^>]*(>[^,;\t|]|>\t+<|>?\Z)"
_WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def read_parts(item: Any, options: ReadOptions, progress: Progress | None = None, name: str = "") -> Iterator[Part]:
    """The parts of one file or frame, which messages call by `name` or else by its path."""
    if not isinstance(item, Path):
        with naming("the frame"):
            yield from columnar.frame_parts(item, "the frame", "frame", options)
        return
    name = name or str(item)
    with file_errors("read", name), item.open("rb") as file:
        if not file.seekable():
            raise FileError(f"cannot read {name}: it is a pipe; save the log to a file first")
        size = item.stat().st_size
        if is_parquet(item):
            with naming(name):
                yield from parquet.read_parts(item.resolve(), name, options)
        else:
            yield from _file_parts(file, name, options, file.tell, lambda: progress and progress(file.tell(), size))


def is_parquet(path: Path) -> bool:
    with file_errors("read", path), path.open("rb") as file:
        return file.read(4) == _PARQUET


def _file_parts(
    file: IO[bytes],
    source: str,
    options: ReadOptions,
    position: Callable[[], int],
    on_block: Callable[[], object],
    in_archive: bool = False,
) -> Iterator[Part]:
    with naming(source):
        start = file.read(4)
        file.seek(0)
        if start == _ZIP and not in_archive:
            yield from _archive_parts(file, source, options, position, on_block)
            return
        is_packed = start.startswith(_GZIP)
        blocks = unpacking.gzip_blocks(file, position) if is_packed else unpacking.blocks(file.read)
        first = next(blocks, b"")
        content = chain([first], blocks)
        if first.startswith(_PARQUET):
            yield from parquet.read_parts(b"".join(content), source, options)
        elif first.startswith((_OLD_EXCEL, _ZIP)):
            yield from _workbook_parts(b"".join(content), source, options)
        elif packing := next(
            (name for mark, name in (_OTHER_PACKING | {_GZIP: "gzip twice"}).items() if first.startswith(mark)), None
        ):
            raise LogError(f"it is packed with {packing}; unpack it first, or pack it with gzip or zip")
        else:
            found: dict[str, str] = {}
            decoded = unpacking.in_utf8(content, options.encoding or xml.declared_encoding(first), found)
            text = _watched(decoded if len(first) < unpacking.BLOCK_BYTES else ahead(decoded), on_block)
            first = next(text)
            if not re.search(rb"\S", first):
                raise LogError("the file is empty")
            is_xml = re.match(_XML_START, first)
            yield from (xml if is_xml else delimited).read_parts(chain([first], text), source, found, options)


def _watched(blocks: Iterator[bytes], on_block: Callable[[], object]) -> Iterator[bytes]:
    for block in blocks:
        on_block()
        yield block


def _workbook_parts(content: bytes, source: str, options: ReadOptions) -> Iterator[Part]:
    if content.startswith(_ZIP):
        with zipfile.ZipFile(BytesIO(content)) as archive:
            unpacking.check_archive(archive)
            workbook.check_extent(archive)
            if not _WORKBOOK_MEMBERS & set(archive.namelist()):
                raise LogError("it is an archive inside an archive; unpack it first")
    return workbook.read_parts(content, source, options)


def _archive_parts(
    file: IO[bytes], source: str, options: ReadOptions, position: Callable[[], int], on_block: Callable[[], object]
) -> Iterator[Part]:
    with zipfile.ZipFile(file) as archive:
        unpacking.check_archive(archive)
        if _WORKBOOK_MEMBERS & set(archive.namelist()):
            file.seek(0)
            yield from _workbook_parts(file.read(), source, options)
            return
        members = [member for member in archive.infolist() if not member.is_dir()]
        logs = members if len(members) == 1 else [each for each in members if is_log_name(PurePath(each.filename))]
        if not logs or "[Content_Types].xml" in archive.namelist():
            raise LogError("the archive holds no XES, MXML, CSV, Excel or Parquet file")
        others = other_names(PurePath(member.filename) for member in members if len(members) > 1)
        for member in sorted(logs, key=lambda each: numbers_in_order(each.filename)):
            with archive.open(member) as inner:
                name = f"{source}/{member.filename}"
                for part in _file_parts(inner, name, options, position, on_block, in_archive=True):
                    part.account.left_out += files_left_out(others)
                    others = []
                    yield part
