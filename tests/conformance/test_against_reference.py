"""Every measure equals the plain reference's on random nets, sound or not."""

import heapq
import itertools

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from procmine import EventLog, PetriNet, check, soundness, token_replay
from tests.conformance.nets import damaged_nets, logs, net_of_tree, nets, space_of, trees, wild_nets
from tests.reference import conformance as reference

KINDS = {"matched": "sync", "inserted": "log", "skipped": "model"}
MORE = settings(max_examples=settings.default.max_examples * 2)


def moves_of(result, trace):
    return [(KINDS[kind], activity) for kind, activity in result.alignment(trace).moves]


@pytest.mark.parametrize("method", ["auto", "search"])
@MORE
@given(nets, logs)
def test_alignments_fitness_and_precision(method, net, log):
    space = space_of(net)
    result = check(EventLog.from_variants(log), net, method=method, max_states=5000, max_memory=4)
    assert result.over_budget == 0
    assert result.fitness == pytest.approx(reference.fitness(space, log), abs=1e-12)
    assert result.pooled_fitness == pytest.approx(reference.pooled_fitness(space, log), abs=1e-12)
    assert result.standard_ties or method == "search"
    if result.standard_ties:
        assert [moves_of(result, trace) for trace in log] == [reference.align(space, trace) for trace in log]
        assert result.precision == pytest.approx(reference.precision(space, log), abs=1e-12)
    for trace in log:
        assert result.alignment(trace).trace == trace
        assert reference.END in space.allowed_after(result.alignment(trace).run)


@pytest.mark.parametrize("method", ["auto", "search"])
@given(nets, logs)
def test_running_cases(method, net, log):
    space = space_of(net)
    result = check(EventLog.from_variants(log), net, running=True, method=method)
    for trace in log:
        expected = reference.align(space, trace, running=True)
        assert result.alignment(trace).cost == reference.cost(expected)
        assert space.allowed_after(result.alignment(trace).run) is not None
        assert method == "search" or moves_of(result, trace) == expected
    if method == "auto":
        assert result.precision == pytest.approx(reference.precision(space, {}, running=log), abs=1e-12)


@given(nets, logs)
def test_finished_and_running_cases_together_and_prefix_precision(net, log):
    space = space_of(net)
    assume(any("a" in trace for trace in log))
    result = check(EventLog.from_variants(log), net, running_until="a")
    finished, running = ({t: n for t, n in log.items() if ("a" in t) == wanted} for wanted in (True, False))
    assert result.precision == pytest.approx(reference.precision(space, finished, running), abs=1e-12)
    assert (result.prefix_precision, result.prefix_coverage) == pytest.approx(reference.prefix_precision(space, log))


def state_machine_of(space):
    """Another net with the same language: a place for each marking."""
    rows = [
        (label, str(before), str(after)) for before in sorted(space.markings) for label, after in space.forward[before]
    ]
    return PetriNet(rows, initial_marking=str(space.initial), final_marking=str(space.final))


@given(nets, logs)
def test_two_nets_of_one_language_get_one_precision(net, log):
    space = space_of(net)
    assume(space.forward[space.initial])
    first, second = (check(EventLog.from_variants(log), model) for model in (net, state_machine_of(space)))
    assert (first.fitness, first.precision) == (second.fitness, second.precision)


@settings(max_examples=settings.default.max_examples * 5)
@given(trees.map(net_of_tree) | damaged_nets() | wild_nets() | wild_nets(finishing=False))
def test_soundness_and_its_witness(net):
    verdict, core = soundness(net), net._net
    rows = dict(zip((step.id for step in net.transitions), core.transitions, strict=True))
    path = [reference.marking_of(core, core.initial_marking)]
    for step in verdict.sequence:
        path.append(reference.fire(core, path[-1], rows[step.id]))
    assert None not in path
    if verdict.flaw == "unbounded":
        gains = [after - before for before, after in zip(path[-1 - len(verdict.transitions)], path[-1], strict=True)]
        assert min(gains) >= 0 < gains[net.places.index(*verdict.places)]
        return
    try:
        space = reference.StateSpace(core, most_markings=3000)
    except reference.TooManyMarkingsError:
        assert not verdict
        return
    assert verdict.sound == reference.is_sound(space)
    if verdict.flaw in ("deadlock", "tokens left", "livelock"):
        assert path[-1] not in space.can_finish
        assert bool(space.forward[path[-1]]) == (verdict.flaw == "livelock")
    if verdict.flaw == "dead transitions":
        assert list(verdict.transitions) == [t for index, t in enumerate(net.transitions) if index not in space.fired]


@given(wild_nets(st.just("x"), finishing=False), logs)
def test_token_replay_without_silent_or_duplicate_transitions(net, log):
    rows = [(label, step.inputs, step.outputs) for label, step in zip("abcdEfg", net.transitions, strict=False)]
    net = PetriNet(rows, initial_marking=net.initial_marking, final_marking=net.final_marking)
    table = token_replay(EventLog.from_variants(log), net).variants
    for trace, *counts in table.select("variant", "missing", "remaining", "consumed", "produced").rows():
        assert tuple(counts) == reference.token_replay(net._net, trace)


@given(nets)
def test_exactly_the_cases_that_fit_replay_without_a_fault(net):
    space_of(net)
    short = itertools.chain.from_iterable(itertools.product("abc", repeat=length) for length in range(4))
    result = check(EventLog.from_variants(dict.fromkeys(short, 1)), net)
    assert result.token_replay.variants["fits"].to_list() == result.variants["fits"].to_list()


@given(nets, logs)
def test_firings_lead_every_case_from_the_initial_to_the_final_marking(net, log):
    space_of(net)
    result, cases = check(EventLog.from_variants(log), net), sum(log.values())
    firings = list(zip(net.transitions, result.firings["firings"], strict=True))
    for place in net.places:
        gain = sum(n * (step.outputs.get(place, 0) - step.inputs.get(place, 0)) for step, n in firings)
        assert gain == cases * (net.final_marking.get(place, 0) - net.initial_marking.get(place, 0))
    for activity, matched, _, skipped in result.activities.rows():
        assert sum(n for step, n in firings if step.label == activity) == matched + skipped


def cost_by_plain_search(net, trace):
    """Dijkstra's search, which ends even in an unbounded net if that has no silent transitions."""
    queue, seen = [(0, 0, reference.marking_of(net, net.initial_marking))], set()
    while (state := heapq.heappop(queue))[1:] != (len(trace), reference.marking_of(net, net.final_marking)):
        cost, read, marking = state
        assume(len(seen) < 1500)
        if (read, marking) not in seen:
            seen.add((read, marking))
            moves = [(cost + 1, read + 1, marking)] if read < len(trace) else []
            for transition in net.transitions:
                if (after := reference.fire(net, marking, transition)) is not None:
                    moves += [(cost + 1, read, after)] + [(cost, read + 1, after)] * (transition[1] in trace[read:][:1])
            for move in moves:
                heapq.heappush(queue, move)
    return state[0]


@given(wild_nets(st.sampled_from("abcd"), growing=True), st.lists(st.sampled_from("abcd"), min_size=4, max_size=9))
def test_costs_on_unbounded_nets(net, trace):
    expected = cost_by_plain_search(net._net, trace)
    result = check(EventLog.from_variants({tuple(trace): 1}), net, method="search")
    assert result.alignment(trace).cost == expected
