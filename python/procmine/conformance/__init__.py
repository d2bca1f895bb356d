"""Holding a log against a model: alignments, token replay, soundness and simulation."""

from .alignment import Alignment, Move
from .names import similar_names
from .result import ConformanceResult, check
from .simulation import simulate
from .tokens import TokenReplay, token_replay
from .verdict import Soundness, soundness

__all__ = [
    "Alignment",
    "ConformanceResult",
    "Move",
    "Soundness",
    "TokenReplay",
    "check",
    "similar_names",
    "simulate",
    "soundness",
    "token_replay",
]
