"""Finding process models for a log."""

from typing import Any

from procmine._defaults import MINER_CLASSES

from .classic import GeneticMiner, HeuristicsMiner, InductiveMiner
from .evolutionary import NSGA2, MoDProM
from .front import ParetoFront, read_front
from .paper import paper_scores

MINERS: dict[str, Any] = {name: globals()[kind] for name, kind in MINER_CLASSES.items()}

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
