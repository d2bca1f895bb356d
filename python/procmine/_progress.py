"""How a long operation reports its progress."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[int, int], object]
"""Called now and then with the steps done and the steps in all."""
