"""The MoD-ProM paper: its tuning, its race against NSGA-II, and its ranking against the classic miners."""

import time
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl

from procmine import NSGA2, EventLog, MoDProM, PaperScores, compare, grey_relational_grades, read_log, repeat, tune
from procmine._defaults import RIVALS
from procmine.cli.output import print_table
from procmine.experiments import Repeats, taguchi
from procmine.experiments.comparison import USUAL_MINERS
from procmine.experiments.ranks import rank_tests
from tests.reference import published
from tests.reference.evolution import hypervolume_share
from tests.reference.paper import Measures

# How to read each log so that it has the activities that the paper counts.
LOGS = {
    "etm": {},
    "sepsis": {},
    "bpic2013_incidents": {"activity": ["concept:name", "lifecycle:transition"], "lifecycle": "all"},
    "bpic2012": {},
}
SEARCHES = {"MoD-ProM": MoDProM(objectives="paper"), "NSGA-II": NSGA2(objectives="paper")}

Logs = Mapping[str, EventLog]


def reproduce(logs_folder: Path, out: Path, *, rivals: bool = False, replay_runs: int = 0) -> None:
    started = time.perf_counter()
    logs = {name: read_log(min(logs_folder.glob(f"{name}.xes*")), **options) for name, options in LOGS.items()}
    recompute_published_tables(out)
    tune_on_each(logs, out)
    race(logs, "paper", 30, out)
    print(f"\nThe tuning and the race took {time.perf_counter() - started:.0f} s, reading and drawing included.")
    list_fronts(logs, out)
    rank(logs, [*USUAL_MINERS, *(RIVALS if rivals else ())], out)
    if replay_runs:
        race(logs, "replay", replay_runs, out)


def recompute_published_tables(out: Path) -> None:
    """Tables IV and V from Table III, and Table X from Table IX."""
    runs = pl.DataFrame(published.TABLE_III, ["cr1", "cr2", "completeness", "generalization"], orient="row")
    responses, printed = runs.drop("cr1", "cr2"), np.array(published.TABLES_IV_AND_V)
    steps = {"normalised": taguchi.normalised(responses), "coefficient": taguchi.grey_coefficients(responses)}
    columns = {
        f"{step}_{name}": table[:, at] for step, table in steps.items() for at, name in enumerate(responses.columns)
    }
    runs = runs.with_columns(**columns, grade=grey_relational_grades(responses), published_grade=printed[:, 4])
    ranks = {"rank": pl.col("grade").rank("min", descending=True), "published_rank": printed[:, 5].astype(int)}
    runs.with_columns(**ranks).write_csv(out / "published-grades.csv")
    sums = [
        {"miner": miner, "log": log, "weighted_sum": PaperScores(c, g, p, s).weighted_sum, "published": float(theirs)}
        for miner, measures in published.TABLE_IX.items()
        for log, c, p, s, g, theirs in zip(published.LOGS, *measures, published.TABLE_X[miner], strict=True)
    ]
    pl.DataFrame(sums).write_csv(out / "published-weighted-sums.csv")


def tune_on_each(logs: Logs, out: Path) -> None:
    """Tables III to V and Figures 2 and 3. The paper does not say on which log it tuned."""
    rows = []
    for name, log in logs.items():
        tuning = tune(log, SEARCHES["MoD-ProM"])
        tuning.runs.write_csv(out / f"tuning-{name}.csv")
        tuning.plot(out / f"tuning-{name}.svg")
        p_values = {f"p_{factor}": p for factor, p in tuning.effects["factor", "p_value"].rows()}
        rows.append({"log": name, **tuning.settings, **p_values, "within_noise": tuning.within_noise})
    report("The winning settings", pl.DataFrame(rows), out / "tuning.csv")


def race(logs: Logs, objectives: str, runs: int, out: Path) -> None:
    """Figures 4 to 8, and the test of significance that the paper lacks."""
    tables = []
    for name, log in logs.items():
        result = repeat(log, objectives=objectives, runs=runs)
        result.plot(out / f"race-{objectives}-{name}.svg")
        result.runs.write_csv(out / f"race-{objectives}-{name}.csv")
        columns = ["miner", "hypervolume", "deviation", "iterations", "seconds_per_iteration"]
        test = {"p_value": result.tests["p_value"][0], "winner": pl.lit(result.tests["winner"][0], pl.String)}
        table = result.to_polars().select(pl.lit(name).alias("log"), *columns, **test)
        tables.append(table.hstack(shares_of_the_exact_front(log, result)) if objectives == "paper" else table)
    report(f"MoD-ProM and NSGA-II with the {objectives} objectives", pl.concat(tables), out / f"race-{objectives}.csv")


def shares_of_the_exact_front(log: EventLog, result: Repeats) -> pl.DataFrame:
    exact = Measures({tuple(trace): cases for trace, cases in log.variants().rows()}).exact_front()
    fronts = result.points.group_by("miner", "seed", maintain_order=True)
    shares = pl.DataFrame(
        {"miner": miner, "share": hypervolume_share(front[result.objectives].rows(), exact)}
        for (miner, _), front in fronts
    )
    share = pl.col("share")
    table = shares.group_by("miner", maintain_order=True).agg(share.mean(), share_deviation=share.std())
    return table.drop("miner").with_columns(share_p_value=rank_tests(shares, "share")["p_value"][0])


def list_fronts(logs: Logs, out: Path) -> None:
    """Tables VI to VIII and Figure 9, from the first seed."""
    tables = []
    for name, log in logs.items():
        for miner, search in SEARCHES.items():
            front = search.fit(log)
            tables.append(front.to_polars().select(pl.lit(name).alias("log"), pl.lit(miner).alias("miner"), pl.all()))
            for number, model in enumerate(front if (name, miner) == ("etm", "MoD-ProM") else ()):
                model.save(out / f"etm-{number}-net.svg", style="petri")
                model.matrix.save(out / f"etm-{number}-matrix.svg")
    pl.concat(tables).write_csv(out / "fronts.csv")


def rank(logs: Logs, miners: list[str], out: Path) -> None:
    """Tables IX and X and Figure 10, with every net scored by the same engine."""
    tables = []
    for name, log in logs.items():
        comparison = compare(
            log, {f"{miner}, as published": search for miner, search in SEARCHES.items()}, miners=miners
        )
        comparison.plot(out / f"ranking-{name}.svg")
        tables.append(comparison.to_polars().select(pl.lit(name).alias("log"), pl.all()))
        for miner in miners if name == "etm" else ():
            if miner in comparison.models:
                comparison.models[miner].save(out / f"etm-{miner}.svg", style="petri")
    report("The ranking", pl.concat(tables), out / "ranking.csv")


def report(title: str, table: pl.DataFrame, path: Path) -> None:
    table.write_csv(path)
    print(f"\n{title}\n")
    print_table(table.columns, table.rows())
