"""Writing XES, a column at a time."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from procmine.logs.cases import Cases
from procmine.logs.formats.escapes import ESCAPED_KEY, FORBIDDEN, escaped
from procmine.logs.frames import as_text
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
# A parser turns a tab or a line end in an attribute into a space, unless it is a reference.
_REFERENCES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
_BLOCK_ROWS = 20_000


def blocks(log: Cases, log_attributes: dict[str, str]) -> Iterator[bytes]:
    events = [_writable(column).alias(XES_KEYS.get(column.name, column.name)) for column in log.events.drop("case")]
    cases = [_writable(column).alias("concept:name" if column.name == "case" else column.name) for column in log.cases]
    about = [pl.Series(key, [text]) for key, text in log_attributes.items()]
    if any(map(_has_forbidden, events + cases + about)):
        events, cases, about = ([escaped(column) for column in columns] for columns in (events, cases, about))
        about.append(pl.Series(ESCAPED_KEY, ["_xHHHH_"]))
    yield (_HEADER + "".join(_elements([column], "\t", "", "").item() for column in about)).encode()

    # Each case opens with one piece of text, each event is another, and a last one closes the case.
    pieces_before = log.offsets + 2 * np.arange(len(log.offsets))
    first = 0
    while first < len(log.cases):
        end = min(int(np.searchsorted(pieces_before, pieces_before[first] + _BLOCK_ROWS)), len(log.cases))
        offsets = log.offsets[first : end + 1]
        opening = _elements([column[first:end] for column in cases], "\t\t", "\t<trace>\n", "")
        rows = [column[int(offsets[0]) : int(offsets[-1])] for column in events]
        pieces = pl.concat(
            [opening, pl.Series(["\t</trace>\n"]), _elements(rows, "\t\t\t", "\t\t<event>\n", "\t\t</event>\n")]
        )
        bounds = pieces_before[first : end + 1] - pieces_before[first]
        order = np.full(bounds[-1], -1)
        order[bounds[:-1]], order[bounds[1:] - 1] = np.arange(end - first), end - first
        order[order < 0] = np.arange(end - first + 1, len(pieces))
        yield pieces.gather(order).str.join("").cast(pl.Binary).item()
        first = end
    yield b"</log>\n"


def _writable(column: pl.Series) -> pl.Series:
    """The column in one of the types of XES."""
    if column.dtype in (pl.Date, pl.Datetime):
        return in_utc(column)
    if column.dtype == pl.Duration:
        return column.dt.total_seconds(fractional=True)
    if isinstance(column.dtype, pl.List) and not column.dtype.inner.is_nested():
        return column.cast(pl.List(pl.String)).list.drop_nulls()
    return column if column.dtype.is_numeric() or column.dtype == pl.Boolean else as_text(column)


def _has_forbidden(column: pl.Series) -> bool:
    text = column.list.join("") if column.dtype == pl.List else column
    return bool(re.search(FORBIDDEN, column.name)) or (text.dtype == pl.String and text.str.contains(FORBIDDEN).any())


def _elements(columns: list[pl.Series], indent: str, before: str, after: str) -> pl.Series:
    """For each row, the elements of its attributes between `before` and `after`."""
    frame = pl.DataFrame({str(position): column for position, column in enumerate(columns)})
    lines = [_element(pl.col(str(position)), column, indent) for position, column in enumerate(columns)]
    return frame.select(pl.concat_str(pl.lit(before), *lines, pl.lit(after), ignore_nulls=True)).to_series()


def _element(value: pl.Expr, column: pl.Series, indent: str) -> pl.Expr:
    key = column.name.translate(str.maketrans(_REFERENCES))
    if column.dtype == pl.List:
        item = pl.lit('<string key="item" value="') + pl.element().str.replace_many(_REFERENCES) + '"/>'
        return (
            pl.lit(f'{indent}<list key="{key}"><values>') + value.list.eval(item).list.join("") + "</values></list>\n"
        )
    if column.dtype == pl.String:
        kind, text = "string", value.str.replace_many(_REFERENCES)
    elif column.dtype == pl.Datetime:
        fraction = "%.f" if (column.dt.nanosecond() % 1_000_000 != 0).any() else "%.3f"
        kind, text = "date", value.dt.replace_time_zone(None).dt.to_string(f"%Y-%m-%dT%H:%M:%S{fraction}+00:00")
    elif column.dtype == pl.Boolean or column.dtype.is_integer():
        kind, text = "boolean" if column.dtype == pl.Boolean else "int", value.cast(pl.String)
    else:
        kind, text = "float", value.cast(pl.String).str.replace("inf", "Infinity", literal=True)
    return pl.concat_str(pl.lit(f'{indent}<{kind} key="{key}" value="'), text, pl.lit('"/>\n'))
