"""Other tools: their miners, and pm4py's objects. Nothing here imports them until it is asked to."""

from .conversion import from_pm4py, to_pm4py
from .miner import RivalMiner

__all__ = ["RivalMiner", "from_pm4py", "to_pm4py"]
