"""Getting our objects into other tools, and calling those. Each tool is imported only when it is used."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from procmine import BayesianNetwork, EventLog

# r4pm's options for the costs that procmine uses.
UNIT_COSTS = {
    "cost_fn": {"log_move_cost": 1, "model_move_cost": 1, "silent_move_cost": 0, "sync_move_cost": 0},
    "max_states": None,
}


def stochastic_language(log: "EventLog") -> str:
    """The counted variants in Ebi's own format, which is the input that it reads fastest."""
    lines = ["finite stochastic language", log.variants().height]
    for trace, cases in log.variants().rows():
        lines += [f"{cases}/{len(log)}", len(trace), *trace]
    return "\n".join(map(str, lines)) + "\n"


def picture(net: tuple[Any, Any, Any], kind: str) -> bytes:
    """pm4py's picture of a net, drawn by Graphviz within this process, which spares it the start of `dot`."""
    import pygraphviz
    from pm4py.visualization.petri_net import visualizer

    return pygraphviz.AGraph(visualizer.apply(*net).source).draw(format=kind, prog="dot")


def in_pyagrum(network: "BayesianNetwork") -> Any:
    """Built from the tables, because pyAgrum reads files in single precision."""
    import pyagrum as gum

    peer = gum.BayesNet()
    for node in network.nodes:
        peer.add(gum.LabelizedVariable(node, "", list(network.states(node))))
    for node in network.nodes:
        for parent in reversed(network.parents(node)):
            peer.addArc(parent, node)
        peer.cpt(node).fillWith(network.table(node)["probability"].to_list())
    return peer


def posteriors(engine: Any, evidence: dict[str, Any], nodes: Iterable[str]) -> list[Any]:
    engine.setEvidence(evidence)
    engine.setTargets(set(nodes))
    return [engine.posterior(node) for node in nodes]
