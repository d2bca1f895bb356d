"""From parts to a log that holds every event."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from procmine.logs.account import Account
from procmine.logs.attributes import typed
from procmine.logs.cases import Cases, roles_first
from procmine.logs.cleaning import clean, time_format
from procmine.logs.frames import stacked
from procmine.logs.lifecycle import completions, has_complete
from procmine.logs.options import ReadOptions
from procmine.logs.parts import Part
from procmine.logs.roles import RESERVED

UNTIMED_ROWS = "rows with no time, which stay behind the row before them in their case"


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
    if groups:
        account.remarks["cases that share their name with an earlier one"] += sum(
            len(group.cases) - group.cases["case"].n_unique() for group in groups
        )
    if tables := [events.frame for events in cleaned if events.cases is None]:
        rows = roles_first(stacked(tables))
        account.remarks[UNTIMED_ROWS] += rows["timestamp"].null_count() * ("timestamp" in account.columns)
        declared = [part.case_columns for part in parts if part.cases is None]
        case_columns = declared[0] if declared.count(declared[0]) == len(declared) else None
        groups.append(Cases.from_table(rows).with_case_columns(case_columns))
    log = Cases.joined(groups)

    if all(part.text_columns is not None for part in parts):
        text = {name for part in parts for name in part.text_columns or ()}
        dates = account.format.get("dates", "")
        log = replace(log, events=_typed(log.events, text, "", dates), cases=_typed(log.cases, text, "case:", dates))
    if options.lifecycle == "complete" and has_complete(log.events):
        log = completions(log, account)
    return log, account


def _typed(frame: pl.DataFrame, text: set[str], prefix: str, date_format: str) -> pl.DataFrame:
    return pl.DataFrame(
        [
            column if column.name in RESERVED or prefix + column.name in text else typed(column, date_format)
            for column in frame
        ]
    )
