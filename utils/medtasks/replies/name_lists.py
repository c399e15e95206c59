"""Reading lists of English names, which are equal but for case, spacing and punctuation."""

import re
from collections.abc import Collection, Sequence

from medtasks.replies.answer import answer_of
from medtasks.replies.entries import (
    Entry,
    below_categories,
    joined_at_commas,
    named_cells,
    named_fields,
    outermost_entries,
)
from medtasks.replies.free_text import read_text_answer
from medtasks.replies.line import Kind, Line
from medtasks.replies.markup import pattern, plain_answer
from medtasks.replies.sections import Titles, sections_of, split_label
from medtasks.unicode import nfkc

_DRUGS = Titles(pattern(r"\b(?:drugs?|medications?|medicines?|treatments?|generic|answer)\b"))
_SENTENCE = pattern(r"\b(?:is|are|may|should|can|please|consult)\b")
_END_OF_NAME = re.compile(r" \(|:| [-–—] ")
_NO_NAME = {"", "none", "na", "nodisease", "nodiseases", "recognizedentities"}
_MOST_COMMAS_IN_A_NAME = 8


def normalised(text: str) -> str:
    """Only its letters and digits, in lower case."""
    return re.sub(r"[\W_]+", "", nfkc(text).lower())


def says_none(reply: str) -> bool:
    return normalised(read_text_answer(reply)) in _NO_NAME - {""}


def read_names(reply: str) -> list[str]:
    """The distinct names, normalised: one a line, or else all on one line between commas."""
    answer, listed, with_commentary = sections_of(answer_of(reply), _DRUGS)
    entries = _entries(answer) or _entries(listed or with_commentary)
    if len(entries) == 1:
        entries = re.split(r",(?: and\b)?|;", re.sub(r" \([^()]*\)", " ()", entries[0]))
    names = (_END_OF_NAME.split(entry.strip(), maxsplit=1)[0] for entry in entries)
    return [name for name in dict.fromkeys(map(normalised, names)) if name not in _NO_NAME]


def _entries(lines: Sequence[Line]) -> list[str]:
    named = [*named_cells(lines, _DRUGS.of_list), *named_fields(lines, _DRUGS.of_list)]
    listed = below_categories(outermost_entries(lines), _is_class_of_drugs, levels=1)
    if laid_out := named or [line.text for line in listed]:
        return laid_out
    texts = [
        _without_label(line.text)
        for line in lines
        if line.kind is not Kind.FIELD and not line.level and not line.text.endswith(":")
    ]
    return [text for text in texts if not _SENTENCE.search(_END_OF_NAME.split(text)[0])] or texts


def _is_class_of_drugs(entry: Entry) -> bool:
    return entry.line.text.endswith("s:")  # "Antibiotics:"


def _without_label(text: str) -> str:
    label, rest = split_label(text)
    return rest if _DRUGS.of_list.search(label) else text


def read_names_after_bar(reply: str, gold: Collection[str]) -> set[str] | None:
    """The normalised names of lines such as `7 | asthma, gout`; None without such a line.

    `gold` only tells a comma inside a name from one between names.
    """
    lists = [line.partition("|")[2] for line in plain_answer(reply).split("\n") if "|" in line]
    if not lists:
        return set() if says_none(reply) else None
    pieces = ([normalised(piece) for piece in re.split("[,|]", names)] for names in lists)
    return {name for line in pieces for name in _rejoined(line, gold)} - _NO_NAME


def _rejoined(pieces: Sequence[str], gold: Collection[str]) -> list[str]:
    runs = joined_at_commas(pieces, lambda run: _is_one_name(run, gold), _MOST_COMMAS_IN_A_NAME)
    return list(map("".join, runs))


def _is_one_name(pieces: Sequence[str], gold: Collection[str]) -> bool:
    return "".join(pieces) in gold and not all(piece in gold for piece in pieces)
