"""Placing values along a plot's axis."""

import math
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    steps: int = 4

    @classmethod
    def spanning(cls, values: Iterable[float | None]) -> "Axis":
        """From zero, to round ends."""
        known = [0.0, *(value for value in values if value is not None)]
        low, high = -_rounded_up(-min(known)), _rounded_up(max(known))
        if low < 0:
            return cls(-max(-low, high), max(-low, high))
        return cls(0.0, high or 1.0)

    @classmethod
    def around(cls, values: Iterable[float | None]) -> "Axis":
        """Close to the values, for a curve, in which the change matters more than the size."""
        known = [value for value in values if value is not None]
        if not (step := _rounded_up((max(known) - min(known)) / 5, (1, 2, 5, 10))):
            return cls.spanning(known)
        first, last = math.floor(min(known) / step), math.ceil(max(known) / step)
        return cls(first * step, last * step, last - first)

    @property
    def ticks(self) -> list[float]:
        return [self.low + (self.high - self.low) * n / self.steps for n in range(self.steps + 1)]

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)


def _rounded_up(value: float, to: Iterable[int] = (1, 2, 4, 6, 8, 10)) -> float:
    if value <= 0:
        return 0.0
    power = 10.0 ** math.floor(math.log10(value))
    return next(step * power for step in to if step * power >= value * (1 - 1e-9))
