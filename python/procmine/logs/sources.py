"""From what the user names to parts: finding the files, and telling their formats by their content."""

import glob
import os
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO
from itertools import chain
from pathlib import Path, PurePath
from typing import IO, Any

import polars as pl

from procmine._files import as_path, file_errors
from procmine._progress import Progress
from procmine.errors import FileError, LimitError, LogError, OptionError
from procmine.logs.formats import columnar, delimited, parquet, unpacking, workbook, xml
from procmine.logs.options import ReadOptions
from procmine.logs.parts import Part
from procmine.logs.threads import ahead

_SUFFIXES = re.compile(r".*\.(xes|mxml|xml|csv|tsv|tab|xls[xmb]?|ods|parquet|pq|zip|gz)", re.IGNORECASE)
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


def expand(source: Any, passed_over: list[str]) -> list[Any]:
    """The files and frames that `source` stands for. The other files of its folders are added to `passed_over`."""
    if isinstance(source, str | os.PathLike):
        if source == "":
            raise OptionError("no file is named")
        return _files(as_path(source), passed_over)
    if columnar.is_frame(source):
        with naming("the frame"):
            return [columnar.as_polars(source)]
    if isinstance(source, bytes | dict) or hasattr(source, "read") or not hasattr(source, "__iter__"):
        raise OptionError(
            f"a log is read from paths or from a polars or pandas frame, not from {type(source).__name__}"
        )
    items = [item for each in source for item in expand(each, passed_over)]
    paths = [item.resolve() for item in items if isinstance(item, Path)]
    if not items or len(set(paths)) < len(paths):
        raise OptionError("a file is named twice, which would count its events twice" if items else "no file is named")
    return items


def _files(path: Path, passed_over: list[str]) -> list[Path]:
    with file_errors("read", path):
        if path.is_dir():
            names = [file.relative_to(path) for file in path.rglob("*") if file.is_file()]
            found = [path / name for name in names if _is_log_name(name)]
            passed_over += _other_names(names)
        elif not path.exists() and re.search(r"[*?[]", str(path)):
            found = [Path(name) for name in glob.glob(str(path), recursive=True) if Path(name).is_file()]  # noqa: PTH207
        else:
            return [path]
    if not found:
        raise FileError(f"cannot read {path}: there is no log file there")
    return sorted(found, key=lambda file: _numbers_in_order(str(file)))


def _numbers_in_order(name: str) -> str:
    """A key that sorts part-2 before part-10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name)


def _is_hidden(name: PurePath) -> bool:
    return any(step.startswith((".", "_", "~$")) for step in name.parts)


def _is_log_name(name: PurePath) -> bool:
    return bool(_SUFFIXES.fullmatch(name.name)) and not _is_hidden(name)


def _other_names(names: Iterable[PurePath]) -> list[str]:
    return sorted(name.name for name in names if not (_is_log_name(name) or _is_hidden(name)))


def files_left_out(names: list[str]) -> Counter[str]:
    return Counter({f"files that are not named as logs, such as {names[0]!r}": len(names)} if names else {})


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


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Start each message about a file with its name."""
    try:
        yield
    except (LogError, LimitError) as error:
        if str(error).startswith(source):
            raise
        raise type(error)(f"{source}: {error}") from error
    except unpacking.ZIP_FAULTS as error:
        raise LogError(f"{source}: the zip data is cut off or damaged ({error}); export or copy it again") from error
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        if zone := re.search(r"unable to parse time zone: ('.*?')", str(error)):
            raise LogError(
                f"{source}: polars does not know the time zone {zone[1]}; convert the times to UTC"
            ) from error
        raise LogError(f"{source}: the table is cut off or cannot be read ({str(error).splitlines()[0]})") from error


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
        logs = members if len(members) == 1 else [each for each in members if _is_log_name(PurePath(each.filename))]
        if not logs or "[Content_Types].xml" in archive.namelist():
            raise LogError("the archive holds no XES, MXML, CSV, Excel or Parquet file")
        others = _other_names(PurePath(member.filename) for member in members if len(members) > 1)
        for member in sorted(logs, key=lambda each: _numbers_in_order(each.filename)):
            with archive.open(member) as inner:
                name = f"{source}/{member.filename}"
                for part in _file_parts(inner, name, options, position, on_block, in_archive=True):
                    part.account.left_out += files_left_out(others)
                    others = []
                    yield part
