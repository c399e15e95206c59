"""Reading which labels of a fixed set a reply gives."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from medtasks.base.unicode import nfkc
from medtasks.replies.answer import answer_of
from medtasks.replies.checklists import clauses_of, denied_from, denies, mark_on
from medtasks.replies.choice import read_choice
from medtasks.replies.line import Kind, Line
from medtasks.replies.markup import pattern
from medtasks.replies.mentions import before
from medtasks.replies.name_lists import normalised
from medtasks.replies.sections import Titles, sections_of, split_label

_TITLES = Titles(pattern(r"\b(?:labels?|categor(?:y|ies)|hallmarks?|classes)\b"))
_OPENING_NUMBER = re.compile(r"[-• \t]*\(?(\d{1,2})(?!\w|[.,]\d|%)")
_ADDS = pattern(r"\balso\ (?:supports|shows|(?:gives|provides)\ evidence)")
_ONLY_NUMBERS = re.compile(r"(?:[\d\s,;.&()\[\]]|and)+")
_BEFORE_AN_ENTRY = pattern(r"(?:[\W\d]|(?<=\[)x|\b(?:yes|no)(?=\ ?[^\w\s]))*|[^.,]{0,60}:\W*")
_OWN_VERB = pattern(r"[\W\d]*[a-z]+ing\ ")  # a name may come with one more word
_BETWEEN_NAMES = pattern(r"[\s,;/&]*(?:(?:and|or)\ )?")
_TICKED_COLUMN = pattern(r"present|appl[iy]|support|evidence|\?")
_SUMS_UP = pattern(
    r"\W*(?:therefore|thus|so|hence|overall|final|(?:in\ )?(?:summary|conclusion))\b"
)
_NEXT_SENTENCE = re.compile(r"(?<=\w)\s{1,9}\nSentence:(?=.*\nAnswer:)")
_DASH = r"\\?[-‐‑–—_\ ]{0,3}"


def read_one_label(reply: str, labels: Sequence[str], optional_prefix: str = "") -> str | None:
    """The label that is the answer, read as an option's letter is, in any case.

    It may lack the prefix where it opens the reply or is announced.
    """
    answer = _NEXT_SENTENCE.split(nfkc(answer_of(reply)), maxsplit=1)[0]
    prefix = re.escape(optional_prefix.rstrip("-")) + _DASH if optional_prefix else ""
    by_form = {normalised(label.removeprefix(optional_prefix)): label for label in labels}
    words = (label.removeprefix(optional_prefix).split("-") for label in labels)
    short = rf"(?:{'|'.join(_DASH.join(map(re.escape, each)) for each in words)})(?![a-z\d])"
    announced = pattern(
        rf"""(?:\A|\\boxed|\b(?:answer|label|type|class\w*|category)\W{{0,3}}(?:\ is|\ as|:))
        \W{{0,6}}{short}(?:\W{{1,6}}(?:(?:or|and)\W{{1,3}})?{short}){{0,9}}
        (?=[*"'`}}]{{0,3}}\ ?(?:$|[\n.(]|[-–—]\ |,\s*"|,?\ ?(?:because|as|since)\b))"""
    )
    answer = announced.sub(
        lambda run: pattern(rf"\b{short}").sub(rf"{optional_prefix}\g<0>", run[0]), answer
    )
    answer = pattern(rf"(?<![a-z\d]){prefix}({short})").sub(
        lambda name: by_form.get(normalised(name[1]), name[0]), answer
    )
    return read_choice(answer, dict.fromkeys(labels, ""))


def read_labels(reply: str, labels: Mapping[str, Sequence[str]]) -> set[str]:
    """All that are named and not denied: by name, by a code in brackets, or by a number.

    `labels` gives each name, in the order of their numbers, its code and then its other names.
    Beside a name, a number is only the reply's own numbering.
    """
    reader = _Reader(labels)
    sections = sections_of(answer_of(reply), _TITLES)
    said = next(filter(None, (reader.said(lines, sections[-1]) for lines in sections)), [])
    marks = {each.label: each.mark for each in said if each.mark is not None}
    named = {each.label for each in said}
    # Where all are listed and some are ticked, the others are left blank.
    blank = not (named == set(labels) and set(marks.values()) == {True})
    return {label for label in named if marks.get(label, blank)}


class _Said(NamedTuple):
    label: str
    mark: bool | None
    in_sentence: bool = False


class _Reader:
    def __init__(self, labels: Mapping[str, Sequence[str]]) -> None:
        self._labels = list(labels)
        self._by_number = {str(number): label for number, label in enumerate(labels, 1)}
        spellings = (
            "|".join([rf"\((?-i:{re.escape(code)})\)", *map(_loosely, (label, *others))])
            for label, (code, *others) in labels.items()
        )
        self._name = re.compile("|".join(f"({each})" for each in spellings), re.IGNORECASE)

    def said(self, lines: Sequence[Line], whole: Sequence[Line]) -> list[_Said]:
        """Sentences count only where there is no list. A summing-up replaces a checklist."""
        below = self._comments_below(whole)
        by_number = self._counts_as_the_prompt(lines)
        said: list[_Said] = []
        checklist: list[_Said] = []
        denied_at: int | None = None
        has_denials = False
        for line in lines:
            text = _as_written(line)
            is_title = line.kind is Kind.HEADING or text.endswith(":")
            sums_up = _SUMS_UP.match(text) and (is_title or _TITLES.of_list.search(text))
            if sums_up and has_denials and not denies(text):
                checklist, said, has_denials = said, [], False
            found = list(self._in_line(line, text, below.get(id(line), ""), by_number))
            has_denials |= any(each.mark is False for each in found)
            if is_title and not found and (denied_at is None or line.depth <= denied_at):
                denied_at = line.depth if denies(clauses_of(text)[-1]) else None
            said += (each if denied_at is None else each._replace(mark=False) for each in found)
        said = said or checklist
        return [each for each in said if not each.in_sentence] or said

    def _in_line(self, line: Line, text: str, below: str, by_number: bool) -> Iterator[_Said]:
        names = list(self._name.finditer(text))
        if not names:
            comment = text.lstrip("-• \t(").lstrip("0123456789").lstrip(".) ")
            for number in _numbers(text) if by_number else ():
                if number in self._by_number:
                    mark = None if _ONLY_NUMBERS.fullmatch(text) else mark_on("", comment)
                    yield _Said(self._by_number[number], mark)
        elif self._is_entry(line, text, names):
            yield from self._in_entry(text, names, below)
        else:
            for clause in clauses_of(text):
                if names := list(self._name.finditer(clause)):
                    denied = denied_from(clause, names[0].start())
                    adds = line.kind is Kind.ENTRY or _ADDS.search(clause)
                    for name in names:
                        mark = False if name.start() >= denied else None
                        yield _Said(self._label(name), mark, not adds)

    def _is_entry(self, line: Line, text: str, names: Sequence[re.Match[str]]) -> bool:
        """Whether it lists names, perhaps with a comment, and is no sentence about them."""
        if line.kind in (Kind.ROW, Kind.FIELD):
            return True
        opening = text[: names[0].start()]
        end = _runs(text, names)[0][-1].end()
        if re.match(r"[:?]", text[end:]) and mark_on("", text[end:]) is not None:
            return True  # "Evidence of ageing: no"
        is_bare = _BEFORE_AN_ENTRY.fullmatch(opening) or _OWN_VERB.fullmatch(opening)
        return bool(is_bare) and not re.match(r",? [a-z]{2,} ", text[end:])

    def _in_entry(self, text: str, names: Sequence[re.Match[str]], below: str) -> Iterator[_Said]:
        runs = _runs(text, names)
        opening = re.sub(r"^[-•\s]*\d*[.):]?\s*", "", before(text, names[0].start()))
        # A comment may name other labels. Those that follow a separator are entries themselves.
        entries = runs[:1] + [
            run for run in runs[1:] if re.search(r"[,;|]\W*$", before(text, run[0].start(), 6))
        ]
        ends = [*(run[0].start() for run in entries[1:]), len(text)]
        denies_all = denies(opening)
        for run, end in zip(entries, ends, strict=True):
            comment = text[run[-1].end() : end]
            mark = mark_on(opening, comment)
            if mark is None and end == len(text) and not re.search(r"\w", comment):
                mark = mark_on("", below)
            for name in run:
                is_last = self._label(name) == self._label(run[-1])
                yield _Said(self._label(name), mark if is_last or denies_all else None)

    def _comments_below(self, lines: Sequence[Line]) -> dict[int, str]:
        """What stands under each entry, by its line's identity. A remark after a list does not."""
        comments: dict[int, list[str]] = {}
        heads: list[Line] = []
        for line in lines:
            is_under = bool(heads) and line.depth > heads[-1].depth
            text = _as_written(line)
            name = self._name.search(text)
            if name and not is_under and _BEFORE_AN_ENTRY.fullmatch(text[: name.start()]):
                heads.append(line)
                comments[id(line)] = []
            elif heads and (is_under or (line.kind is not Kind.HEADING and text[-1:] != ":")):
                has_siblings = len(heads) > 1 and comments[id(heads[-2])]
                is_remark = line is lines[-1] and not has_siblings and not is_under
                if not is_remark and not re.search(r"\b(?:other|remaining)\b", text, re.I):
                    comments[id(heads[-1])].append(text if line.kind is Kind.FIELD else line.text)
        return {head: " | ".join(texts) for head, texts in comments.items()}

    def _counts_as_the_prompt(self, lines: Sequence[Line]) -> bool:
        """Whether no name has a number that is not its own."""
        return all(
            self._by_number.get(str(line.number)) == self._label(name)
            for line in lines
            if line.number and (name := self._name.search(line.text))
        )

    def _label(self, name: re.Match[str]) -> str:
        return self._labels[(name.lastindex or 1) - 1]


def _loosely(name: str) -> str:
    words = re.findall(r"[^\W_]+", name)
    return r"[\W_]{0,3}".join("(?:and|&)" if word == "and" else word for word in words)


def _runs(text: str, names: Sequence[re.Match[str]]) -> list[list[re.Match[str]]]:
    """Names with nothing but a separator between them."""
    runs: list[list[re.Match[str]]] = []
    for name in names:
        if not runs or not _BETWEEN_NAMES.fullmatch(text, runs[-1][-1].end(), name.start()):
            runs.append([])
        runs[-1].append(name)
    return runs


def _as_written(line: Line) -> str:
    if line.kind is Kind.FIELD:
        return f"{line.lead}: {line.text}"
    if line.cells and not line.cells[-1][1] and _TICKED_COLUMN.search(line.cells[-1][0]):
        return f"{line.text}: no"
    label, rest = split_label(line.text)
    return rest if label.lower().endswith("answer") else (line.marker + line.text).strip()


def _numbers(line: str) -> list[str]:
    if _ONLY_NUMBERS.fullmatch(line):
        return re.findall(r"\d+", line)
    opening = _OPENING_NUMBER.match(line)
    return [opening[1]] if opening and not line.rstrip().endswith(":") else []
