"""Telling a reply's answer from the reasoning before it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

OPEN_TAG = "<think>"


class Format(NamedTuple):
    opens: str
    closes: str


_TAG_NAME = r"(?i:(?:seed:|mm:)?think|thinking|thought|reasoning)"
_HEADING = r"^\#\#[ ]?{}:?[ \t\r]*$"
_FORMATS = {
    "tags": Format(rf"<{_TAG_NAME}>", rf"</{_TAG_NAME}>"),
    "magistral": Format(r"(?i:\[THINK\])", r"(?i:\[/THINK\])"),
    "kimi": Format("◁think▷", "◁/think▷"),
    "medgemma": Format("<unused94>", "<unused95>"),
    "gemma4": Format(r"<\|channel>", r"<channel\|>"),
    "huatuo": Format(_HEADING.format("Thinking"), _HEADING.format("Final Response")),
    "open_thoughts": Format(r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),
    # Decoded without special tokens, the channel's name runs into its first word.
    "gpt_oss": Format(
        r"(?:<\|start\|>assistant)?<\|channel\|>(?:analysis|commentary)"
        r"|\A\s{0,9}(?:assistant)?analysis(?![のはをでに])(?=\w|[\"'「(*]\w)",
        r"<\|channel\|>final(?: ?<\|constrain\|>\w{1,20})?(?:<\|message\|>)?"
        r"|assistantfinal|\Afinal(?=[A-Z\u3041-\u9fff])",
    ),
}
_MARK = re.compile(
    "|".join(
        f"(?P<{name}_opens>{each.opens})|(?P<{name}_closes>{each.closes})"
        for name, each in _FORMATS.items()
    ),
    re.MULTILINE,
)
# All that is left of Gemma 4's marks without special tokens. Nothing shows where the thought ends.
_BARE_THOUGHT = re.compile(r"\Athought\n")


def without_reasoning(reply: str) -> str:
    """The reply less its reasoning, which may lack either mark."""
    kept: list[str] = []
    position, inside = 0, False
    for mark, opens in _marks(reply):
        if opens:
            kept.append(reply[position : mark.start()])
        elif not inside:
            kept.clear()  # the chat template wrote the opening mark
        position, inside = mark.end(), opens
    if not inside:
        kept.append(reply[position:])
    return _BARE_THOUGHT.sub("", "".join(kept)).strip()


def is_still_reasoning(text: str) -> bool:
    """Whether the text ends inside reasoning."""
    marks = list(_marks(text))
    return bool(marks and marks[-1][1])


def has_reasoning_tag(text: str) -> bool:
    return bool(_MARK.search(text))


def _marks(text: str) -> Iterator[tuple[re.Match[str], bool]]:
    """Each mark, and whether it opens. Inside reasoning, only its own closing mark is one."""
    inside = None
    for mark in _MARK.finditer(text):
        name, _, role = str(mark.lastgroup).rpartition("_")
        if inside is None or (name, role) == (inside, "closes"):
            inside = name if role == "opens" else None
            yield mark, role == "opens"
