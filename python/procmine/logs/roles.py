"""Which columns hold the case, the activity and the times."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from procmine._text import listing
from procmine.errors import LogError
from procmine.logs.frames import as_text
from procmine.logs.options import ReadOptions, option
from procmine.logs.times import looks_like_dates, parse_times

XES_KEYS = {
    "case": "case:concept:name",
    "activity": "concept:name",
    "timestamp": "time:timestamp",
    "start_timestamp": "start_timestamp",
    "lifecycle": "lifecycle:transition",
}
RESERVED = frozenset((*XES_KEYS, *XES_KEYS.values()))
"""No attribute of a log has one of these names, so that a log can be written in any format."""
CASE_PREFIX = re.compile(r"case:|\(case\) ", re.IGNORECASE)

_INSTANT = "timestamp|datetime|time|ts|zeit|zeitpunkt"
_TIME = f"({_INSTANT}|date|datum|at)"
_ENDING = "(activity|event|time)?(end|ende|ended|stop|complete|completed|completion|finish|finished)"
_START = f"(activity|event|time)?(start|started|begin|beginn){_TIME}?|{_TIME}(start|begin)"
_END = f"{_ENDING}{_TIME}?|{_TIME}(end|complete)"
# For each role, the usual names in lower case without punctuation, from the most telling to the least.
_USUAL = {
    "case": [
        "(case|trace)conceptname",
        "case(id|key|identifier)?",
        "case(name|number|no|nr)|trace(id|name)?|processinstance(id)?|procinstid|fall(id|nummer)?",
    ],
    "activity": [
        "(event)?conceptname",
        "activity(name|label|en)?|aktivität",
        "activity(id|de|type|description)|(event|task|step)(name)?|action|actname|workflowmodelelement",
    ],
    "timestamp": [
        "timetimestamp",
        f"{_ENDING}({_INSTANT})|({_INSTANT})(end|complete)",
        "(event|activity)?(timestamp|datetime)(utc)?|(event|activity)time|zeitstempel|zeitpunkt",
        # Beside a timestamp, an "End Date" is that of the case or of a contract.
        _END,
        "time|ts",
        "(event|activity)?date|datum",
    ],
    "start_timestamp": [_START],
    "lifecycle": ["lifecycletransition", "lifecycle(id|status|state)?|registrationtype"],
    "variant": ["variant|trace|sequence|activities|path"],
    "count": ["cases|counts?|frequency|(absolute|case)frequency|casecount|numberofcases|n"],
}
SAMPLED_VALUES = 20
_CLOCK = r"^\s*\d{1,2}:\d\d"
_TIME_WORD = "time|date|zeit|datum|^ts$"
_DAY_WORD = "(date|datum)$"


@dataclass(frozen=True)
class Roles:
    """The columns that play each role. Several are joined: a classifier, or a date and a time of day."""

    case: tuple[str, ...]
    activity: tuple[str, ...]
    timestamp: tuple[str, ...] = ()
    start_timestamp: tuple[str, ...] = ()
    lifecycle: tuple[str, ...] = ()

    def filled(self) -> dict[str, tuple[str, ...]]:
        return {role: names for role, names in vars(self).items() if names}


@functools.lru_cache(4096)
def plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def usual(role: str, names: Sequence[str]) -> list[str]:
    """The columns whose names suggest the role most strongly."""
    for exact in (XES_KEYS.get(role), role):
        if exact in names:
            return [name for name in names if name == exact]
    for spellings in ([plain(name) for name in names], [plain(re.sub(r"[(\[].*[)\]]$", "", name)) for name in names]):
        for pattern in _USUAL[role]:
            if found := [name for name, short in zip(names, spellings, strict=True) if re.fullmatch(pattern, short)]:
                return found
    return []


def matching(wanted: str, names: Sequence[str]) -> list[str]:
    """The column of that name or, failing that, those that differ from it only in letter case and punctuation."""
    return [wanted] if wanted in names else [name for name in names if plain(name) == plain(wanted) != ""]


def header_score(cells: Sequence[str], options: ReadOptions) -> int:
    """How many of the two columns that a log needs are named in a row."""
    found = [
        bool(matching(given[0], cells) if given else usual(role, cells))
        for role, given in (("case", options.case), ("activity", options.activity))
    ]
    return 2 if is_variant_table(cells, options) else sum(found)


def is_variant_table(names: Sequence[str], options: ReadOptions) -> bool:
    unclaimed = not (options.case or options.activity)
    return unclaimed and bool(usual("variant", names) and usual("count", names)) and not usual("activity", names)


def named(role: str, wanted: Sequence[str], names: Sequence[str]) -> tuple[str, ...]:
    """The columns that the user named for a role."""
    found = [matching(name, names) for name in wanted]
    for name, matches in zip(wanted, found, strict=True):
        if len(matches) != 1:
            raise LogError(f"there is no column {name!r} for {option(role)}; the columns are {listing(names)}")
    return tuple(matches[0] for matches in found)


def find_roles(rows: pl.DataFrame, options: ReadOptions) -> Roles:
    """The roles of a table's columns, from their names and, for times, from the first rows."""
    names = rows.columns
    if options.classifier:
        raise LogError(f"a table has no classifiers; name the columns with {option('activity')}")

    def choose(role: str, given: tuple[str, ...] | None, among: list[str], spelled: str = "") -> tuple[str, ...]:
        if given is not None:
            return named(spelled or role, given, names)
        return _only(spelled or role, usual(role, among))

    claimed = {match for name in options.activity or () for match in matching(name, names)}
    case = choose("case", options.case, [name for name in names if name not in claimed])
    activity = choose("activity", options.activity, [name for name in names if name not in case])
    if missing := [role for role, found in (("case", case), ("activity", activity)) if not found]:
        raise LogError(
            f"cannot tell which column is the {' or the '.join(missing)}; "
            f"name {'them' if missing[1:] else 'it'} with {' and '.join(map(option, missing))}: {listing(names)}"
        )
    free = [name for name in names if name not in case + activity and not CASE_PREFIX.match(name)]
    lifecycle = choose("lifecycle", options.lifecycle_column, names, "lifecycle_column")
    return Roles(case, activity, *_time_roles(rows, free, options), lifecycle)


