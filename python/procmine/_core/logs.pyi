from typing import IO, Any, Self, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "MAX_ACTIVITIES",
    "MAX_ATTRIBUTES",
    "Gunzip",
    "Table",
    "TableColumn",
    "TableReader",
    "XmlContent",
    "XmlReader",
    "case_buckets",
    "infer_values",
    "number_texts",
    "order_rows",
    "pair_starts",
    "parse_dates",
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
class TableColumn:
    """The cells of a column: code 0 is an empty one, and code i is word i - 1. A word may be listed twice."""

    @property
    def codes(self) -> NDArray[np.uint32]: ...
    @property
    def has_quotes(self) -> bool: ...
    def words(self, most: int) -> list[str]: ...
    def packed_words(self) -> tuple[bytes, NDArray[np.uint32]]:
        """All words end to end, and their lengths."""

    def values(self, only_iso_dates: bool) -> list[NDArray[Any]] | None:
        """The words as `infer_values` gives them."""

@final
class Table:
    """A run of rows, with the number of each and counts of those that were left out or trimmed."""

    @property
    def columns(self) -> list[TableColumn]: ...
    @property
    def numbers(self) -> NDArray[np.uint64]: ...
    @property
    def ragged(self) -> int: ...
    @property
    def first_ragged(self) -> tuple[int, str] | None: ...
    @property
    def repeats(self) -> int: ...
    @property
    def trimmed(self) -> int: ...

@final
class TableReader:
    def __new__(cls, separator: int, width: int, header: bytes, first_row: int) -> Self: ...
    def feed(self, block: bytes, is_last: bool) -> None: ...
    def take(self) -> Table: ...

def infer_values(text: bytes, lengths: NDArray[np.uint32]) -> list[NDArray[Any]] | None:
    """An array of integers, floats or booleans, the two arrays of `parse_dates`, or None for plain text."""

def parse_dates(text: bytes, lengths: NDArray[np.uint32], order: str) -> tuple[NDArray[np.int64], NDArray[np.uint16]]:
    """Microseconds since 1970, with the least int64 for what is no date, and the nanoseconds beyond them."""

def case_buckets(text: bytes, lengths: NDArray[np.uint32], buckets: int) -> NDArray[np.uint32]: ...
def number_texts(text: bytes, lengths: NDArray[np.uint32]) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """The number of each value in order of first appearance, and where each number first appears."""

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
