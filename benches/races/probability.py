"""Bayesian networks against pyAgrum and compiled-knowledge (Python 3.12 or later), prediction against scikit-learn."""

import copy
import gzip
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyagrum as gum

from benches.harness import DATA, Row, log_path, timed
from benches.peers import in_pyagrum
from benches.processes import partly_observed
from procmine import BayesianNetwork, EventLog, OutcomePredictor, read_log, read_network
from procmine.probability import deciding
from procmine.probability.log_columns import presence

ROWS = 1000
OBSERVED_SHARE = 0.2
PEER_SECONDS = 1.0
DECIDED_BY = ["A_APPROVED", "A_REGISTERED", "O_ACCEPTED", "A_DECLINED", "O_DECLINED", "A_CANCELLED"]


def standard(name: str) -> BayesianNetwork:
    return read_network(DATA / "networks" / f"{name}.bif.gz")


def evidence_of(frame: pl.DataFrame) -> list[dict[str, str]]:
    return [{node: state for node, state in row.items() if state is not None} for row in frame.to_dicts()]


def race_marginals() -> Iterator[Row]:
    """Each row observes a random fifth of the nodes, as text. Neither side's compiling is timed."""
    for name in ("alarm", "hepar2", "andes", "pigs"):
        network = standard(name)
        frame = partly_observed(network.sample(ROWS), OBSERVED_SHARE).cast(pl.String)
        network.marginals(frame)
        seconds, answers = timed(lambda: network.marginals(frame))  # noqa: B023
        ours, evidence, job = answers[:, :-3].to_numpy(), evidence_of(frame), f"All marginals, {ROWS:,} rows"

        engine, theirs, started = gum.LazyPropagation(in_pyagrum(network)), [], time.perf_counter()
        while len(theirs) < ROWS and (len(theirs) < 10 or time.perf_counter() - started < PEER_SECONDS):
            engine.setEvidence(evidence[len(theirs)])
            engine.makeInference()
            theirs.append([engine.posterior(node) for node in network.nodes])
        peer_seconds = (time.perf_counter() - started) * ROWS / len(theirs)
        np.testing.assert_allclose(
            ours[: len(theirs)], [np.concatenate([p.toarray() for p in row]) for row in theirs], atol=1e-9
        )
        yield Row(job, name, seconds, "pyAgrum", peer_seconds, note=f"peer scaled from {len(theirs)} rows")

        if name in ("alarm", "hepar2") and find_spec("ck"):
            peer_seconds, found = _compiled_knowledge(network, evidence)
            np.testing.assert_allclose(ours, np.array(found)[:, : ours.shape[1]], atol=1e-9)
            yield Row(job, name, seconds, "compiled-knowledge", peer_seconds)


def _compiled_knowledge(network: BayesianNetwork, evidence: list[dict[str, str]]) -> tuple[float, list[Any]]:
    from ck.pgm import PGM
    from ck.pgm_circuit.marginals_program import MarginalsProgram
    from ck.pgm_compiler import NamedPGMCompiler

    model = PGM()
    variables = {node: model.new_rv(node, network.states(node)) for node in network.nodes}
    for node, variable in variables.items():
        factor = model.new_factor(*(variables[parent] for parent in network.parents(node)), variable)
        factor.set_dense().set_flat(*network.table(node)["probability"])
    program = MarginalsProgram(NamedPGMCompiler.FE_MIN_FILL(model))
    conditions = [[variables[node](state) for node, state in row.items()] for row in evidence]
    return timed(lambda: [program.compute_conditioned(*condition).copy() for condition in conditions])


def race_single_query() -> Iterator[Row]:
    """One target under three observations, the mean of 30 random queries. A first one starts from a loaded network."""
    for name in ("asia", "alarm", "hepar2", "andes", "pigs"):
        yield from _single_queries(name)


