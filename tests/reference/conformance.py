"""Alignments, precision and soundness in plain Python, written for clarity. Only for nets with few markings.

A net is anything with the fields of `Net`, such as the `._net` of a PetriNet. A log maps traces to their cases.
"""

import heapq
import math
from collections import Counter, defaultdict
from typing import NamedTuple

END = object()


class Net(NamedTuple):
    places: list  # names
    transitions: list  # (id, label or None, inputs, outputs)
    initial_marking: list  # (place index, tokens), as inputs and outputs are
    final_marking: list


class TooManyMarkingsError(Exception):
    pass


def marking_of(net, tokens):
    return tuple(sum(count for place, count in tokens if place == index) for index in range(len(net.places)))


def fire(net, marking, transition):
    """The marking after a transition, or None if it is not enabled."""
    _, _, inputs, outputs = transition
    left = [have - need for have, need in zip(marking, marking_of(net, inputs), strict=True)]
    if any(tokens < 0 for tokens in left):
        return None
    return tuple(have + gain for have, gain in zip(left, marking_of(net, outputs), strict=True))


def closure(start, neighbours):
    found, pending = set(start), list(start)
    while pending:
        fresh = set(neighbours(pending.pop())) - found
        found |= fresh
        pending += fresh
    return found


class StateSpace:
    """Every reachable marking of a net, and the moves between them."""

    def __init__(self, net, most_markings=5000):
        self.net = net
        self.initial = marking_of(net, net.initial_marking)
        self.final = marking_of(net, net.final_marking)
        self.labels = sorted({label for _, label, _, _ in net.transitions if label is not None})
        self.forward, self.backward, self.fired = defaultdict(list), defaultdict(list), set()

        def explore(marking):
            if len(self.backward) > most_markings:
                raise TooManyMarkingsError
            for index, transition in enumerate(net.transitions):
                if (after := fire(net, marking, transition)) is not None:
                    self.forward[marking].append((transition[1], after))
                    self.backward[after].append((transition[1], marking))
                    self.fired.add(index)
                    yield after

        self.markings = closure([self.initial], explore)
        self.can_finish = closure({self.final} & self.markings, lambda m: [b for _, b in self.backward[m]])

    def silently(self, edges, markings):
        return closure(markings, lambda marking: [other for label, other in edges[marking] if label is None])

    def across(self, edges, markings, activity):
        """The markings that lie one `activity` and any silent moves away, along `forward` or `backward`."""
        return self.silently(edges, {other for m in markings for label, other in edges[m] if label == activity})

    def allowed_after(self, prefix):
        """The moves that the net allows after a prefix, END included; None if it cannot play the prefix."""
        markings = self.silently(self.forward, {self.initial})
        for activity in prefix:
            markings = self.across(self.forward, markings, activity)
        moves = {label for marking in markings for label, _ in self.forward[marking] if label is not None}
        return (moves | {END} if self.final in markings else moves) if markings else None


def is_sound(space):
    return (
        space.can_finish == space.markings
        and not space.forward[space.final]
        and len(space.fired) == len(space.net.transitions)
    )


def cheapest_costs(space, trace):
    """The least cost of each (events read, marking)."""
    costs, queue = {}, [(0, 0, space.initial)]
    while queue:
        cost, read, marking = heapq.heappop(queue)
        if (read, marking) in costs:
            continue
        costs[read, marking] = cost
        if read < len(trace):
            heapq.heappush(queue, (cost + 1, read + 1, marking))
        for label, after in space.forward[marking]:
            heapq.heappush(queue, (cost + (label is not None), read, after))
            if read < len(trace) and label == trace[read]:
                heapq.heappush(queue, (cost, read + 1, after))
    return costs


def align(space, trace, running=False):
    """The cheapest alignment that the tie rule picks, as ("sync" | "log" | "model", activity) pairs."""
    costs = cheapest_costs(space, trace)

    def cheapest(read, markings):
        return min((costs[read, marking] for marking in markings), default=math.inf)

    # `markings` are those from which the moves chosen so far lead to the end.
    read, moves = len(trace), []
    markings = space.can_finish if running else space.silently(space.backward, {space.final} & space.markings)
    while read or cheapest(read, markings):
        options = [("sync", trace[read - 1]), ("log", trace[read - 1])] if read else []
        for kind, activity in options + [("model", label) for label in space.labels]:
            earlier = read - (kind != "model")
            before = markings if kind == "log" else space.across(space.backward, markings, activity)
            if cheapest(earlier, before) + (kind != "sync") == cheapest(read, markings):
                moves.append((kind, activity))
                read, markings = earlier, before
                break
    return moves[::-1]


def cost(moves):
    return sum(kind != "sync" for kind, _ in moves)


def run_of(moves):
    return tuple(activity for kind, activity in moves if kind != "log")


def fitness(space, log):
    shortest = cost(align(space, ()))
    scores = (cases * (1 - cost(align(space, t)) / max(len(t) + shortest, 1)) for t, cases in log.items())
    return sum(scores) / sum(log.values())


def pooled_fitness(space, log):
    shortest = cost(align(space, ()))
    worst = sum(cases * (len(trace) + shortest) for trace, cases in log.items())
    return 1 - sum(cases * cost(align(space, trace)) for trace, cases in log.items()) / max(worst, 1)


def next_moves(sequences):
    """For each prefix of the (sequence, cases) pairs, the cases that go on with each move."""
    following = defaultdict(Counter)
    for sequence, cases in sequences:
        for length, move in enumerate(sequence):
            following[sequence[:length]][move] += cases
    return following


def precision(space, log, running=None):
    """Escaping-edges precision of the aligned log. The traces of `running` are prefixes, which do not end."""
    runs = [((*run_of(align(space, trace)), END), cases) for trace, cases in log.items()]
    runs += [(run_of(align(space, trace, running=True)), cases) for trace, cases in (running or {}).items()]
    following = next_moves(runs)
    taken = sum(moves.total() * len(moves) for moves in following.values())
    enabled = sum(moves.total() * len(space.allowed_after(prefix)) for prefix, moves in following.items())
    return taken / enabled if enabled else 1.0


def prefix_precision(space, log):
    """Precision over the proper prefixes that fit, and the share of events that follow such a prefix."""
    taken = enabled = covered = events = 0
    for prefix, moves in next_moves(log.items()).items():
        events += moves.total()
        if (allowed := space.allowed_after(prefix)) is not None:
            covered += moves.total()
            taken += moves.total() * len(allowed & set(moves))
            enabled += moves.total() * len(allowed - {END})
    return (taken / enabled if enabled else 1.0), (covered / events if events else 1.0)


def token_replay(net, trace):
    """Missing, remaining, consumed and produced tokens, for a net with no silent or duplicate transitions."""
    arcs = {label: (inputs, outputs) for _, label, inputs, outputs in net.transitions}
    steps = [([], net.initial_marking), *(arcs[name] for name in trace if name in arcs), (net.final_marking, [])]
    unknown = sum(name not in arcs for name in trace)
    tokens, missing, consumed, produced = Counter(), unknown, unknown, unknown
    for inputs, outputs in steps:
        for place, count in inputs:
            missing += max(0, count - tokens[place])
            tokens[place] = max(0, tokens[place] - count)
            consumed += count
        for place, count in outputs:
            tokens[place] += count
            produced += count
    return missing, tokens.total() + unknown, consumed, produced
