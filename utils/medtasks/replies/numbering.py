"""Rewriting a list that is counted in an unusual way as one numbered entry a line."""

import re

from medtasks.base.unicode import nfkc

_CIRCLED = re.compile("[①-⑳]")
_KEYCAP = re.compile("(\\d)\ufe0f?\u20e3")
# Each may also start a name ("E. coli", "1 mg"), so it counts only with its first two steps.
_COUNTINGS = [
    (re.compile(rf"^([ \t#*]*)\(?({sign}){after}", re.MULTILINE), first_steps)
    for sign, after, first_steps in (
        ("[a-zA-Z]", r"(?:\)|\.(?= [^a-z]))", {"a", "b"}),
        ("[IVX]{1,4}|[ivx]{1,4}", r"[.)](?= )", {"i", "ii"}),
        (r"\d{1,2}", r"(?:(?:st|nd|rd|th|位)[.:)]|(?= [A-Z][a-z]{2}))", {"1", "2"}),
    )
]
_IN_A_LINE = re.compile(
    r"(?:^|(?<=[\s:;,、。)])|(?<=[^\0-\x7f])(?=\())\(?(\d{1,3})(?:[)、]|\.(?!\d(?! ?型)))"
)
_GRADED = re.compile(r"(?:type|stage|grade|class|trisomy|factor|-) $", re.IGNORECASE)


def plainly_numbered(answer: str) -> str:
    # NFKC would turn a circled number into a digit of the name after it.
    text = nfkc(_CIRCLED.sub(lambda mark: f"\n({ord(mark[0]) - ord('①') + 1}) ", answer))
    text = _KEYCAP.sub(r"\1)", text)
    for marker, first_steps in _COUNTINGS:
        if first_steps <= {sign.lower() for _, sign in marker.findall(text)}:
            text = marker.sub(r"\g<1>1)", text)
    return "\n".join(map(_one_entry_a_line, text.split("\n")))


def _one_entry_a_line(line: str) -> str:
    """As in "1. Asthma 2. Croup". The numbers must count up from 1, at the start or a colon."""
    starts: list[int] = []
    for mark in _IN_A_LINE.finditer(line):
        left = line[max(mark.start() - 9, 0) : mark.start()]
        may_count = starts or not left or left.rstrip(" *").endswith(":")
        if may_count and int(mark[1]) == len(starts) + 1 and not _GRADED.search(left):
            starts.append(mark.start())
    is_note = bool(starts and starts[0]) and bool(re.match(r"\s*(?:[-*+•・]\s?|\(?\d)", line))
    if len(starts) < 2 or is_note:
        return line
    return "\n".join(line[a:b] for a, b in zip([0, *starts], [*starts, len(line)], strict=True))
