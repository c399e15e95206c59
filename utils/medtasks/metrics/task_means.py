"""The uncertainty of a group's score, which is a weighted mean of its tasks'."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from medtasks.metrics.estimates import Aggregation, divided
from medtasks.metrics.intervals import Bounds, Sampled, of_units
from medtasks.metrics.resampling import AMPLE_UNITS, Array, by_unit, effects, linked


class MeanOfTasks(NamedTuple):
    """Over sums in which each task has columns of its own."""

    aggregations: Sequence[Aggregation]
    starts: Sequence[int]  # the first column of each task but the first
    weights: Sequence[int]

    def score(self, sums: Array) -> Array:
        return np.asarray(np.average(self._scores(sums), axis=1, weights=self.weights))

    def sampled(self, units: Array, bounds: Bounds | None) -> Sampled:
        """A task of few units shows too little of its own spread, and one of a single unit none.

        So its weight varies with its units', which lets the spread between tasks count too.
        """
        sizes = self._sizes(units)
        totals, is_small = sizes.sum(axis=0), np.count_nonzero(sizes, axis=0) < AMPLE_UNITS
        totals, is_small = np.where(totals > 0, totals, 1), is_small & (totals > 0)

        def score(sums: Array) -> Array:
            weights = np.where(is_small, self._sizes(sums) / totals, 1) * self.weights
            return divided((self._scores(sums) * weights).sum(axis=1), weights.sum(axis=1))

        fitted = max(each.fitted for each in self.aggregations)
        return of_units(units, score, sizes / totals @ self.weights, fitted, bounds)

    def _scores(self, sums: Array) -> Array:
        return np.column_stack([each.score(own) for each, own in self._by_task(sums)])

    def _sizes(self, sums: Array) -> Array:
        return np.column_stack([each.size(own) for each, own in self._by_task(sums)])

    def _by_task(self, sums: Array) -> list[tuple[Aggregation, Array]]:
        return list(zip(self.aggregations, np.split(sums, self.starts, axis=1), strict=True))


class Member(NamedTuple):
    """A task in a group, with a value and the ties for each of its items."""

    weight: float  # its share of the group's score
    stderr: float
    aggregation: Aggregation
    values: Sequence[Any]
    ties: Sequence[Sequence[str]]


def independent_stderr(stderrs: Sequence[float], sizes: Sequence[int], *, weighted: bool) -> float:
    """As the harness has it for a group."""
    variances, counts = np.square(stderrs), np.array(sizes)
    if not weighted:
        return math.sqrt(variances.sum()) / len(sizes)
    return math.sqrt(np.average(variances * counts, weights=counts - 1) / counts.sum())


def with_shared_units(independent: float, members: Sequence[Member]) -> float:
    """A group's standard error, with the covariance that units in several of its tasks add."""
    own_units = [linked(member.ties) for member in members]
    units = linked(ties for member in members for ties in member.ties)
    if math.isnan(independent) or len(set(units)) == sum(len(set(own)) for own in own_units):
        return independent
    moves = list(map(_moves, members, own_units))
    apart = sum(map(_variance, moves, own_units))
    return math.sqrt(max(independent**2 - apart + _variance(np.vstack(moves), units), 0))


def _moves(member: Member, units: Sequence[str]) -> Array:
    """How far each item moves the group's score, scaled to the task's own standard error."""
    rows = member.aggregation.rows(member.values)
    moves = effects(rows, rows.sum(axis=0), member.aggregation.score)[:, None]
    spread = math.sqrt(_variance(moves, units))
    return moves * (member.weight * member.stderr / spread if spread else 0)


def _variance(moves: Array, units: Sequence[str]) -> float:
    return float(np.square(by_unit(moves, units)).sum())
