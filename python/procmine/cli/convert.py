"""`procmine convert`: a log in another format."""

import warnings
from pathlib import Path

import click

from procmine.cli.folder import spare_logs
from procmine.cli.options import LogLoader, log_options
from procmine.cli.output import json_option, print_json, printable
from procmine.errors import LossWarning


@click.command()
@log_options
@click.option(
    "--out", required=True, type=click.Path(path_type=Path), help="A .xes, .csv (or .gz of them) or .parquet file."
)
@json_option
def command(load_log: LogLoader, out: Path, as_json: bool) -> None:
    """Write LOG, after any filters, to another file. Add --lifecycle all to keep every event."""
    from procmine.logs.writing import suffix_of

    suffix_of(out)
    spare_logs([out])
    log = load_log()
    with warnings.catch_warnings(record=True, action="always", category=LossWarning) as losses:
        log.save(out)
    for loss in losses or ():
        click.echo(printable(f"Note: {loss.message}"), err=True)
    if as_json:
        print_json({"file": str(out), "cases": len(log), "events": log.event_count})
    else:
        click.echo(printable(f"Wrote {len(log):,} cases and {log.event_count:,} events to {out}"))
