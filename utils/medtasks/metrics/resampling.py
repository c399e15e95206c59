"""Intervals and paired tests, by resampling independent units. A unit is one row of sums."""

import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
# From many sums, one to a row, to a score for each: NaN where it is undefined.
Scorer = Callable[[Array], Array]

LEVEL = 0.05
FEWEST_UNITS = 10  # below this an interval, or a test that finds nothing, says nothing
ROUNDS = 10_000
_ROUNDS_FOR_A_SCORE = 2000  # enough for an interval that decides nothing
_SEED = 1234
_CELLS_AT_A_TIME = 2_000_000
_TIE = 1e-9  # sums in another order differ in their last bits


class Interval(NamedTuple):
    """A value and its 95% interval. None where undefined, or where one unit shows no spread."""

    value: float | None
    low: float | None = None
    high: float | None = None


def by_unit(rows: Array, units: Sequence[Hashable]) -> Array:
    """Add up the rows of the items in each unit. The units come out in one order."""
    numbers = {unit: number for number, unit in enumerate(sorted(set(units), key=str))}
    summed = np.zeros((len(numbers), rows.shape[1]))
    np.add.at(summed, [numbers[unit] for unit in units], rows)
    return summed


def linked(groups: Iterable[Sequence[str]]) -> list[str]:
    """For each group of names, one name that it has in common with all groups tied to it."""
    groups = list(groups)
    parents: dict[str, str] = {}

    def root(name: str) -> str:
        while (parent := parents.setdefault(name, name)) != name:
            parents[name] = name = parents[parent]
        return name

    for group in groups:
        first, *others = sorted(map(root, group))
        parents.update(dict.fromkeys(others, first))
    return [root(group[0]) for group in groups]


def bootstrap_stderr(units: Array, score: Scorer) -> float:
    """Undefined resamples are left out."""
    scores = _resampled_scores(units, score, _ROUNDS_FOR_A_SCORE)
    return float(np.std(scores, ddof=1)) if len(scores) > 1 else math.nan


def interval(units: Array, score: Scorer, rounds: int = _ROUNDS_FOR_A_SCORE) -> Interval:
    """A percentile bootstrap, widened for few units as a t interval widens a normal one."""
    from scipy.special import ndtr, stdtrit  # slow to import

    value = float(score(units.sum(axis=0, keepdims=True))[0])
    count = len(units)
    if math.isnan(value) or count < 2:
        return Interval(None if math.isnan(value) else value)
    scores = _resampled_scores(units, score, rounds)
    tail = ndtr(-math.sqrt(count / (count - 1)) * stdtrit(count - 1, 0.975))
    return Interval(value, *np.quantile(scores, [tail, 1 - tail]).tolist())


def difference_interval(
    first: Array, second: Array, score: Scorer, rounds: int = ROUNDS
) -> Interval:
    """Of the second score less the first, with the same units drawn for both."""
    width = first.shape[1]
    return interval(
        np.hstack([first, second]),
        lambda sums: score(sums[:, width:]) - score(sums[:, :width]),
        rounds,
    )


def swap_p_value(first: Array, second: Array, score: Scorer) -> float:
    """Two-sided: how often swapping the two sides of units at random gives so large a difference.

    Exact where the swaps have few outcomes. For right-or-wrong units it is McNemar's exact test.
    """
    from scipy.special import gammaln

    differ = np.any(second != first, axis=1)
    if not differ.any():
        return 1.0
    # A gap and its opposite are one kind, of which only the number on each side matters.
    gaps = (second - first)[differ]
    signs = np.sign(gaps[np.arange(len(gaps)), np.argmax(gaps != 0, axis=1)])
    kinds, counts = np.unique(gaps * signs[:, None] + 0.0, axis=0, return_counts=True)
    if np.log(counts + 1).sum() > math.log(ROUNDS):
        return swap_p_values([first, second], score)[0, 1]
    swapped = np.array(list(itertools.product(*(range(n + 1) for n in counts))), dtype=float)
    ways = gammaln(counts + 1) - gammaln(swapped + 1) - gammaln(counts - swapped + 1)
    chances = np.exp(ways.sum(axis=1) - counts.sum() * math.log(2))
    moved = swapped @ kinds + gaps[signs < 0].sum(axis=0)
    as_large, defined = _as_large(first.sum(axis=0), second.sum(axis=0), moved, score)
    return min(float(chances[as_large].sum() / chances[defined].sum()), 1.0)


