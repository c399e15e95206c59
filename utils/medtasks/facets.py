"""Scores by facet, such as by specialty, from the labels that `Hooks.facets` gives each item."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from medtasks.benchmark import Hooks
from medtasks.metrics import resampling
from medtasks.metrics.resampling import Array, Interval
from medtasks.summaries import Cell, Table, TaskResult, titled
from medtasks.task_spec import Metric

UNCLASSIFIED = "(unclassified)"


@dataclass(frozen=True)
class Slice:
    """Items of some tasks. A metric is over those that have it, each with its pair's outcome."""

    places: Sequence[int]
    _units: Callable[[], Sequence[str]]
    _column: Callable[[str], tuple[Metric, dict[int, int], Array]]  # rows, found by place

    def count(self, metric: str) -> int:
        return len(self._own(metric)[0])

    def sums(self, metric: str) -> Array:
        """Of a repeat, on average."""
        blocks = self._column(metric)[0].summed.blocks
        return np.asarray(self._sums(metric).reshape(blocks, -1).mean(0))

    def _sums(self, metric: str) -> Array:
        return np.array([math.fsum(column) for column in self._own(metric)[1].T.tolist()])

    def value(self, metric: str) -> float | None:
        if not self.count(metric):
            return None
        value = float(self._column(metric)[0].summed.score(self._sums(metric)[None])[0])
        return None if math.isnan(value) else value

    def stderr(self, metric: str) -> float | None:
        """None where the units all agree: 0 would claim a certainty that they do not give."""
        summed = self._column(metric)[0].summed
        if not self.count(metric) or len(units := self._by_unit(metric)) < 2:
            return None
        return summed.spread(units, summed.score) or None

    def interval(self, metric: str) -> Interval:
        own = self._column(metric)[0]
        return own.summed.sampled(self._by_unit(metric), own.bounds).interval

    def _own(self, metric: str) -> tuple[list[int], Array]:
        _, row_of, rows = self._column(metric)
        places = [place for place in self.places if place in row_of]
        return places, rows[[row_of[place] for place in places]]

    def _by_unit(self, metric: str) -> Array:
        (places, rows), units = self._own(metric), self._units()
        return resampling.by_unit(rows, [units[place] for place in places])


def by_facet(tasks: Sequence[TaskResult], facet: str = "") -> tuple[dict[str, Slice], Slice]:
    """The items of each label, in the alphabet's order, and all the items."""
    scored = [(task.spec, *each) for task in tasks for each in task.scored_items()]

    @cache
    def column(metric: str) -> tuple[Metric, dict[int, int], Array]:
        having = [place for place, (spec, *_) in enumerate(scored) if metric in spec.metrics]
        own = scored[having[0]][0].metrics[metric] if having else Metric("mean")
        rows = own.summed.rows([scored[place][2][metric] for place in having])
        return own, {place: row for row, place in enumerate(having)}, rows

    places = defaultdict(list)
    for place, (spec, item, _) in enumerate(scored):
        for label in set(spec.hooks.facets(item).get(facet) or [UNCLASSIFIED]):
            places[label].append(place)
    units = cache(lambda: tasks[0].spec.units(item for _, item, _ in scored))
    labels = sorted(places, key=lambda label: (label == UNCLASSIFIED, label))
    whole = Slice(range(len(scored)), units, column)
    return {label: Slice(places[label], units, column) for label in labels}, whole


def facet_rows(
    facet: str, slices: Mapping[str, Slice], cells: Callable[[Slice], Mapping[str, Cell]]
) -> list[dict[str, Cell]]:
    return [{facet: label, **cells(own)} for label, own in slices.items()]


def facet_tables(results: Sequence[TaskResult], setting: str) -> Iterator[Table]:
    """For a benchmark without a `summary.py`: every metric of each task, by each of its facets."""
    for task in results:
        spec = task.spec
        has_facets = type(spec.hooks).facets is not Hooks.facets  # or samples are not needed
        items = [item for item, _ in task.scored_items()] if has_facets else []
        for facet in dict.fromkeys(name for item in items for name in spec.hooks.facets(item)):
            slices, whole = by_facet([task], facet)
            rows: list[dict[str, Cell]] = [
                {facet: label, "items": len(own.places), **{m: own.value(m) for m in spec.metrics}}
                for label, own in (*slices.items(), ("all items", whole))
            ]
            percent = [name for name in spec.metrics if spec.scale(name) == 100]
            yield Table(titled(f"{spec.name} by {facet}, {setting}", [task]), rows, percent=percent)
