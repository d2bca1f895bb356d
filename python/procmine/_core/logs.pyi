from typing import IO, Literal, Self, TypeAlias, final

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._core.variants import Variants

__all__ = [
    "MAX_ACTIVITIES",
    "MAX_ATTRIBUTES",
    "Gunzip",
    "Gzip",
    "Table",
    "TableColumn",
    "TableReader",
    "XmlColumns",
    "XmlContent",
    "XmlReader",
    "case_buckets",
    "case_of_event",
    "coded",
    "csv_lines",
    "gather",
    "infer_values",
    "iso_micros",
    "order_rows",
    "pair_starts",
    "parse_dates",
    "sheet_extent",
    "statistic",
    "without_apostrophe",
    "xes_log_attributes",
    "xes_traces",
    "xml_forbids",
]

MAX_ACTIVITIES: int
MAX_ATTRIBUTES: int

_Attribute: TypeAlias = tuple[str, str, pl.Series]  # the key, the XES type, and the values as text, lists or instants

@final
class Gunzip:
    def __new__(cls, file: IO[bytes]) -> Self: ...
    def read(self, size: int) -> bytes: ...

@final
class Gzip:
    def __new__(cls) -> Self: ...
    def pack(self, block: bytes | None) -> bytes:
        """Takes the next block, or None after the last, and gives the bytes that are ready."""

@final
class XmlColumns:
    """The attributes of cases or of events."""

    def __len__(self) -> int: ...
    def sizes(self) -> list[tuple[str, int, int]]:
        """For each attribute and kind of value: the key, its number, and how many values there are."""

    def take(self, number: int) -> list[pl.Series]:
        """Takes out an attribute, as a column for each kind of value."""

@final
class XmlContent:
    """A run of cases."""

    @property
    def cases(self) -> XmlColumns: ...
    @property
    def events(self) -> XmlColumns: ...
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
    @property
    def has_quotes(self) -> bool: ...
    def words(self, most: int) -> list[str]:
        """The first values, with few of their repeats."""

    def take(self, types: Literal["text", "iso dates", "any"]) -> pl.Series:
        """Takes out the cells, in one of these types if all fit it, and else as text."""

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

def sheet_extent(xml: bytes) -> tuple[int, int, int]:
    """The number of filled cells, and the last column and row that have one."""

def without_apostrophe(text: str) -> str:
    """The text that `csv_lines` wrote as `text`."""

def infer_values(text: pl.Series) -> pl.Series | None:
    """Integers, floats, booleans or instants, or None for plain text."""

def parse_dates(text: pl.Series, order: str) -> pl.Series:
    """Instants in UTC, with null for what is no date."""

def iso_micros(text: str) -> int | None: ...
def gather(column: pl.Series, rows: NDArray[np.uint32]) -> pl.Series:
    """The texts, 64-bit numbers or instants in these rows, with null for the greatest uint32."""

def case_buckets(names: pl.Series, buckets: int) -> NDArray[np.uint32]: ...
def coded(text: pl.Series) -> tuple[pl.Series, NDArray[np.uint32]]:
    """The distinct values in order of first appearance, and the position of each row's. Null counts as empty."""

def order_rows(case_of_row: NDArray[np.uint32], times: pl.Series) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    """The rows by case and time, and the offset of each case among them."""

def statistic(
    kind: str, variants: Variants, times: tuple[NDArray[np.uint32], pl.Series, pl.Series | None] | None = None
) -> pl.DataFrame:
    """`times` are the variant of each case, and the end and the start of each event."""

def csv_lines(columns: list[tuple[pl.Series, bool, bool]]) -> bytes:
    """Each column is text or instants, with whether it is users' text and whether it always gets quotes."""

def xes_log_attributes(given: list[_Attribute]) -> bytes: ...
def xes_traces(cases: list[_Attribute], events: list[_Attribute], sizes: NDArray[np.int64]) -> bytes: ...
def xml_forbids(text: pl.Series) -> bool: ...
def case_of_event(offsets: NDArray[np.int64]) -> NDArray[np.uint32]: ...
def pair_starts(
    case_of_row: NDArray[np.uint32],
    activities: NDArray[np.uint32],
    instances: NDArray[np.uint32],
    steps: NDArray[np.int8],
) -> NDArray[np.uint32]:
    """For each end (step -1) the start (step 1) that it closes, else the greatest uint32."""
