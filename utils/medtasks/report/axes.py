"""Placing values along a plot's axis."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

_STEPS = 4


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    @classmethod
    def spanning(cls, values: Iterable[float | None]) -> "Axis":
        """From zero, to round ends."""
        known = [0.0, *(value for value in values if value is not None)]
        low, high = -_rounded_up(-min(known)), _rounded_up(max(known))
        if low < 0:
            return cls(-max(-low, high), max(-low, high))
        return cls(0.0, high or 1.0)

    @property
    def ticks(self) -> list[float]:
        return [self.low + (self.high - self.low) * step / _STEPS for step in range(_STEPS + 1)]

    def percent(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2)


def _rounded_up(value: float) -> float:
    if value <= 0:
        return 0.0
    power = 10.0 ** math.floor(math.log10(value))
    return next(step * power for step in (1, 2, 4, 6, 8, 10) if step * power >= value * (1 - 1e-9))
