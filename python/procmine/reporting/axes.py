"""Axes for the page's charts, which place everything in percent so that they fit any screen with legible text."""

import math
from dataclasses import dataclass
from typing import Self

_MOST_STEPS = 5


@dataclass(frozen=True)
class Axis:
    """A range of whole steps."""

    first: int
    last: int
    step: float

    @classmethod
    def covering(cls, low: float, high: float, least_step: float) -> Self:
        rough = max((high - low) / _MOST_STEPS, least_step)
        power = 10 ** math.floor(math.log10(rough))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough * (1 - 1e-9))
        last = math.ceil(high / step - 1e-9)
        return cls(min(math.floor(low / step + 1e-9), last - 1), last, step)

    @property
    def ticks(self) -> list[float]:
        return [index * self.step for index in range(self.first, self.last + 1)]

    def at(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 100."""
        return round(100 * (value / self.step - self.first) / (self.last - self.first), 2)