def swap_p_values(sides: Sequence[Array], score: Scorer) -> dict[tuple[int, int], float]:
    """That test for every two sides, from one set of random swaps that each side meets once."""
    couples = list(itertools.combinations(range(len(sides)), 2))
    rounds = max(ROUNDS, math.ceil(2 * len(couples) / LEVEL))  # so that Holm can find any
    gaps = np.hstack([side - sides[0] for side in sides])
    gaps = gaps[np.any(gaps != 0, axis=1)]
    generator = np.random.default_rng(_SEED)

    def swaps(size: int) -> Array:
        bits = np.frombuffer(generator.bytes(size * len(gaps) // 8 + 1), dtype=np.uint8)
        drawn = np.unpackbits(bits, count=size * len(gaps))
        return drawn.reshape(size, len(gaps)).astype(np.float64)

    chunks = [chunk @ gaps for chunk in _in_chunks(rounds, max(len(gaps), 1), swaps)]
    moved = np.split(np.concatenate(chunks), len(sides), axis=1)
    totals = [side.sum(axis=0) for side in sides]
    found = {}
    for one, two in couples:
        as_large, defined = _as_large(totals[one], totals[two], moved[two] - moved[one], score)
        found[one, two] = float((as_large.sum() + 1) / (defined.sum() + 1))
    return found


def _as_large(
    first: Array, second: Array, moved: Array, score: Scorer
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """For each swap, whether its difference reaches the one observed, and whether it has one."""
    observed = abs(np.diff(score(np.stack([first, second])))[0])
    found = np.abs(score(second - moved) - score(first + moved))
    return found >= observed - _TIE, ~np.isnan(found)


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p-value, raised so that the chance of any false finding among them stays as stated."""
    corrected, highest = [0.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min((len(p_values) - rank) * p_values[index], 1.0))
        corrected[index] = highest
    return corrected


def _resampled_scores(units: Array, score: Scorer, rounds: int) -> Array:
    scores: Array = np.concatenate([score(sums) for sums in _resampled_sums(units, rounds)])
    return np.extract(~np.isnan(scores), scores)


def _resampled_sums(units: Array, rounds: int) -> Iterator[Array]:
    """The same whatever order the units come in."""
    distinct, times = np.unique(units, axis=0, return_counts=True)
    generator, count = np.random.default_rng(_SEED), len(units)
    kind_of_unit = np.repeat(np.arange(len(distinct)), times)

    def by_kind(size: int) -> Array:
        return generator.multinomial(count, times / count, size).astype(np.float64)

    def by_drawing(size: int) -> Array:
        drawn = kind_of_unit[generator.integers(count, size=(size, count))]
        return np.array([np.bincount(row, minlength=len(distinct)) for row in drawn], dtype=float)

    # A multinomial draw costs about as much for a kind as plain drawing does for eight units.
    if count < 100 or 8 * len(distinct) < count:
        return (weights @ distinct for weights in _in_chunks(rounds, len(distinct), by_kind))
    return (weights @ distinct for weights in _in_chunks(rounds, count, by_drawing))


def _in_chunks(rounds: int, width: int, draw: Callable[[int], np.ndarray]) -> Iterator[Array]:
    size = max(_CELLS_AT_A_TIME // width, 1)
    for start in range(0, rounds, size):
        yield draw(min(size, rounds - start))
