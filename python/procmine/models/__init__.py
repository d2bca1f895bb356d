"""Process models as objects, files and pictures."""

from .causal_matrix import CausalMatrix
from .petri_net import PetriNet, Transition
from .process_model import PaperScores, ProcessModel
from .reading import read_model

__all__ = ["CausalMatrix", "PaperScores", "PetriNet", "ProcessModel", "Transition", "read_model"]
