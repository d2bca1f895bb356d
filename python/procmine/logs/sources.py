"""From what the user names to files and frames, and starting each message with the name of its source."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any

import polars as pl

from procmine._files import as_path, file_errors
from procmine.errors import FileError, LimitError, LogError, OptionError
from procmine.logs.formats import columnar, unpacking

_SUFFIXES = re.compile(r".*\.(xes|mxml|xml|csv|tsv|tab|xls[xmb]?|ods|parquet|pq|zip|gz)", re.IGNORECASE)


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
            found = [path / name for name in names if is_log_name(name)]
            passed_over += other_names(names)
        elif not path.exists() and re.search(r"[*?[]", str(path)):
            found = [Path(name) for name in glob.glob(str(path), recursive=True) if Path(name).is_file()]  # noqa: PTH207
        else:
            return [path]
    if not found:
        raise FileError(f"cannot read {path}: there is no log file there")
    return sorted(found, key=lambda file: numbers_in_order(str(file)))


def numbers_in_order(name: str) -> str:
    """A key that sorts part-2 before part-10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name)


def _is_hidden(name: PurePath) -> bool:
    return any(step.startswith((".", "_", "~$")) for step in name.parts)


def is_log_name(name: PurePath) -> bool:
    return bool(_SUFFIXES.fullmatch(name.name)) and not _is_hidden(name)


def other_names(names: Iterable[PurePath]) -> list[str]:
    return sorted(name.name for name in names if not (is_log_name(name) or _is_hidden(name)))


def files_left_out(names: list[str]) -> Counter[str]:
    return Counter({f"files that are not named as logs, such as {names[0]!r}": len(names)} if names else {})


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
