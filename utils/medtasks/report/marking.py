"""Finding entities in their text, whatever the case, width, spacing and punctuation."""

import re
import unicodedata
from bisect import bisect
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from medtasks.entities import Entities, Mark

# A letter with any voicing mark or accent that follows it, which NFKC joins to it.
_LETTER = re.compile(r".[ﾞﾟ\u3099\u309a\u0300-\u036f]*", re.DOTALL)
_INSIDE_A_WORD = re.compile(r"(?<=[A-Za-z])[A-Za-z]")


class Marked(NamedTuple):
    spans: list[tuple[int, int, Mark]]  # in order, and never overlapping
    names: list[tuple[str, Mark]]  # every entity, spelt as the text does where it is there


def marked_entities(entities: Entities) -> Marked:
    text = entities.text
    letters = _LETTER.findall(text) if entities.marks else []
    bare_letters = list(map(_bare, letters))
    bare, bare_ends = "".join(bare_letters), list(accumulate(map(len, bare_letters)))
    edges = list(accumulate(map(len, letters), initial=0))
    spans: list[tuple[int, int, Mark]] = []
    spellings: dict[str, str] = {}
    for name, mark in sorted(entities.marks, key=lambda entry: -len(_bare(entry[0]))):
        for first, last in _occurrences(_bare(name), bare):
            start, end = edges[bisect(bare_ends, first)], edges[bisect(bare_ends, last) + 1]
            if _INSIDE_A_WORD.match(text, start) or _INSIDE_A_WORD.match(text, end):
                continue
            spellings.setdefault(name, text[start:end])
            if all(end <= other_start or other_end <= start for other_start, other_end, _ in spans):
                spans.append((start, end, mark))
    names = [
        (spellings.get(name, name) if name.isalnum() else name, mark)
        for name, mark in entities.marks
    ]
    return Marked(sorted(spans), names)


def _occurrences(name: str, text: str) -> Iterator[tuple[int, int]]:
    """The first and last letter of each. A pattern for every name would take long to compile."""
    end = 0
    while name and (start := text.find(name, end)) >= 0:
        end = start + len(name)
        yield start, end - 1


@lru_cache(maxsize=2**14)
def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))
