"""Bayesian networks and Markov chains by plain enumeration, written for clarity.

A network is `{node: (states, parents, {parent states: {state: probability}})}`, and a log is `{trace: cases}`.
"""

from collections import Counter
from fractions import Fraction
from itertools import combinations, pairwise, product
from math import lgamma, log, prod

START, END = object(), object()


def worlds(network, evidence=None):
    """Each assignment of all nodes that agrees with the evidence, with its probability."""
    for states in product(*(states for states, _, _ in network.values())):
        world = dict(zip(network, states, strict=True))
        if all(world[node] == state for node, state in (evidence or {}).items()):
            rows = ((node, table[tuple(world[p] for p in parents)]) for node, (_, parents, table) in network.items())
            yield world, prod(row[world[node]] for node, row in rows)


def chance(network, evidence):
    return sum(probability for _, probability in worlds(network, evidence))


def posterior(network, target, evidence):
    holds = (p for world, p in worlds(network, evidence) if all(world[node] == target[node] for node in target))
    return sum(holds) / chance(network, evidence)


def log_likelihood(network, rows):
    return sum(log(chance(network, row)) for row in rows) / len(rows)


def estimate(network, weighted_worlds, smoothing):
    """A row without cases makes an activity absent, and any other node uniform."""
    fitted = {}
    for node, (states, parents, table) in network.items():
        counts = {row: dict.fromkeys(states, smoothing / len(table) / len(states)) for row in table}
        for world, weight in weighted_worlds:
            counts[tuple(world[parent] for parent in parents)][world[node]] += weight
        unseen = {"absent": 1, "present": 0} if states == ("absent", "present") else dict.fromkeys(states, 1)
        counts = {row: cells if any(cells.values()) else unseen for row, cells in counts.items()}
        shares = {row: {state: n / sum(cells.values()) for state, n in cells.items()} for row, cells in counts.items()}
        fitted[node] = (states, parents, shares)
    return fitted


def em_round(network, rows, smoothing=0):
    expected = [(world, p / chance(network, row)) for row in rows for world, p in worlds(network, row)]
    return estimate(network, expected, smoothing)


def activities(traces):
    return sorted({activity for trace in traces for activity in trace})


def reaches(edges, source, target):
    return source == target or any(reaches(edges, after, target) for before, after in edges if before == source)


def without_cycles(weights):
    edges = []
    for source, target in sorted(weights, key=lambda edge: (-weights[edge], edge)):
        if not reaches(edges, target, source):
            edges.append((source, target))
    return edges


def topological(nodes, edges):
    order = []
    while waiting := [node for node in nodes if node not in order]:
        order.append(min(node for node in waiting if all(a in order for a, b in edges if b == node)))
    return order


def paper_edges(traces, exclusive=None):
    follows = Counter()
    for trace, cases in traces.items():
        for pair in pairwise(trace):
            follows[pair] += cases
    edges = without_cycles({(a, b): n for (a, b), n in follows.items() if a != b and (n, b) > (follows[b, a], a)})

    def cases_with(*needed):
        return sum(cases for trace, cases in traces.items() if set(needed) <= set(trace))

    if exclusive is None:
        pairs = combinations(activities(traces), 2)
        exclusive = [
            (a, b) for a, b in pairs if not cases_with(a, b) and cases_with(a) * cases_with(b) >= 5 * cases_with()
        ]
    order = topological(activities(traces), edges)
    return set(edges) | {tuple(sorted(pair, key=order.index)) for pair in exclusive}


def first_occurrence_order(traces):
    earlier = Counter()
    for trace, cases in traces.items():
        for pair in combinations(dict.fromkeys(trace), 2):
            earlier[pair] += cases
    margins = {(a, b): n - earlier[b, a] for (a, b), n in earlier.items() if n > earlier[b, a]}
    return topological(activities(traces), without_cycles(margins))


def family_score(traces, node, parents, score):
    rows, cells, table_rows = Counter(), Counter(), 2 ** len(parents)
    for trace, cases in traces.items():
        row = tuple(parent in trace for parent in parents)
        rows[row] += cases
        cells[row, node in trace] += cases
    if score == "bic":
        return sum(n * log(n / rows[row]) for (row, _), n in cells.items()) - log(rows.total()) / 2 * table_rows
    of_cells = sum(lgamma(0.5 / table_rows + n) - lgamma(0.5 / table_rows) for n in cells.values())
    return of_cells - sum(lgamma(1 / table_rows + n) - lgamma(1 / table_rows) for n in rows.values())


def chain(traces):
    steps = {}
    for trace, cases in traces.items():
        for before, after in pairwise((START, *trace, END)):
            steps.setdefault(before, Counter())[after] += cases
    return {before: {after: Fraction(n, row.total()) for after, n in row.items()} for before, row in steps.items()}


def trace_probability(steps, trace):
    return prod(steps.get(before, {}).get(after, 0) for before, after in pairwise((START, *trace, END)))


def runs(steps, state, remember, memory):
    """The chance of each memory at the end of a run from `state`, found by stepping until hardly any goes on."""
    going, ended = {(state, memory): 1.0}, Counter()
    while sum(going.values()) > 1e-13:
        further = Counter()
        for (before, memory), weight in going.items():
            for after, probability in steps[before].items():
                if after is END:
                    ended[memory] += weight * probability
                else:
                    further[after, remember(memory, after)] += weight * probability
        going = further
    return ended


def visits_all(steps, state, wanted):
    return runs(steps, state, lambda missing, activity: missing - {activity}, frozenset(wanted))[frozenset()]


def expected_steps(steps, state):
    return sum(length * weight for length, weight in runs(steps, state, lambda length, _: length + 1, 0).items())
