"""Reading which labels of a fixed set a reply names."""

import re
from collections.abc import Mapping, Sequence

from medtasks.replies.answer import answer_of
from medtasks.replies.free_text import read_text_answer
from medtasks.replies.line import Line
from medtasks.replies.markup import pattern
from medtasks.replies.name_lists import normalised
from medtasks.replies.sections import Titles, sections_of, split_label

_TITLES = Titles(pattern(r"\b(?:labels?|categor(?:y|ies)|hallmarks?|classes)\b"))
_OPENING_NUMBER = re.compile(r"[-• \t]*\(?(\d{1,2})(?!\w|[.,]\d|%)")
_ONLY_NUMBERS = re.compile(r"(?:[\d\s,;.&()\[\]]|and)+")


def read_first_label(reply: str, labels: Sequence[str], optional_prefix: str = "") -> str | None:
    """The first one named, in any case. A reply that is a label alone may lack the prefix."""
    text = read_text_answer(reply)
    places = {}
    for label in labels:
        if normalised(text) == normalised(label.removeprefix(optional_prefix)):
            return label
        words = r"[-‐–_ ]?".join(map(re.escape, label.split("-")))
        if found := re.search(rf"\b{words}\b", text, re.IGNORECASE):
            places[label] = found.start()
    return min(places, key=places.__getitem__, default=None)


def read_labels(reply: str, labels: Mapping[str, Sequence[str]]) -> set[str]:
    """All that are named: by name, by a code in brackets, or by a number that opens a line.

    `labels` gives each name, in the order of their numbers, its code and then its other names.
    Beside a name, a number is only the reply's own numbering.
    """
    by_number = {str(number): label for number, label in enumerate(labels, 1)}
    spellings = {
        label: [normalised(name) for name in (label, *others)]
        for label, (_, *others) in labels.items()
    }
    found: set[str] = set()
    answer, listed, with_commentary = sections_of(answer_of(reply), _TITLES)
    for line in map(_as_written, answer or listed or with_commentary):
        letters = normalised(line.replace("&", "and"))
        named = {
            label
            for label, (code, *_) in labels.items()
            if f"({code})" in line or any(name in letters for name in spellings[label])
        }
        found |= named or {by_number[n] for n in _numbers(line) if n in by_number}
    return found


def _as_written(line: Line) -> str:
    label, rest = split_label(line.text)
    return rest if label.lower().endswith("answer") else (line.marker + line.text).strip()


def _numbers(line: str) -> list[str]:
    if _ONLY_NUMBERS.fullmatch(line):
        return re.findall(r"\d+", line)
    opening = _OPENING_NUMBER.match(line)
    return [opening[1]] if opening and not line.rstrip().endswith(":") else []
