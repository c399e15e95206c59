"""One metric over scored items: its interval, and its paired difference from other items'."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from medtasks.metrics import resampling
from medtasks.metrics.estimates import AGGREGATIONS
from medtasks.metrics.resampling import Array, Interval
from medtasks.reviews import Answer, Review


class Scored(NamedTuple):
    """One task's scored items, under the review that says which of them belong together."""

    review: Review
    answers: Sequence[Answer]


class Difference(NamedTuple):
    first: float | None
    second: float | None
    difference: Interval  # the second less the first
    p_value: float | None
    items: int
    units: int


@dataclass(frozen=True)
class _Measure:
    """A mean of tasks' scores, as sums by unit in which each task has columns of its own."""

    tasks: Sequence[Scored]
    metric: str
    weighted: bool

    def __post_init__(self) -> None:
        assert all(task.answers for task in self.tasks)

    def rows(self) -> list[Array]:
        return [
            AGGREGATIONS[self._aggregation(task)].rows(
                [each.scores[self.metric] for each in task.answers]
            )
            for task in self.tasks
        ]

    def score(self, widths: Sequence[int], sums: Array) -> Array:
        columns = np.split(sums, np.cumsum(widths)[:-1], axis=1)
        scores = [
            AGGREGATIONS[self._aggregation(task)].score(own)
            for task, own in zip(self.tasks, columns, strict=True)
        ]
        return np.asarray(np.average(scores, axis=0, weights=_weights(self.tasks, self.weighted)))

    def _aggregation(self, task: Scored) -> str:
        return task.review.spec.metrics[self.metric].aggregation


def _weights(tasks: Sequence[Scored], weighted: bool) -> list[int]:
    return [len(task.answers) if weighted else 1 for task in tasks]


def units_of(tasks: Sequence[Scored]) -> list[str]:
    """The independent unit of each item, task after task."""
    return resampling.linked(
        task.review.ties(answer.item) for task in tasks for answer in task.answers
    )


def score_interval(tasks: Sequence[Scored], metric: str, *, weighted: bool = True) -> Interval:
    """Of one task's score, or of the mean of several."""
    measure = _Measure(tasks, metric, weighted)
    rows = measure.rows()
    widths = [each.shape[1] for each in rows]
    units = resampling.by_unit(block_diag(*rows), units_of(tasks))
    return resampling.interval(units, lambda sums: measure.score(widths, sums))


def baselines(tasks: Sequence[Scored], metric: str, *, weighted: bool) -> dict[str, float]:
    """What `chance` and the `majority` answer score, where that is known for every task."""
    asked = [(task.review, [answer.item for answer in task.answers]) for task in tasks]
    by_task = {
        "chance": [review.chance(items) for review, items in asked],
        "majority": [review.majority(items) for review, items in asked],
    }
    weights = _weights(tasks, weighted)
    means = {
        name: float(np.average([each.get(metric, math.nan) for each in scores], weights=weights))
        for name, scores in by_task.items()
    }
    return {name: mean for name, mean in means.items() if not math.isnan(mean)}


def in_common(first: Scored, second: Scored) -> tuple[Scored, Scored]:
    """Both over the ids that they share, in one order."""
    theirs = {answer.item["id"]: answer for answer in second.answers}
    ours = [answer for answer in first.answers if answer.item["id"] in theirs]
    return (
        Scored(first.review, ours),
        Scored(second.review, [theirs[answer.item["id"]] for answer in ours]),
    )


def paired_difference(
    pairs: Sequence[tuple[Scored, Scored]], metric: str, *, weighted: bool = True
) -> Difference:
    """Between two tasks that ask the same items, or between the means of several such pairs.

    The two may be one task in two runs, or twins in one run. They must share at least one id.
    """
    firsts, seconds = zip(*(in_common(*pair) for pair in pairs), strict=True)
    measure, units = _Measure(firsts, metric, weighted), units_of(firsts)
    rows = measure.rows()
    widths = [each.shape[1] for each in rows]
    first = resampling.by_unit(block_diag(*rows), units)
    second = resampling.by_unit(block_diag(*_Measure(seconds, metric, weighted).rows()), units)

    def score(sums: Array) -> Array:
        return measure.score(widths, sums)

    values = score(np.stack([first.sum(axis=0), second.sum(axis=0)])).tolist()
    first_value, second_value = (None if np.isnan(value) else value for value in values)
    difference = resampling.difference_interval(first, second, score)
    p_value = None if difference.value is None else resampling.swap_p_value(first, second, score)
    return Difference(first_value, second_value, difference, p_value, len(units), len(first))