def _time_roles(rows: pl.DataFrame, free: list[str], options: ReadOptions) -> tuple[tuple[str, ...], tuple[str, ...]]:
    end = named("timestamp", options.timestamp or (), rows.columns)
    start = named("start_timestamp", options.start_timestamp or (), rows.columns)
    free = [name for name in free if name not in end + start]

    def by_name(role: str, among: list[str]) -> tuple[str, ...]:
        # A column named "completed" or "begin" may as well hold flags or names.
        found = usual(role, among)
        if doubtful := [name for name in found if not _may_be_times(rows[name], options)]:
            return by_name(role, [name for name in among if name not in doubtful])
        return _with_twin(rows, _only(role, _without_twins(rows, found)), free)

    if options.timestamp is None:
        end = by_name("timestamp", free)
    if options.start_timestamp is None and options.timestamp != ():
        start = by_name("start_timestamp", [name for name in free if name not in end])
        if len(start) == 1 and re.search(_DAY_WORD, plain(start[0])) and not (end and re.match(_END, plain(end[0]))):
            # A "Start Date" with no end to match may as well be that of the case.
            start = ()
    if options.timestamp is None and not end:
        if start:
            return start, ()
        dated = [name for name in free if looks_like_dates(rows[name])]
        end = _with_twin(
            rows, _only("timestamp", dated or [name for name in free if _hints_at_times(rows[name])]), free
        )
    return end, start


def _hints_at_times(column: pl.Series) -> bool:
    """Whether a column holds instants in a form that may not parse. Passing over it would misorder the events."""
    if column.dtype != pl.String and not column.dtype.is_numeric():
        return False
    values = as_text(column.drop_nulls().head(SAMPLED_VALUES))
    written = r"^.{0,25}\b(19|20)\d\d\b.{1,10}\d:\d\d.{0,25}$"
    is_named = re.search(_TIME_WORD, plain(column.name)) or re.search(r"(?i:[_ ](at|on|ts))$|[a-z]At$", column.name)
    return len(values) > 0 and values.str.contains(written + r"|^1\d{9}(\d{3})*(\.\d+)?$" * bool(is_named)).all()


def _may_be_times(column: pl.Series, options: ReadOptions) -> bool:
    if re.search(_TIME_WORD, plain(column.name)) or looks_like_dates(column):
        return True
    format = options.timestamp_format
    return format is not None and parse_times(column.drop_nulls().head(SAMPLED_VALUES), format).count() > 0


def _only(role: str, candidates: list[str]) -> tuple[str, ...]:
    if len(candidates) > 1:
        raise LogError(f"the {role} could be any of {listing(candidates)}; name one with {option(role)}")
    return tuple(candidates)


def _all_match(column: pl.Series, pattern: str) -> bool:
    first = as_text(column.drop_nulls().head(5))
    return len(first) > 0 and first.str.contains(pattern).all()


def _is_day(column: pl.Series) -> bool:
    return looks_like_dates(column) and _all_match(column, r"^[^:]*([ T]00:00:00(\.0+)?)?$")


def _are_twins(rows: pl.DataFrame, date: str, clock: str) -> bool:
    """Whether one column holds the day and the other the time of that day."""
    stem = re.compile("date|datum|day|time|(uhr)?zeit|event|activity")
    of_date, of_clock = stem.sub("", plain(date)), stem.sub("", plain(clock))
    if date == clock or of_clock not in (of_date, ""):
        return False
    if of_date == of_clock and _all_match(rows[date], r"^(19|20)\d{6}$") and _all_match(rows[clock], r"^\d{1,6}$"):
        return bool(re.search("time|zeit", plain(clock)))
    if not _all_match(rows[clock], _CLOCK) or looks_like_dates(rows[clock]):
        return False
    # A bare "Time" also belongs to the only column of days, whatever its name.
    return of_date == of_clock or [column.name for column in rows if _is_day(column)] == [date]


def _without_twins(rows: pl.DataFrame, found: list[str]) -> list[str]:
    return [name for name in found if not any(_are_twins(rows, date, name) for date in found)]


def _with_twin(rows: pl.DataFrame, found: tuple[str, ...], free: list[str]) -> tuple[str, ...]:
    pairs = [pair for name in found for other in free for pair in ((name, other), (other, name))]
    return next((pair for pair in pairs if _are_twins(rows, *pair)), found)
