"""XES and MXML."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._core.logs import XmlContent, XmlReader
from procmine.errors import LimitError, LogError
from procmine.logs.account import Account
from procmine.logs.formats.escapes import ESCAPED_KEY, unescaped
from procmine.logs.frames import as_text, common_type, distinct_names, listing, nulls, with_nulls
from procmine.logs.options import ReadOptions, is_encoding, option
from procmine.logs.parts import Part
from procmine.logs.roles import RESERVED, XES_KEYS, Roles, named, usual
from procmine.logs.times import instants

NAME = XES_KEYS["activity"]
# Every attribute becomes a column, so many rare ones cost far more memory than the file is long.
MAX_CELLS_PER_VALUE = 200
_ALWAYS_ALLOWED_CELLS = 20_000_000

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
    events = _columns(content.event_columns, words, int(offsets[-1]))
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
    return Part(rows, roles, place, account, content.is_mxml, case_rows, case_of_row, log_attributes=log_attributes)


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
    for fallback in (*(_classifier_keys(text, keys) for text in classifiers.values()), usual("activity", keys)[:1]):
        activity = activity or (tuple(fallback) if set(fallback) <= set(keys) else ())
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


def _columns(
    sparse: list[tuple[str, str, NDArray[np.uint32], NDArray[np.int64]]], words: pl.Series, length: int
) -> dict[str, pl.Series]:
    kinds_of_key = defaultdict[str, dict[str, _Values]](dict)
    for key, kind, rows, values in sparse:
        kinds_of_key[key][kind] = (rows, values)
    filled = sum(len(rows) for _, _, rows, _ in sparse)
    if length * len(kinds_of_key) > max(_ALWAYS_ALLOWED_CELLS, MAX_CELLS_PER_VALUE * filled):
        raise LimitError(
            f"its {len(kinds_of_key):,} attributes pass the limit of {MAX_CELLS_PER_VALUE} empty cells for each value; "
            f"read it with {option('stream')}"
        )
    return {key: _column(kinds, words, length).alias(key) for key, kinds in kinds_of_key.items()}


def _column(kinds: dict[str, _Values], words: pl.Series, length: int) -> pl.Series:
    """One attribute, whose values may be of several kinds."""
    nanoseconds = kinds.pop("Nanoseconds", None)
    columns = []
    for kind, (rows, values) in kinds.items():
        if kind == "List":
            items = pl.DataFrame({"row": rows, "item": words.gather(values)}).group_by("row", maintain_order=True).all()
            rows, column = items["row"].to_numpy(), items["item"]
        elif kind == "Date":
            beyond = np.zeros(length if nanoseconds else 0, np.uint16)
            if nanoseconds:
                beyond[nanoseconds[0]] = nanoseconds[1]
            column = instants(values, beyond[rows] if nanoseconds else beyond)
        else:
            column = pl.Series(
                values.view(np.float64) if kind == "Float" else values != 0 if kind == "Boolean" else values
            )
        if len(rows) < length:
            position = nulls("", length, pl.UInt32).scatter(rows, np.arange(len(rows), dtype=np.uint32))
            column = column.gather(position)
        columns.append(words.gather(column) if kind == "Text" else column)
    first, *others = common_type(columns)
    for other in others:
        first = first.fill_null(other)
    return first
