"""The operators, sorting, crowding and the published search in plain Python. Every objective is maximised."""

import math
from itertools import pairwise, product


def covers(a, b):
    return all(x >= y for x, y in zip(a, b, strict=True))


def dominates(a, b):
    return covers(a, b) and a != b


def ranks(points):
    """The indices of the points, peeled off one non-dominated layer at a time."""
    left, layers = list(range(len(points))), []
    while left:
        layers.append([i for i in left if not any(dominates(points[j], points[i]) for j in left)])
        left = [i for i in left if i not in layers[-1]]
    return layers


def front(points):
    """The distinct non-dominated points, best first."""
    return sorted({a for a in points if not any(dominates(b, a) for b in points)}, reverse=True)


def crowding_distances(points):
    distances = [0.0] * len(points)
    for values in zip(*points, strict=True):
        if extent := max(values) - min(values):
            order = sorted(range(len(points)), key=values.__getitem__)
            distances[order[0]] = distances[order[-1]] = math.inf
            for below, member, above in zip(order, order[1:], order[2:], strict=False):
                distances[member] += (values[above] - values[below]) / extent
    return distances


def survivors(points, size):
    """Whole ranks while they fit, then the next less its most crowded members. Of equals, the last goes first."""
    kept = []
    for rank in ranks(points):
        if len(kept) == size:
            break
        while len(kept) + len(rank) > size:
            distances = crowding_distances([points[member] for member in rank])
            del rank[min(reversed(range(len(rank))), key=distances.__getitem__)]
        kept += rank
    return sorted(kept)


def hypervolume(points, reference):
    """Cuts the space into cells at every coordinate, and adds up those that a point covers."""
    cuts = [sorted({reference, *(v for v in values if v > reference)}) for values in zip(*points, strict=True)]
    cells = product(*map(pairwise, cuts)) if points else []
    covered = (cell for cell in cells if any(covers(point, [high for _, high in cell]) for point in points))
    return sum(math.prod(high - low for low, high in cell) for cell in covered)


def hypervolume_share(points, exact_front):
    """The share of the exact front's hypervolume, with that front scaled to the unit square and the corner at -0.1."""
    ranges = [(min(values), max(values)) for values in zip(*exact_front, strict=True)]

    def volume(some):
        return hypervolume([[(v - a) / (b - a) for v, (a, b) in zip(p, ranges, strict=True)] for p in some], -0.1)

    return volume(points) / volume(exact_front)


def dichotomous_child(parent, mates, cr1, cr2, random):
    child = []
    for own, first, second in zip(parent, *mates, strict=True):
        mutant, rate = (first, cr1) if first == second else (random.random() < 0.5, cr2)
        child.append(mutant if random.random() < rate else own)
    return child


def nsga2_child(parent, mate, random):
    crossed = [random.choice(pair) for pair in zip(parent, mate, strict=True)] if random.random() < 0.9 else parent
    return [bit != (random.random() < 1 / len(parent)) for bit in crossed]


def modprom(measures, random, population=100, cr1=0.2, cr2=0.5, iterations=100, patience=10):
    """The published search on a `paper.Measures`. Returns the front's points and the number of iterations."""

    def scored(bits):
        matrix = {pair for pair, bit in zip(measures.pairs, bits, strict=True) if bit}
        return bits, (measures.completeness(matrix), measures.generalization(matrix))

    chances = [measures.dependency(*pair) for pair in measures.pairs]
    members = [scored([random.random() < chance for chance in chances]) for _ in range(population)]
    leaders, unchanged, done = front([point for _, point in members]), 0, 0
    while done < iterations and unchanged < patience:
        stayers, joiners = [], []
        for index, parent in enumerate(members):
            mates = [bits for bits, _ in random.sample(members[:index] + members[index + 1 :], 2)]
            child = scored(dichotomous_child(parent[0], mates, cr1, cr2, random))
            stayers.append(child if covers(child[1], parent[1]) else parent)
            if not covers(child[1], parent[1]) and not covers(parent[1], child[1]):
                joiners.append(child)
        members = stayers + joiners
        members = [members[index] for index in survivors([point for _, point in members], population)]
        before, leaders = leaders, front([point for _, point in members])
        unchanged, done = unchanged + 1 if leaders == before else 0, done + 1
    return leaders, done
