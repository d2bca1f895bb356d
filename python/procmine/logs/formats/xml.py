"""XES and MXML."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._core.logs import XmlContent, XmlReader
from procmine.errors import LogError
from procmine.logs.account import Account
from procmine.logs.attributes import typed
from procmine.logs.formats.escapes import ESCAPED_KEY, unescaped
from procmine.logs.frames import (
    as_text,
    check_cells,
    common_type,
    distinct_names,
    listing,
    lists,
    nulls,
    spread,
    with_nulls,
)
from procmine.logs.options import ReadOptions, is_encoding, option
from procmine.logs.parts import Part
from procmine.logs.roles import RESERVED, XES_KEYS, Roles, named, usual
from procmine.logs.times import instants

NAME = XES_KEYS["activity"]

_Sparse = tuple[str, str, NDArray[np.uint32], NDArray[np.int64]]
_Values = tuple[NDArray[np.uint32], NDArray[np.int64]]


def declared_encoding(start: bytes) -> str | None:
    declared = re.match(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)""", start[:200])
    name = declared[1].decode() if declared else ""
    # Some programs declare UTF-16 and write UTF-8. Had it been UTF-16, the pattern would not have matched.
    return name if is_encoding(name) and "<".encode(name) == b"<" else None


def read_parts(text: Iterator[bytes], source: str, found: dict[str, str], options: ReadOptions) -> Iterator[Part]:
    cases_before, roles = 0, None
    for content in _contents(text, options.stream):
        account = Account([source], {"file": "MXML" if content.is_mxml else "XES"} | found)
        part = _part(content, cases_before, roles, account, options)
        cases_before += len(content.offsets) - 1
        roles = part.roles if len(part.rows) else roles
        yield _regrouped(part, options.case) if options.case and options.case != (XES_KEYS["case"],) else part


def _contents(text: Iterator[bytes], in_parts: bool) -> Iterator[XmlContent]:
    reader = XmlReader()
    for block in text:
        if not in_parts:
            reader.feed(block)
        elif content := reader.feed_and_take(block):
            yield content
    yield reader.finish()


def _part(content: XmlContent, cases_before: int, roles: Roles | None, account: Account, options: ReadOptions) -> Part:
    offsets, log_attributes = content.offsets, dict(content.log_attributes)
    words = pl.Series(content.words, dtype=pl.String)
    events = _columns(_needed(content, options), words, int(offsets[-1]))
    cases = _columns(content.case_columns, words, len(offsets) - 1)
    if log_attributes.pop(ESCAPED_KEY, None):
        events, cases = (
            {(plain := unescaped(column)).name: plain for column in owned.values()} for owned in (events, cases)
        )
        log_attributes = dict(unescaped(pl.Series(pair)).to_list() for pair in log_attributes.items())

    numbers = pl.int_range(cases_before + 1, cases_before + len(offsets), eager=True).cast(pl.String)
    names = as_text(cases.pop(NAME, nulls(NAME, len(numbers))))
    names = with_nulls(names, names.eq_missing(""))
    account.remarks["cases with no name, which were given their position"] += names.null_count()
    account.left_out["events outside any case"] += content.loose_events
    names = names.fill_null(numbers).alias("case")
    attributes = map(pl.Series.alias, cases.values(), distinct_names(cases, RESERVED))

    roles = _roles(events, dict(content.classifiers), roles, options, is_empty=not offsets[-1])
    for name in (name for names_of_role in roles.filled().values() for name in names_of_role if name not in events):
        events[name] = nulls(name, int(offsets[-1]))
    case_of_row = np.repeat(np.arange(len(names), dtype=np.uint32), np.diff(offsets))

    def place(row: int) -> str:
        return f"event {row - offsets[case_of_row[row]] + 1} of case {names[int(case_of_row[row])]!r}"

    rows, case_rows = pl.DataFrame(events), pl.DataFrame([names, *attributes])
    if content.is_mxml:
        playing = {"case", *(name for names_of_role in roles.filled().values() for name in names_of_role)}
        rows, case_rows = (
            pl.DataFrame([column if column.name in playing else typed(column) for column in frame])
            for frame in (rows, case_rows)
        )
    return Part(rows, roles, place, account, case_rows, case_of_row, log_attributes=log_attributes)


def _needed(content: XmlContent, options: ReadOptions) -> list[_Sparse]:
    """The attributes of events. A stream needs no more than the standard ones, unless it is told of others."""
    named_keys = options.case or options.activity or options.timestamp or options.start_timestamp
    is_standard = not (named_keys or options.lifecycle_column or options.classifier)
    if options.stream and is_standard and any(key == NAME for key, *_ in content.event_columns):
        return [column for column in content.event_columns if column[0] in XES_KEYS.values()]
    return content.event_columns


