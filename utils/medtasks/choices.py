"""Lettered options, and those of them that cannot change places."""

import re
import unicodedata
from collections.abc import Sequence
from string import ascii_uppercase

_JOINS = r"(?:\ ?(?:[,&+/、・と和及与或]|and|nor|or|および|または|及び)\ ?)+"
_NAMES_LETTERS = re.compile(
    rf"""(?:(?:both|either|neither|only|options?|answers?)\ )*
    (?P<letters>\(?[a-j]\)?(?:(?:{_JOINS}|\ )\(?[a-j]\)?)+)
    (?:\ (?:only|both|(?:are|is)\ (?:both\ )?(?:true|false|right|wrong|(?:in)?correct))
    |の両方.{{0,6}}|のみ|[都均].{{1,4}})?
    |(?:both|either|neither)\ (?P<run>[a-j]{{2,4}}|[1-9]\ ?(?:&|and|n?or)\ ?[1-9])""",
    re.IGNORECASE | re.VERBOSE,
)
_LETTERS_IN_ORDER = re.compile(r"(?=..)a?b?c?d?e?")
_NAMES_THOSE_ABOVE = re.compile(
    r"""\b(?:the|all|none|both|any)\ above\b|\b(?:all|none|any|both|either|neither)\ of\ these\b
    |\b(?:all|none|any|both)\ of\ the\ (?:options|choices|answers)\b
    |^(?:all|none|both|neither)(?:\ (?:are|is)\ \w+)?$
    |上記|上述|選択肢は|^これらは?(?:すべて|全て|いずれ)|^(?:すべて|全て|両方|どれも|いずれ[もで]|どちら[もの]).{0,9}$
    |^以上(?:各项|选项)?[都均皆全]""",
    re.IGNORECASE | re.VERBOSE,
)


def lettered(options: Sequence[str]) -> dict[str, str]:
    return dict(zip(ascii_uppercase, options, strict=False))


def labelled(options: Sequence[str], letter: str) -> str:
    return f"{letter}. {lettered(options)[letter]}"


def listing(options: Sequence[str]) -> str:
    return "\n".join(labelled(options, letter) for letter in lettered(options))


def letter_of(position: int | None) -> str | None:
    return None if position is None else ascii_uppercase[position]


def position_of(letter: str | None) -> int | None:
    return ascii_uppercase.index(letter) if letter else None


def fixed_positions(options: Sequence[str]) -> set[int]:
    """Options that refer to others by their place, and those whose moving would change them.

    An empty option stays too: it marks a list that was not read as its authors meant it.
    """
    fixed: set[int] = set()
    for position, option in enumerate(options):
        text = unicodedata.normalize("NFKC", option).strip(" \t\n.。")
        if not text:
            fixed.add(position)
        elif _NAMES_THOSE_ABOVE.search(text):
            fixed.update(range(position, len(options)))  # those above may change places
        elif (named := _named_positions(text)) and max(named) < len(options):
            fixed |= {position, *named}
    return fixed


def _named_positions(text: str) -> set[int]:
    found = _NAMES_LETTERS.fullmatch(text[:80])
    if found:
        marks = re.sub("and|n?or", "", (found["letters"] or found["run"]).lower())
    else:
        marks = text if _LETTERS_IN_ORDER.fullmatch(text) else ""
    return {int(m) - 1 if m.isdigit() else ord(m) - ord("a") for m in re.findall("[a-j1-9]", marks)}
