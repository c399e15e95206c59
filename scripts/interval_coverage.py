"""How often the 95% intervals hold the truth: exactly where that can be summed, else by trials.

Usage: python scripts/interval_coverage.py [TRIALS]
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.stats import binom

from medtasks.metrics.estimates import AGGREGATIONS
from medtasks.metrics.intervals import SHARE, Sampled
from medtasks.metrics.task_means import MeanOfTasks

MEAN, POOLED, PEARSON = (AGGREGATIONS[name] for name in ("mean", "pooled", "pearson"))
UNITS = (10, 30, 176)
Trial = tuple[Sampled, float]  # a score, and its true value
chance = np.random.default_rng(0)


def exact_coverage(units: int) -> float:
    """Of right-or-wrong items or pairs, at the least favourable of 999 accuracies."""
    counts, truths = np.arange(units + 1), np.linspace(0.001, 0.999, 999)[:, None]
    found = [MEAN.sampled(MEAN.rows([n < k for n in range(units)]), SHARE) for k in counts]
    low, high = np.array([each.interval[1:] for each in found]).T
    is_held = (low <= truths) & (truths <= high)
    return float((binom.pmf(counts, units, truths) * is_held).sum(axis=1).min())


def shares(right: np.ndarray, sizes: np.ndarray) -> Sampled:
    return POOLED.sampled(np.column_stack([right, sizes]).astype(float), SHARE)


def uneven_sizes(units: int) -> np.ndarray:
    """Half are of 1 or 2 items, and one in a hundred of more than 20."""
    return np.ceil(chance.lognormal(0.5, 1.1, units)).astype(int)


def clusters(units: int, truth: float) -> Trial:
    """The items of a cluster correlate by 0.5."""
    sizes = uneven_sizes(units)
    return shares(chance.binomial(sizes, chance.beta(truth, 1 - truth, units)), sizes), truth


def hard_large_clusters(units: int, truth: float) -> Trial:
    """One in twenty has 10 items, which go together and are right half as often as the others."""
    sizes = np.where(chance.random(units) < 0.05, 10, 1)
    right = sizes * (chance.random(units) < np.where(sizes > 1, truth / 2, truth))
    return shares(right, sizes), truth * (0.95 + 0.25) / (0.95 + 0.5)


def differences(units: int, truth: float) -> Trial:
    sizes, ease = uneven_sizes(units), chance.beta(truth, 1 - truth, units)
    first, second = (shares(chance.binomial(sizes, each), sizes) for each in (0.8 * ease, ease))
    return second.less(first), 0.2 * truth


def similarities(units: int, truth: float) -> Trial:
    values = chance.beta(5 * truth, 5 * (1 - truth), units)
    return MEAN.sampled(MEAN.rows(values.tolist()), SHARE), truth


def similarity_differences(units: int, truth: float) -> Trial:
    """Skewed: most are small, and a few large."""
    first = chance.beta(5 * truth, 5 * (1 - truth), units)
    second = first + (1 - first) * chance.beta(0.3, 5.7, units)
    one, two = (MEAN.sampled(MEAN.rows(each.tolist()), SHARE) for each in (first, second))
    return two.less(one), 0.05 * (1 - truth)


def groups(units: int, truth: float) -> Trial:
    """The plain mean of five tasks of unlike size and difficulty."""
    truths = truth + min(truth, 1 - truth) * np.linspace(-0.6, 0.6, 5)
    tasks = np.searchsorted(np.array([0.1, 0.2, 0.4, 0.6]) * units, np.arange(units), "right")
    sums = np.zeros((units, 5, 2))
    sums[np.arange(units), tasks] = MEAN.rows((chance.random(units) < truths[tasks]).tolist())
    mean = MeanOfTasks([MEAN] * 5, range(2, 10, 2), [1] * 5)
    return mean.sampled(sums.reshape(units, 10), SHARE), truth


def correlations(units: int, truth: float) -> Trial:
    points = chance.multivariate_normal([0, 0], [[1, truth], [truth, 1]], units)
    return PEARSON.sampled(PEARSON.rows(points.tolist()), (-1, 1)), truth


CASES = (
    clusters,
    hard_large_clusters,
    differences,
    similarities,
    similarity_differences,
    groups,
    correlations,
)


def simulated_coverage(trial: Callable[[], Trial], trials: int) -> float:
    def is_held() -> bool:
        score, truth = trial()
        _, low, high = score.interval
        return low is not None and high is not None and low <= truth <= high

    return sum(is_held() for _ in range(trials)) / trials


def lines(trials: int) -> Iterator[str]:
    yield "The lowest coverage, at " + ", ".join(map(str, UNITS)) + " units"
    yield "right or wrong: " + ", ".join(f"{exact_coverage(units):.1%}" for units in UNITS)
    for case in CASES:
        lowest = (
            min(simulated_coverage(partial(case, units, p), trials) for p in (0.05, 0.5, 0.95))
            for units in UNITS
        )
        yield f"{case.__name__}: " + ", ".join(f"{each:.1%}" for each in lowest)


if __name__ == "__main__":
    for line in lines(int(sys.argv[1]) if sys.argv[1:] else 1000):
        print(line, flush=True)
