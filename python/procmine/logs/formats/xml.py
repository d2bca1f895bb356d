"""XES and MXML."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace
from functools import reduce

import polars as pl

from procmine._core.logs import XmlColumns, XmlContent, XmlReader, case_of_event
from procmine._text import listing
from procmine.errors import LogError
from procmine.logs.account import Account
from procmine.logs.attributes import typed
from procmine.logs.formats.escapes import ESCAPED_KEY, unescaped
from procmine.logs.frames import as_text, check_cells, common_type, distinct_names, nulls, taken, with_nulls
from procmine.logs.options import ReadOptions, is_encoding, option
from procmine.logs.parts import Part
from procmine.logs.roles import RESERVED, XES_KEYS, Roles, named, usual

NAME = XES_KEYS["activity"]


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
    events, cases = _columns(content.events, _needed(content, options)), _columns(content.cases)
    if log_attributes.pop(ESCAPED_KEY, None):
        events, cases = (
            {(plain := unescaped(column)).name: plain for column in owned.values()} for owned in (events, cases)
        )
        log_attributes = dict(unescaped(pl.Series(pair)).to_list() for pair in log_attributes.items())

    names = as_text(cases.pop(NAME) if NAME in cases else nulls(NAME, len(content.cases))).alias("case")
    names = with_nulls(names, names.eq_missing(""))
    account.remarks["cases with no name, which were given their position"] += names.null_count()
    account.left_out["events outside any case"] += content.loose_events
    if names.has_nulls():
        names = names.fill_null(pl.int_range(cases_before + 1, cases_before + len(offsets), eager=True).cast(pl.String))
    attributes = map(pl.Series.alias, cases.values(), distinct_names(cases, RESERVED))

    roles = _roles(events, dict(content.classifiers), roles, options, is_empty=not offsets[-1])
    for name in (name for names_of_role in roles.filled().values() for name in names_of_role if name not in events):
        events[name] = nulls(name, int(offsets[-1]))

    def place(row: int) -> str:
        case = int(offsets.searchsorted(row, "right")) - 1
        return f"event {row - offsets[case] + 1} of case {names[case]!r}"

    rows, case_rows = pl.DataFrame(events), pl.DataFrame([names, *attributes])
    if content.is_mxml:
        playing = {"case", *(name for names_of_role in roles.filled().values() for name in names_of_role)}
        rows, case_rows = (
            pl.DataFrame([column if column.name in playing else typed(column) for column in frame])
            for frame in (rows, case_rows)
        )
    return Part(rows, roles, place, account, case_rows, offsets, log_attributes=log_attributes)


def _needed(content: XmlContent, options: ReadOptions) -> Container[str] | None:
    """The attributes of events, or None for all. A stream needs only the standard ones, unless it is told of others."""
    named_keys = options.case or options.activity or options.timestamp or options.start_timestamp
    is_standard = not (named_keys or options.lifecycle_column or options.classifier)
    is_enough = options.stream and is_standard and any(key == NAME for key, *_ in content.events.sizes())
    return XES_KEYS.values() if is_enough else None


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
    assert part.cases is not None and part.offsets is not None and part.roles is not None  # noqa: PT018
    labels = [XES_KEYS["case"], *(f"case:{name}" for name in part.cases.columns[1:])]
    of_rows = taken(part.cases, case_of_event(part.offsets))
    columns = map(pl.Series.alias, of_rows, distinct_names(labels, part.rows.columns))
    rows = part.rows.hstack(list(columns))
    wanted = [f"case:{name}" if name not in rows.columns and f"case:{name}" in labels else name for name in case]
    roles = replace(part.roles, case=named("case", wanted, rows.columns) if len(rows) else (labels[0],))
    return replace(part, rows=rows, roles=roles, cases=None, offsets=None)


def _columns(sparse: XmlColumns, needed: Container[str] | None = None) -> dict[str, pl.Series]:
    sizes = [entry for entry in sparse.sizes() if needed is None or entry[0] in needed]
    numbers = {key: number for key, number, _ in sizes}
    filled = sum(size for *_, size in sizes)
    check_cells(len(sparse) * len(numbers), filled, "most attributes are rare, so save it with fewer of them")
    named_numbers = zip(distinct_names(numbers), numbers.values(), strict=True)
    # The values of one attribute may be of several kinds.
    return {
        key: reduce(pl.Series.fill_null, common_type(sparse.take(number))).alias(key) for key, number in named_numbers
    }
