"""Standard errors and paired tests, by resampling independent units. A unit is one row of sums."""

import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
# From many sums, one to a row, to a score for each: NaN where it is undefined.
Scorer = Callable[[Array], Array]

LEVEL = 0.05
FEWEST_UNITS = 10  # below this an interval, or a test that finds nothing, says nothing
AMPLE_UNITS = 30  # from here on, units show their own spread well enough
ROUNDS = 10_000
ROUNDS_FOR_A_SCORE = 2000  # enough for an interval that decides nothing
SEED = 1234
_CELLS_AT_A_TIME = 2_000_000
_STEP = 1e-4
_TIE = 1e-9  # sums in another order differ in their last bits


class Interval(NamedTuple):
    """A value and its 95% interval. None where undefined, or where the units show no spread."""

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


def effects(rows: Array, total: Array, score: Scorer) -> Array:
    """How far each row moves the score of a total that holds it, to first order."""
    return (score(total + _STEP * rows) - score(total - _STEP * rows)) / (2 * _STEP)


def bootstrap_stderr(units: Array, score: Scorer) -> float:
    """Undefined resamples are left out."""
    scores = _resampled_scores(units, score, ROUNDS_FOR_A_SCORE)
    return float(np.std(scores, ddof=1)) if len(scores) > 1 else math.nan


def swap_p_value(first: Array, second: Array, score: Scorer) -> float:
    """Two-sided: how often swapping the two sides of units at random gives so large a difference.

    Exact where the swaps have few outcomes. For right-or-wrong units it is McNemar's exact test.
    """
    return swap_p_values([first, second], score)[0, 1]


def swap_p_values(sides: Sequence[Array], score: Scorer) -> dict[tuple[int, int], float]:
    """That test for every two sides. A pair's p-value does not depend on the other sides."""
    totals = [side.sum(axis=0) for side in sides]
    at_random = cache(lambda: _moved_at_random([side - sides[0] for side in sides]))
    found = {}
    for one, two in itertools.combinations(range(len(sides)), 2):
        if every := _every_swap(sides[two] - sides[one]):
            moved, chances = every
            as_large, defined = _as_large(totals[one], totals[two], moved, score)
            found[one, two] = min(float(chances[as_large].sum() / chances[defined].sum()), 1.0)
        else:
            moved = at_random()[two] - at_random()[one]
            as_large, defined = _as_large(totals[one], totals[two], moved, score)
            found[one, two] = float((as_large.sum() + 1) / (defined.sum() + 1))
    return found


def _every_swap(gaps: Array) -> tuple[Array, Array] | None:
    """What each outcome moves from one side to the other, and its chance. None for too many."""
    from scipy.special import gammaln  # slow to import

    # A gap and its opposite are one kind, of which only the number on each side matters.
    # Sorting by a random sum of the columns is much quicker than sorting whole rows.
    keys = (gaps * np.random.default_rng(SEED).random(gaps.shape[1])).sum(axis=1)
    gaps, keys = gaps[keys != 0], keys[keys != 0]
    _, places, counts = np.unique(np.abs(keys), return_index=True, return_counts=True)
    if np.log(counts + 1).sum() > math.log(ROUNDS):
        return None
    swapped = np.indices(tuple(counts + 1)).reshape(len(counts), np.prod(counts + 1)).T
    ways = gammaln(counts + 1) - gammaln(swapped + 1) - gammaln(counts - swapped + 1)
    kinds = gaps[places] * np.sign(keys[places])[:, None]
    moved = swapped @ kinds + gaps[keys < 0].sum(axis=0)
    return moved, np.exp(ways.sum(axis=1) - counts.sum() * math.log(2))


def _moved_at_random(gaps: Sequence[Array]) -> list[Array]:
    """For each side, by one set of swaps in which a unit's place alone decides its turns."""
    joined, generator = np.hstack(gaps), np.random.default_rng(SEED)
    moved, step = np.zeros((ROUNDS, joined.shape[1])), _CELLS_AT_A_TIME // ROUNDS
    for own in np.split(joined, range(step, len(joined), step)):
        bits = np.frombuffer(generator.bytes(len(own) * ROUNDS // 8), dtype=np.uint8)
        differ = own.any(axis=1)
        swaps = np.unpackbits(bits.reshape(len(own), -1)[differ], axis=1)
        moved += swaps.astype(np.float64).T @ own[differ]
    return np.split(moved, len(gaps), axis=1)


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


def holm_by_family(p_values: Sequence[float], families: Sequence[Hashable]) -> list[float]:
    """Each p-value, corrected among those of its own family."""
    pairs = list(zip(p_values, families, strict=True))
    corrected = {own: iter(holm([p for p, f in pairs if f == own])) for own in set(families)}
    return [next(corrected[family]) for family in families]


def _resampled_scores(units: Array, score: Scorer, rounds: int) -> Array:
    scores: Array = np.concatenate([score(sums) for sums in _resampled_sums(units, rounds)])
    return np.extract(~np.isnan(scores), scores)


def _resampled_sums(units: Array, rounds: int) -> Iterator[Array]:
    """The same whatever order the units come in."""
    distinct, times = np.unique(units, axis=0, return_counts=True)
    generator, count = np.random.default_rng(SEED), len(units)
    kind_of_unit = np.repeat(np.arange(len(distinct)), times)

    def by_kind(size: int) -> Array:
        return generator.multinomial(count, times / count, size).astype(np.float64)

    def by_drawing(size: int) -> Array:
        drawn = kind_of_unit[generator.integers(count, size=(size, count))]
        return np.array([np.bincount(row, minlength=len(distinct)) for row in drawn], dtype=float)

    # A multinomial draw costs about as much for a kind as plain drawing does for eight units.
    if count < 100 or 8 * len(distinct) < count:
        return (by_kind(size) @ distinct for size in chunks(rounds, len(distinct)))
    return (by_drawing(size) @ distinct for size in chunks(rounds, count))


def chunks(rounds: int, width: int) -> list[int]:
    """How many rounds to draw at a time, so that little memory is needed."""
    size = max(_CELLS_AT_A_TIME // width, 1)
    return [min(size, rounds - start) for start in range(0, rounds, size)]
