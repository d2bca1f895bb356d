"""From parts to a log that holds every event."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from procmine.logs import remarks
from procmine.logs.account import Account
from procmine.logs.cases import Cases, roles_first
from procmine.logs.cleaning import clean, time_format
from procmine.logs.frames import stacked
from procmine.logs.lifecycle import completions
from procmine.logs.options import ReadOptions
from procmine.logs.parts import Part
from procmine.logs.roles import CASE_PREFIX


def assemble(parts: Sequence[Part], options: ReadOptions) -> tuple[Cases, Account]:
    """The cases of all parts, whose rows are used up. Rows of tables meet by their case, and traces stay apart."""
    groups, tables = _cleaned(parts, options)
    has_traces, account = bool(groups), Account()
    for part in parts:
        account._add(part.account)
    if tables:
        sizes = [len(table) for table in tables]
        rows = roles_first(stacked(tables))
        del tables
        if len(sizes) > 1:
            remarks.on_overlap(rows, pl.Series(np.repeat(np.arange(len(sizes), dtype=np.uint32), sizes)), account)
        declared = [part.case_columns for part in parts if part.cases is None]
        case_columns = declared[0] if declared.count(declared[0]) == len(declared) else None
        groups.append(Cases.from_table(rows).with_case_columns(case_columns))
        varying = [name for name in groups[-1].events.columns if CASE_PREFIX.match(name)]
        account.remarks["case columns that vary within a case, which stay with the events"] += len(varying)
    log = Cases.joined(groups)
    if has_traces:
        account.remarks["cases that share their name with an earlier one"] += log.repeated_names()
    remarks.on_cases(log, account)
    if options.lifecycle == "complete":
        log = completions(log, account)
    return log, account


def _cleaned(parts: Sequence[Part], options: ReadOptions) -> tuple[list[Cases], list[pl.DataFrame]]:
    format = time_format(lambda: parts)
    cleaned = [clean(part, format, options) for part in parts]
    for part in parts:
        part.rows = pl.DataFrame()
    groups = [each for each in cleaned if isinstance(each, Cases)]
    return groups, [each for each in cleaned if isinstance(each, pl.DataFrame)]