def _roles(
    events: dict[str, pl.Series],
    classifiers: dict[str, str],
    earlier: Roles | None,
    options: ReadOptions,
    is_empty: bool,
) -> Roles:
    keys = list(events)

    def choose(role: str, given: tuple[str, ...] | None, spelled: str = "") -> tuple[str, ...]:
        if earlier and getattr(earlier, role):
            return tuple(getattr(earlier, role))
        if given is not None:
            return given if is_empty else named(spelled or role, given, keys)
        return (XES_KEYS[role],) if XES_KEYS[role] in keys else ()

    if options.classifier is not None and options.classifier not in classifiers:
        raise LogError(f"there is no classifier {options.classifier!r}; the log has {listing(classifiers) or 'none'}")
    wanted = _classifier_keys(classifiers[options.classifier], keys) if options.classifier else options.activity
    activity = choose("activity", wanted) or ((NAME,) if is_empty else ())
    # The standard makes a log's first classifier its default.
    default = _classifier_keys(next(iter(classifiers.values()), ""), keys)
    activity = activity or (default if default and set(default) <= set(keys) else tuple(usual("activity", keys)[:1]))
    if not activity:
        raise LogError(
            f"no event has a {NAME}; name the key of the activity with {option('activity')}: {listing(keys) or 'none'}"
        )
    start = choose("start_timestamp", options.start_timestamp)
    if start and options.start_timestamp is None and start[0] in events and events[start[0]].dtype != pl.Datetime:
        start = ()
    lifecycle = choose("lifecycle", options.lifecycle_column, "lifecycle_column")
    return Roles((), activity, choose("timestamp", options.timestamp), start, lifecycle)


def _classifier_keys(text: str, known: list[str]) -> tuple[str, ...]:
    """The keys of a classifier. One with a space should be in quotes, but often is not."""
    spaced = "".join(f"{re.escape(key)}(?!\\S)|" for key in sorted(known, key=len, reverse=True) if " " in key)
    return tuple(quoted or bare for quoted, bare in re.findall(f"'([^']*)'|({spaced}\\S+)", text))


def _regrouped(part: Part, case: tuple[str, ...]) -> Part:
    """The part as a table, whose cases are given by other attributes than the names of the traces."""
    assert part.cases is not None and part.case_of_row is not None and part.roles is not None  # noqa: PT018
    labels = [XES_KEYS["case"], *(f"case:{name}" for name in part.cases.columns[1:])]
    columns = map(pl.Series.alias, part.cases[part.case_of_row], distinct_names(labels, part.rows.columns))
    rows = part.rows.hstack(list(columns))
    wanted = [f"case:{name}" if name not in rows.columns and f"case:{name}" in labels else name for name in case]
    roles = replace(part.roles, case=named("case", wanted, rows.columns) if len(rows) else (labels[0],))
    return replace(part, rows=rows, roles=roles, cases=None, case_of_row=None)


def _columns(sparse: list[_Sparse], words: pl.Series, length: int) -> dict[str, pl.Series]:
    kinds_of_key = defaultdict[str, dict[str, _Values]](dict)
    for key, kind, rows, values in sparse:
        kinds_of_key[key][kind] = (rows, values)
    filled = sum(len(rows) for _, _, rows, _ in sparse)
    check_cells(length * len(kinds_of_key), filled, "most attributes are rare, so save it with fewer of them")
    named_kinds = zip(distinct_names(kinds_of_key), kinds_of_key.values(), strict=True)
    return {key: _column(kinds, words, length).alias(key) for key, kinds in named_kinds}


def _column(kinds: dict[str, _Values], words: pl.Series, length: int) -> pl.Series:
    """One attribute, whose values may be of several kinds."""
    none = (np.zeros(0, np.uint32), np.zeros(0, np.int64))
    nanoseconds, items = kinds.pop("Nanoseconds", none), kinds.pop("Item", none)
    columns = []
    for kind, (rows, values) in kinds.items():
        if kind == "List":
            starts, ends = np.searchsorted(items[0], rows, "left"), np.searchsorted(items[0], rows, "right")
            column = lists(words.gather(items[1]), starts, ends - starts)
        elif kind == "Date":
            beyond = np.zeros(len(rows), np.uint16)
            beyond[np.searchsorted(rows, nanoseconds[0])] = nanoseconds[1]
            column = instants(values, beyond)
        elif kind == "Text":
            column = words[values.astype(np.uint32)]
        else:
            column = pl.Series(
                values != 0 if kind == "Boolean" else values.view(np.float64 if kind == "Float" else int)
            )
        if len(rows) < length:
            codes = np.zeros(length, np.uint32)
            codes[rows] = np.arange(1, len(rows) + 1, dtype=np.uint32)
            column = spread(column, codes)
        columns.append(column)
    first, *others = common_type(columns)
    for other in others:
        first = first.fill_null(other)
    return first
