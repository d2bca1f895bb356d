from typing import IO, Self, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "MAX_ACTIVITIES",
    "MAX_ATTRIBUTES",
    "Gunzip",
    "TidyRows",
    "XmlContent",
    "XmlReader",
    "case_buckets",
    "number_texts",
    "order_rows",
    "pair_starts",
    "parse_dates",
    "tidy_rows",
]

MAX_ACTIVITIES: int
MAX_ATTRIBUTES: int

_Column: TypeAlias = tuple[str, str, NDArray[np.uint32], NDArray[np.int64]]

@final
class Gunzip:
    def __new__(cls, file: IO[bytes]) -> Self: ...
    def read(self, size: int) -> bytes: ...

@final
class XmlContent:
    """A run of cases. A column is its key, its kind, the rows that have a value, and those values."""

    @property
    def words(self) -> list[str]: ...
    @property
    def case_columns(self) -> list[_Column]: ...
    @property
    def event_columns(self) -> list[_Column]: ...
    @property
    def offsets(self) -> NDArray[np.int64]: ...
    @property
    def classifiers(self) -> list[tuple[str, str]]: ...
    @property
    def log_attributes(self) -> list[tuple[str, str]]: ...
    @property
    def loose_events(self) -> int: ...
    @property
    def is_mxml(self) -> bool: ...

@final
class XmlReader:
    def __new__(cls) -> Self: ...
    def feed(self, block: bytes) -> None: ...
    def feed_and_take(self, block: bytes) -> XmlContent | None: ...
    def finish(self) -> XmlContent: ...

@final
class TidyRows:
    """The whole rows at the start of a block. `rewritten` is None if the consumed text is regular CSV as it stands."""

    @property
    def rewritten(self) -> bytes | None: ...
    @property
    def consumed(self) -> int: ...
    @property
    def lines(self) -> NDArray[np.uint64]: ...
    @property
    def next_line(self) -> int: ...
    @property
    def ragged(self) -> list[tuple[int, str]]: ...
    @property
    def trimmed(self) -> int: ...
    @property
    def quoted(self) -> list[bool]: ...

def tidy_rows(text: bytes, separator: int, width: int, line: int, is_last: bool) -> TidyRows: ...
def parse_dates(text: bytes, lengths: NDArray[np.uint32], order: str) -> tuple[NDArray[np.int64], NDArray[np.uint16]]:
    """Microseconds since 1970, with the least int64 for what is no date, and the nanoseconds beyond them."""

def case_buckets(text: bytes, lengths: NDArray[np.uint32], buckets: int) -> NDArray[np.uint32]: ...
def number_texts(text: bytes, lengths: NDArray[np.uint32]) -> NDArray[np.uint32]: ...
def order_rows(
    case_of_row: NDArray[np.uint32], times: NDArray[np.int64]
) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    """The rows by case and time, and the offset of each case among them."""

def pair_starts(
    case_of_event: NDArray[np.uint32],
    activities: NDArray[np.uint32],
    instances: NDArray[np.uint32],
    steps: NDArray[np.int8],
) -> NDArray[np.uint32]:
    """For each end (step -1) the start (step 1) that it closes, else the greatest uint32."""
