"""Reducing Markdown's emphasis, LaTeX, tags and full-width forms to plain text."""

import re
from functools import lru_cache

from medtasks.base.unicode import nfkc
from medtasks.replies.answer import BARE_LINK, LINK, answer_of

_QUOTES = str.maketrans("‘’“”", "''\"\"")
_LINE_BREAK = re.compile(r"\r\n?|\\n(?![a-z])")  # some models spell it out
_LATEX_TEXT = re.compile(r"\\(?:text\w*|math\w+)\s?\{([^{}]*)\}")
_BOX = r"\\boxed\s?\{([^{}]*)\}"
_SPACING = r"(?:[\s$*,;、]|\\[()\[\],;\ ]|\\q?quad){0,12}"
_LINK = rf"{_SPACING}{LINK}{_SPACING}"
# Boxes with nothing but a link between them, or an option's text and a link, are one answer.
_BOXES = re.compile(
    rf"""{_BOX}(?:(?:{_SPACING}(?:{BARE_LINK}{_SPACING})?
        |(?:(?!\b(?:is|not|was)\b|\\boxed)[^.。\n]){{0,60}}?{_LINK}){_BOX})*
    (?:{_LINK}(?P<letter>\(?[A-J]\)?)(?=[.$]?(?:\n|$)))?""",
    re.VERBOSE,
)
# CommonMark does not see emphasis that touches Japanese punctuation, so its marks are just dropped.
_DECORATION = re.compile(
    r"""
    </?(?:b|i|p|u|em|strong)> | ```\w* | [*`$\u200b\ufeff\ufe0f\0] | \x1b\[[\d;]{0,20}m | \\[()\[\]]
    | (?<!\w)_+(?=\w) | (?<=[^\W_])_+(?!\w)
    | ^[ \t]*(?:\#+|>)[ \t]
    """,
    re.VERBOSE | re.MULTILINE,
)
# A model without a chat template often goes on to set itself the next question.
NEXT_ITEM = (
    r"(?:Question|Q|Context|Abstract|Paragraph|質問|問題|文脈|要旨|段落|问题|题目)[ \t\d]{0,9}:"
)
_NEXT_ITEM = re.compile(rf"\n[ \t]*{NEXT_ITEM}")


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.VERBOSE)


def normal_form(text: str) -> str:
    """With its Markdown, but in one width. A boxed answer becomes a `Final answer:` line."""
    text = _LINE_BREAK.sub("\n", nfkc(text).translate(_QUOTES))
    text = _LATEX_TEXT.sub(r"\1", _LATEX_TEXT.sub(r"\1", text))  # one may hold another
    return _BOXES.sub(_as_final_answer, text)


def _as_final_answer(boxes: re.Match[str]) -> str:
    answers = [*map(str.strip, re.findall(_BOX, boxes[0])), boxes["letter"]]
    return f"\nFinal answer: {', '.join(dict.fromkeys(filter(None, answers)))}\n"


def undecorated(text: str) -> str:
    return _DECORATION.sub("", text).strip()


@lru_cache(maxsize=64)  # an item's question and options, for its next reply
def plain_text(text: str) -> str:
    return undecorated(normal_form(text))


def plain_answer(reply: str) -> str:
    """The part of a reply that answers the question, as plain text."""
    return _NEXT_ITEM.split(plain_text(answer_of(reply)), maxsplit=1)[0].strip()
