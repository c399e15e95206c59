"""Comparing a free-text answer with its key."""

import re

from medtasks.replies.answer import answer_of
from medtasks.replies.answer_fields import answer_fields
from medtasks.replies.markup import plain_answer, plain_text
from medtasks.replies.structure import lines_of

_LABEL = re.compile(
    r"^(?:(?:the )?(?:final |correct )?answer(?: is\b:?|\s?:)"
    r"|[【\[](?:answer|回答|解答|答案)[】\]]:?"
    r"|(?:答え|回答|答案):)",
    re.IGNORECASE | re.MULTILINE,
)
_EXPLANATION = re.compile(r"\n\s{0,9}(?:explanation|reason(?:ing)?|rationale|note):", re.IGNORECASE)


def read_text_answer(reply: str) -> str:
    """An answer field; or the reply, less reasoning and decoration, from its last label on."""
    fields = answer_fields(lines_of(answer_of(reply))) if "{" in reply else iter(())
    return next(fields, "") or _LABEL.split(plain_answer(reply))[-1].strip()


def comparable(text: str) -> str:
    """Plain text without case, spacing and a final stop."""
    return re.sub(r"[.。]$", "", "".join(text.casefold().split()))


def same_text(reply: str, key: str) -> bool:
    wanted = comparable(plain_text(key))
    answer = _EXPLANATION.split(read_text_answer(reply), maxsplit=1)[0]
    return bool(wanted) and comparable(answer) == wanted
