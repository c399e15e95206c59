"""The plots that a benchmark can give the report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from medtasks.metrics.resampling import Interval


@dataclass(frozen=True)
class DotPlot:
    """A line for each category, and on it a dot for each run. Many runs make a grid of shades."""

    title: str
    rows: Mapping[str, Mapping[str, Interval]]  # by category, then by run
    note: str = ""
    scale: int = 1  # 100 for shares that the paper gives in percent


class Point(NamedTuple):
    x: float
    y: float
    run: str | None = None  # None for a figure from elsewhere
    name: str = ""
    named_in_plot: bool = False  # else only under the pointer


@dataclass(frozen=True)
class Scatter:
    title: str
    x_label: str
    y_label: str
    points: Sequence[Point]
    diagonal: bool = False  # the line on which x equals y, with one scale for both
    note: str = ""
    scale: int = 1  # of both axes, as for a `DotPlot`


Plot = DotPlot | Scatter
