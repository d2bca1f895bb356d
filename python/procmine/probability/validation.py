"""A network's answers against the frequencies in held-out cases."""

from dataclasses import dataclass
from html import escape

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._core import probability as core
from procmine._forking import require_threads
from procmine.errors import LogError
from procmine.logs import EventLog
from procmine.logs.frames import lists

from .chain import MarkovChain
from .inputs import numbered, variants_of
from .log_columns import presence
from .queries import posteriors
from .variables import Variables

_ANSWERERS = {"network": "network", "chain": "chain", "floor": "training"}


@dataclass(frozen=True, repr=False)
class Validation:
    """How near the answers come to what happened in the test cases.

    `queries` has a row for each ordered pair of activities whose first is in enough test `cases`: P(`target` given
    `given`) as the `test` frequency and by the `network`, with its `error`. `sets` has a row for each set of
    `activities` in the test cases. With training cases, `queries` also has their frequency as `training`, and both
    have the answer of their Markov `chain`; for a set, that is the sum over the orders that the test cases show.
    """

    queries: pl.DataFrame
    sets: pl.DataFrame

    @property
    def summary(self) -> pl.DataFrame:
        """The mean and the largest query error of the network, the chain, and the floor: the training frequencies."""
        errors = {name: self._errors(column) for name, column in _ANSWERERS.items() if column in self.queries.columns}
        rows = [(name, error.mean(), error.max()) for name, error in errors.items()]
        return pl.DataFrame(rows, ["model", "mean_error", "max_error"], orient="row")

    @property
    def mean_error(self) -> float:
        return float(self._errors("network").mean())

    @property
    def max_error(self) -> float:
        return float(self._errors("network").max())

    @property
    def floor(self) -> float | None:
        """The mean error of the training frequencies, which is what chance alone puts between the two sets of cases."""
        return float(self._errors("training").mean()) if "training" in self.queries.columns else None

    def _errors(self, column: str) -> NDArray[np.float64]:
        return (self.queries[column] - self.queries["test"]).abs().drop_nulls().to_numpy()

    def __repr__(self) -> str:
        floor = "" if self.floor is None else f", floor {self.floor:.4f}"
        errors = f"mean error {self.mean_error:.4f}{floor}, largest {self.max_error:.4f}"
        return f"<Validation: {len(self.queries):,} queries, {errors}>"

    def _repr_html_(self) -> str:
        worst = self.queries.sort("error", descending=True, maintain_order=True).head()
        return f"<p>{escape(repr(self)[1:-1])}</p>{self.summary._repr_html_()}{worst._repr_html_()}"


def validate(
    network: core.Network, variables: Variables, test: EventLog, train: EventLog | None, min_cases: int
) -> Validation:
    require_threads()
    nodes = [node for node, variable in enumerate(variables) if variable.is_activity]
    names = [variables.names[node] for node in nodes]
    together = _together(test, names)
    asked = np.flatnonzero(together.diagonal() >= min_cases)
    log_evidence, marginals = posteriors(network, variables, variables.cells([[(nodes[a], 1)] for a in asked]), nodes)
    answered = log_evidence > -np.inf
    given = asked[answered]
    if not len(given) or len(names) < 2:
        raise LogError(f"no query can be scored: that takes two activities, one in {min_cases} test cases (min_cases)")
    answers = {"test": _conditional(together)[given], "network": marginals[1::2].T[answered]}
    chain = None if train is None else MarkovChain.fit(train)
    if train is not None and chain is not None:
        answers["training"] = _conditional(_together(train, names))[given]
        answers["chain"] = _conditional(_visited_together(chain, names))[given]
    row, target = np.nonzero(given[:, None] != np.arange(len(names)))
    labels = pl.Series(names, dtype=pl.String)
    pairs = {"given": labels.gather(given[row]), "target": labels.gather(target)}
    counts = {"cases": together.diagonal()[given[row]].astype(np.int64)}
    queries = pl.DataFrame(pairs | counts | {name: table[row, target] for name, table in answers.items()})
    queries = queries.fill_nan(None).with_columns(error=(pl.col("network") - pl.col("test")).abs())
    return Validation(queries, _sets(network, variables, nodes, test, chain))


def _together(log: EventLog, names: list[str]) -> NDArray[np.float64]:
    """The cases that hold both of two activities."""
    counts = variants_of(log).counts().astype(np.float64)
    occurs = presence(log, names).astype(np.float64)
    return (occurs.T * counts) @ occurs


def _visited_together(chain: MarkovChain, names: list[str]) -> NDArray[np.float64]:
    size, numbers = len(chain.states), numbered(chain.states)
    states = [numbers.get(name, size) for name in names]
    return np.pad(chain._core.visited_together().reshape(size, size), (0, 1))[np.ix_(states, states)]


def _conditional(together: NDArray[np.float64]) -> NDArray[np.float64]:
    alone = together.diagonal()[:, None]
    shares = np.full(together.shape, np.nan)
    np.divide(together, alone, out=shares, where=alone > 0)
    return shares.clip(max=1)


def _sets(
    network: core.Network, variables: Variables, nodes: list[int], test: EventLog, chain: MarkovChain | None
) -> pl.DataFrame:
    names = [variables.names[node] for node in nodes]
    occurs = presence(test, names)
    packed = np.packbits(occurs, axis=1)
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, first, set_of_variant = np.unique(keys, return_index=True, return_inverse=True)
    cells = variables.cells([()]).repeat(len(first), axis=0)
    cells[:, nodes] = occurs[first]
    counts = np.bincount(set_of_variant, test._variants.counts().astype(np.float64))
    members, sizes = pl.Series(names, dtype=pl.String).gather(occurs[first].nonzero()[1]), occurs[first].sum(axis=1)
    columns = {
        "activities": lists(members, np.cumsum(sizes) - sizes, sizes),
        "cases": counts.astype(np.int64),
        "test": counts / counts.sum(),
        "network": np.exp(network.posteriors(cells.ravel(), [])[0]),
    }
    if chain is not None:
        columns["chain"] = np.bincount(set_of_variant, chain._variant_probabilities(test))
    return pl.DataFrame(columns).sort("cases", descending=True, maintain_order=True)
