"""How likely things are: Bayesian networks, Markov chains, and the outcome of running cases."""

from .chain import MarkovChain, read_chain
from .evaluation import Evaluation
from .formats.cases import read_cases
from .network import BayesianNetwork, Explanation, read_network
from .predictor import OutcomePredictor, read_predictor
from .validation import Validation

__all__ = [
    "BayesianNetwork",
    "Evaluation",
    "Explanation",
    "MarkovChain",
    "OutcomePredictor",
    "Validation",
    "read_cases",
    "read_chain",
    "read_network",
    "read_predictor",
]
