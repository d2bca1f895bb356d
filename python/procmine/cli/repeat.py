"""`procmine repeat`."""

from pathlib import Path
from typing import Any

import click

import procmine

from .executors import executor_for, executor_options
from .folder import closing_line, out_option, write_results
from .options import LogLoader, log_options
from .output import json_option, print_json, print_table, progress_bar
from .search_options import build_miner, search_options


@click.command()
@log_options
@out_option("Write runs.csv, history.csv, points.csv and repeats.svg to this folder.")
@click.option("--runs", type=int, help="The seeds for each search.  [default: 10; 30 with the paper's objectives]")
@search_options
@executor_options
@json_option
def command(
    load_log: LogLoader,
    out: Path | None,
    runs: int | None,
    workers: int | None,
    cluster: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Run MoD-ProM and NSGA-II on LOG over many seeds, and test whether one is better."""
    shared = {name: value for name, value in options.items() if name not in ("cr1", "cr2")}
    miners = {"MoD-ProM": build_miner("modprom", options), "NSGA-II": build_miner("nsga2", shared)}
    log = load_log()
    with executor_for(workers, cluster) as executor, progress_bar("Searching") as progress:
        result = procmine.repeat(log, miners, runs=runs, executor=executor, progress=progress)
    tables = {"runs": result.runs, "history": result.history, "points": result.points}
    written = write_results(out, tables, {"repeats": result.plot()}) if out else []

    table = result.to_polars()
    if as_json:
        print_json({"miners": table.to_dicts(), "tests": result.tests.to_dicts(), "files": written})
        return
    print_table(table.columns, table.rows())
    click.echo(f"\n{result.summary()}\n{closing_line(out, written, 'every run and the charts')}")
