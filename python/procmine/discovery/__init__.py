"""Finding process models for a log."""

from .evolutionary import NSGA2, MoDProM
from .front import ParetoFront, read_front
from .inductive import InductiveMiner
from .paper import paper_scores

__all__ = ["NSGA2", "InductiveMiner", "MoDProM", "ParetoFront", "paper_scores", "read_front"]
