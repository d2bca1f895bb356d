"""`procmine check`: how a log and a model agree, and what deviates."""

from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import procmine
from procmine._defaults import MAX_MEMORY, MAX_STATES
from procmine._text import printable
from procmine.errors import LimitError

from .folder import out_option, write_folder
from .model_options import Renames, model_options, with_names_of
from .options import LogLoader, log_options
from .output import json_option, json_text, print_json, print_table, progress_bar

if TYPE_CHECKING:
    from procmine import ConformanceResult, ProcessModel

BELOW_MINIMUM = 3
_POSITIVE = click.IntRange(1)
_MEASURES = {
    "Fitness": ["fitting_cases", "fitting_share", "fitness", "pooled_fitness"],
    "Precision": ["precision", "f_score"],
}
_MORE_MEASURES = {
    "Generalization": ["generalization"],
    "Simplicity": ["simplicity"],
    "Prefix precision": ["prefix_precision", "prefix_coverage"],
    "Token replay": ["token_fitness", "missing_tokens", "remaining_tokens"],
}
_PATHS = {
    "token_fitness": "token_replay.fitness",
    "missing_tokens": "token_replay.missing",
    "remaining_tokens": "token_replay.remaining",
}


@click.command()
@log_options
@click.argument("model_path", metavar="MODEL")
@click.option("--running", is_flag=True, help="Check every case as a prefix: being unfinished is no deviation.")
@click.option("--running-until", multiple=True, metavar="NAME", help="The same for cases without these activities.")
@click.option("--show", multiple=True, metavar="CASE", help="Print the alignment of this case. Repeatable.")
@click.option("--all-measures", is_flag=True, help="Add token replay, prefix precision, generalization and simplicity.")
@click.option("--top", type=click.IntRange(0), default=10, show_default=True, help="The deviations to print.")
@click.option("--min-fitness", type=float, help=f"Exit with {BELOW_MINIMUM} if fitness is lower.")
@model_options
@click.option("--initial-marking", multiple=True, metavar="PLACE", help="A token at the start. Repeatable.")
@click.option("--final-marking", multiple=True, metavar="PLACE", help="A token at the end. Repeatable.")
@click.option("--max-states", type=_POSITIVE, default=MAX_STATES, show_default=True, help="The budget of one case.")
@click.option("--max-memory", type=_POSITIVE, default=MAX_MEMORY, show_default=True, help="Megabytes for markings.")
@out_option("Write cases.csv, variants.csv, deviations.csv and summary.json here.")
@json_option
def command(
    load_log: LogLoader,
    model_path: str,
    rename: Renames,
    match_names: bool,
    show: tuple[str, ...],
    all_measures: bool,
    top: int,
    min_fitness: float | None,
    out: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Hold LOG against MODEL, a PNML or BPMN file, and list what deviates."""
    from procmine._inputs import require_share
    from procmine.logs import csv_bytes

    if load_log.path.lower().endswith((".bpmn", ".pnml")):
        raise click.UsageError("the log comes first: procmine check LOG MODEL")
    if min_fitness is not None:
        require_share("--min-fitness", min_fitness)
    markings = {name: options.pop(name) or None for name in ("initial_marking", "final_marking")}
    model = procmine.read_model(model_path, process=options.pop("process"), **markings)
    log = load_log()
    model = with_names_of(log, model, rename, match_names)
    options["running_until"] = options["running_until"] or None
    with progress_bar("Aligning") as progress:
        result = procmine.check(log, model, progress=progress, **options)
    alignments = [result.alignment(case) for case in show]
    scores, gaps = _scores(result, _MEASURES | _MORE_MEASURES if all_measures else _MEASURES)
    scores, notes = {"cases": len(log)} | scores, [*result.notes, *gaps]
    sound, verdict = _verdict(model)
    summary = scores | {
        "over_budget": result.over_budget,
        "fitness_bounds": result.fitness_bounds,
        "running_cases": result.running_cases,
        "standard_ties": result.standard_ties,
        "sound": sound,
        "soundness": verdict,
        "notes": notes,
    }
    if out is not None:
        tables = {"variants": result.variants, "deviations": result.deviations}
        tables |= {"cases": result.cases} if log.has_events else {}
        files = {f"{name}.csv": csv_bytes(table) for name, table in tables.items()}
        write_folder(out, files | {"summary.json": json_text(summary).encode()}, others=r"cases\.csv")
    if as_json:
        shown = {alignment.case: alignment.to_polars().to_dicts() for alignment in alignments}
        print_json(summary | {"deviations": result.deviations.head(top).to_dicts(), "alignments": shown})
    else:
        _print(result, scores, [verdict, *notes], top)
        for alignment in alignments:
            click.echo(f"\n{alignment}")
    if min_fitness is not None and result.fitness < min_fitness:
        click.echo(f"procmine: fitness {result.fitness:.6f} is below {min_fitness}", err=True)
        raise click.exceptions.Exit(BELOW_MINIMUM)


def _scores(result: "ConformanceResult", measures: dict[str, list[str]]) -> tuple[dict[str, Any], list[str]]:
    """The scores, and a note on each group of them that passes the budget."""
    scores: dict[str, Any] = {}
    gaps = []
    for subject, names in measures.items():
        try:
            scores |= {name: attrgetter(_PATHS.get(name, name))(result) for name in names}
        except LimitError as error:
            scores |= dict.fromkeys(names)
            gaps.append(f"{subject} is unknown: {error}.")
    return scores, gaps


def _verdict(model: "ProcessModel") -> tuple[bool | None, str]:
    try:
        verdict = procmine.soundness(model)
    except LimitError as error:
        return None, f"Soundness is unknown: {error}."
    return verdict.sound, verdict.reason


def _print(result: "ConformanceResult", scores: dict[str, Any], notes: list[str], top: int) -> None:
    for name, value in scores.items():
        label = name.replace("f_score", "f-score").replace("_", " ").capitalize()
        text = "unknown" if value is None else format(value, ".6f" if isinstance(value, float) else ",")
        click.echo(f"{label:<18}{text}")
    click.echo("\n" + "\n".join(map(printable, notes)))
    deviations = result.deviations
    if top and len(deviations):
        click.echo(f"\nDeviations{f' ({top} of {len(deviations):,})' if len(deviations) > top else ''}")
        rows = deviations.head(top).select("cases", "share", "description", "examples").rows()
        print_table(
            ["cases", "share", "what", "for example"],
            [(cases, f"{share:6.1%}", words, ", ".join(ids[:3])) for cases, share, words, ids in rows],
        )
