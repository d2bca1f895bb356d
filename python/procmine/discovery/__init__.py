"""Finding process models for a log."""

from typing import Any

from .classic import GeneticMiner, HeuristicsMiner, InductiveMiner
from .evolutionary import NSGA2, MoDProM
from .front import ParetoFront, read_front
from .paper import paper_scores

MINERS: dict[str, Any] = {
    "modprom": MoDProM,
    "nsga2": NSGA2,
    "inductive": InductiveMiner,
    "heuristics": HeuristicsMiner,
    "genetic": GeneticMiner,
}

__all__ = [
    "MINERS",
    "NSGA2",
    "GeneticMiner",
    "HeuristicsMiner",
    "InductiveMiner",
    "MoDProM",
    "ParetoFront",
    "paper_scores",
    "read_front",
]
