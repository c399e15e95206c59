"""Scores of items that come in pairs. Each item is its pair's id and a value.

Pairs are joined by that id, so the items' order does not matter.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

Members = Sequence[Sequence[Any]]


def values_by_pair(members: Members) -> dict[str, list[Any]]:
    pairs = defaultdict(list)
    for pair, value in members:
        pairs[pair].append(value)
    return pairs


def both_true(first: Any, second: Any) -> tuple[bool, bool]:
    return bool(first and second), True


def same_answer(first: Any, second: Any) -> tuple[bool, bool]:
    """Over the pairs with two answers. None is no answer."""
    counts = None not in (first, second)
    return counts and first == second, counts


def halves(fraction: Callable[..., tuple[bool, bool]], members: Members) -> list[tuple[float, ...]]:
    """Each item holds half of its pair's numerator and denominator, and 1 if the pair is whole."""
    whole = {pair: fraction(*own) for pair, own in values_by_pair(members).items() if len(own) == 2}
    shares = {pair: (top / 2, size / 2, 1.0) for pair, (top, size) in whole.items()}
    return [shares.get(pair, (0, 0, 0)) for pair, _ in members]
