"""Telling a reply's answer from the reasoning before it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

OPEN_TAG = "<think>"


class Format(NamedTuple):
    opens: str
    closes: str
    closing: str = ""  # how the model would close it; a tag's own name says that


_TAG_NAME = r"(?i:(?:seed:|mm:)?think|thinking|thought|reasoning)"
_HEADING = r"^\#\#[ ]?{}:?[ \t\r]*$"
_FORMATS = {
    "tags": Format(rf"<{_TAG_NAME}>", rf"</{_TAG_NAME}>"),
    "magistral": Format(r"(?i:\[THINK\])", r"(?i:\[/THINK\])", "[/THINK]"),
    "kimi": Format("◁think▷", "◁/think▷", "◁/think▷"),
    "medgemma": Format("<unused94>", "<unused95>", "<unused95>"),
    "gemma4": Format(r"<\|channel>", r"<channel\|>", "<channel|>"),
    "huatuo": Format(
        _HEADING.format("Thinking"), _HEADING.format("Final Response"), "## Final Response\n\n"
    ),
    "open_thoughts": Format(
        r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>", "<|end_of_thought|>"
    ),
    # Decoded without special tokens, the channel's name runs into its first word.
    "gpt_oss": Format(
        r"(?:<\|start\|>assistant)?<\|channel\|>(?:analysis|commentary)"
        r"|\A\s{0,9}(?:assistant)?analysis(?![のはをでに])(?=\w|[\"'「(*]\w)",
        r"<\|channel\|>final(?: ?<\|constrain\|>\w{1,20})?(?:<\|message\|>)?"
        r"|assistantfinal|\Afinal(?=[A-Z\u3041-\u9fff])",
        "<|end|><|start|>assistant<|channel|>final<|message|>",
    ),
}
_MARK_MAY_START = r"(?=[<\[◁#]|assistant|\A)"  # spares each other character every alternative
_ANY_MARK = "|".join(
    f"(?P<{name}_opens>{each.opens})|(?P<{name}_closes>{each.closes})"
    for name, each in _FORMATS.items()
)
_MARK = re.compile(rf"{_MARK_MAY_START}(?:{_ANY_MARK})", re.MULTILINE)
# All that is left of Gemma 4's marks without special tokens. Nothing shows where the thought ends.
_BARE_THOUGHT = re.compile(r"\Athought\n")
_NO_THOUGHT = re.compile(r"(?:thought|<\|(?:message|end|start)\|>|assistant|\s)*")
_LONGEST_OPENING = 48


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


def reasoning_of(reply: str) -> str:
    """What `without_reasoning` drops, less the marks."""
    thoughts, position, inside = [], 0, False
    for mark, inside in _marks(reply):
        if not inside:
            thoughts.append(reply[position : mark.start()])
        position = mark.end()
    thoughts.append(reply[position:] * inside)
    return "\n\n".join(each.strip() for each in thoughts if not _NO_THOUGHT.fullmatch(each))


def is_still_reasoning(text: str) -> bool:
    """Whether the text ends inside reasoning."""
    marks = list(_marks(text))
    return bool(marks and marks[-1][1])


def has_reasoning_tag(text: str) -> bool:
    return bool(_MARK.search(text))


def holds_reasoning(reply: str) -> bool:
    """An empty block holds none: models write one when they are told not to think."""
    position, inside = 0, False
    for mark, opens in _marks(reply):
        if not opens and not _NO_THOUGHT.fullmatch(reply, position, mark.start()):
            return True
        position, inside = mark.end(), opens
    return inside


def starts_with_bare_thought(reply: str) -> bool:
    return bool(_BARE_THOUGHT.match(reply))


def closing_after(prompt: str) -> str | None:
    """What closes the reasoning that a chat template opens at the very end of a prompt."""
    tail = f" {prompt[-_LONGEST_OPENING:]}"
    *_, last = [None, *_MARK.finditer(tail)]
    name, _, role = str(last and last.lastgroup).rpartition("_")
    if not last or role != "opens" or not _NO_THOUGHT.fullmatch(tail, last.end()):
        return None
    empty_line = "\n" if prompt.endswith("\n") else ""  # as templates write a block for no thinking
    return _FORMATS[name].closing or f"{empty_line}</{last[0][1:]}\n\n"


def is_part_of_a_mark(token: str) -> bool:
    return bool(_MARK.fullmatch(token)) or token in ("<|channel|>", "<|message|>")


def _marks(text: str) -> Iterator[tuple[re.Match[str], bool]]:
    """Each mark, and whether it opens. Inside reasoning, only its own closing mark is one."""
    inside = None
    for mark in _MARK.finditer(text):
        name, _, role = str(mark.lastgroup).rpartition("_")
        if inside is None or (name, role) == (inside, "closes"):
            inside = name if role == "opens" else None
            yield mark, role == "opens"
