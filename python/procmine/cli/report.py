"""`procmine report`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

import procmine
from procmine._text import count, printable

from .model_options import Renames, model_options, with_names_of
from .options import LogLoader, log_options
from .output import json_option, print_json, progress_bar

if TYPE_CHECKING:
    from procmine import EventLog

_MOST_FINALS = 8


@click.command()
@log_options
@click.option(
    "--out", "-o", type=Path, default="report.html", show_default=True, metavar="FILE", help="Where to write."
)
@click.option("--model", metavar="FILE", help="The process as it should be (PNML or BPMN), to list what deviates.")
@model_options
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
    rename: Renames,
    match_names: bool,
    front: str | None,
    outcome: str | None,
    decided_by: tuple[str, ...],
    use: tuple[str, ...],
    running_until: tuple[str, ...],
    title: str | None,
    as_json: bool,
) -> None:
    """Write one HTML file on LOG: the process, what deviates, where it is slow and what is likely."""
    if (decided_by or use) and outcome is None:
        raise click.UsageError("--decided-by and --use need --outcome")
    if (process or rename or match_names) and model is None:
        raise click.UsageError("--process, --rename and --match-names need --model")
    supplied = None if model is None else procmine.read_model(model, process=process)
    models = None if front is None else procmine.read_front(front)
    log = load_log()
    if supplied is not None:
        from procmine.conformance.notes import on_names

        supplied = with_names_of(log, supplied, rename, match_names)
        for note in on_names(log, supplied.petri_net):
            click.echo(printable(f"Note: {note}"), err=True)
    if not running_until:
        _note_unfinished(log)
    with progress_bar("Analysing") as progress:
        procmine.report(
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


def _note_unfinished(log: "EventLog") -> None:
    from procmine.reporting.overview import seemingly_unfinished

    cases, finals = seemingly_unfinished(log)
    if cases:
        flags = " ".join(f'--running-until "{name}"' for name in finals[:_MOST_FINALS])
        remedy = f"{flags}{' and so on' * (len(finals) > _MOST_FINALS)}"
        note = f"Note: {count(cases, 'case')} may still be running. To keep them out of the deviations, add {remedy}"
        click.echo(printable(note), err=True)
