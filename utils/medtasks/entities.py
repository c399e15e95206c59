"""The entities of a response and of its gold answer, as the report marks them."""

from collections.abc import Mapping, Sequence, Set
from typing import Any, Literal, NamedTuple

Mark = Literal["hit", "miss", "extra"]


class Entities(NamedTuple):
    """A text, and the entities to mark in it."""

    text: str
    marks: Sequence[tuple[str, Mark]]
    extra_title: str = ""  # what the page calls those that the gold answer lacks


def marked_sets(
    predicted: Set[Any], gold: Set[Any], names: Mapping[Any, str]
) -> list[tuple[str, Mark]]:
    """For `Entities`: each of a reply's and a key's entities, by its name."""
    kinds: dict[Mark, Set[Any]] = {
        "hit": predicted & gold,
        "miss": gold - predicted,
        "extra": predicted - gold,
    }
    return sorted((names[each], mark) for mark, members in kinds.items() for each in members)
