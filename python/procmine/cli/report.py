"""`procmine report`."""

from pathlib import Path

import click

from procmine._text import printable
from procmine.discovery import read_front
from procmine.models import read_model
from procmine.reporting import report

from .options import LogLoader, log_options
from .output import json_option, print_json, progress_bar


@click.command()
@log_options
@click.option(
    "--out", "-o", type=Path, default="report.html", show_default=True, metavar="FILE", help="Where to write."
)
@click.option("--model", metavar="FILE", help="The process as it should be (PNML or BPMN), to list what deviates.")
@click.option("--process", metavar="NAME", help="The process or pool to read, if that BPMN file has several.")
@click.option("--front", metavar="FILE", help="Show the models of this front.json instead of searching again.")
@click.option("--outcome", metavar="ACTIVITY", help="Rank the running cases by their chance of this activity.")
@click.option("--decided-by", metavar="ACTIVITY", multiple=True, help="What settles it either way. Repeatable.")
@click.option("--use", metavar="ATTRIBUTE", multiple=True, help="Predict from this attribute too. Repeatable.")
@click.option(
    "--running-until",
    metavar="ACTIVITY",
    multiple=True,
    help="What finishes a case. The other cases are only ranked, and left out of the rest. Repeatable.",
)
@click.option("--title", help="The heading of the page.")
@json_option
def command(
    load_log: LogLoader,
    out: Path,
    model: str | None,
    process: str | None,
    front: str | None,
    outcome: str | None,
    decided_by: tuple[str, ...],
    use: tuple[str, ...],
    running_until: tuple[str, ...],
    title: str | None,
    as_json: bool,
) -> None:
    """Write one HTML file on LOG: the process, what deviates, where it is slow and what is likely.

    LOG is an event log, or the word `example` for a built-in loan process.
    """
    if (decided_by or use) and outcome is None:
        raise click.UsageError("--decided-by and --use need --outcome")
    if process and model is None:
        raise click.UsageError("--process needs --model")
    supplied = None if model is None else read_model(model, process=process)
    models = None if front is None else read_front(front)
    log = load_log()
    with progress_bar("Analysing") as progress:
        report(
            log,
            out,
            front=models,
            model=supplied,
            outcome=outcome,
            decided_by=decided_by or None,
            attributes=use,
            running_until=running_until or None,
            title=title,
            progress=progress,
        )
    if as_json:
        print_json({"file": out})
    else:
        click.echo(f"Wrote {printable(str(out))}")
