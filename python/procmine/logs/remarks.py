"""Signs that a log may not be what its user expects. They are the same whether it is held or streamed."""

import unicodedata
from collections import defaultdict

import polars as pl

from procmine._text import shortened
from procmine.logs.account import Account
from procmine.logs.cases import Cases
from procmine.logs.frames import common_type, in_steps

OVERLAPPING_ROWS = "rows with the case, activity and time of a row in an earlier file, so the files may overlap"
_ROUNDED_NAMES = "cases with a name like 4.5E+11, which a spreadsheet has rounded, so that several may have become one"


def on_cases(log: Cases, account: Account) -> None:
    # Even compiling the pattern takes long beside a small log.
    suspects = in_steps(log.cases["case"], lambda names: names.filter(names.str.contains("E+", literal=True)))
    account.remarks[_ROUNDED_NAMES] += (
        int(suspects.str.contains(r"^\d([.,]\d+)?E\+\d\d$").sum()) if len(suspects) else 0
    )
    if "start_timestamp" in log.events.columns:
        start, end = common_type([log.events["start_timestamp"], log.events["timestamp"]])
        account.remarks["events that end before they start"] += int((end < start).sum())


def on_activities(activities: list[str], account: Account) -> None:
    """Count the names that a person may take for one. They stay apart, since only that person can tell."""
    groups = defaultdict[str, list[str]](list)
    for name in activities:
        groups[" ".join(unicodedata.normalize("NFKC", name).casefold().split())].append(name)
    if alike := [names for names in groups.values() if len(names) > 1]:
        remark = "activities that differ only in letter case, spacing or how a letter is coded, such as {!a} and {!a}"
        account.remarks[remark.format(*map(shortened, alike[0][:2]))] += sum(map(len, alike))


def on_overlap(rows: pl.DataFrame, file_of_row: pl.Series, account: Account) -> None:
    """Count the events that an earlier file holds too, as when two exports cover the same day."""
    if file_of_row.min() == file_of_row.max():
        return
    key = pl.struct("case", "activity", "timestamp").hash()
    events = rows.select("case", "activity", "timestamp").hstack([file_of_row.alias("file")]).lazy()
    keys = events.drop_nulls("timestamp").select("file", key=key).unique()
    account.remarks[OVERLAPPING_ROWS] += keys.select(pl.len() - pl.col("key").n_unique()).collect().item()
