"""Small random networks and logs, and their procmine counterparts."""

from itertools import product

import polars as pl
from hypothesis import strategies as st

from procmine import BayesianNetwork, EventLog, read_log

STATES = [("absent", "present"), ("absent", "present"), ("x", "y", "z"), ("low", "high"), ("only",)]


@st.composite
def networks(draw, weights=(0, 0, 1, 2, 7, 1000)):
    names = draw(st.permutations("abcdef"))[: draw(st.integers(1, 6))]
    network = {}
    for index, name in enumerate(names):
        states = draw(st.sampled_from(STATES))
        parents = draw(st.permutations(names[:index]))[: draw(st.sampled_from([2, 1, 3, 0]))]
        table = {}
        for row in product(*(network[parent][0] for parent in parents)):
            cells = [draw(st.sampled_from(weights)) for _ in states]
            cells = cells if any(cells) else [1, *cells[1:]]
            table[row] = {state: cell / sum(cells) for state, cell in zip(states, cells, strict=True)}
        network[name] = (states, parents, table)
    return dict(sorted(network.items()))


def observations(network):
    return st.fixed_dictionaries({}, optional={node: st.sampled_from(entry[0]) for node, entry in network.items()})


def entries(network, node):
    return [probability for row in network[node][2].values() for probability in row.values()]


def built(network):
    return BayesianNetwork(
        {node: entries(network, node) for node in network},
        parents={node: parents for node, (_, parents, _) in network.items()},
        states={node: states for node, (states, _, _) in network.items()},
    )


def frame(network, rows):
    return pl.DataFrame({node: pl.Series([row.get(node) for row in rows], dtype=pl.String) for node in network})


def traces(alphabet="abcde", longest=5):
    trace = st.lists(st.sampled_from(alphabet), max_size=longest).map(tuple)
    return st.dictionaries(trace, st.sampled_from([1, 2, 9, 40]), min_size=1, max_size=8).filter(any)


def counted(**variants):
    return EventLog.from_variants({tuple(trace): cases for trace, cases in variants.items()})


def untimed(*cases):
    """A log whose cases are called 0, 1 and so on."""
    rows = [(str(number), activity) for number, trace in enumerate(cases) for activity in trace]
    return read_log(pl.DataFrame(rows, ["case", "activity"], orient="row"))
