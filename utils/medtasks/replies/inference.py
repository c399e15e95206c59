"""The choice of a reply that declares none: the one option that it marks, names or quotes."""

import re
from collections.abc import Collection, Sequence

from medtasks.replies.conclusions import is_in_summing_up, is_supposed
from medtasks.replies.mentions import Mention, before
from medtasks.replies.question import Question
from medtasks.replies.refusal import declines
from medtasks.replies.verdicts import Verdict, verdict_in_entry, verdict_on
from medtasks.replies.walk import opens_line

_NONE_FITS = re.compile(
    r"\bnone of the (?:\w+ )?(?:options|choices|answers)\b|\bnot (?:among|listed in) the", re.I
)
_FINISHED = re.compile(r"""[.!。][)"'」]?$""")
_SENTENCE_END = re.compile(r"(?:[.!?]\s|[。\n])(?=.{12})", re.DOTALL)
_LONGEST_SHORT_REPLY = 300  # in bytes, since a Japanese character says as much as three letters


def inferred(
    text: str,
    mentions: Sequence[Mention],
    walk: Collection[Mention],
    options: Collection[str],
    question: Question,
) -> set[str]:
    said: dict[Verdict | None, set[str]] = {verdict: set() for verdict in (*Verdict, None)}
    starts = {entry.start for entry in walk}
    for mention in mentions:
        verdict = (
            verdict_in_entry(text, mention, starts)
            if mention in walk
            else verdict_on(text, mention)
        )
        supposed = verdict is Verdict.RIGHT and is_supposed(text, mention)
        said[None if supposed else verdict] |= mention.options
    right, wrong = said[Verdict.RIGHT], said[Verdict.WRONG]
    if marked := _marked(right, wrong, bool(walk), question):
        return marked
    if summed_up := _summed_up(text, [mention for mention in mentions if mention not in walk]):
        return summed_up
    denied = wrong | said[Verdict.DOUBTED]
    names_all = len(right | denied | said[None]) == len(options)
    if question.wants_the_wrong_one and names_all and len(denied) == 1 and not denied & right:
        return denied
    passed_over = right if question.wants_the_wrong_one else denied
    left = (said[None] | denied) - passed_over
    is_last_left = len(passed_over) == len(options) - 1
    if walk:  # unless it is whole, the answer may be among the options still to come
        return left if is_last_left else set()
    if declines(text) or _NONE_FITS.search(text) or _is_cut_off(text, mentions):
        return set()
    by_letter = left & {option for each in mentions if each.by_letter for option in each.options}
    if len(left) > 1 or (by_letter and (is_last_left or not passed_over)):
        return by_letter or left
    # A long argument may choose an option in words of its own, and quote only a rival.
    first, last = _outer_sentences(text)
    is_prominent = any(not first <= each.start < last for each in mentions if each.options & left)
    return left if is_prominent else set()


def _marked(right: set[str], wrong: set[str], in_walk: bool, question: Question) -> set[str]:
    if not question.wants_the_wrong_one:
        return right - wrong
    if len(wrong) == 1 and not wrong & right:
        return wrong
    # One "correct" among several "incorrect" is said of the answer, not of the statement.
    return right - wrong if len(right) == 1 and (len(wrong) > 1 or not in_walk) else set()


def _summed_up(text: str, mentions: Sequence[Mention]) -> set[str]:
    """The one option in a last sentence that starts with "therefore" or its like."""
    _, last = _outer_sentences(text)
    closing = [each for each in mentions if each.start >= last and is_in_summing_up(text, each)]
    if not _FINISHED.search(text[-3:]) or any(
        verdict_on(text, each) or is_supposed(text, each) for each in closing
    ):
        return set()
    named = {option for each in closing for option in each.options}
    return named if len(named) == 1 else set()


def _is_long(text: str) -> bool:
    return len(text.encode(errors="replace")) > _LONGEST_SHORT_REPLY


def _outer_sentences(text: str) -> tuple[int, int]:
    """Where the first ends and the last starts. A short reply has no others."""
    ends = [end.end() for end in _SENTENCE_END.finditer(text)]
    return (ends[0], ends[-1]) if ends and _is_long(text) else (0, 0)


def _is_cut_off(text: str, mentions: Sequence[Mention]) -> bool:
    """Whether it stops in the middle of a long argument, or at the first step of a walk."""
    if _FINISHED.search(text[-3:]):
        return False
    return _is_long(text) or any(
        each.by_letter and "\n" in before(text, each.start) and opens_line(text, each)
        for each in mentions
    )
