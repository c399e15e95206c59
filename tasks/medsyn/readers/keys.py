"""The gold answer of a case, given as a letter, a number or the option's text."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from string import ascii_uppercase
from typing import Any

from medtasks.errors import first_few
from medtasks.replies.meaning.names import name_key

from ..evidence import spelling_key
from .lists import label_and_rest

Options = Mapping[str, Any]  # by label

_BARE = re.compile(r"\(?([A-Z]|\d{1,2})(?:\.0+|[.)])?")


def position(key: object, options: Options) -> int | None:
    """The key as a number, if it is one that only the order of the options can explain."""
    label = _bare(key)
    is_position = label.isdigit() and not any(map(str.isdigit, options))
    return int(label) if is_position and not _with_text(key, options) else None


def first_position(keys: Iterable[tuple[object, Options]]) -> int | None:
    """0 or 1, where a table's keys rule out just the other: one is 0, or one names the last."""
    possible = {0, 1}
    for key, options in keys:
        if options and (number := position(key, options)) is not None:
            count = ascii_uppercase.find(max(options)) + 1
            possible -= {1} if number == 0 else {0} if number == count else set()
    return possible.pop() if len(possible) == 1 else None


def option_named(key: object, options: Options, first: int | None, *, by_label: bool) -> Any:
    """`by_label`: a letter goes before an option whose text is that letter."""
    label = _bare(key)
    if by_label and label in options:
        return options[label]
    if by_label and (exact := str(key).strip().upper()) in options:
        return options[exact]
    if len(alike := _with_text(key, options)) == 1:
        return alike[0]
    if (number := position(key, options)) is not None:
        assert first is not None, "the caller has asked"
        label = ascii_uppercase[number - first : number - first + 1] if number >= first else ""
    if label in options:
        return options[label]
    label, text = label_and_rest(str(key).strip())
    if label and len(alike := _with_text(text, options)) == 1:
        if label.isdigit() and label not in options:
            return alike[0]
        if options.get(label) == alike[0]:
            return alike[0]
    raise ValueError(
        f"is {key!r}, which is not among the options "
        f"({first_few([str(each) for each in options.values()], most=8)}) by letter, number or text"
    )


def agrees(text: object, option: object, options: Options) -> bool:
    return spelling_key(str(text)) == spelling_key(str(option)) or _with_text(text, options) == [
        option
    ]


def _bare(key: object) -> str:
    found = _BARE.fullmatch(unicodedata.normalize("NFKC", str(key)).strip().upper())
    return (found[1].lstrip("0") or "0") if found else ""


def _with_text(key: object, options: Options) -> list[Any]:
    text = str(int(key) if isinstance(key, float) and key.is_integer() else key).strip()
    exact = [each for each in options.values() if str(each).strip() == text]
    alike = [each for each in options.values() if name_key(str(each)) == name_key(text)]
    in_another_case = [each for each in alike if str(each).strip().lower() == text.lower()]
    return exact[:1] or in_another_case or alike
