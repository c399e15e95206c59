"""95% intervals that hold near a score's bounds, for few units, and for units of uneven size.

Units get random weights, as in the Bayesian bootstrap. The lower limit is taken with one more unit
at the lowest possible score, and the upper with one at the highest: Gaffke's bound. For
right-or-wrong units that is the Clopper-Pearson interval.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from medtasks.metrics import resampling
from medtasks.metrics.resampling import LEVEL, ROUNDS, SEED, Array, Interval, Scorer

Bounds = tuple[float, float]  # the lowest and the highest score that there can be
SHARE: Bounds = (0.0, 1.0)

_ROUNDS_FOR_A_DIFFERENCE = 5000
_TAIL = LEVEL / 2
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Sampled:
    """A score of independent units."""

    sums: Array  # a row for each unit
    score: Scorer
    count: float  # how many units of one size they are worth
    bounds: Bounds | None
    kept: float = 1.0  # the share of them that a fitted score leaves, as for a correlation
    is_difference: bool = False

    def less(self, other: "Sampled") -> "Sampled":
        """The paired difference from another score of the same units."""
        width, span = self.sums.shape[1], None
        if self._bounds and other._bounds:
            span = self._bounds[0] - other._bounds[1], self._bounds[1] - other._bounds[0]
        return Sampled(
            np.hstack([self.sums, other.sums]),
            lambda sums: self.score(sums[:, :width]) - other.score(sums[:, width:]),
            min(self.count, other.count),
            span,
            min(self.kept, other.kept),
            is_difference=True,
        )

    @cached_property
    def interval(self) -> Interval:
        if math.isnan(value := self._value):
            return Interval(None)
        if len(self.sums) < 2 or not self.count:
            return Interval(value)
        if not self._bounds:
            return _t_interval(value, self._stderr, self.count)
        if self._is_right_or_wrong:
            return _clopper_pearson(value, self.count, self._bounds)
        return _between(value, *_with_extremes(self._draws, self.count, self._extremes))

    def p_value(self, baseline: float) -> float | None:
        """Two-sided, by the interval's method. For right-or-wrong units it is the binomial test."""
        from scipy.special import betainc, stdtr  # slow to import

        if self.interval.low is None:
            return None
        if not self._bounds:
            return 2 * float(stdtr(self.count - 1, -abs(self._value - baseline) / self._stderr))
        # Shares of the way from the bound on the baseline's side to the other.
        near, far = self._bounds if self._value > baseline else self._bounds[::-1]
        value, limit = ((each - near) / (far - near) for each in (self._value, baseline))
        if not 0 <= limit < value:
            return float(limit >= 0)
        if self._is_right_or_wrong:
            chance = betainc(value * self.count, (1 - value) * self.count + 1, limit)
        else:
            draws, _ = _with_extremes((self._draws - near) / (far - near), self.count, SHARE)
            # The draws are too few for the small p-values that a correction needs.
            mean = draws.mean()
            size = mean * (1 - mean) / draws.var() - 1
            chance = max(np.mean(draws <= limit), betainc(mean * size, (1 - mean) * size, limit))
        return min(2 * float(chance), 1.0)

    @cached_property
    def _value(self) -> float:
        return float(self.score(self.sums.sum(axis=0, keepdims=True))[0])

    @cached_property
    def _kinds(self) -> tuple[Array, Array]:
        """The distinct units, in one order whatever theirs, and how many there are of each."""
        kinds, times = np.unique(self.sums, axis=0, return_counts=True)
        return kinds, times.astype(np.float64)

    @cached_property
    def _scores_by_kind(self) -> Array:
        return self.score(self._kinds[0])

    @cached_property
    def _bounds(self) -> Bounds | None:
        """None too for a metric that is a share only as its YAML leaves out `scale`."""
        scores = np.append(self._scores_by_kind, self._value)
        return self.bounds if _is_within(scores, self.bounds) else None

    @property
    def _extremes(self) -> Bounds:
        """Among many units, a difference's added ones go only twice as far as any real one.

        Or an interval of ROUGE-L would hold 0 where the paired test leaves no doubt.
        """
        assert self._bounds
        if not self.is_difference:
            return self._bounds
        moves = resampling.effects(self._kinds[0], self.sums.sum(axis=0), self.score)
        farthest, span = float(np.abs(moves).max()) * self.count + abs(self._value), self._bounds[1]
        reach = max(2 * farthest, span * (resampling.AMPLE_UNITS / self.count) ** 2)
        return (-reach, reach) if farthest > _ROUNDING and reach < span else self._bounds

    @cached_property
    def _is_right_or_wrong(self) -> bool:
        scores, times = self._scores_by_kind, self._kinds[1]
        defined = ~np.isnan(scores)
        is_even = math.isclose(times[defined].sum(), self.count)
        return is_even and bool(np.isin(scores[defined], self._bounds or ()).all())

    @cached_property
    def _draws(self) -> Array:
        (kinds, times), generator = self._kinds, np.random.default_rng(SEED)
        scores, rounds = (
            [],
            _ROUNDS_FOR_A_DIFFERENCE if self.is_difference else resampling.ROUNDS_FOR_A_SCORE,
        )
        for size in resampling.chunks(rounds, len(kinds)):
            weights = generator.standard_gamma(times * self.kept, (size, len(kinds)))
            scores.append(self.score(weights @ kinds / weights.sum(axis=1)[:, None] * times.sum()))
        joined: Array = np.concatenate(scores)
        return np.extract(~np.isnan(joined), joined)

    @cached_property
    def _stderr(self) -> float:
        """Random weights spread a mean of n units by (n - 1) / (n + 1) of its variance."""
        if self.count <= 1:
            return 0.0
        return float(self._draws.std()) * math.sqrt((self.count + 1) / (self.count - 1))


