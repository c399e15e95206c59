"""One metric over scored items: its interval, and its paired difference from other items'."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from medtasks.answers import Answer
from medtasks.metrics import resampling
from medtasks.metrics.estimates import Aggregation, over_repeats
from medtasks.metrics.intervals import Sampled, from_stderr
from medtasks.metrics.resampling import Array, Interval
from medtasks.metrics.task_means import MeanOfTasks
from medtasks.runs.results import Result, Weighting
from medtasks.runs.task_run import TaskRun, finite, reported_scores


class Difference(NamedTuple):
    first: float | None
    second: float | None
    difference: Interval  # the second less the first
    p_value: float | None
    items: int
    units: int


@dataclass(frozen=True)
class Measure:
    """A task's score or a group's, as sums by unit in which each task has columns of its own."""

    tasks: Sequence[TaskRun]
    answers: Sequence[Sequence[Answer]]  # by task
    metric: str
    weighting: Weighting
    other_repeats: int = 1  # of the runs that it is paired with

    @classmethod
    def of(cls, result: Result, metric: str, weighting: Weighting | None = None) -> "Measure":
        """The same one each time, so that its sums and its interval are worked out once."""
        tasks, weighting = result.having(metric), weighting or result.weightings[metric]
        key = (*tasks, metric, weighting)
        if key not in tasks[0].derived:
            tasks[0].derived[key] = cls(tasks, [task.answers for task in tasks], metric, weighting)
        measure: Measure = tasks[0].derived[key]
        return measure

    @cached_property
    def ids(self) -> tuple[frozenset[str], ...]:
        return tuple(frozenset(answer.item["id"] for answer in own) for own in self.answers)

    @property
    def items(self) -> int:
        return sum(map(len, self.answers))

    def shared_with(self, other: "Measure") -> "Measure":
        answers = [
            [answer for answer in own if answer.item["id"] in ids]
            for own, ids in zip(self.answers, other.ids, strict=True)
        ]
        return self if self.ids == other.ids else replace(self, answers=answers)

    @cached_property
    def sums(self) -> Array:
        """A row for each independent unit."""
        return self.sums_by_units_of(self)

    def sums_by_units_of(self, other: "Measure") -> Array:
        """For one with the same ids, so that their rows are paired whatever else differs."""
        units = [other._units[n, a.item["id"]] for n, own in enumerate(self.answers) for a in own]
        if self.weighting == "pooled":
            return resampling.by_unit(np.vstack(self._rows), units)
        rows, top = np.zeros((self.items, self._edges[-1])), 0
        for own, left, right in zip(self._rows, self._edges, self._edges[1:], strict=False):
            rows[top : top + len(own), left:right] = own
            top += len(own)
        return resampling.by_unit(rows, units)

    def score(self, sums: Array) -> Array:
        return self._summed.score(sums)

    def value(self) -> float | None:
        return finite(self.score(self.sums.sum(axis=0, keepdims=True))[0])

    @cached_property
    def sampled(self) -> Sampled:
        return self.sampled_as(self.sums)

    def sampled_as(self, sums: Array) -> Sampled:
        return self._summed.sampled(sums, self.tasks[0].spec.metrics[self.metric].bounds)

    def baselines(self) -> dict[str, float]:
        """What `chance` and the `majority` answer score, where that is known for every task."""
        by_task = [task.baselines for task in self.tasks]
        means = {
            name: self.mean_of_tasks([each[name].get(self.metric, math.nan) for each in by_task])
            for name in by_task[0]
        }
        return {name: mean for name, mean in means.items() if not math.isnan(mean)}

    def mean_of_tasks(self, values: Sequence[float]) -> float:
        return float(np.average(values, weights=self._weights))

    @property
    def _weights(self) -> list[int]:
        return [1 if self.weighting == "equal" else len(own) for own in self.answers]

    @cached_property
    def _summed(self) -> Aggregation | MeanOfTasks:
        own = [self._aggregation(task) for task in self.tasks]
        if self.weighting == "pooled" or len(own) == 1:
            return own[0]
        return MeanOfTasks(own, self._edges[1:-1], self._weights)

    @cached_property
    def _rows(self) -> list[Array]:
        return [
            self._aggregation(task).rows([self._value(task, answer) for answer in own])
            for task, own in zip(self.tasks, self.answers, strict=True)
        ]

    @cached_property
    def _edges(self) -> list[int]:
        return [0, *np.cumsum([own.shape[1] for own in self._rows]).tolist()]

    @cached_property
    def _units(self) -> Mapping[tuple[int, str], str]:
        """By the task's number and the item's id. Two benchmarks share no unit."""
        is_whole = self.items == sum(len(task.answers) for task in self.tasks)
        known, key = self.tasks[0].derived if is_whole else {}, ("units", *self.tasks)
        if key not in known:
            ties = {
                (number, answer.item["id"]): task.ties[answer.item["id"]]
                for number, (task, own) in enumerate(zip(self.tasks, self.answers, strict=True))
                for answer in own
            }
            known[key] = dict(zip(ties, resampling.linked(ties.values()), strict=True))
        units: Mapping[tuple[int, str], str] = known[key]
        return units

    def _aggregation(self, task: TaskRun) -> Aggregation:
        metric = task.spec.metrics[self.metric]
        return over_repeats(metric.aggregation, self.blocks) if self.blocks > 1 else metric.summed

    @cached_property
    def blocks(self) -> int:
        """Every task's repeats fill so many blocks of columns evenly."""
        return math.lcm(self.other_repeats, *(task.spec.repeats for task in self.tasks))

    def _value(self, task: TaskRun, answer: Answer) -> object:
        value = answer.scores[self.metric]
        return [value] if self.blocks > 1 and task.spec.repeats == 1 else value


