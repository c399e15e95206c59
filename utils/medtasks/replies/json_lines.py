"""Finding the JSON in a reply, broken or cut off as it may be, and laying it out as lines."""

import re
from collections.abc import Iterator
from typing import Any

import json_repair

from medtasks.replies.line import Kind, Line
from medtasks.replies.markup import plain_text

_START = re.compile(
    r"""(?:\[\s{0,40})?\{\s{0,40}(?:["'][^"'\n]{1,80}["']|[A-Za-z_]{3,40})\s?:"""
    r"""|\[\s{0,40}(?:\[\s{0,40})?["']"""
)
_BRACKET = re.compile(r'"(?:[^"\\\n]|\\.)*"?|[\[\]{}]|```')
# Mending takes quadratic time on some loops, and nesting recurses.
_LONGEST, _DEEPEST = 20_000, 20


def split_at_json(text: str) -> Iterator[str | list[Line]]:
    """The text between JSON values as it is, and each value as lines."""
    position = 0
    while start := _START.search(text, position):
        end, depth = _extent(text, start.start())
        source = text[start.start() : end]
        readable = len(source) <= _LONGEST and depth <= _DEEPEST
        if lines := list(_lines(_parsed(source))) if readable else []:
            yield text[position : start.start()]
            yield lines
        else:
            yield text[position:end]
        position = end
    yield text[position:]


def _extent(text: str, start: int) -> tuple[int, int]:
    """Where the value ends, and how deep it goes."""
    depth = deepest = 0
    for mark in _BRACKET.finditer(text, start):
        if mark[0] == "```":
            return mark.start(), deepest
        depth += (mark[0] in ("[", "{")) - (mark[0] in ("]", "}"))
        deepest = max(deepest, depth)
        if not depth:
            return mark.end(), deepest
    return len(text), deepest


def _parsed(source: str) -> Any:
    try:
        return json_repair.loads(source)
    except (ValueError, RecursionError):
        return []


def _lines(value: Any, depth: int = 0) -> Iterator[Line]:
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _member(_words(key), each, depth)
    elif not isinstance(value, list):
        yield Line(Kind.ENTRY, _text(value), depth)
    else:
        for each in value:
            if len(value) > 1 and isinstance(each, dict) and all(map(_is_cell, each.values())):
                cells = tuple((_words(key), _text(cell)) for key, cell in each.items())
                yield Line(Kind.ROW, ": ".join(cell for _, cell in cells), depth, cells=cells)
            else:
                yield from _lines(each, depth)


def _member(key: str, value: Any, depth: int) -> Iterator[Line]:
    if isinstance(value, dict | list):
        yield Line(Kind.HEADING, key, depth, lead=key)
        yield from _lines(value, depth + 1)
    elif key.isdecimal() and len(key) < 4:
        yield Line(Kind.ENTRY, _text(value), depth, number=int(key))
    else:
        yield Line(Kind.FIELD, _text(value), depth, lead=key)


def _is_cell(value: Any) -> bool:
    parts = value if isinstance(value, list) else [value]
    return not any(isinstance(part, dict | list) for part in parts)


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(map(_text, value))
    return "" if value is None else plain_text(str(value))


def _words(key: object) -> str:
    """ "finalAnswer" and "final_answer" as "final answer"."""
    return plain_text(re.sub(r"_|(?<=[a-z]{2})(?=[A-Z][a-z])", " ", str(key)))