def of_units(
    sums: Array, score: Scorer, sizes: Array, fitted: int, bounds: Bounds | None
) -> Sampled:
    """With Kish's count, which is the less the more the units' sizes differ."""
    count = float(sizes.sum() ** 2 / np.square(sizes).sum()) if sizes.any() else 0.0
    left = max(count - fitted, 0)
    return Sampled(sums, score, left, bounds, left / count if left else 1.0)


def from_stderr(value: float, stderr: float, items: int, bounds: Bounds | None) -> Interval:
    """Where the units are not known. A standard error of 0 tells nothing of their number."""
    if not bounds or not _is_within(np.array([value]), bounds):
        return _t_interval(value, stderr, items)
    low, high = bounds
    if stderr <= _ROUNDING or not low < value < high:
        return Interval(value)
    # So many right-or-wrong units would have this standard error.
    count = (value - low) * (high - value) / stderr**2 + 1
    if count <= items * (1 + _ROUNDING):
        return _clopper_pearson(value, count, bounds)
    share = (value - low) / (high - low)
    shares = np.random.default_rng(SEED).beta(share * count, (1 - share) * count, ROUNDS)
    return _between(value, *_with_extremes(low + (high - low) * shares, items, bounds))


def _is_within(scores: Array, bounds: Bounds | None) -> bool:
    if not bounds:
        return False
    return not np.any((scores < bounds[0] - _ROUNDING) | (scores > bounds[1] + _ROUNDING))


def _with_extremes(draws: Array, count: float, bounds: Bounds) -> tuple[Array, Array]:
    """The draws with one more unit: at the lower bound, and at the upper."""
    weights = np.random.default_rng(SEED + 1).permutation(_shares_of_one(count, len(draws)))
    return draws + weights * (bounds[0] - draws), draws + weights * (bounds[1] - draws)


def _shares_of_one(count: float, size: int) -> Array:
    """Evenly spaced quantiles of Beta(1, count), the weight of one unit beside so many others."""
    return np.asarray(1 - ((np.arange(size) + 0.5) / size) ** (1 / count))


def _between(value: float, lower: Array, upper: Array) -> Interval:
    low, high = float(np.quantile(lower, _TAIL)), float(np.quantile(upper, 1 - _TAIL))
    return Interval(value, min(low, value), max(high, value))


def _clopper_pearson(value: float, count: float, bounds: Bounds) -> Interval:
    from scipy.special import betaincinv

    low, high = bounds
    right, wrong = (count * gap / (high - low) for gap in (value - low, high - value))
    above_low, below_high = (
        (high - low) * float(betaincinv(own, other + 1, _TAIL)) if own > 0 else 0.0
        for own, other in ((right, wrong), (wrong, right))
    )
    return Interval(value, low + above_low, high - below_high)


def _t_interval(value: float, stderr: float, count: float) -> Interval:
    """Without bounds, units that all agree say nothing of how far another could lie."""
    from scipy.special import stdtrit

    if count < 2 or stderr <= _ROUNDING * abs(value):
        return Interval(value)
    margin = stderr * float(stdtrit(count - 1, 1 - _TAIL))
    return Interval(value, value - margin, value + margin)
