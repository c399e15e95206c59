"""The plots that `plots(runs)` in a benchmark's `summary.py` can give the report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from medtasks.metrics.resampling import Interval
from medtasks.summaries import TaskResult, as_published
from medtasks.task_spec import optional_hook


@dataclass(frozen=True)
class DotPlot:
    """A line for each category, and on it a dot for each run. Many runs make a grid of shades."""

    title: str
    rows: Mapping[str, Mapping[str, Interval]]  # by category, then by run
    note: str = ""
    scale: int = 1  # 100 for shares, which are shown in percent
    items: Mapping[str, int] = field(default_factory=dict)  # by category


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


def plots_of(folder: Path, runs: Mapping[str, Sequence[TaskResult]]) -> list[Plot]:
    """Of the tasks as their papers ask them."""
    plain = {run: own for run, each in runs.items() if (own := as_published(each))}
    return list(optional_hook(folder, "summary", "plots", lambda _runs: ())(plain)) if plain else []
