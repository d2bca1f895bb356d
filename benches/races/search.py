"""The default search against mining and aligning one model with the fastest peers."""

import math
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benches.harness import DATA, Row, log_path, timed
from benches.races.conformance import capped, load, net_path, r4pm_alignments
from procmine import MoDProM

NETS_TRIED = 8


def race_candidates() -> Iterator[Row]:
    """Our time is the whole search's, edits and bookkeeping included, over the candidates that it scored."""
    log = load("bpic2012")
    seconds, front = timed(lambda: MoDProM().fit(log))
    candidates, peer_seconds, stopped = front.history["evaluations"][-1], [], 0
    with tempfile.TemporaryDirectory() as folder:
        for model in front[:: math.ceil(len(front) / NETS_TRIED)]:
            model.save(path := Path(folder) / "model.pnml")
            time, fitness = capped(r4pm_alignments, "bpic2012", path)
            assert fitness is None or math.isclose(fitness, model.fitness, rel_tol=0, abs_tol=1e-9)
            peer_seconds.append(time)
            stopped += fitness is None
    note = f"{candidates:,} candidates with precision; r4pm aligns {len(peer_seconds)} nets from across the front"
    yield Row(
        "Score one candidate",
        "bpic2012",
        seconds / candidates,
        "r4pm",
        statistics.mean(peer_seconds),
        stopped > 0,
        note,
    )


def race_fronts() -> Iterator[Row]:
    """A whole scored front, against one model from the Split Miner and its alignments."""
    import pm4py

    peer, rows = "pm4py and r4pm", []
    for path in sorted(DATA.glob("models/[!ae]*/split.pnml")):
        name = path.parent.name
        log, events = load(name), pm4py.read_xes(str(log_path(name)), show_progress_bar=False)
        seconds, front = timed(lambda: MoDProM().fit(log))  # noqa: B023
        mining, _ = timed(lambda: pm4py.discover_bpmn_split_miner(events))  # noqa: B023
        aligning, fitness = capped(r4pm_alignments, name, net_path(f"{name}/split"))
        rows.append(
            Row("Whole front", name, seconds, peer, mining + aligning, fitness is None, f"{len(front)} models to 1")
        )
        yield rows[-1]
    totals = sum(row.seconds for row in rows), sum(row.peer_seconds for row in rows)
    yield Row("Whole front", f"all {len(rows)} logs", totals[0], peer, totals[1])
