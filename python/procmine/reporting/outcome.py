"""The running cases by their chance of an outcome, and how well such chances held in the past."""

from typing import Any

import polars as pl

from procmine.errors import LogError
from procmine.logs import EventLog, csv_bytes
from procmine.probability import OutcomePredictor

from .axes import Axis
from .packing import packed

_CASES = 10
_REASONS = 2


def other_cases(log: EventLog, finished: EventLog) -> list[str]:
    return log.cases.join(finished.cases, "case", "anti")["case"].to_list()


def gather(log: EventLog, predictor: OutcomePredictor, running: list[str] | None) -> dict[str, Any]:
    """`running` holds the ids of the running cases. If it is None, they are those that nothing has decided."""
    cases = predictor.predict(log).filter(~pl.col("decided")).sort("probability", maintain_order=True)
    if running is not None:
        cases = cases.filter(pl.col("case").is_in(running))
    try:
        backtest, no_backtest = predictor.backtest(log, open_cases=running), ""
    except LogError as error:
        backtest, no_backtest = None, str(error)
    ends = {"least": _rows(cases), "most": _rows(cases.reverse())}
    return {
        "predictor": predictor,
        "running": len(cases),
        "expected": cases["probability"].sum(),
        "ends": dict(sorted(ends.items(), reverse=predictor._is_rare)),
        "table": packed(csv_bytes(cases.drop("decided")).decode()),
        "backtest": backtest,
        "no_backtest": no_backtest,
        "axis": Axis.covering(0, 1, 0.2),
    }


def _rows(cases: pl.DataFrame) -> list[dict[str, Any]]:
    return [row | {"reasons": list(map(_reason, row["reasons"][:_REASONS]))} for row in cases.head(_CASES).to_dicts()]


def _reason(text: str) -> tuple[str, bool]:
    """An observation, and whether it raises the chance. Its effect on the log-odds would tell a reader nothing."""
    observation, _, effect = text.rpartition(" (")
    return observation, effect.startswith("+")
