"""From parts to a log that holds every event."""

from collections.abc import Sequence

import polars as pl

from procmine.logs.account import Account
from procmine.logs.cases import Cases, roles_first
from procmine.logs.cleaning import clean, time_format
from procmine.logs.frames import stacked
from procmine.logs.lifecycle import completions, has_complete
from procmine.logs.options import ReadOptions
from procmine.logs.parts import Part
from procmine.logs.roles import CASE_PREFIX

UNTIMED_ROWS = "rows with no time, which stay behind the row before them in their case"
OVERLAPPING_ROWS = "rows with the case, activity and time of a row in an earlier file, so the files may overlap"
_ROUNDED_NAMES = "cases with a name like 4.5E+11, which a spreadsheet has rounded, so that several may have become one"


def assemble(parts: Sequence[Part], options: ReadOptions) -> tuple[Cases, Account]:
    """The cases of all parts. Rows of tables meet by the name of their case, and the traces of XES stay apart."""
    format = time_format(lambda: parts)
    cleaned = [clean(part, format, options) for part in parts]
    account = Account()
    for part in parts:
        account._add(part.account)

    groups = [
        Cases.from_grouped(events.frame, events.cases, events.case_of_event)
        for events in cleaned
        if events.cases is not None and events.case_of_event is not None
    ]
    has_traces = bool(groups)
    if tables := [events.frame for events in cleaned if events.cases is None]:
        rows = roles_first(stacked(tables))
        account.remarks[UNTIMED_ROWS] += rows["timestamp"].null_count() * ("timestamp" in account.columns)
        account.remarks[OVERLAPPING_ROWS] += _overlap(tables)
        declared = [part.case_columns for part in parts if part.cases is None]
        case_columns = declared[0] if declared.count(declared[0]) == len(declared) else None
        groups.append(Cases.from_table(rows).with_case_columns(case_columns))
        varying = [name for name in groups[-1].events.columns if CASE_PREFIX.match(name)]
        account.remarks["case columns that vary within a case, which stay with the events"] += len(varying)
    log = Cases.joined(groups)
    names = log.cases["case"]
    if has_traces:
        account.remarks["cases that share their name with an earlier one"] += len(names) - names.n_unique()
    account.remarks[_ROUNDED_NAMES] += int(names.str.contains(r"^\d([.,]\d+)?E\+\d\d$").sum())
    if "start_timestamp" in log.events.columns:
        start, end = (log.events[role].dt.epoch("us") for role in ("start_timestamp", "timestamp"))
        account.remarks["events that end before they start"] += int((end < start).sum())

    if options.lifecycle == "complete" and has_complete(log.events):
        log = completions(log, account)
    return log, account


def _overlap(tables: list[pl.DataFrame]) -> int:
    """The events that an earlier table holds too, as when two exports cover the same day."""
    if len(tables) == 1:
        return 0
    time = pl.col("timestamp").dt.epoch("us")
    key = pl.struct("case", "activity", time).hash().filter(time.is_not_null()).unique()
    keys = pl.concat([table.select(key) for table in tables])
    return len(keys) - keys.n_unique()
