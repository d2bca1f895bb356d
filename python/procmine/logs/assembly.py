"""From parts to a log that holds every event."""

from collections.abc import Sequence

from procmine.logs.account import Account
from procmine.logs.cases import Cases, roles_first
from procmine.logs.cleaning import clean, time_format
from procmine.logs.frames import stacked
from procmine.logs.lifecycle import completions, has_complete
from procmine.logs.options import ReadOptions
from procmine.logs.parts import Part
from procmine.logs.roles import CASE_PREFIX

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
        varying = [name for name in groups[-1].events.columns if CASE_PREFIX.match(name)]
        account.remarks["case columns that vary within a case, which stay with the events"] += len(varying)
    log = Cases.joined(groups)

    if options.lifecycle == "complete" and has_complete(log.events):
        log = completions(log, account)
    return log, account
