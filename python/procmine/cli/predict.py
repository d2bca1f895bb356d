"""`procmine predict`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import procmine
from procmine._files import write_files
from procmine._text import listing, printable

from .folder import spare_logs
from .options import LogLoader, log_options
from .output import json_option, print_json, print_table, progress_bar

if TYPE_CHECKING:
    from procmine.probability import Evaluation


@click.command()
@log_options
@click.option("--outcome", metavar="ACTIVITY", help="The activity whose chance is predicted.")
@click.option("--decided-by", metavar="ACTIVITY", multiple=True, help="What settles it either way. Repeatable.")
@click.option("--all-finished", is_flag=True, help="Every case of LOG is finished, even if nothing settled it.")
@click.option("--use", metavar="ATTRIBUTE", multiple=True, help="Look at this attribute too. Repeatable.")
@click.option("--running", metavar="LOG", help="Predict the cases of this log instead of the open cases of LOG.")
@click.option("--backtest", is_flag=True, help="Also train on the earlier 70% of the cases and score the later ones.")
@click.option("--predictor", "saved", metavar="FILE", help="Use a saved predictor instead of training one.")
@click.option(
    "--top",
    type=click.IntRange(0),
    default=20,
    show_default=True,
    help="Cases to print: the least likely, or the likeliest for a rare outcome.",
)
@click.option("--seed", type=int, default=0, show_default=True, help="The seed of the training.")
@click.option("--out", type=Path, metavar="FILE", help="Write every prediction to this .csv file.")
@click.option("--save", type=Path, metavar="FILE", help="Write the predictor to this .json file.")
@json_option
def command(
    load_log: LogLoader,
    outcome: str | None,
    decided_by: tuple[str, ...],
    all_finished: bool,
    use: tuple[str, ...],
    running: str | None,
    backtest: bool,
    saved: str | None,
    top: int,
    seed: int,
    out: Path | None,
    save: Path | None,
    as_json: bool,
) -> None:
    """Learn from the settled cases of LOG, and give each open case its chance of an outcome.

    LOG is an event log, or the word `example` for a built-in loan process.
    """
    import polars as pl

    from procmine._drawing import normal_suffix
    from procmine.logs import csv_bytes

    if saved and (outcome or decided_by or use):
        raise click.UsageError("--outcome, --decided-by and --use are for training, and --predictor is trained already")
    for path, suffix in ((out, ".csv"), (save, ".json")):
        if path:
            normal_suffix(path.suffix, (suffix,))
            spare_logs([path])
    log, open_cases = load_log(), () if all_finished else None
    if outcome is None and saved is None:
        endings = f"; cases end in {listing(finals, 10)}" if (finals := log.final_activities()) else ""
        raise click.UsageError(f"name the activity to predict with --outcome{endings}")
    with progress_bar("Training") as progress:
        if outcome is None:
            predictor = procmine.read_predictor(str(saved))
        else:
            options: dict[str, Any] = {"decided_by": decided_by or None, "attributes": use, "seed": seed}
            predictor = procmine.OutcomePredictor.fit(log, outcome, open_cases=open_cases, progress=progress, **options)
        tested = predictor.backtest(log, open_cases=open_cases, progress=progress) if backtest else None
    cases = predictor.predict(load_log(running) if running else log)
    cases = cases if running else cases.filter(~pl.col("decided") & (not all_finished))
    write_files(({out: csv_bytes(cases)} if out else {}) | ({save: predictor.render()} if save else {}))

    if as_json:
        names = ("outcome", "decided_by", "attributes", "training_cases", "base_rate")
        summary = {name: getattr(predictor, name) for name in names} | ({"backtest": _scores(tested)} if tested else {})
        print_json(summary | {"cases": cases.to_dicts()})
        return
    learnt = f"{predictor.base_rate:.1%} of {predictor.training_cases:,} training cases"
    click.echo(printable(f"Outcome: {predictor.outcome}, in {learnt}"))
    click.echo(printable(f"Decided by: {', '.join(predictor.decided_by)}"))
    if tested:
        click.echo(f"Back-test from {tested.cutoff:%Y-%m-%d}: {tested.summary}")
    undecided = cases.filter(~pl.col("decided")).sort("probability", descending=predictor._is_rare, maintain_order=True)
    shown = undecided.head(top).select("case", "probability", "events", pl.col("reasons").list.join("; "))
    order = f", the {'most' if predictor._is_rare else 'least'} likely {len(shown):,} shown" * (
        0 < len(shown) < len(undecided)
    )
    more = "; --out FILE.csv writes all" * (len(shown) < len(undecided) and not out)
    click.echo(f"Open cases: {len(undecided):,}{order}{more}")
    if len(shown):
        click.echo()
        print_table(shown.columns, shown.rows())


def _scores(tested: "Evaluation") -> dict[str, object]:
    names = ("cutoff", "training_cases", "test_cases", "open_cases", "auc", "brier", "calibration_error")
    return {name: getattr(tested, name) for name in names} | {"prefixes": len(tested.predictions)}