def aligned(measures: Iterable[Measure]) -> list[Measure]:
    """With the same columns, whatever their numbers of repeats."""
    measures = list(measures)
    blocks = math.lcm(*(each.blocks for each in measures))
    return [
        each if each.blocks == blocks else replace(each, other_repeats=blocks) for each in measures
    ]


def has_samples(result: Result) -> bool:
    return all(part.has_samples and part.items for part in result.parts)


def score_interval(result: Result, metric: str) -> Interval:
    """Without logged samples, from the reported standard error."""
    if has_samples(result):
        return Measure.of(result, metric).sampled.interval
    value, stderr, _ = reported_scores(result.run, result.name).get(metric, (None, None, ""))
    if value is None or stderr is None:
        return Interval(value)
    tasks = result.having(metric)
    items = sum(task.items for task in tasks)
    return from_stderr(value, stderr, items, tasks[0].spec.metrics[metric].bounds)


def repeat_scores(result: Result, metric: str) -> list[float]:
    """The score of each repeat by itself. A task that was asked once counts alike in all."""
    tasks = result.having(metric)
    own = [task.repeat_scores(metric) or [task.values[metric]] for task in tasks]
    if (times := max(map(len, own))) == 1 or any(None in each for each in own):
        return []
    weights = [1 if result.weightings[metric] == "equal" else task.items for task in tasks]
    table = np.array([np.resize(np.array(each, dtype=float), times) for each in own])
    return list(map(float, np.average(table, axis=0, weights=weights)))


def baselines(result: Result, metric: str) -> dict[str, float]:
    return Measure.of(result, metric).baselines() if has_samples(result) else {}


def share_items(first: Measure, second: Measure) -> bool:
    return all(ours & theirs for ours, theirs in zip(first.ids, second.ids, strict=True))


def paired_difference(first: Measure, second: Measure) -> Difference:
    """Of one task in two runs, or of two variants in one, over the items that they share."""
    first, second = aligned([first.shared_with(second), second.shared_with(first)])
    sides = first.sums, second.sums_by_units_of(first)
    difference = second.sampled_as(sides[1]).less(first.sampled).interval
    p_value = None if difference.value is None else resampling.swap_p_value(*sides, first.score)
    values = first.value(), second.value()
    return Difference(*values, difference, p_value, first.items, len(first.sums))
