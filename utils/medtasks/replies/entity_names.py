"""Telling entities from each other, and from the glosses and notes beside them."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from medtasks.replies.markup import plain_text

# An entity is the comparable forms of its pieces between separators: ("発熱", "紅斑").
Entity = tuple[str, ...]

_OUTER_PUNCTUATION = " \t\"'「」『』。."
_OPENING_CONJUNCTION = re.compile(r"^(?:and\s|および|及び|ならびに|並びに|そして)")
_CONJUNCTION = r"\sand\s|および|及び|ならびに|並びに|そして"
_MAYBE_CONJUNCTION = re.compile(r"[とや・/]|\s\|\s")
_PER = r"""(?:[mdμ]?l|kg|(?<!\d)[mμ]?g|[cm]?m[23]?|d(?:ay)?|h(?:r|our)?|min|sec
    |w(?:k|eek)?|month|body|dose|fr|kcal)(?![a-z])|[日回週月年時分秒体錠包]|隔日|コース|クール"""
# A slash or a dot within one joins nothing: 10mg/日, 120/80, 50Gy/25Fr.
_QUANTITY = re.compile(
    rf"\d[^\d\s/・とや]{{0,6}}(?:\s?[a-zμ]{{1,4}})?"
    rf"(?:\s?[/・]\s?(?:[\d.]{{0,6}}\s?(?:{_PER}))\d?)+|\d/\d",
    re.VERBOSE,
)
_BRACKETED = re.compile(r"([^()]{1,200})\(([^()]{1,200})\)[\s\"'」』.]*")
_ABBREVIATION = re.compile(r"(?=.*[A-Z].*[A-Z\d]|.*\d.*[A-Z]{2})[A-Za-z\d -]{2,12}")
_BETWEEN_QUOTES = re.compile(r"(?<=[」』])[とや・/\s]{0,3}(?=[「『])")
_CLOSES_GLOSS = re.compile(r"[)\]】][\s\"'」』.]*$")
# The two sides of a comma in 1,25-dihydroxy…, N,N'-dimethyl… and 6,718.
_LOCANT = r"(?:\d{1,3}[a-z]?|[a-zα-ω])['′]*"
_ENDS_IN_LOCANT = re.compile(rf"(?:^|[^a-z\d]){_LOCANT}\s?$")
_ENDS_A_NAME = re.compile(r"[^\W\d]-\w{1,4}, $")  # as in "IL-2, 5-FU"
_STARTS_WITH_LOCANT = re.compile(rf"\s?{_LOCANT}(?:\s?,\s?{_LOCANT}){{0,9}}\s?[-‐−(]|\d{{3}}(?!\d)")
_NOTE_MARK = r":\s|(?<=[^\0-\x7f]):|:(?=[^\0-\x7f]|$)|\s[-–]\s|—|→|\.\.\.|※"
_MOST_BRACKETS, _LONGEST_NAME = 8, 300


class Piece(NamedTuple):
    form: str
    continues_name: bool = False  # the comma before it looks like part of a name or a number


def gold_entities(labels: Iterable[str]) -> set[Entity]:
    """The distinct entities of a gold list, in which `[]` and `["none"]` are alike."""
    entities = {
        tuple(form(text) for text, _ in split(plain_text(label)) if form(text)) for label in labels
    }
    return entities - {(), ("none",), ("なし",)}


def form(piece: str) -> str:
    bare = _OPENING_CONJUNCTION.sub("", piece.casefold().strip(_OUTER_PUNCTUATION))
    return "".join(bare.split()).replace("、", ",").strip(_OUTER_PUNCTUATION)


def outside_brackets(text: str, marks: str) -> list[re.Match[str]]:
    """The matches of a pattern, less those between a pair of brackets."""
    found: list[re.Match[str]] = []
    found_at_opening: list[int] = []
    for mark in re.finditer(rf"(?P<opens>[(\[{{])|(?P<closes>[)\]}}])|{marks}", text):
        if mark["opens"]:
            found_at_opening.append(len(found))
        elif not mark["closes"]:
            found.append(mark)
        elif found_at_opening:
            del found[found_at_opening.pop() :]
    return found


def split(line: str) -> Iterator[tuple[str, bool]]:
    """The texts between separators, and whether each may continue the name before it."""
    line = line.strip().casefold()
    if wrapped := re.fullmatch(r"\[([^\[\]]*)\]", line):
        line = wrapped[1]
    start, continues_name = 0, False
    for end in [*(mark.start() for mark in outside_brackets(line, "[,、;。]")), len(line)]:
        if line[start:end].strip():
            yield line[start:end], continues_name
        continues_name = line[end : end + 1] == "," and _is_inside_name(line, end)
        start = end + 1


def _is_inside_name(line: str, comma: int) -> bool:
    left = line[max(comma - 10, 0) : comma]
    if _ENDS_A_NAME.search(left + line[comma : comma + 2]):
        return False
    return bool(_ENDS_IN_LOCANT.search(left) and _STARTS_WITH_LOCANT.match(line, comma + 1))


class Passage:
    """What stands in the passage is a whole name. The gold list only ever keeps a name whole."""

    def __init__(self, text: str, gold: Collection[Entity]) -> None:
        self._text = "".join(plain_text(text).casefold().split()).replace("、", ",")
        self._as_written = plain_text(text)
        self._gold = sorted(gold, key=len, reverse=True)
        self._gold_forms = {piece for entity in gold for piece in entity}

    def __bool__(self) -> bool:
        return bool(self._text)

    def holds(self, text: str) -> bool:
        return bool(name := form(text)) and name in self._text

    def is_whole(self, text: str) -> bool:
        return self.is_gold(text) or self.holds(text)

    def holds_any(self, line: str) -> bool:
        return any(self.holds(piece.form) for piece in self.pieces(line[:_LONGEST_NAME]))

    def holds_first(self, line: str) -> bool:
        """Whether the first name of a line stands in the passage."""
        first = next(split(line[:_LONGEST_NAME]), ("", False))[0]
        return any(self.holds(piece.form) for piece in self.pieces(self.before_note(first))[:1])

    def before_note(self, piece: str) -> str:
        """Up to a colon, dash or arrow, but for one that belongs to the name."""
        marks = outside_brackets(piece, _NOTE_MARK)[:_MOST_BRACKETS]
        heads = [
            piece[: mark.start()]
            for mark in marks
            if mark.start() and not self.holds(piece[max(mark.start() - 2, 0) : mark.end() + 1])
        ]
        whole = [text for text in (*heads, piece) if heads and self.is_whole(text)]
        return whole[-1] if whole else next(iter(heads), piece)

    def pieces(self, line: str) -> list[Piece]:
        return [
            Piece(form(name), continues_name)
            for text, continues_name in split(_BETWEEN_QUOTES.sub("、", line))
            for name in self._names(text)
            if form(name)
        ]

    def _names(self, text: str) -> list[str]:
        if both := self._with_abbreviation(text):
            return both
        name = self._without_gloss(text)
        if self.is_whole(name):
            return [name]
        cuts = outside_brackets(text, _CONJUNCTION)[:1]
        parts = [text[: cuts[0].start()], text[cuts[0].end() :]] if cuts else []
        if any(map(self.holds, bare := [self._without_gloss(part) for part in parts])):
            return bare
        parts = _at_conjunctions(name)
        return parts if all(map(self.holds, parts)) else [name]

    def is_gold(self, text: str) -> bool:
        return form(text) in self._gold_forms

    def _with_abbreviation(self, text: str) -> list[str]:
        """Both names of "5-fluorouracil (5-FU)" where the passage has both, else the one it has."""
        pair = _BRACKETED.fullmatch(text)
        if not pair or self.is_gold(text):
            return []
        name, other = pair.groups()
        if self.holds(f"{name}({other}") or self.holds(f"{other}({name}"):
            return [name, other] if any(map(self._abbreviates, (name, other))) else []
        if not self._abbreviates(other):
            return []
        if not self.is_whole(name):
            return [other]
        return [name, other] if form(name)[:1] == form(other)[:1] else []  # else it is a note

    def _abbreviates(self, text: str) -> bool:
        """Whether the passage has it as a word of its own, in capitals."""
        letters = " ?".join(map(re.escape, form(text)))
        found = re.finditer(rf"(?i)(?<![a-z\d]){letters}(?![a-z\d])", self._as_written)
        return any(_ABBREVIATION.fullmatch(each[0]) for each in found)

    def _without_gloss(self, text: str) -> str:
        """Less its closing brackets, but for those that belong to the name."""
        for _ in range(_MOST_BRACKETS):
            start = _last_bracket(text)
            if self.is_whole(text) or not form(text[:start]):
                break
            text = text[:start]
        return text

    def assembled(self, pieces: Sequence[Piece]) -> Iterator[Entity]:
        """Join adjacent pieces that make a gold entity, and the pieces of one chemical name."""
        forms = [piece.form for piece in pieces]
        found: set[Entity] = set()
        position = 0

        def gold_at(start: int) -> list[Entity]:
            return [e for e in self._gold if tuple(forms[start : start + len(e)]) == e]

        while position < len(pieces):
            if matches := gold_at(position):
                # A gold list may hold "a, b" as well as "a" and "b".
                entity = next((match for match in matches if match not in found), matches[0])
                found.add(entity)
            else:
                end = position + 1
                while end < len(pieces) and pieces[end].continues_name and not gold_at(end):
                    end += 1
                entity = tuple(forms[position:end])
            position += len(entity)
            yield entity


def _at_conjunctions(text: str) -> list[str]:
    within = {place for each in _QUANTITY.finditer(text) for place in range(*each.span())}
    cuts = [cut for cut in _MAYBE_CONJUNCTION.finditer(text) if cut.start() not in within]
    starts, ends = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def _last_bracket(text: str) -> int:
    """Where the brackets that end the text open, or 0."""
    if not _CLOSES_GLOSS.search(text[-9:]):
        return 0
    depth = 0
    for position in reversed(range(len(text))):
        depth += (text[position] in ")]】") - (text[position] in "([【")
        if not depth and text[position] in "([【":
            return position
    return 0
