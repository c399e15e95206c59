"""Recovering the options at the end of a question. The model still gets the text unchanged."""

import re
from collections.abc import Sequence

_MARK = re.compile(r"(?<!\S)([A-Za-z])[)）]|^([b-j]) (?=[A-Z])", re.MULTILINE)


def split_options(question: str) -> tuple[str, dict[str, str]]:
    """The stem, and the options by capital letter: the run from the last `a)` or `A)`."""
    run: list[re.Match[str]] = []
    for mark in _MARK.finditer(question):
        if _letter(mark) == "A":
            run = [mark]
        elif run and _letter(mark) > _letter(run[-1]):
            run.append(mark)
    if len(run) < 2:
        return question, {}
    ends = [mark.start() for mark in run[1:]] + [len(question)]
    options = {
        _letter(mark): question[mark.end() : end].strip(" \t\r\n\xa0…")
        for mark, end in zip(run, ends, strict=True)
    }
    return question[: run[0].start()], options


def with_options_moved(question: str, order: Sequence[int]) -> str:
    """The texts change places; the letters and the spacing stay as the authors have them."""
    moved, options = split_options(question)
    texts, rest = list(options.values()), question[len(moved) :]
    for (letter, text), old in zip(options.items(), order, strict=True):
        start = rest.index(text, rest.upper().index(letter) + 1)
        moved, rest = moved + rest[:start] + texts[old], rest[start + len(text) :]
    return moved + rest


def _letter(mark: re.Match[str]) -> str:
    return (mark[1] or mark[2]).upper()
