"""Writing XES."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from procmine._core.logs import xes_log_attributes, xes_traces, xml_forbids
from procmine.logs.cases import Cases
from procmine.logs.formats.escapes import ESCAPED_KEY, escaped
from procmine.logs.frames import as_text, in_steps
from procmine.logs.roles import XES_KEYS
from procmine.logs.times import in_utc

_EXTENSIONS = {"Concept": "concept", "Time": "time", "Lifecycle": "lifecycle", "Organizational": "org"}
_HEADER = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    '<log xes.version="1849-2016" xes.features="nested-attributes" xmlns="http://www.xes-standard.org/">\n'
    + "".join(
        f'\t<extension name="{name}" prefix="{prefix}" uri="http://www.xes-standard.org/{prefix}.xesext"/>\n'
        for name, prefix in _EXTENSIONS.items()
    )
    + "".join(
        f'\t<global scope="{scope}">\n\t\t<string key="concept:name" value="__INVALID__"/>\n\t</global>\n'
        for scope in ("trace", "event")
    )
    + '\t<classifier name="Activity" keys="concept:name"/>\n'
)
_KINDS: dict[object, str] = {pl.String: "string", pl.Datetime: "date", pl.Boolean: "boolean", pl.List: "list"}
_BLOCK_CELLS = 100_000


def blocks(log: Cases, log_attributes: dict[str, str]) -> Iterator[bytes]:
    events = [
        _writable(column).alias(XES_KEYS.get(column.name, column.name)) for column in log.events.get_columns()[1:]
    ]
    cases = [_writable(column).alias("concept:name" if column.name == "case" else column.name) for column in log.cases]
    about = [pl.Series(key, [text]) for key, text in log_attributes.items()]
    columns = events + cases + about
    if any(map(_has_forbidden, [pl.Series([column.name for column in columns]), *columns])):
        events, cases, about = ([escaped(column) for column in columns] for columns in (events, cases, about))
        about.append(pl.Series(ESCAPED_KEY, ["_xHHHH_"]))
    yield _HEADER.encode() + xes_log_attributes(_attributes(about, 0, 1))

    cells_before = log.offsets * len(events) + np.arange(len(log.offsets)) * len(cases)
    first = 0
    while first < len(log.cases):
        end = min(int(cells_before.searchsorted(cells_before[first] + _BLOCK_CELLS)), len(log.cases))
        offsets = log.offsets[first : end + 1]
        yield xes_traces(_attributes(cases, first, end), _attributes(events, offsets[0], offsets[-1]), np.diff(offsets))
        first = end
    yield b"</log>\n"


def _writable(column: pl.Series) -> pl.Series:
    """The column in one of the types of XES."""
    if column.dtype in (pl.Date, pl.Datetime):
        return in_utc(column)
    if column.dtype == pl.Duration:
        return column.dt.total_seconds(fractional=True)
    if isinstance(column.dtype, pl.List) and not column.dtype.inner.is_nested():
        return in_steps(column, lambda step: step.cast(pl.List(pl.String)).list.drop_nulls())
    return column if column.dtype.is_numeric() or column.dtype == pl.Boolean else as_text(column)


def _has_forbidden(column: pl.Series) -> bool:
    text = in_steps(column, lambda step: step.list.join("")) if column.dtype == pl.List else column
    return text.dtype == pl.String and xml_forbids(text)


def _attributes(columns: list[pl.Series], first: int, end: int) -> list[tuple[str, str, pl.Series]]:
    """The key, the XES type and the values of some rows."""
    attributes = []
    for column in columns:
        kind = _KINDS.get(column.dtype.base_type()) or ("int" if column.dtype.is_integer() else "float")
        values = column.slice(first, end - first).rechunk()
        attributes.append((column.name, kind, values if kind in ("date", "list") else values.cast(pl.String)))
    return attributes
