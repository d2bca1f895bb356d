"""The MoD-ProM paper's measures in plain Python, written for clarity.

A log maps traces to their cases. A matrix is a set of (source, target) pairs.
"""

from collections import Counter
from itertools import pairwise
from math import sqrt


class Measures:
    def __init__(self, log):
        self.log = log
        self.follows, self.starts, self.visits, self.returns = Counter(), Counter(), Counter(), Counter()
        for trace, cases in log.items():
            for activity in trace[:1]:
                self.starts[activity] += cases
            for activity in trace:
                self.visits[activity] += cases
            for pair in pairwise(trace):
                self.follows[pair] += cases
            for a, b, c in zip(trace, trace[1:], trace[2:], strict=False):
                if a == c != b:
                    self.returns[a, b] += cases
        self.activities, self.pairs = sorted(self.visits), sorted(self.follows)
        self.events = self.visits.total()

    def dependency(self, a, b):
        if a == b:
            return self.follows[a, a] / (self.follows[a, a] + 1)
        if self.returns[a, b]:
            loops = self.returns[a, b] + self.returns[b, a]
            return loops / (loops + 1)
        return self.follows[a, b] / (self.follows[a, b] + self.follows[b, a] + 1)

    def executions(self, matrix):
        counts = {activity: self.starts[activity] for activity in self.activities}
        for a, b in matrix:
            counts[b] += self.follows[a, b]
        return list(counts.values())

    def completeness(self, matrix):
        return sum(self.executions(matrix)) / self.events

    def generalization(self, matrix):
        rarity = 0.0
        for count in sorted(self.executions(matrix)):
            rarity += 1 / sqrt(count) if count else 0
        return 1 - rarity / len(self.activities)

    def preciseness(self, matrix):
        if not self.pairs:
            return 1
        used = sum(self.visits[a] for a, b in self.pairs if (a, b) in matrix)
        return used / sum(self.visits[a] for a, _ in self.pairs)

    def simplicity(self, matrix):
        k, m = len(matrix), len(self.pairs)
        return 1 / (1 + abs(1 / (2 * k) - 1 / (2 * m))) if k and m else float(k == m)

    def scores(self, matrix):
        return self.completeness(matrix), self.generalization(matrix), self.preciseness(matrix), self.simplicity(matrix)

    def penalised_completeness(self, matrix):
        missing, extra = set(), set()
        clean_of_missing = clean_of_extra = 0
        for trace, cases in self.log.items():
            gaps = [(position, a, b) for position, (a, b) in enumerate(pairwise(trace)) if (a, b) not in matrix]
            triples = {(a, b, z) for at, a, b in gaps for z in trace[at + 2 :] if {(a, z), (b, z)} <= matrix}
            missing |= {(a, b) for _, a, b in gaps}
            extra |= triples
            clean_of_missing += 0 if gaps else cases
            clean_of_extra += 0 if triples else cases
        rows = {a for a, _ in matrix}
        full_columns = sum(all((a, b) in matrix for a in rows) for b in self.activities) if rows else 0
        penalty = len(missing) / (clean_of_missing + 1) + (full_columns + len(extra)) / (clean_of_extra + 1)
        return self.completeness(matrix) - penalty / self.events

    def exact_front(self):
        """Completeness and generalization after cutting off the j rarest activities that start no case, for each j."""
        rarest = sorted((a for a in self.activities if not self.starts[a]), key=self.visits.get)
        matrices = [{(a, b) for a, b in self.pairs if b not in rarest[:j]} for j in range(len(rarest) + 1)]
        return [(self.completeness(matrix), self.generalization(matrix)) for matrix in matrices]
