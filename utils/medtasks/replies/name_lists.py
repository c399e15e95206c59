"""Reading lists of English names, which are equal but for case, spacing and punctuation."""

import re
from collections.abc import Collection, Sequence

from medtasks.base.unicode import nfkc
from medtasks.replies.answer import answer_of
from medtasks.replies.entities import EntityReader
from medtasks.replies.entity_names import Passage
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
from medtasks.replies.markup import pattern
from medtasks.replies.sections import Sections, Titles, sections_of, split_label

_DRUGS = Titles(pattern(r"\b(?:drugs?|medications?|medicines?|treatments?|generic|answer)\b"))
_SENTENCE = pattern(r"\b(?:is|are|may|should|can|please|consult)\b")
_END_OF_NAME = re.compile(r" \(|:| [-–—] ")
_NO_NAME = re.compile(
    r"|na|null|recognizedentities|none(?:found|mentioned|identified)?"
    r"|(?:there(?:is|are))?no(?:specific)?diseases?(?:names?|entities)?"
    r"(?:(?:is|are|were)?(?:mentioned|found|identified|present))?(?:inth(?:e|is)sentence)?"
)
_LAID_OUT = (Kind.ENTRY, Kind.ROW, Kind.FIELD)
_MOST_COMMAS_IN_A_NAME = 8


def normalised(text: str) -> str:
    """Only its letters and digits, in lower case."""
    return re.sub(r"[\W_]+", "", nfkc(text).lower())


def says_none(reply: str) -> bool:
    answer = normalised(read_text_answer(reply))
    return bool(answer and _NO_NAME.fullmatch(answer))


def read_names(reply: str) -> list[str]:
    """The distinct names, normalised: one a line, or else all on one line between commas."""
    answer, listed, with_commentary = sections_of(answer_of(reply), _DRUGS)
    entries = _entries(answer) or _entries(listed or with_commentary)
    if len(entries) == 1:
        entries = re.split(r",(?: and\b)?|;", re.sub(r" \([^()]*\)", " ()", entries[0]))
    names = (_END_OF_NAME.split(entry.strip(), maxsplit=1)[0] for entry in entries)
    return [name for name in dict.fromkeys(map(normalised, names)) if not _NO_NAME.fullmatch(name)]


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


def read_names_after_bar(reply: str, gold: Collection[str], passage: str = "") -> set[str] | None:
    """The normalised names of `7 | asthma, gout`, or else of any list; None without a list.

    `gold`, which is normalised, only ever keeps a name whole. `passage` tells it from a gloss.
    """
    reader = EntityReader(_LoosePassage(passage, gold), "")
    sections = sections_of(answer_of(reply), Titles(reader.asked_for))
    if declared := next(filter(_has_bar, sections.answer), None):  # entries may follow its line
        sections = sections._replace(answer=sections.listed[sections.listed.index(declared) :])
    pieces = [piece.form for piece in reader.pieces(Sections(*map(_after_bars, sections)))]
    is_list = any(_has_bar(line) or line.kind in _LAID_OUT for line in sections.with_commentary)
    if not is_list and not any(map(reader.passage.holds, pieces)):
        return set() if says_none(reply) else None
    names = _rejoined(list(map(normalised, pieces)), gold)
    return {name for name in names if name in gold or not _NO_NAME.fullmatch(name)}


class _LoosePassage(Passage):
    """A tokenised sentence, whose gold names are normalised."""

    def __init__(self, text: str, gold: Collection[str]) -> None:
        super().__init__(text, ())
        self._normalised_gold = gold

    def is_gold(self, text: str) -> bool:
        return normalised(text) in self._normalised_gold

    def before_note(self, piece: str) -> str:
        """Tokenised names hold a spaced hyphen, so it starts a note only after a known name."""
        name = super().before_note(piece)
        return piece if piece.startswith(f"{name} - ") and not self.is_whole(name) else name


def _has_bar(line: Line) -> bool:
    return "|" in line.text and line.kind is not Kind.ROW


def _after_bars(lines: Sequence[Line]) -> list[Line]:
    """What follows each bar as an entry, with the entries below. A bare bar opens any list."""
    first = next((place for place, line in enumerate(lines) if _has_bar(line)), None)
    if first is None:
        return list(lines)
    kept: list[Line] = []
    goes_on = is_bare = False
    for line in lines[first:]:
        if _has_bar(line):
            names = line.text.partition("|")[2].replace("|", ",").strip(", ")
            goes_on, is_bare = True, not normalised(names) or names.endswith(":")
            kept += [] if is_bare else [Line(Kind.ENTRY, names)]
        elif is_bare:
            kept.append(line)
        elif goes_on := goes_on and line.kind is Kind.ENTRY:
            kept += [] if _SENTENCE.search(_END_OF_NAME.split(line.text)[0]) else [line]
    return kept


def _rejoined(pieces: Sequence[str], gold: Collection[str]) -> list[str]:
    runs = joined_at_commas(pieces, lambda run: _is_one_name(run, gold), _MOST_COMMAS_IN_A_NAME)
    return list(map("".join, runs))


def _is_one_name(pieces: Sequence[str], gold: Collection[str]) -> bool:
    return "".join(pieces) in gold and not all(piece in gold for piece in pieces)