def _single_queries(name: str) -> Iterator[Row]:
    network, random, queries = standard(name), np.random.default_rng(0), []
    for case in network.sample(30).to_dicts():
        target, *observed = random.choice(network.nodes, 4, replace=False).tolist()
        queries.append((target, case[target], {node: case[node] for node in observed}))
    peer = in_pyagrum(network)

    def ask(engine: Any, target: str, state: str, given: dict[str, str]) -> float:
        engine.setEvidence(given)
        engine.setTargets({target})
        return float(engine.posterior(target)[{target: state}])

    fresh = [copy.copy(network) for _ in queries]
    started = time.perf_counter()
    for unused, (target, state, given) in zip(fresh, queries, strict=True):
        unused.probability({target: state}, given)
    first = time.perf_counter() - started
    later, ours = timed(lambda: [network.probability({target: state}, given) for target, state, given in queries])
    for job, seconds in (("First query", first), ("Later query", later)):
        times = {}
        for kind in (gum.LazyPropagation, gum.VariableElimination):
            kept = kind(peer) if job == "Later query" else None
            times[kind.__name__], theirs = timed(lambda: [ask(kept or kind(peer), *query) for query in queries])  # noqa: B023
            np.testing.assert_allclose(ours, theirs, atol=1e-9)
        best = min(times, key=times.__getitem__)
        yield Row(job, name, seconds / len(queries), "pyAgrum", times[best] / len(queries), note=best)


def race_files() -> Iterator[Row]:
    """Both sides read the same file: the published BIF, and what pyAgrum writes. Each reads what the other writes."""
    for name in ("cancer", "asia", "alarm", "hepar2", "andes", "pigs"):
        for suffix in (".bif", ".net", ".bifxml"):
            with tempfile.TemporaryDirectory() as folder:
                yield from _files(name, suffix, Path(folder))


def _files(name: str, suffix: str, folder: Path) -> Iterator[Row]:
    published = folder / "published.bif"
    published.write_bytes(gzip.decompress((DATA / "networks" / f"{name}.bif.gz").read_bytes()))
    network, peer = read_network(published), gum.loadBN(str(published))
    ours, theirs = (str(folder / f"{side}{suffix}") for side in ("ours", "theirs"))
    writing = _side_by_side(partial(network.save, ours), partial(gum.saveBN, peer, theirs))
    source = str(published) if suffix == ".bif" else theirs
    reading = _side_by_side(partial(read_network, source), partial(gum.loadBN, source))
    for path in (source, ours):
        found, expected = read_network(path), gum.loadBN(path)
        for node in found.nodes:
            family = [*found.parents(node), node]
            table = expected.cpt(node).reorganize(family[::-1]).toarray().ravel()
            np.testing.assert_allclose(found.table(node)["probability"], table, atol=1e-5)
    yield Row(f"Read {suffix}", name, reading[0], "pyAgrum", reading[1])
    yield Row(f"Write {suffix}", name, writing[0], "pyAgrum", writing[1])


def _side_by_side(*jobs: Callable[[], object]) -> list[float]:
    """The best of five turns each, because some of these jobs take only microseconds."""
    return np.min([[timed(job)[0] for job in jobs] for _ in range(5)], axis=0).tolist()


def activity_table(log: EventLog) -> pl.DataFrame:
    return pl.DataFrame(presence(log, log.activities)[log._variant_of_case], log.activities)


