"""Random nets and logs, and a few nets that several tests share."""

import itertools

from hypothesis import assume
from hypothesis import strategies as st

from procmine import PetriNet
from tests.reference import conformance as reference

LABELS = st.sampled_from(["a", "b", "c", "d", "E", None])

# "z" is in no net.
traces = st.lists(st.sampled_from("abcdEz"), max_size=7).map(tuple)
logs = st.dictionaries(traces, st.integers(1, 5), min_size=1, max_size=6)

trees = st.recursive(
    LABELS,
    lambda parts: st.tuples(st.sampled_from(["then", "or", "and", "and", "loop"]), parts, parts),
    max_leaves=8,
)


def net_of_tree(tree):
    """A sound net."""
    fresh = (f"p{number}" for number in itertools.count())

    def steps(node, start, end):
        if not isinstance(node, tuple):
            return [(node, start, end)]
        operator, left, right = node
        p, q, r, s = itertools.islice(fresh, 4)
        match operator:
            case "then":
                return steps(left, start, p) + steps(right, p, end)
            case "or":
                return steps(left, start, end) + steps(right, start, end)
            case "and":
                return [(None, start, [p, q]), *steps(left, p, r), *steps(right, q, s), (None, [r, s], end)]
        return [(None, start, p), *steps(left, p, q), *steps(right, q, p), (None, q, end)]

    return PetriNet(steps(tree, "start", "end"), initial_marking="start", final_marking="end")


@st.composite
def wild_nets(draw, labels=LABELS, finishing=True, growing=False):
    """Any arcs and weights. With `finishing`, the final marking is one that a random walk reached."""
    places = st.lists(st.sampled_from("pqrst"), min_size=1, max_size=2)
    rows = draw(st.lists(st.tuples(labels, places, places | st.just([])), min_size=1, max_size=7))
    rows += draw(st.lists(st.tuples(labels, st.just([]), places), min_size=1, max_size=2)) if growing else []
    initial = rows[0][1] + draw(st.sampled_from([[], rows[-1][1]]))
    net = PetriNet(rows, initial_marking=initial, final_marking=rows[-1][2] or rows[0][1])
    if not finishing:
        return net
    marking = reference.marking_of(net._net, net._net.initial_marking)
    for choice in draw(st.lists(st.integers(0, 6), min_size=1, max_size=6)):
        fired = [reference.fire(net._net, marking, transition) for transition in net._net.transitions]
        options = [after for after in fired if after is not None] or [marking]
        marking = options[choice % len(options)]
    return PetriNet(rows, initial_marking=initial, final_marking=dict(zip(net.places, marking, strict=True)))


@st.composite
def damaged_nets(draw):
    """A sound net with one arc added or moved, which mostly makes it unsound."""
    net = net_of_tree(draw(trees))
    rows = [[step.label, list(step.inputs), list(step.outputs)] for step in net.transitions]
    row, side = draw(st.sampled_from(rows)), draw(st.sampled_from([1, 2]))
    row[side] = [*row[side][draw(st.integers(0, 1)) :], draw(st.sampled_from(net.places))]
    used = {place for row in rows for place in row[1] + row[2]}
    assume({"start", "end"} <= used)
    return PetriNet(list(map(tuple, rows)), initial_marking="start", final_marking="end")


nets = trees.map(net_of_tree) | wild_nets() | damaged_nets()


def space_of(net, finishing=True):
    """The reference's state space. A net that has too many markings, or no complete run, is no example."""
    try:
        space = reference.StateSpace(net._net, most_markings=150)
    except reference.TooManyMarkingsError:
        assume(False)
    assume(space.can_finish or not finishing)
    return space


def sequence(*labels):
    return PetriNet([(label, f"p{index}", f"p{index + 1}") for index, label in enumerate(labels)])


def parallel(branches, length=2):
    """Independent chains b0s0, b0s1, ...: (length + 1) ** branches markings."""
    chains = [(f"b{b}s{s}", f"{b}.{s}", f"{b}.{s + 1}") for b in range(branches) for s in range(length)]
    starts, ends = ([f"{b}.{s}" for b in range(branches)] for s in (0, length))
    return PetriNet([(None, "start", starts), *chains, (None, ends, "end")])


# Every "order" needs its own "ship", so no finite automaton has this language.
COUNTER = PetriNet(
    [("open", "start", "p"), ("order", "p", ["p", "due"]), ("ship", ["p", "due"], "p"), ("close", "p", "end")]
)
