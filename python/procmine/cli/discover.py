"""`procmine discover`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from procmine._defaults import MINER_CLASSES, SEARCHES
from procmine._text import count
from procmine.errors import LimitError, ModelError

from .folder import closing_line, out_option, write_folder
from .options import LogLoader, log_options
from .output import json_option, print_json, print_table, progress_bar
from .search_options import build_miner, search_options

if TYPE_CHECKING:
    from procmine import ProcessModel

_OCCASIONAL_FILES = r"front\.(json|csv|svg)|(best|model-\d+)\.(pnml|bpmn|svg)"


@click.command()
@log_options
@out_option("Write front.json, front.csv, front.svg and the best model (best.pnml, .bpmn, .svg) to this folder.")
@click.option(
    "--miner", type=click.Choice(list(MINER_CLASSES)), default="modprom", show_default=True, help="How to mine."
)
@search_options
@click.option("--noise", type=float, help="Inductive and Heuristics Miner: the rare behaviour to ignore, 0 to 1.")
@click.option("--dependency", type=float, help="Heuristics Miner: how one-sided a pair must be for an arc, 0 to 1.")
@click.option("--min-fitness", type=float, help="The best model must be at least this fit.")
@click.option("--max-arcs", type=int, help="The best model may have at most this many arcs.")
@click.option("--shortlist", "size", type=int, default=5, show_default=True, help="The number of models to print.")
@click.option("--save-shortlist", is_flag=True, help="Also write each printed model as model-N.pnml, .bpmn and .svg.")
@json_option
def command(
    load_log: LogLoader,
    out: Path | None,
    miner: str,
    min_fitness: float | None,
    max_arcs: int | None,
    size: int,
    save_shortlist: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Evolve a Pareto front of sound process models from LOG, and print its shortlist."""
    from procmine._drawing import figure_bytes
    from procmine._inputs import require_count, require_share
    from procmine.discovery import ParetoFront

    fit = build_miner(miner, options).fit
    require_count("--shortlist", size)
    if min_fitness is not None:
        require_share("--min-fitness", min_fitness)
    if max_arcs is not None:
        require_count("--max-arcs", max_arcs)
    if miner not in SEARCHES and (min_fitness is not None or max_arcs is not None or save_shortlist):
        raise click.UsageError(f"the {miner} miner gives one model, so there is no shortlist or best one to choose")
    if save_shortlist and out is None:
        raise click.UsageError("--save-shortlist needs --out")

    log = load_log()
    with progress_bar("Discovering") as progress:
        found = fit(log, progress=progress)
        files: dict[str, bytes] = {}
        if isinstance(found, ParetoFront):
            best = found._best(min_fitness, max_arcs)
            shortlist = found._shortlist(size, best)
            rows, models = shortlist.to_polars().to_dicts(), {"best": found[best]}
            if save_shortlist:
                models |= {f"model-{row['model']}": model for row, model in zip(rows, shortlist, strict=True)}
            if out:
                chart = figure_bytes(found._figure(best, shortlist), ".svg")
                files = {"front.json": found.render(".json"), "front.csv": found.render(".csv"), "front.svg": chart}
        else:
            scores = {name: getattr(found, name) for name in ("fitness", "precision", "f_score", "arcs")}
            best, rows, models = 0, [{"model": 0, **scores, "activities": len(found.activities)}], {"best": found}
        model_files, notes = _model_files(models) if out else ({}, [])
        written = write_folder(out, files | model_files, others=_OCCASIONAL_FILES) if out else []

    total = len(found) if isinstance(found, ParetoFront) else 1
    for note in notes:
        click.echo(f"procmine: {note}", err=True)
    if as_json:
        summary = {"cases": len(log), "activities": len(log.activities), "models": total}
        chosen = next(row for row in rows if row["model"] == best)
        print_json(summary | {"best": chosen, "shortlist": rows, "files": written})
        return
    activities = count(len(log.activities), "activity")
    click.echo(f"{count(total, 'model')} from {count(len(log), 'case')} with {activities}\n")
    print_table([*rows[0], ""], [[*row.values(), "best" if row["model"] == best else ""] for row in rows])
    click.echo("\n" + closing_line(out, written, "the models"))


def _model_files(models: Mapping[str, "ProcessModel"]) -> tuple[dict[str, bytes], list[str]]:
    """The files of each model, and a note for each that is too large to lay out or that BPMN cannot express."""
    files, notes = {}, []
    for name, model in models.items():
        files[f"{name}.pnml"] = model.render(".pnml")
        try:
            for suffix in (".svg", ".bpmn"):
                files[name + suffix] = model.render(suffix)
        except LimitError as error:
            notes.append(f"{name} is written as PNML only: {error}")
        except ModelError as error:
            notes.append(f"{name}.bpmn is not written: {error}")
    return files, notes
