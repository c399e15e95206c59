"""Sending requests in separate lots: stock back ends judge all of them by the first one."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

Request = TypeVar("Request")
Answer = TypeVar("Answer")
Kind = TypeVar("Kind", bound=Hashable)


def answered_apart(
    requests: Sequence[Request],
    kind: Callable[[Request], Kind],
    answer: Callable[[Kind, list[Request]], Sequence[Answer]],
    order: Callable[[Iterable[Any]], Iterable[Any]] = list,
) -> list[Answer]:
    """The answers in the order of the requests, from one call for each kind."""
    positions: dict[Kind, list[int]] = defaultdict(list)
    for position, request in enumerate(requests):
        positions[kind(request)].append(position)
    answers: dict[int, Answer] = {}
    for each, places in order(positions.items()):
        answered = answer(each, [requests[place] for place in places])
        answers.update(zip(places, answered, strict=True))
    return [answers[position] for position in range(len(requests))]
