"""The sentences in which a radiology report describes its image, whatever its layout."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from medtasks.replies.line import Kind, Line
from medtasks.replies.markup import pattern
from medtasks.replies.structure import lines_of

_NOT_THE_IMAGE = pattern(
    r"""(?:(?:clinical|patient|medical|past|relevant|further|important|suggested)\ ){0,3}
    (?: history | indications? | information | context | question | reason\ for\ \w+
      | recommend\w+(?:\ \w+){0,2} | next\ steps? | follow-?\ ?up | plan | management | treatment
      | disclaimer | limitations? | symptoms )"""
)
# A heading that denies what is listed under it.
_DENIES_A_LIST = pattern(
    r"""(?:\b(?:no|not|without|negative|free|absence|clear)\b
      (?:(?!except|but|apart|aside)[\w,\ ]){0,50}
      \b(?:of|for|following|such\ as|including)(?:\ \w+){0,4}
    | \b(?:no|without|absent|negatives?|excluded|ruled?\ out|(?:look|check)\ for
         |not\ (?:seen|present|identified|detected|observed|found))
    | ^(?:pertinent\ )?(?:negative|absent|excluded)\ \w+
    )$"""
)
_REPORT_PROPER = pattern(r"(?:\w+\ )?(?:findings?|impressions?|conclusions?|report|summary)")
_DESCRIBES = pattern(r"\ *(?:the\ (?:heart|lungs?|chest|image|cardi\w+)|there\ (?:is|are))\b")
_STATUS_KEY = pattern(r"(?:is\ )?(?:present|presence|status|detected|seen|value|result)")
_EMPTY_VALUE = re.compile(r'(?<=":)\s{0,9}(?:\[\s{0,9}\]|\{\s{0,9}\}|null\b|"")')
_SENTENCE_END = re.compile(r"(?<!\bvs)(?<!\be\.g)(?<!\bi\.e)(?<!\be)(?<!\bi)\.(?!\d)|[;!\n]")
_LABEL = re.compile(r"([^:?=]{1,80}?)(?: ?[:?=]| [-–]+ | ?—)")
_RUNS_ON = pattern(r"(?:,|(?:is|are)\ not?|\b(?:of|or|nor|and|for|without|is|are|the|any))$")
_WRAPPED_AT = 55


class Statement(NamedTuple):
    label: str  # "pneumothorax", in "Pneumothorax: none"
    text: str


def statements_of(report: str) -> Iterator[Statement]:
    """In lower case, and without the history, the advice, and lists under a denial."""
    lines = _unwrapped(lines_of(_EMPTY_VALUE.sub(' "none"', report)))
    heading, skipped_until = "", 0
    for number, line in enumerate(lines):
        if number < skipped_until:
            continue
        text = line.text.lower().replace("_", " ")
        if line.kind is Kind.FIELD:
            text = f"{line.lead.lower()}: {text}"
        is_heading = line.kind is Kind.HEADING or text.endswith((":", "?"))
        *body, title = _SENTENCE_END.split(text.rstrip(":?. ")) if is_heading else (text, "")
        for statement in _labelled(". ".join(body)):
            if heading and statement.label:
                yield Statement(heading, "")
            yield Statement(statement.label or heading, statement.text)
            heading = ""
        if not is_heading:
            continue
        if heading:
            yield Statement(heading, "")
        heading = title.strip()
        if _NOT_THE_IMAGE.fullmatch(heading) or _DENIES_A_LIST.search(heading[-120:]):
            heading, skipped_until = "", _end_of_section(lines, number)
    if heading:
        yield Statement(heading, "")


def _unwrapped(lines: Sequence[Line]) -> list[Line]:
    """Joins a sentence that was broken across lines, and a JSON finding with its status."""
    groups: list[list[Line]] = []
    for line in lines:
        if groups and line.kind is Kind.FIELD and _STATUS_KEY.fullmatch(line.lead):
            last = groups[-1].pop()
            groups[-1].append(Line(Kind.ROW, f"{last.text[-80:]}: {line.text}", last.depth))
        elif groups and line.kind is Kind.TEXT and _continues(groups[-1][-1].text, line.text):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [replace(its[0], text=" ".join(line.text for line in its)) for its in groups]


def _continues(above: str, text: str) -> bool:
    is_wrapped = len(above) >= _WRAPPED_AT and text[:1].islower()
    return is_wrapped or bool(_RUNS_ON.search(above[-12:]))


def _end_of_section(lines: Sequence[Line], start: int) -> int:
    """A heading has the list under it, or else one paragraph."""
    head = lines[start]
    for number in range(start + 1, len(lines)):
        line = lines[number]
        is_own = line.depth > head.depth or (
            head.kind is not Kind.ENTRY
            and line.kind is not Kind.HEADING
            and (line.kind is Kind.ENTRY or number == start + 1)
        )
        if not is_own or _REPORT_PROPER.fullmatch(line.text.partition(":")[0]):
            return number
    return len(lines)


def _labelled(text: str) -> Iterator[Statement]:
    is_skipped = False
    for sentence in _SENTENCE_END.split(text):
        label, position = "", 0
        is_skipped = is_skipped and not _DESCRIBES.match(sentence)
        # Of "Pleura: pneumothorax: none", the last label is the one that is answered.
        while found := _LABEL.match(sentence, position):
            if label and not is_skipped and not _STATUS_KEY.fullmatch(found[1].strip()):
                yield Statement(label, found[1].partition(",")[0])
            before, _, name = found[1].rpartition(",") if label else ("", "", found[1])
            if before and not is_skipped:
                yield Statement("", before)
            label, position = name.strip(), found.end()
            is_skipped = is_skipped and not found[0].endswith(":")
            is_skipped = is_skipped or bool(_NOT_THE_IMAGE.fullmatch(label))
        rest = " ".join(sentence[position:].split())
        if not is_skipped and (label or rest) and not _DENIES_A_LIST.search(label):
            yield Statement(label, rest)
