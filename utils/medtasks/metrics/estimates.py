"""Every aggregation, as a row of numbers for each item and a score of the rows' sum.

The value, its standard error, its interval and the paired test all come from those rows, so
resampling adds numbers and never looks at a reply again.
"""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from medtasks.metrics import pairs, translation_sums
from medtasks.metrics.intervals import Bounds, Sampled, of_units
from medtasks.metrics.resampling import Array, Scorer, bootstrap_stderr, by_unit

_NO_VARIANCE = 1e-12  # of the mean square: what rounding leaves of a constant's variance
# The mean of these over repeats is their score of the items' means.
_ADDITIVE = ("mean", "paired_mean", "both_of_pair", "count")


class Aggregation(NamedTuple):
    row_values: Callable[[Sequence[Any]], Sequence[Sequence[float]]]
    score: Scorer
    spread: Callable[[Array, Scorer], float | None] = bootstrap_stderr  # from each unit's row
    is_over_pairs: bool = False  # then an item's value is its pair's id and a number
    size: Scorer = lambda sums: sums[:, 1]  # how much each row counts, such as its denominator
    fitted: int = 0  # how many units the score uses up, as a correlation's means and spreads do
    blocks: int = 1  # of like columns, for the repeats

    def rows(self, values: Sequence[Any]) -> Array:
        return np.asarray(self.row_values(values), dtype=np.float64)

    def value(self, values: Sequence[Any]) -> float:
        """NaN where it is undefined. The sums are exact, so the items' order does not matter."""
        if not len(values):
            return math.nan
        sums = [math.fsum(column) for column in self.rows(values).T.tolist()]
        return float(self.score(np.array([sums]))[0])

    def stderr(self, values: Sequence[Any], units: Sequence[Hashable] = ()) -> float | None:
        """Over the independent unit of each item. None for a single one, which shows no spread."""
        if not units:
            units = [pair for pair, _ in values] if self.is_over_pairs else range(len(values))
        if len(set(units)) < 2:
            return None
        return self.spread(by_unit(self.rows(values), units), self.score)

    def sampled(self, units: Array, bounds: Bounds | None) -> Sampled:
        return of_units(units, self.score, self.size(units), self.fitted, bounds)


def over_repeats(name: str, blocks: int) -> Aggregation:
    """The mean of an aggregation over repeats. An item's value is a list, with one for each.

    Every repeat of a corpus metric has a block of columns, and takes several if there are more.
    """
    base = AGGREGATIONS[name]

    def by_block(values: Sequence[Any]) -> list[Array]:
        return [base.rows([each[block % len(each)] for each in values]) for block in range(blocks)]

    def mean_of_blocks(of_one: Scorer) -> Scorer:
        return lambda sums: np.mean([of_one(own) for own in np.split(sums, blocks, axis=1)], axis=0)

    if name in _ADDITIVE:
        return base._replace(
            row_values=lambda values: np.mean(by_block(values), axis=0).tolist(),
            is_over_pairs=False,
        )
    return Aggregation(
        lambda values: np.hstack(by_block(values)).tolist(),
        mean_of_blocks(base.score),
        size=mean_of_blocks(base.size),
        fitted=base.fitted,
        blocks=blocks,
    )


def by_repeat(name: str, values: Sequence[Any]) -> list[float]:
    """The score of each repeat by itself."""
    return [AGGREGATIONS[name].value(each) for each in zip(*values, strict=True)]


def divided(top: Array, bottom: Array) -> Array:
    ratios = np.full(top.shape, math.nan)
    np.divide(top, bottom, out=ratios, where=bottom != 0)
    return ratios


def _ratio(sums: Array) -> Array:
    return divided(sums[:, 0], sums[:, 1])


def _ratio_stderr(units: Array, _score: Scorer) -> float | None:
    """The usual standard error of a mean, with the units as its clusters."""
    counted = [(top, size) for top, size in units[:, :2].tolist() if size]
    if len(counted) < 2:
        return None if len(units) < 2 else math.nan
    total: float = sum(size for _, size in counted)
    mean = math.fsum(top for top, _ in counted) / total
    squares = math.fsum((top - mean * size) ** 2 for top, size in counted)
    return math.sqrt(squares * len(counted) / (len(counted) - 1)) / total


def _mean_of_ratios(sums: Array) -> Array:
    """Of numerators and denominators in turn, leaving out those with nothing to divide by."""
    ratios = divided(sums[:, ::2], sums[:, 1::2])
    return divided(np.nansum(ratios, axis=1), np.sum(~np.isnan(ratios), axis=1))


def _ratio_of_pairs(sums: Array) -> Array:
    """NaN without a whole pair, and 0 where none has a denominator."""
    return np.where(sums[:, 2] > 0, np.nan_to_num(_ratio(sums)), math.nan)


def _moments(values: Sequence[Sequence[float]]) -> list[tuple[float, ...]]:
    return [(1, x, y, x * x, y * y, x * y) for x, y in values]


def _pearson(sums: Array) -> Array:
    """NaN where either side is constant."""
    count, x, y, xx, yy, xy = sums.T
    squares = count * np.array([xx, yy])
    spreads = squares - np.square([x, y])
    spreads[spreads <= _NO_VARIANCE * squares] = 0
    return np.clip(divided(count * xy - x * y, np.sqrt(spreads.prod(axis=0))), -1, 1)


def _of_whole_pairs(fraction: Callable[..., tuple[bool, bool]]) -> Aggregation:
    return Aggregation(partial(pairs.halves, fraction), _ratio_of_pairs, _ratio_stderr, True)


# By the names that a task's `metric_list` uses.
AGGREGATIONS = {
    "mean": Aggregation(lambda values: [(value, 1) for value in values], _ratio, _ratio_stderr),
    "pooled": Aggregation(list, _ratio),
    "mean_where_present": Aggregation(list, _ratio, _ratio_stderr),
    "mean_of_pooled": Aggregation(
        list, _mean_of_ratios, size=lambda sums: sums[:, 1::2].sum(axis=1)
    ),
    "count": Aggregation(
        lambda values: [(value,) for value in values],
        lambda sums: sums[:, 0],
        lambda _units, _score: 0.0,  # known exactly
        size=lambda sums: np.ones(len(sums)),
    ),
    "bleu": Aggregation(list, translation_sums.bleu, size=lambda sums: sums[:, -1]),
    "chrf": Aggregation(list, translation_sums.chrf),
    "pearson": Aggregation(_moments, _pearson, size=lambda sums: sums[:, 0], fitted=4),
    "paired_mean": Aggregation(
        lambda members: [(value, 1) for _, value in members], _ratio, _ratio_stderr, True
    ),
    "both_of_pair": _of_whole_pairs(pairs.both_true),
    "same_in_pair": _of_whole_pairs(pairs.same_answer),
}
