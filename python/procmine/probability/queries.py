"""Answers that come as tables."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._core import probability as core
from procmine._forking import require_threads
from procmine.errors import ImpossibleEvidenceError, LimitError

from .encoding import encode
from .variables import Codes, Variables


def posteriors(
    network: core.Network, variables: Variables, cells: Codes, nodes: Sequence[int]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The log-probability of each row of `cells`, and one row for each state of `nodes` with its posteriors."""
    states = sum(variables.sizes[node] for node in nodes)
    if 8 * states * len(cells) > network.memory_limit:
        raise LimitError(f"{states:,} answers for {len(cells):,} rows pass the memory limit; name fewer nodes or rows")
    log_evidence, marginals = network.posteriors(cells.ravel(), nodes)
    return log_evidence, marginals.reshape(states, len(cells))


def require_possible(log_evidence: float) -> None:
    if log_evidence == -np.inf:
        raise ImpossibleEvidenceError("the evidence has probability zero in this network; leave out a part of it")


def batch_marginals(network: core.Network, variables: Variables, frame: pl.DataFrame, nodes: list[int]) -> pl.DataFrame:
    cells, strangers = encode(variables, frame)
    log_evidence, marginals = posteriors(network, variables, cells, nodes)
    possible = log_evidence > -np.inf
    has_gaps = not possible.all()
    if has_gaps:
        marginals[:, ~possible] = log_evidence[~possible] = np.nan
    names = [f"{variables.names[node]}={state}" for node in nodes for state in variables[node].states]
    whole, height = pl.Series(marginals.ravel(), nan_to_null=has_gaps), frame.height
    answers = [whole.slice(index * height, height).alias(name) for index, name in enumerate(names)]
    ids = [frame["case"]] if "case" in frame.columns and "case" not in variables else []
    log_column = pl.Series("log_evidence", log_evidence, nan_to_null=has_gaps)
    return pl.DataFrame(
        [*ids, *answers, pl.Series("possible", possible), log_column, pl.Series("unknown_values", strangers)]
    )


def combinations(variables: Variables, nodes: Sequence[int], probabilities: NDArray[np.float64]) -> pl.DataFrame:
    """A row for each combination of the states of `nodes`, the first varying slowest."""
    columns, faster = [], len(probabilities)
    for node in nodes:
        faster //= variables.sizes[node]
        columns.append(variables[node].decode(np.arange(len(probabilities)) // faster % variables.sizes[node]))
    name = "probability"
    while any(column.name == name for column in columns):
        name += "_"
    return pl.DataFrame([*columns, pl.Series(name, probabilities)])


def influences(
    network: core.Network,
    variables: Variables,
    target: list[tuple[int, int]],
    evidence: list[tuple[int, int]],
    min_chance: float,
) -> pl.DataFrame:
    """By Bayes' rule, the marginals with and without the target give its probability under every other observation."""
    require_threads()
    before = network.probability(target, evidence)
    taken = {node for node, _ in target + evidence}
    nodes = [node for node in range(len(variables)) if node not in taken]
    _, marginals = posteriors(network, variables, variables.cells([evidence, evidence + target]), nodes)
    chance, with_target = marginals.T
    after = np.minimum(np.divide(with_target * before, chance, out=np.zeros(len(chance)), where=chance > 0), 1)
    table = pl.DataFrame(
        {
            "node": pl.Series(
                [variables.names[node] for node in nodes for _ in variables[node].states], dtype=pl.String
            ),
            "state": pl.Series([state for node in nodes for state in variables[node].states], dtype=pl.String),
            "chance": chance,
            "probability": after,
            "change": after - before,
        }
    )
    likely = table.filter(pl.col("chance") > 0, pl.col("chance") >= min_chance)
    return likely.sort(pl.col("change").abs().round(12), descending=True, maintain_order=True)
