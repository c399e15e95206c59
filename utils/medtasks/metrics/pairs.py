"""Scores of items that come in pairs. Each item is its pair's id and a value.

Pairs are joined by that id, so the items' order does not matter, and a pair is the unit of every
standard error.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

Members = Sequence[Sequence[Any]]
# A numerator and a denominator for each pair.
Fractions = list[tuple[float, int]]


def values_by_pair(members: Members) -> dict[str, list[Any]]:
    pairs = defaultdict(list)
    for pair, value in members:
        pairs[pair].append(value)
    return dict(sorted(pairs.items()))


def _whole_pairs(members: Members) -> list[list[Any]]:
    return [values for values in values_by_pair(members).values() if len(values) == 2]


def both_true(members: Members) -> Fractions:
    return [(all(values), 1) for values in _whole_pairs(members)]


def same_answer(members: Members) -> Fractions:
    """Over the pairs with two answers. None is no answer."""
    return [
        (first == second, 1) if None not in (first, second) else (0, 0)
        for first, second in _whole_pairs(members)
    ]


def halves(fractions: Callable[[Members], Fractions], members: Members) -> list[tuple[float, ...]]:
    """Each item holds half of its pair's fraction, and says whether the pair is whole."""
    whole = [pair for pair, values in values_by_pair(members).items() if len(values) == 2]
    shares = {
        pair: (top / 2, size / 2, 1.0)
        for pair, (top, size) in zip(whole, fractions(members), strict=True)
    }
    return [shares.get(pair, (0, 0, 0)) for pair, _ in members]


def ratio(fractions: Fractions) -> float:
    """NaN without a pair, and 0 where no pair has a denominator, as MediConfusion defines it."""
    if not fractions:
        return math.nan
    return math.fsum(top for top, _ in fractions) / (sum(size for _, size in fractions) or 1)


def ratio_stderr(fractions: Fractions) -> float | None:
    """The usual standard error of a mean, with pairs, or any other units, as its clusters."""
    counted = [(top, size) for top, size in fractions if size]
    if len(counted) < 2:
        return None if len(fractions) < 2 else math.nan
    mean = ratio(counted)
    squares = math.fsum((top - mean * size) ** 2 for top, size in counted)
    return math.sqrt(squares * len(counted) / (len(counted) - 1)) / sum(size for _, size in counted)
