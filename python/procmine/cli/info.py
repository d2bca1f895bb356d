"""`procmine info`: what a log holds, and how it was read."""

from datetime import timedelta
from typing import TYPE_CHECKING, Any

import click

from procmine.cli.options import LogLoader, log_options
from procmine.cli.output import json_option, print_json, print_table, printable

if TYPE_CHECKING:
    import polars as pl

    from procmine.logs import EventLog


@click.command()
@log_options
@click.option("--top", type=click.IntRange(0), default=10, show_default=True, help="The rows to show of each table.")
@json_option
def command(load_log: LogLoader, top: int, as_json: bool) -> None:
    """Summarise LOG and say how it was read.

    LOG is a file (XES, MXML, CSV, Excel or Parquet, perhaps in gzip or zip), a folder of them, a pattern in quotes such
    as 'logs/*.csv', or the word "example".
    """
    log = load_log(quiet=True)
    summary, tables = _summary(log), {name: table.head(top) for name, table in _tables(log).items()}
    if as_json:
        rows = {f"top_{name}": [_for_json(row) for row in table.to_dicts()] for name, table in tables.items()}
        print_json(_for_json(summary) | rows | {"account": vars(log.account)})
        return
    lines = [(name.replace("_", " ").capitalize(), _text(value)) for name, value in summary.items() if value != []]
    for group in filter(None, (lines, log.account.lines())):
        click.echo("\n" * (group is not lines) + "\n".join(f"{name:<18}{printable(text)}" for name, text in group))
    for name, table in tables.items():
        if len(table):
            click.echo(f"\n{name.capitalize()}")
            rows_shown = [
                [value if isinstance(value, int) else _text(value, " → ") for value in row] for row in table.rows()
            ]
            print_table([column.replace("_", " ") for column in table.columns], rows_shown)


def _summary(log: "EventLog") -> dict[str, Any]:
    summary: dict[str, Any] = {
        "cases": len(log),
        "events": log.event_count,
        "activities": len(log.activities),
        "variants": len(log._variants),
    }
    if log.has_times:
        cases = log.case_durations()
        summary |= {"first_event": cases["start"].min(), "last_event": cases["end"].max()}
        summary |= {"median_duration": cases["duration"].median(), "mean_duration": cases["duration"].mean()}
    if log.has_events:
        summary |= {"case_attributes": log.cases.columns[1:], "event_attributes": log.events.columns[3:]}
    return summary


def _tables(log: "EventLog") -> dict[str, "pl.DataFrame"]:
    tables = {
        "activities": log.activity_statistics().select("activity", "events", "cases", "starts", "ends"),
        "variants": log.variants().select("cases", "variant"),
    }
    if log.has_times:
        tables["bottlenecks"] = log.bottlenecks().select(
            "source", "target", "count", "median_wait", "total_wait", "share"
        )
    return tables


def _for_json(row: dict[str, Any]) -> dict[str, Any]:
    return dict(
        (f"{name}_seconds", value.total_seconds()) if isinstance(value, timedelta) else (name, value)
        for name, value in row.items()
    )


def _text(value: Any, separator: str = ", ") -> str:
    if isinstance(value, timedelta):
        seconds = value.total_seconds()
        unit, size = next((pair for pair in (("d", 86_400), ("h", 3600), ("min", 60)) if seconds >= pair[1]), ("s", 1))
        return f"{seconds / size:,.1f} {unit}"
    if isinstance(value, list):
        return separator.join(value[:12]) + f" and {len(value) - 12:,} more" * (len(value) > 12) or "(none)"
    return f"{value:,}" if isinstance(value, int) else f"{value:.1%}" if isinstance(value, float) else str(value)
