"""Recognising a walk through the options: lines that take them up one after another."""

import re
from collections.abc import Container, Sequence

from medtasks.replies.mentions import Mention, before

COPULA = r"(?:です|だ|である|でしょう|[とに]な[るり](?:ます)?)?(?:と(?:思|考え|判断)\w{1,7})?"
_LINE_START = re.compile(
    r"(?:^|\n|。(?=首先|其次|再次|最后|然而))"
    r"(?:[○◯×✓✔✗✘✅❌]|(?:for|regarding|answer) |首先|其次|再次|最后|然而|对于)?[ ,:]*\Z",
    re.IGNORECASE,
)
_LINE_END = re.compile(rf" ?{COPULA}[ .!。]*(?:\n|$)")
_COMMENT = re.compile(r"[^\w\n]{0,4}(?!correct|正解|正确)\w", re.IGNORECASE)
_ANNOUNCES = re.compile(r"(?:\bis|\bbe|[は是为])[:、]?\n\Z")
_TURNS_TO_THE_REST = re.compile(
    r"\b(?:other|remaining|rest|why not|alternatives)\b|他の|残りの|それ以外|其他|其余", re.I
)


def opens_line(text: str, mention: Mention) -> bool:
    """Or a sentence, in Chinese, where a whole walk is often one paragraph."""
    left = before(text, mention.start, 14)
    is_chinese = left.endswith("。") and "选项" in text[mention.start : mention.end][:4]
    return is_chinese or bool(_LINE_START.search(left))


def stands_alone(text: str, mention: Mention) -> bool:
    starts_line = not mention.start or text[mention.start - 1] == "\n"
    return starts_line and bool(_LINE_END.match(text, mention.end))


def walk_entries(
    text: str, mentions: Sequence[Mention], order: Sequence[str], labels: Container[int]
) -> set[Mention]:
    """The mentions that open the lines of a walk. `labels` are where an answer is announced."""
    place = {option: position for position, option in enumerate(order)}
    runs: list[list[Mention]] = []
    last = len(order)
    for mention in mentions:
        if not mention.options or not opens_line(text, mention):
            continue
        run = runs[-1] if runs else [mention]
        if run[0].by_letter and not mention.by_letter:
            continue  # a comment that starts with an option's words
        first = min(map(place.__getitem__, mention.options))
        if first <= last or run[0].by_letter != mention.by_letter:
            runs.append([])
        runs[-1].append(mention)
        last = first
    runs = [run[1:] if _opens_with_the_answer(text, run, labels) else run for run in runs]
    return {mention for run in runs if len(run) > 1 for mention in run}


def _opens_with_the_answer(text: str, run: Sequence[Mention], labels: Container[int]) -> bool:
    """Whether the first line is an answer, after which the walk covers only the other options."""
    head, *rest = run
    announced = (
        not head.start or head.start in labels or _ANNOUNCES.search(before(text, head.start))
    )
    if not rest or not announced:
        return False
    if stands_alone(text, head) and all(_COMMENT.match(text, each.end) for each in rest):
        return True
    above = before(text, rest[0].start, 200).rstrip("\n").rpartition("\n")[2]
    return rest[0].start - len(above) > head.end and bool(_TURNS_TO_THE_REST.search(above))
