"""`procmine compare`."""

from pathlib import Path

import click

import procmine
from procmine._defaults import MINER_CLASSES, RIVAL_SECONDS, RIVALS
from procmine._text import printable

from .folder import closing_line, out_option, write_results
from .options import LogLoader, log_options
from .output import json_option, print_json, print_table, progress_bar


@click.command()
@log_options
@click.argument("models", nargs=-1, metavar="[MODEL]...")
@out_option("Write comparison.csv, comparison.svg and each miner's model as NAME.pnml to this folder.")
@click.option(
    "--miner",
    "miners",
    metavar="NAME",
    multiple=True,
    help=f"Also run this miner: {', '.join(MINER_CLASSES)}, or with pm4py and r4pm {', '.join(RIVALS)}. Repeatable.",
)
@click.option("--front", metavar="FILE", help="Compare with this saved front, instead of mining one.")
@click.option(
    "--time-limit", type=float, default=RIVAL_SECONDS, show_default=True, help="The seconds for each rival and score."
)
@json_option
def command(
    load_log: LogLoader,
    models: tuple[str, ...],
    out: Path | None,
    miners: tuple[str, ...],
    front: str | None,
    time_limit: float,
    as_json: bool,
) -> None:
    """Score the PNML or BPMN files MODEL and any named miners on LOG, and rank them with procmine's best model.

    With neither, the Inductive, Heuristics and Genetic Miner run.
    """
    from procmine.experiments.comparison import USUAL_MINERS, Entry

    ours: dict[str, Entry] = {"front": procmine.read_front(front)} if front else {}
    names = [*(() if front else ["modprom"]), *(miners if models or miners else USUAL_MINERS[1:])]
    log = load_log()
    with progress_bar("Comparing") as progress:
        files = {path: path for path in models}
        result = procmine.compare(log, ours | files, miners=names, time_limit=time_limit, progress=progress)
        table, written = result.to_polars(), []
        if out:
            mined = {f"{name}.pnml": model.render(".pnml") for name, model in result.models.items() if name in names}
            written = write_results(out, {"comparison": table}, {"comparison": result.plot(progress=progress)}, mined)

    if as_json:
        print_json({"models": table.to_dicts(), "files": written})
        return
    shown = table.drop("note").with_columns(table["sound"].replace_strict({True: "yes", False: "no"}, default=None))
    print_table(shown.columns, shown.rows())
    click.echo()
    for name, note in table["name", "note"].drop_nulls().rows():
        click.echo(printable(f"{name}: {note}"))
    click.echo(closing_line(out, written, "the table, its chart and the mined models"))