def race_em() -> Iterator[Row]:
    """Three rounds from the same tables, with a fifth of the values missing. Reading the rows is timed for us alone."""
    rounds, log = 3, read_log(log_path("bpic2012"))
    loans = BayesianNetwork.fit(log.filter(activities=[name for name in log.activities if name.startswith("A_")]))
    for name, network, rows in (("bpic2012, A_ only", loans, ROWS), ("alarm", standard("alarm"), ROWS // 10)):
        table = partly_observed(network.sample(rows), 0.8).cast(pl.String)
        start = network.refit(network.sample(50, seed=1), smoothing=4)
        seconds, ours = timed(lambda: start.refit(table, rounds=rounds, tolerance=0, smoothing=1e-9))  # noqa: B023
        with tempfile.TemporaryDirectory() as folder:
            table.write_csv(path := Path(folder, "cases.csv"), null_value="?")
            peer = in_pyagrum(start)
            learner = gum.BNLearner(str(path), peer, ["?"])
        learner.useEM(1e-12, 0.0)
        learner.EMsetMaxIter(rounds)
        learner.useSmoothingPrior(1e-9)
        started = time.perf_counter()
        theirs = learner.learnParameters(peer)
        peer_seconds = (time.perf_counter() - started) / learner.EMnbrIterations()
        root = next(node for node in network.nodes if not network.parents(node))
        np.testing.assert_allclose(ours.table(root)["probability"], theirs.cpt(root).toarray(), atol=1e-4)
        yield Row(f"EM round, {rows:,} rows", name, seconds / (len(ours.history) - 1), "pyAgrum", peer_seconds)


def race_structure() -> Iterator[Row]:
    """Greedy search by BDeu for up to six parents, and the tables. The searches differ, so their fit is compared."""
    for name in ("bpic2012", "sepsis", "bpic2015_1f"):
        train, test = read_log(log_path(name)).split(0.7)
        seconds, ours = timed(lambda: BayesianNetwork.fit(train))  # noqa: B023
        template = gum.BayesNet()
        for activity in train.activities:
            template.add(gum.LabelizedVariable(activity, "", ["false", "true"]))
        with tempfile.TemporaryDirectory() as folder:
            activity_table(train).write_csv(path := Path(folder, "cases.csv"))
            learner = gum.BNLearner(str(path), template)
        learner.useGreedyHillClimbing().useScoreBDeu().setMaxIndegree(6)
        started = time.perf_counter()
        graph = learner.learnBN()
        peer_seconds = time.perf_counter() - started
        edges = [(graph.variable(a).name(), graph.variable(b).name()) for a, b in graph.arcs()]
        theirs = BayesianNetwork.fit(train, structure=edges, smoothing=1)
        note = f"held-out log-likelihood {ours.log_likelihood(test):.2f} against {theirs.log_likelihood(test):.2f}"
        yield Row("Learn a structure", name, seconds, "pyAgrum", peer_seconds, note=note)


def race_prediction() -> Iterator[Row]:
    """A_ACTIVATED on the same prefixes and features: the mean of twenty random splits, and the back-test."""
    log, outcome = read_log(log_path("bpic2012")), "A_ACTIVATED"
    splits = [_prediction(*log.split(0.7, seed=seed), outcome, DECIDED_BY, []) for seed in range(20)]
    yield _prediction_row("twenty random splits", splits)
    cutoff = OutcomePredictor.fit(log, outcome).backtest(log).cutoff
    assert cutoff is not None
    past, later = (
        deciding.before(log, cutoff.timestamp())[0],
        log._next(log._content.with_cases(deciding.starts(log) >= cutoff.timestamp()), "later"),
    )
    yield _prediction_row("back-test", [_prediction(past, later, outcome, None, None)])


def _prediction(
    train: EventLog, test: EventLog, outcome: str, decided_by: list[str] | None, open_cases: list[str] | None
) -> list[list[float]]:
    from sklearn.ensemble import HistGradientBoostingClassifier

    started = time.perf_counter()
    predictor = OutcomePredictor.fit(train, outcome, decided_by=decided_by, open_cases=open_cases)
    seconds = time.perf_counter() - started
    ours, features = predictor.evaluate(test, open_cases=open_cases), predictor._features

    def prefixes(log: EventLog, is_training: bool) -> tuple[Any, Any]:
        is_open = None if open_cases is None else np.zeros(len(log), bool)
        labels = deciding.labels(log, outcome, predictor.decided_by, is_open)
        ends = labels.prefix_ends(log, deciding.training_cases(log, labels) if is_training else labels.closed)
        return features.rows(features.recipe.columns(log, ends)), labels.outcomes[log._case_of_event[ends]]

    rows, outcomes = prefixes(train, True)
    started = time.perf_counter()
    peer = HistGradientBoostingClassifier(categorical_features=features.unordered, random_state=0).fit(rows, outcomes)
    peer_seconds = time.perf_counter() - started
    chances = peer.predict_proba(prefixes(test, False)[0])[:, 1]
    theirs = replace(ours, predictions=ours.predictions.with_columns(probability=chances))
    return [[spent, e.auc or 0, e.brier, e.calibration_error] for spent, e in ((seconds, ours), (peer_seconds, theirs))]


def _prediction_row(name: str, runs: list[list[list[float]]]) -> Row:
    ours, theirs = np.mean(runs, axis=0)
    pairs = zip(("AUC", "Brier", "calibration error"), ours[1:], theirs[1:], strict=True)
    note = ", ".join(f"{measure} {mine:.3f} against {peer:.3f}" for measure, mine, peer in pairs)
    return Row("Train a predictor", f"bpic2012, {name}", ours[0], "scikit-learn", theirs[0], note=note)
