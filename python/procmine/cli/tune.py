"""`procmine tune`."""

from pathlib import Path
from typing import Any

import click

import procmine
from procmine._defaults import SEARCHES

from .executors import executor_for, executor_options
from .folder import closing_line, out_option, write_results
from .options import LogLoader, log_options
from .output import json_option, print_json, print_table, progress_bar
from .search_options import build_miner, flag, search_options


def _factors(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> dict[str, list[float]]:
    factors = {}
    for text in texts:
        name, _, levels = text.partition("=")
        if (name := name.strip().replace("-", "_")) in factors:
            raise click.BadParameter(f"{name} is given twice; list all its levels at once")
        try:
            factors[name] = [int(level) if level.strip().isdecimal() else float(level) for level in levels.split(",")]
        except ValueError:
            raise click.BadParameter(f"write a setting and its levels, as in cr1=0.2,0.5,0.8, not {text!r}") from None
    return factors


@click.command()
@log_options
@out_option("Write runs.csv, effects.csv, trials.csv and effects.svg to this folder.")
@click.option("--miner", type=click.Choice(list(SEARCHES)), default="modprom", help="The search to tune.")
@click.option(
    "--factor",
    "factors",
    metavar="NAME=A,B,...",
    multiple=True,
    callback=_factors,
    help="A setting and the levels to try. Repeatable.  [default: the paper's four levels of cr1 and cr2]",
)
@click.option("--replicates", type=int, help="The searches for each run.  [default: 3; 30 with the paper's objectives]")
@click.option("--response", "responses", metavar="NAME", multiple=True, help="What makes a search good. Repeatable.")
@search_options
@executor_options
@json_option
def command(
    load_log: LogLoader,
    out: Path | None,
    miner: str,
    factors: dict[str, list[float]],
    replicates: int | None,
    responses: tuple[str, ...],
    workers: int | None,
    cluster: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Find the settings of the search that suit LOG, by Taguchi design and grey relational analysis."""
    from procmine.experiments.tuning import PAPER_FACTORS

    search, tried = build_miner(miner, options), factors or PAPER_FACTORS
    if fixed := [name for name in tried if options.get(name) is not None]:
        raise click.UsageError(f"{fixed[0]} is both fixed and tuned; drop {flag(fixed[0])}, or name other factors")
    log = load_log()
    with executor_for(workers, cluster) as executor, progress_bar("Tuning") as progress:
        choices: dict[str, Any] = {"factors": tried, "replicates": replicates, "responses": responses or None}
        result = procmine.tune(log, search, **choices, executor=executor, progress=progress)
    tables = {"runs": result.runs, "effects": result.effects, "trials": result.trials}
    written = write_results(out, tables, {"effects": result.plot()}) if out else []

    if as_json:
        rows = {"runs": result.runs.to_dicts(), "effects": result.effects.to_dicts()}
        print_json({"settings": result.settings, "within_noise": result.within_noise, **rows, "files": written})
        return
    click.echo(f"{len(result.runs):,} runs and {len(result.trials):,} searches\n")
    effects = result.effects.drop("p_value")
    print_table(effects.columns, [(factor, f"{level:g}", *rest) for factor, level, *rest in effects.rows()])
    winners = " ".join(f"{flag(name)} {level}" for name, level in result.settings.items())
    click.echo(f"\n{result.summary()}\nThe winning settings are {winners}")
    click.echo(closing_line(out, written, "the tables and their chart"))
