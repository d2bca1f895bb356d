"""The whole report against the analyses in it, which it should not much exceed."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benches.harness import Row, log_path, timed
from procmine import BayesianNetwork, EventLog, MoDProM, ParetoFront, check, read_log, report


def _analyses(log: EventLog, front: ParetoFront) -> list[object]:
    results = [check(log, model) for model in front.shortlist(24)]
    statistics = [log.variants(), log.activity_statistics(), log.case_durations(), log.bottlenecks()]
    return [statistics, BayesianNetwork.fit(log).marginals(), [(r.precision, r.deviations, r.firings) for r in results]]


def race_cost() -> Iterator[Row]:
    for name in ("helpdesk", "sepsis", "bpic2012"):
        log = read_log(log_path(name))
        search, front = timed(partial(MoDProM().fit, log))
        others, _ = timed(partial(_analyses, log, front))
        with tempfile.TemporaryDirectory() as folder:
            page, path = timed(partial(report, log, Path(folder) / "report.html", front=front))
            note = f"{path.stat().st_size / 1e6:.2f} MB; without the search, {page:.2f} s against {others:.2f} s"
        yield Row("report", name, search + page, "its analyses alone", search + others, note=note)
