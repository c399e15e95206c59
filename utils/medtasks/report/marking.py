"""Finding entities in their text, whatever the case, width, spacing and punctuation."""

import re
import unicodedata
from typing import NamedTuple

from medtasks.reviews import Entities, Mark

# A letter with any voicing mark or accent that follows it, which NFKC joins to it.
_LETTER = re.compile(r".[ﾞﾟ\u3099\u309a\u0300-\u036f]*", re.DOTALL)
_INSIDE_A_WORD = re.compile(r"(?<=[A-Za-z])[A-Za-z]")


class Marked(NamedTuple):
    spans: list[tuple[int, int, Mark]]  # in order, and never overlapping
    names: list[tuple[str, Mark]]  # every entity, spelt as the text does where it is there


def marked_entities(entities: Entities) -> Marked:
    text = entities.text
    letters = [(char, each.span()) for each in _LETTER.finditer(text) for char in _bare(each[0])]
    bare = "".join(char for char, _ in letters)
    spans: list[tuple[int, int, Mark]] = []
    spellings: dict[str, str] = {}
    for name, mark in sorted(entities.marks, key=lambda entry: -len(_bare(entry[0]))):
        for found in re.finditer(re.escape(_bare(name)), bare) if _bare(name) else ():
            start, end = letters[found.start()][1][0], letters[found.end() - 1][1][1]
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


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))
