"""Items that come in pairs. Each is its pair's id and a value, so their order does not matter."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

Members = Sequence[Sequence[Any]]


def values_by_pair(members: Members) -> dict[str, list[Any]]:
    pairs = defaultdict(list)
    for pair, value in members:
        pairs[pair].append(value)
    return dict(sorted(pairs.items()))


def halves(
    fraction: Callable[[Any, Any], tuple[int, int]], members: Members
) -> list[tuple[float, ...]]:
    """Each item holds half of its pair's numerator and denominator, and whether it is whole."""
    shares = {
        pair: (*(part / 2 for part in fraction(*values)), 1.0)
        for pair, values in values_by_pair(members).items()
        if len(values) == 2
    }
    return [shares.get(pair, (0, 0, 0)) for pair, _ in members]


def both_true(first: float, second: float) -> tuple[int, int]:
    return bool(first and second), 1


def same_answer(first: object, second: object) -> tuple[int, int]:
    """Over the pairs with two answers. None is no answer."""
    return (first == second, 1) if None not in (first, second) else (0, 0)
