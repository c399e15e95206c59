"""What one test finds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from medtasks.metrics.estimates import AGGREGATIONS
from medtasks.metrics.intervals import Bounds
from medtasks.metrics.resampling import Interval

Unit = TypeVar("Unit")


@dataclass(frozen=True)
class Effort:
    items: int = 500
    shuffles: int = 10
    seed: int = 1234
    reply_tokens: int = 256


@dataclass(frozen=True)
class Outcome:
    units: int = 0
    effect: Interval = field(default_factory=lambda: Interval(None))
    p_value: float | None = None
    details: dict[str, float] = field(default_factory=dict)
    undefined: str | None = None  # why the test could not be made


def mean_with_interval(values: Sequence[float], bounds: Bounds) -> Interval:
    mean = AGGREGATIONS["mean"]
    return mean.sampled(mean.rows(values), bounds).interval


def evenly_spaced(units: Sequence[Unit], most: int) -> list[Unit]:
    """Files are sorted, so their start is no sample."""
    places = np.linspace(0, len(units), min(most, len(units)), endpoint=False)
    return [units[int(place)] for place in places]
