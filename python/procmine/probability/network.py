"""The Bayesian network."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from typing import Any, Literal, NamedTuple, Self, overload

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from procmine._core import probability as core
from procmine._drawing import PICTURE_SUFFIXES, normal_suffix, render
from procmine._files import StrPath, as_path, write_bytes
from procmine._lists import as_list
from procmine._progress import Progress
from procmine.errors import OptionError
from procmine.logs import EventLog

from . import cases, fitting, formats, pictures, queries, validation
from .cases import Data, Table
from .definition import Definition, defined_by
from .formats.cases import case_file
from .inputs import require_amount, require_mapping, require_whole, shown
from .log_columns import OpenCases, check_size
from .variables import Observations, Variables

MEMORY_LIMIT = 2 << 30


class Explanation(NamedTuple):
    """A state for every node, and the probability of them all together under the evidence."""

    states: dict[str, str]
    probability: float


class BayesianNetwork:
    """A discrete Bayesian network. Every answer is exact.

    `BayesianNetwork.fit` learns one, `read_network` reads one, and the constructor takes its tables. A table has a
    row for each combination of the states of the node's `parents`, the first varying slowest. A node without `states`
    is an activity, with the states "absent" and "present". No table or query takes more than `memory_limit` bytes.
    """

    def __init__(
        self,
        tables: Mapping[str, ArrayLike],
        *,
        parents: Mapping[str, Sequence[str]] | None = None,
        states: Mapping[str, Sequence[str]] | None = None,
        memory_limit: int = MEMORY_LIMIT,
    ) -> None:
        self.__setstate__(
            (defined_by(tables, {} if parents is None else parents, {} if states is None else states), memory_limit, ())
        )

    @classmethod
    def fit(
        cls,
        data: Data,
        *,
        structure: fitting.Structure = "learned",
        exclusive: fitting.Pairs | None = None,
        attributes: str | Iterable[str] = (),
        duration: bool | timedelta = False,
        open_cases: OpenCases = None,
        states: Mapping[str, Sequence[str]] | None = None,
        smoothing: float | None = None,
        score: Literal["bdeu", "bic"] = "bdeu",
        max_parents: int = 6,
        rounds: int = 100,
        tolerance: float = 1e-6,
        seed: int = 0,
        memory_limit: int = MEMORY_LIMIT,
        progress: Progress | None = None,
    ) -> Self:
        """Learn a network from a log, a table with one row a case and one column a node, or SamIam's .dat file.

        A log gives a node for each activity: whether it occurs in the finished case. The case `attributes` become
        nodes too, and with `duration` so does whether a case takes longer than the median, or than a timedelta. What
        the `open_cases` (ids) have not reached is unobserved, as a null in a table is, and EM fits the tables in at
        most `rounds`, until one gains less than `tolerance` a case. `states` names the states of a table's columns.

        `structure` is "learned" (a search by `score` for up to `max_parents` each), "paper" (the directly-follows
        graph without cycles) or a list of edges. Each pair of activities in `exclusive` gets an edge, and stays
        impossible together unless a case holds both; the paper's structure finds such pairs unless they are given.
        `smoothing` is the imaginary cases of each table: by default 1 for a learned structure, and else 0.
        """
        source, states = cases.loaded(data), {} if states is None else require_mapping("states", states)
        if isinstance(source, EventLog):
            if states:
                raise OptionError("states is for a table; in a log, an activity is absent or present")
            variables = cases.log_variables(source, attributes, duration, open_cases)
        elif as_list(attributes) or duration is not False:
            raise OptionError("attributes and duration are for a log; in a table, every column is a node")
        else:
            variables = cases.table_variables(source, states)
        if not isinstance(score, str) or score not in ("bdeu", "bic"):
            raise OptionError(f"score must be 'bdeu' or 'bic', not {shown(score)}")
        pairs = fitting.exclusive_pairs(variables, exclusive)
        is_learned = isinstance(structure, str) and structure == "learned"
        if is_learned:
            parents = fitting.parents_along(order := fitting.node_order(source, variables), pairs)
        else:
            parents = fitting.stated_parents(source, variables, structure, None if exclusive is None else pairs)
        shape = core.Shape(variables.names, variables.sizes, parents, require_whole("memory_limit", memory_limit, 1))
        rows = cases.encoded(source, variables, open_cases)
        smoothing = float(is_learned) if smoothing is None else smoothing
        learner = fitting.learner(variables, rows, pairs, smoothing, rounds, tolerance, seed, progress)
        if is_learned:
            most = require_whole("max_parents", max_parents)
            return cls._fitted(variables, *learner.learn(shape, order, score == "bic", most))
        return cls._fitted(variables, *learner.fit(shape))

    def refit(
        self,
        data: Data,
        *,
        open_cases: OpenCases = None,
        smoothing: float = 0.0,
        rounds: int = 100,
        tolerance: float = 1e-6,
        progress: Progress | None = None,
    ) -> Self:
        """A network with the same nodes and edges, and tables fitted to `data`. EM starts from the present tables."""
        rows = cases.encoded(cases.loaded(data, self._variables), self._variables, open_cases)
        learner = fitting.learner(self._variables, rows, [], smoothing, rounds, tolerance, 0, progress)
        return self._fitted(self._variables, *learner.refit(self._core))

    @classmethod
    def _fitted(cls, variables: Variables, network: core.Network, history: Sequence[float]) -> Self:
        fitted = cls.__new__(cls)
        fitted._variables, fitted._core, fitted._history = variables, network, tuple(history)
        return fitted

    @property
    def nodes(self) -> tuple[str, ...]:
        return self._variables.names

    @property
    def edges(self) -> list[tuple[str, str]]:
        """Each parent with its child."""
        names = self.nodes
        return [(names[parent], names[child]) for child, parents in enumerate(self._core.parents) for parent in parents]

    @property
    def history(self) -> tuple[float, ...]:
        """The mean log-likelihood of a training case, before EM and after each round. It never falls."""
        return self._history

    def states(self, node: str) -> tuple[str, ...]:
        return self._variables[self._variables.number(node)].states

    def parents(self, node: str) -> tuple[str, ...]:
        return tuple(self.nodes[parent] for parent in self._core.parents[self._variables.number(node)])

    def table(self, node: str) -> pl.DataFrame:
        """The `probability` of each state of a node under each combination of its parents."""
        number = self._variables.number(node)
        return queries.combinations(self._variables, [*self._core.parents[number], number], self._core.table(number))

    def probability(self, target: Observations, given: Observations | None = None) -> float:
        """The probability that all of `target` holds, given the evidence.

        Each is a name, several names, or a mapping from names to states. A bare name or True means "present".
        """
        return self._core.probability(self._variables.observed(target), self._variables.observed(given))

    def probability_of_set(self, activities: str | Iterable[str], given: Observations | None = None) -> float:
        """The probability that a case holds these activities and no other."""
        absent = {variable.name: False for variable in self._variables if variable.is_activity}
        present = {self.nodes[node]: True for node in self._variables.numbers(as_list(activities))}
        return self.probability(absent | present, given)

    def joint(self, nodes: str | Iterable[str], given: Observations | None = None) -> pl.DataFrame:
        """The `probability` of each combination of the states of `nodes`."""
        numbers = self._variables.numbers(nodes)
        return queries.combinations(
            self._variables, numbers, self._core.joint(numbers, self._variables.observed(given))
        )

    @overload
    def marginals(self, given: Table, *, nodes: str | Iterable[str] | None = None) -> pl.DataFrame: ...
    @overload
    def marginals(
        self, given: str | Sequence[str] | Mapping[str, Any] | None = None, *, nodes: str | Iterable[str] | None = None
    ) -> dict[str, dict[str, float]]: ...
    def marginals(self, given: Any = None, *, nodes: str | Iterable[str] | None = None) -> Any:
        """The probability of each state of each node, or of `nodes`, as `{node: {state: probability}}`.

        A frame holds one query a row, with null for unobserved. The answer is then a frame with a column "node=state"
        for each state, `possible` (the others are null where it is false), `log_evidence`, and `unknown_values`: how
        many values of the row are no state, and were taken as unobserved. A column `case` is passed through.
        """
        variables, numbers = self._variables, self._variables.numbers(nodes)
        if hasattr(type(given), "columns"):
            return queries.batch_marginals(self._core, variables, cases.as_frame(given), numbers)
        cells = variables.cells([variables.observed(given)])
        log_evidence, marginals = queries.posteriors(self._core, variables, cells, numbers)
        queries.require_possible(log_evidence[0])
        shares = iter(marginals.ravel().tolist())
        return {self.nodes[node]: dict(zip(variables[node].states, shares, strict=False)) for node in numbers}

    def most_probable(self, given: Observations | None = None) -> Explanation:
        """The likeliest state of all nodes together."""
        codes, probability = self._core.most_probable(self._variables.observed(given))
        return Explanation(
            {v.name: v.states[code] for v, code in zip(self._variables, codes, strict=True)}, probability
        )

    def sample(self, count: int, given: Observations | None = None, *, seed: int = 0) -> pl.DataFrame:
        """Independent cases from the exact posterior, one column a node."""
        evidence, count = self._variables.observed(given), require_whole("count", count)
        cells = self._core.sample(evidence, count, require_whole("seed", seed))
        columns = zip(self._variables, cells.reshape(count, len(self.nodes)).T, strict=True)
        return pl.DataFrame([variable.decode(codes) for variable, codes in columns])

    def influences(
        self, target: Observations, given: Observations | None = None, *, min_chance: float = 0.01
    ) -> pl.DataFrame:
        """Each further observation, ranked by how far it would move `target`. It shows association, not cause.

        The columns are `node`, `state`, the `chance` of that observation (at least `min_chance`), the `probability`
        of the target after it, and the `change`.
        """
        asked, evidence = self._variables.observed(target), self._variables.observed(given)
        return queries.influences(
            self._core, self._variables, asked, evidence, require_amount("min_chance", min_chance)
        )

    def log_likelihood(self, data: Data, *, open_cases: OpenCases = None) -> float:
        """The mean natural logarithm of the probability of a case. It is minus infinity if one is impossible."""
        rows = cases.encoded(cases.loaded(data, self._variables), self._variables, open_cases)
        return float(np.average(self._core.posteriors(rows.cells.ravel(), [])[0], weights=rows.weights))

    def validate(self, test: EventLog, *, train: EventLog | None = None, min_cases: int = 30) -> validation.Validation:
        """Hold the answers against finished, held-out cases. With `train`, so are its frequencies and its chain."""
        return validation.validate(self._core, self._variables, test, train, require_whole("min_cases", min_cases, 1))

    def render(self, suffix: str = ".svg", *, given: Observations | None = None) -> bytes:
        """The bytes that `save` writes to a file with this suffix."""
        suffix = normal_suffix(suffix, (*formats.SUFFIXES, *PICTURE_SUFFIXES))
        evidence = self._variables.observed(given)
        if suffix in PICTURE_SUFFIXES:
            named = {self.nodes[node]: self._variables[node].states[state] for node, state in evidence}
            return render(pictures.network_diagram(self.marginals(named), self._core.parents, named), suffix)
        if evidence:
            raise OptionError(f"given is for a picture, and {suffix} holds the network alone")
        return formats.write(self._variables, self._core, suffix)

    def save(self, path: StrPath, *, given: Observations | None = None) -> None:
        """Write the network as .json (our own), .net (Hugin, for SamIam), .bif or .xmlbif.

        .svg, .png, .pdf and .dot give a picture, with bars for the probabilities under `given`.
        """
        write_bytes(path, self.render(as_path(path).suffix, given=given))

    def save_cases(self, data: Data, path: StrPath, *, open_cases: OpenCases = None) -> None:
        """Write cases as the .dat file from which SamIam learns the tables of this network's .net file."""
        normal_suffix(as_path(path).suffix, (".dat",))
        rows = cases.encoded(cases.loaded(data, self._variables), self._variables, open_cases)
        check_size(int(rows.weights.sum()), len(self.nodes))
        write_bytes(path, case_file(self._variables, rows.cells.repeat(rows.weights.astype(np.intp), axis=0)))

    def __getstate__(self) -> tuple[Definition, int, tuple[float, ...]]:
        return Definition.of(self._variables, self._core), self._core.memory_limit, self._history

    def __setstate__(self, state: tuple[Definition, int, tuple[float, ...]]) -> None:
        definition, memory_limit, self._history = state
        self._variables, self._core = definition.variables, definition.compiled(memory_limit)

    def __repr__(self) -> str:
        return f"<BayesianNetwork: {len(self.nodes)} nodes, {len(self.edges)} edges>"

    def _repr_html_(self) -> str:
        return pictures.notebook_view(self, len(self.nodes), self.render)


def read_network(path: StrPath, *, memory_limit: int = MEMORY_LIMIT) -> BayesianNetwork:
    """Read a network from .json (our own), .net (Hugin, SamIam), .bif, or .xmlbif, .bifxml or .xml; each may be .gz."""
    return BayesianNetwork._fitted(*formats.read(path, require_whole("memory_limit", memory_limit, 1)), ())
