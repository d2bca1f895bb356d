"""What a BPMN file with tasks, events and gateways means, by the standard's token game: a token lies on a flow."""

from xml.etree import ElementTree

from .conformance import Net, StateSpace

MODEL = "{http://www.omg.org/spec/BPMN/20100524/MODEL}"


def token_game(content):
    """A net with a place for each sequence flow, in which a run is complete when no token is left."""
    process = ElementTree.fromstring(content).find(f"{MODEL}process")
    flows = process.findall(f"{MODEL}sequenceFlow")
    unstarted, steps = len(flows), []
    for node in process:
        kind, name = node.tag.removeprefix(MODEL), node.get("id")
        incoming, outgoing = (
            [(index, 1) for index, flow in enumerate(flows) if flow.get(end) == name]
            for end in ("targetRef", "sourceRef")
        )
        if kind == "startEvent":
            steps.append((name, None, [(unstarted, 1)], outgoing))
        elif kind == "parallelGateway":
            steps.append((name, None, incoming, outgoing))
        elif kind == "exclusiveGateway":
            steps += [(name, None, [one], [other]) for one in incoming for other in outgoing]
        elif kind in ("task", "endEvent"):
            steps += [(name, node.get("name") if kind == "task" else None, [one], outgoing) for one in incoming]
    return Net([*(flow.get("id") for flow in flows), "unstarted"], steps, [(unstarted, 1)], [])


def distinguishing_trace(one, other, most_markings=5000):
    """A shortest trace that is a complete run of one net and not of the other; None if they have one language."""
    spaces = StateSpace(one, most_markings), StateSpace(other, most_markings)
    first = tuple(frozenset(space.silently(space.forward, {space.initial})) for space in spaces)
    traces, pending = {first: ()}, [first]
    for pair in pending:
        if (spaces[0].final in pair[0]) != (spaces[1].final in pair[1]):
            return traces[pair]
        for label in sorted({*spaces[0].labels, *spaces[1].labels}):
            after = tuple(frozenset(s.across(s.forward, now, label)) for s, now in zip(spaces, pair, strict=True))
            if after not in traces:
                traces[after] = (*traces[pair], label)
                pending.append(after)
    return None
