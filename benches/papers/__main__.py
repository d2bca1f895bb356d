"""Rerun both papers' experiments: python -m benches.papers LOGS OUT"""

from pathlib import Path

import click

from benches.papers import bayesian, modprom
from procmine import ProcmineError


@click.command()
@click.argument("logs", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--rivals", is_flag=True, help="Also rank the miners of pm4py and r4pm, for up to a minute each.")
@click.option("--replay-runs", type=click.IntRange(0), default=0, help="Also race N seeds under the replay objectives.")
def main(logs: Path, out: Path, rivals: bool, replay_runs: int) -> None:
    """Write the tables and figures of both papers to OUT, from the public logs in LOGS.

    LOGS must hold etm, sepsis, bpic2013_incidents and bpic2012, each as .xes or .xes.gz.
    """
    if missing := [name for name in modprom.LOGS if not any(logs.glob(f"{name}.xes*"))]:
        raise click.ClickException(f"{logs} lacks {', '.join(missing)}; see docs/papers.md")
    for name in ("modprom", "bayesian"):
        (out / name).mkdir(parents=True, exist_ok=True)
    try:
        modprom.reproduce(logs, out / "modprom", rivals=rivals, replay_runs=replay_runs)
        bayesian.reproduce(logs, out / "bayesian")
    except ProcmineError as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"\nWrote the tables and figures to {out}")


if __name__ == "__main__":
    main()
