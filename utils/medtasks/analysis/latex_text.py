"""Any text as LaTeX that prints it, and the room that it takes, in ems."""

import re
from string import ascii_lowercase, ascii_uppercase, digits

from medtasks.analysis.grids import one_line

_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # which `\\` and the rules would take for their own
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': "''",
        "`": r"\`{}",
        "±": r"$\pm$",
        "↓": r"$\downarrow$",
        "\N{EN DASH}": "--",
        "\N{MINUS SIGN}": "$-$",
    }
)
# Computer Modern's, rounded up. Any other letter gets an em.
_WIDTHS = {
    letter: width
    for letters, width in (
        (ascii_lowercase + '"', 0.56),
        (ascii_uppercase + "+=<>&@\N{MINUS SIGN}", 0.79),
        (digits + "agovxy/*$?{}\\~^`↓\N{EN DASH}", 0.53),
        (digits + "acegoz/\N{EN DASH}", 0.5),
        ("rstI()_ ", 0.4),
        ("fj-", 0.34),
        ("il.,:;'![]|", 0.28),
        ("mw%#", 0.84),
        ("MW", 1.03),
    )
    for letter in letters
}
_MINUS = re.compile(r"(?<![^\s(])-(?=\d)")
_LONGEST_PIECE = 18
_BREAK = re.compile(r"(?<=[ _/=:-])(?! )|(?<=[a-z]{3})(?=[A-Z][a-z])")
_LONG_WORD = re.compile(r"(\S{24,})")
_RAGGED_BREAK = r"\hfil\allowbreak\hfilneg{}"  # a line of one name has no spaces to stretch


def escaped(text: str) -> str:
    return _escaped(_printed(text))


def breakable(text: str, between: str = r"\allowbreak{}") -> str:
    """For a narrow box: a line may end after any piece."""
    *first, last = map(_escaped, pieces(text) or [""])
    return "".join(p if p.endswith(" ") else p + between for p in first) + last


def prose(text: str) -> str:
    """For a whole line, in which only a long name needs places to break."""
    parts = _LONG_WORD.split(_printed(text))
    return "".join(
        breakable(part, _RAGGED_BREAK) if n % 2 else _escaped(part) for n, part in enumerate(parts)
    )


def pieces(text: str) -> list[str]:
    """Words, and the parts of names. A number is one piece."""
    words = _BREAK.split(_printed(text))
    return [piece for word in words for piece in re.findall(rf".{{1,{_LONGEST_PIECE}}} ?", word)]


def width_of(text: str) -> float:
    return sum(_WIDTHS.get(letter, 1) for letter in _printed(text))


def lines_in(text: str, width: float) -> int:
    lines, used = 1, 0.0
    for piece in pieces(text):
        if used and used + width_of(piece) > width + 1e-6:
            lines, used = lines + 1, 0
        used += width_of(piece) + _WIDTHS[" "] * piece.endswith(" ")
    return lines


def _printed(text: str) -> str:
    return _MINUS.sub("\N{MINUS SIGN}", one_line(text))


def _escaped(text: str) -> str:
    return re.sub("-(?=-)", "-\0", text).translate(_ESCAPES).replace("\0", "{}")
