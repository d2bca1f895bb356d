"""How good the default search's models are.

python -m benches.quality truth [FIRST_SEED]   is the true process of 50 random noisy logs, and of a42, on the front?
python -m benches.quality held-out             how do best() and the other miners do on cases that they have not seen?
python -m benches.quality wide                 time, memory and best() on the logs with hundreds of activities
"""

import resource
import sys
import time
from statistics import mean

import polars as pl

from benches.harness import DATA, log_path
from benches.processes import noisy_log
from procmine import EventLog, InductiveMiner, MoDProM, PetriNet, RivalMiner, check, read_log, read_model

PROCESSES, SPLITS = 50, 5
FITNESS_SLACK, PRECISION_SLACK, SIZE_FACTOR = 0.005, 0.02, 1.25


def finds(name: str, log: EventLog, truth: PetriNet) -> bool:
    """Whether the front holds a model that is about as fit, precise and small as the truth."""
    started = time.perf_counter()
    front, seconds, scores = MoDProM().fit(log), time.perf_counter() - started, check(log, truth)
    near = [m for m in front if m.fitness >= scores.fitness - FITNESS_SLACK and m.arcs <= SIZE_FACTOR * truth.arcs]
    ours = max(near, key=lambda model: model.precision, default=None)
    found = ours is not None and ours.precision >= scores.precision - PRECISION_SLACK
    print(name, found, f"{seconds:.1f} s", f"true {scores.fitness:.4f} {scores.precision:.4f} {truth.arcs}", ours)
    return found


def truth(first_seed: int = 0) -> None:
    for name in ("a42_noise00", "a42_noise10"):
        finds(name, read_log(log_path(name)), read_model(DATA / "models" / "a42_true.pnml").petri_net)
    found = 0
    for seed in range(int(first_seed), int(first_seed) + PROCESSES):
        process, variants = noisy_log(seed)
        found += finds(f"process {seed}", EventLog.from_variants(variants), process.net())
    print(f"found {found} of {PROCESSES}")


def held_out(*names: str) -> None:
    peers = pl.read_csv(DATA / "peers.tsv", separator="\t")
    print("| Log | Fitness lost | best() | Inductive 0.2 | Split Miner |\n|---|--:|---|---|---|")
    for name in names or peers.filter(kind="real")["log"].unique(maintain_order=True):
        log, losses, scores = read_log(log_path(name), lifecycle="all"), [], {}
        for seed in range(SPLITS):
            train, test = log.split(0.7, seed=seed)
            models = {"best": MoDProM().fit(train).best(), "inductive": InductiveMiner(0.2).fit(train)}
            if seed == 0:  # it takes longer than everything else together
                models["split"] = RivalMiner("split").fit(train)
            for miner, model in models.items():
                result = check(test, model)
                scores.setdefault(miner, []).append((result.fitness, result.precision, model.arcs))
            losses.append(models["best"].fitness - scores["best"][-1][0])
        cells = ["{:.3f} / {:.3f} / {:.0f}".format(*map(mean, zip(*rows, strict=True))) for rows in scores.values()]
        print("|", " | ".join([name, f"{mean(losses):.4f}", *cells]), "|", flush=True)


def wide() -> None:
    for name in ("bpic2015_1", "bpic2011_hospital"):
        log, started = read_log(log_path(name)), time.perf_counter()
        front = MoDProM().fit(log)
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
        print(
            name, f"{time.perf_counter() - started:.0f} s, {megabytes} MB", front.best(), front.shortlist().to_polars()
        )


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    {"truth": truth, "held-out": held_out, "wide": wide}[sys.argv[1]](*sys.argv[2:])
