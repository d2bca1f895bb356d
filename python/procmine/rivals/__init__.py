"""Other tools: their miners, and pm4py's objects. Nothing here imports them until it is asked to."""

from .conversion import from_pm4py, to_pm4py
from .miner import RIVALS, RivalMiner

__all__ = ["RIVALS", "RivalMiner", "from_pm4py", "to_pm4py"]
