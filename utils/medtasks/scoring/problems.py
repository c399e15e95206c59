"""Warnings about replies that hold no answer."""

import json
from collections.abc import Sequence

from medtasks.log import about
from medtasks.marks import TOLERATED_PERCENT
from medtasks.replies.answer import answer_of

_EXAMPLES, _LONGEST_EXAMPLE = 3, 120


def empty_warnings(task: str, replies: Sequence[str]) -> list[str]:
    if empty := sum(not reply.strip() for reply in replies):
        share = f"{empty:,} of {len(replies):,}"
        return [about(task, "{} responses are empty, and are scored as they are.", share)]
    return []


def invalid_warnings(task: str, rate: float, invalid: Sequence[tuple[str, str]]) -> list[str]:
    """`invalid` holds the ids and replies that may be quoted."""
    if not round(100 * rate, 9) > TOLERATED_PERCENT:
        return []
    with_text_first = sorted(invalid, key=lambda each: not answer_of(each[1]))
    examples = "".join(
        f"\n  item {item}: {_quoted(reply)}" for item, reply in with_text_first[:_EXAMPLES]
    )
    text = (
        "{} of the responses are invalid: the rules found no answer in them, so they count as "
        "wrong. `medtasks score RUN --reread` has a judge read choices."
    )
    return [about(task, text, f"{rate:.1%}", examples=examples)]


def _quoted(reply: str) -> str:
    """Its start and its end, on one line and without anything that a terminal would obey."""
    text, half = " ".join((answer_of(reply) or reply).split()), _LONGEST_EXAMPLE // 2
    if len(text) > _LONGEST_EXAMPLE:
        text = f"{text[:half]} … {text[-half:]}"
    return json.dumps("".join(filter(str.isprintable, text)), ensure_ascii=False)
