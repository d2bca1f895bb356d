"""Nets for the tests of models."""

from itertools import count, pairwise

from hypothesis import strategies as st

from procmine import PetriNet
from tests.reference.conformance import END, StateSpace

HOSTILE_NAMES = ["</script>", '<img src=x onerror="alert(1)">', "a & b", "&amp;", "$x_1$", 'say "\\N"', "审批 ✓", "]]>"]

LOAN = PetriNet(
    [
        ("register", "start", ["credit", "income"]),
        ("check credit", "credit", "credit known"),
        ("check income", "income", "income known"),
        ("decide", ["credit known", "income known"], "decided"),
        ("appeal", "decided", ["credit", "income"]),
        ("pay", "decided", "end"),
        (None, "decided", "end"),
    ]
)

labels = st.sampled_from(["a", "b", "c", "d", None])


@st.composite
def nested_machines(draw):
    """Sound nets of the kind that the search finds: state machines whose edges may be parallel blocks of the same."""
    steps, fresh = [], (f"p{number}" for number in count())

    def machine(first, last, depth):
        states = [first, *(next(fresh) for _ in range(draw(st.integers(0, 3 - depth)))), last]
        extra = st.tuples(st.sampled_from(states[:-1]), st.sampled_from(states[depth == 0 :]))
        for source, target in [*pairwise(states), *draw(st.lists(extra, max_size=3 - depth))]:
            if depth < 2 and len(steps) < 14 and draw(st.integers(0, 4)) == 4:
                entries, exits = [next(fresh), next(fresh)], [next(fresh), next(fresh)]
                steps.extend([(draw(labels), source, entries), (draw(labels), exits, target)])
                for entry, exit_ in zip(entries, exits, strict=True):
                    machine(entry, exit_, depth + 1)
            else:
                steps.append((draw(labels), source, target))

    machine("start", "end", 0)
    return PetriNet(steps, initial_marking="start", final_marking="end")


def any_nets(names=labels, most_tokens=1):
    """Small nets of any structure, most of them unsound."""
    tokens = st.dictionaries(st.sampled_from("pqrst"), st.integers(1, most_tokens), min_size=1, max_size=2)
    steps = st.lists(st.tuples(names, tokens, tokens), max_size=4)
    ends = [("first", "p", "q"), ("last", "q", "t")]
    return steps.map(lambda rows: PetriNet([*ends, *rows], initial_marking="p", final_marking="t"))


def runs(model, longest=6):
    """The complete runs of a net or model up to a length, each as its labels joined by spaces."""
    space = StateSpace(getattr(model, "petri_net", model)._net)
    found, prefixes = set(), [()]
    for prefix in prefixes:
        for move in space.allowed_after(prefix):
            if move is END:
                found.add(" ".join(prefix))
            elif len(prefix) < longest:
                prefixes.append((*prefix, move))
    return found
