"""The content of a file as blocks of bytes, unpacked and decoded."""

import codecs
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import IO

import numpy as np

from procmine._core.logs import Gunzip
from procmine._text import encoding_of
from procmine.errors import LimitError, LogError
from procmine.logs.options import option

BLOCK_BYTES = 1 << 22
MAX_EXPANSION = 500
"""How many times its size a packed file may unpack to, once past `ALWAYS_ALLOWED_BYTES`."""
ALWAYS_ALLOWED_BYTES = 1 << 25


def blocks(read: Callable[[int], bytes]) -> Iterator[bytes]:
    return iter(lambda: read(BLOCK_BYTES), b"")


def check_expansion(packed: int, unpacked: int) -> None:
    if unpacked > max(ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * packed):
        raise LimitError(
            f"it unpacks to more than the limit of {MAX_EXPANSION} times its size; if you trust it, unpack it first"
        )


def gzip_blocks(file: IO[bytes], packed_so_far: Callable[[], int]) -> Iterator[bytes]:
    unpacked = 0
    try:
        for block in blocks(Gunzip(file).read):
            unpacked += len(block)
            check_expansion(packed_so_far(), unpacked)
            yield block
    except OSError as error:
        raise LogError(f"the gzip data is cut off or damaged ({error}); export or copy it again") from error


def check_archive(archive: zipfile.ZipFile) -> None:
    members = archive.infolist()
    if any(member.flag_bits & 1 for member in members):
        raise LogError("the archive needs a password; unpack it first")
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise LogError("the archive is packed by a method other than deflate; unpack it first")
    # Members may overlap, so their own packed sizes can add up to more than the file holds.
    packed = min(sum(member.compress_size for member in members), archive.start_dir)
    check_expansion(packed, sum(member.file_size for member in members))


ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)


def in_utf8(content: Iterator[bytes], encoding: str | None, found: dict[str, str]) -> Iterator[bytes]:
    """The blocks in UTF-8 without a byte order mark. The encoding is noted in `found` once the text shows it."""
    decoder = None
    for number, block in enumerate(content):
        if encoding is None and not (block.isascii() and b"\0" not in block[:2]):
            # Plain ASCII says nothing about the encoding, so the sample starts where it ends.
            start = max(0, int(np.argmax(np.frombuffer(block, np.uint8) > 127)) - 1024) // 4 * 4
            encoding = encoding_of(block[start : start + (1 << 16)])
            if encoding is None:
                raise LogError("it is neither text nor a log in a known format (XES, MXML, CSV, Excel, Parquet)")
        if encoding is not None:
            found["encoding"] = codecs.lookup(encoding).name.removesuffix("-sig")
            if found["encoding"] != "utf-8":
                decoder = decoder or codecs.getincrementaldecoder(encoding)()
                try:
                    block = decoder.decode(block).encode()
                except UnicodeError as error:
                    raise LogError(f"the text is not all in {encoding}; name its {option('encoding')}") from error
        yield block.removeprefix(codecs.BOM_UTF8) if number == 0 else block
    if decoder and decoder.getstate()[0]:
        raise LogError("the file is cut off in the middle of a character; export or copy it again")
