"""Lists as people type them into a cell."""

import re
import unicodedata
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import pairwise
from string import ascii_uppercase
from typing import Any

from medtasks.data.fields import parsed_cell
from medtasks.replies.meaning.names import name_key

SEMICOLONS, IDEOGRAPHIC_COMMAS, COMMAS = ";；", "、､", ",，"
_BULLET = re.compile(r"^(?:[・･•●○■]|[-*]\s)\s*")
_LABEL = re.compile(r"([①-⑳])[.．]?\s*|[(（]?(\d{1,2}|[A-Za-zＡ-Ｚａ-ｚ])[.．)）:：、]\s*")
_COMMA_QUESTION = (
    "has commas as its only marks, and a comma can belong to a name; in the mapping, set "
    "`comma_separates: true` if they separate names, or `comma_separates: false` if they do not"
)


def is_blank(cell: object) -> bool:
    return cell is None or cell != cell or (isinstance(cell, str) and not cell.strip())


def structured(cell: Any) -> Any:
    """The list or object that a cell holds as JSON, or as pandas writes it. Else the cell."""
    if not (isinstance(cell, str) and cell.lstrip().startswith(("[", "{"))):
        return cell
    if (value := parsed_cell(cell)) is None:
        raise ValueError("opens like JSON but is none; separate its entries by line, ; or 、")
    return value


def split(text: str, marks: str) -> list[str]:
    """At these marks, except between brackets."""
    masked = re.sub(r"[(（【][^()（）【】]*[)）】]", lambda inner: "_" * len(inner[0]), text)
    cuts = [-1, *(at for at, character in enumerate(masked) if character in marks), len(text)]
    return [piece for start, end in pairwise(cuts) if (piece := text[start + 1 : end].strip())]


def label_and_rest(text: str) -> tuple[str, str]:
    """("B", "Gout") for "b) Gout". The label is empty where there is none."""
    found = _LABEL.match(text)
    if not found:
        return "", text
    return unicodedata.normalize("NFKC", found[1] or found[2]).upper(), text[found.end() :]


def _by_label(entries: list[str]) -> dict[str, str]:
    """Empty unless all are labelled, counting up from the start: "E. coli" has no label."""
    pairs = list(map(label_and_rest, entries))
    labels = [label for label, rest in pairs if label and rest]
    if len(labels) < max(len(entries), 2) or labels[0] not in ("A", "0", "1"):
        return {}
    ranks = [int(label) if label.isdigit() else ord(label) for label in labels]
    return dict(pairs) if ranks == sorted(set(ranks)) else {}


def _lines(text: str) -> list[str]:
    lines = (_BULLET.sub("", line.strip()) for line in text.splitlines())
    return [line for line in lines if line]


@dataclass
class ListReader:
    comma_separates: bool | None
    doubts: list[str] = field(default_factory=list)  # of cells that were read as a single name

    def options(self, cell: Any) -> dict[str, Any]:
        """By the labels that the table gives them, or else by letter."""
        given = structured(cell)
        if isinstance(given, str):
            entries = self._typed_options(given)
            given = _by_label(entries) or entries
        elif isinstance(given, dict):
            given = dict(sorted(given.items()))
        if isinstance(given, list):
            given = dict(zip(ascii_uppercase + "?", given, strict=False))  # one too many is refused
        if not isinstance(given, dict):
            raise ValueError("is neither a list nor an object of letters")
        return {str(label).upper(): text for label, text in given.items() if not is_blank(text)}

    def _typed_options(self, text: str) -> list[str]:
        """Nothing is known of their names yet, so a cell must keep to one mark."""
        readings = [_lines(text), *(split(text, m) for m in (SEMICOLONS, IDEOGRAPHIC_COMMAS))]
        if labelled := next(filter(_by_label, readings), None):
            return [entry.rstrip(SEMICOLONS + IDEOGRAPHIC_COMMAS) for entry in labelled]
        entries = [e for line in readings[0] for e in split(line, SEMICOLONS + IDEOGRAPHIC_COMMAS)]
        if len(entries) > max(map(len, readings)):
            raise ValueError(
                "mixes line breaks, ; and 、, so it is unclear where an option ends; keep to one "
                "of them, or start each option with its letter"
            )
        if len(entries) == 1 and len(by_comma := split(text, COMMAS)) > 1:
            if self.comma_separates is None and not _by_label(by_comma):
                raise ValueError(_COMMA_QUESTION)
            return entries if self.comma_separates is False else by_comma
        return entries

    def names(self, cell: Any, known: Collection[str], column: str, *, sure: bool = False) -> Any:
        """A `known` name stays whole, whatever its marks. `sure`: a doubt is an error."""
        text = structured(cell)
        if not isinstance(text, str):
            return text
        keys = set(map(name_key, known))

        def is_known(name: str) -> bool:
            return name_key(name) in keys

        marks = SEMICOLONS + IDEOGRAPHIC_COMMAS + (COMMAS if self.comma_separates else "")
        lines = _lines(text)
        lines = list(_by_label(lines).values()) or lines
        names = [name for line in lines for name in _parted(line, marks, is_known)]
        names = list(_by_label(names).values()) or names
        is_settled = self.comma_separates is not None or len(names) != 1 or is_known(names[0])
        if not is_settled and len(by_comma := split(names[0], COMMAS)) > 1:
            if sure or any(is_known(label_and_rest(name)[1]) for name in by_comma):
                raise ValueError(_COMMA_QUESTION)
            self.doubts.append(f"{column} is read as one name, but {_COMMA_QUESTION}")
        return names

    def synonyms(self, cell: Any, fdx: str, known: Collection[str], column: str) -> Any:
        """An object; lines of "name: others"; or a list of the final diagnosis's other names."""
        given = structured(cell)
        if isinstance(given, dict):
            return {name: self.names(others, known, column) for name, others in given.items()}
        if not isinstance(given, str):
            return {fdx: given} if isinstance(given, list) else given
        typed: dict[str, list[str]] = {}
        name = fdx
        for entry in (piece for line in _lines(given) for piece in split(line, SEMICOLONS)):
            *before, others = re.split("[:：=＝]", entry, maxsplit=1)
            name = before[0].strip() if before else name
            typed.setdefault(name, []).append(others)
        return {
            n: self.names("\n".join(rest), known, column, sure=True) for n, rest in typed.items()
        }


def _parted(line: str, marks: str, is_known: Callable[[str], bool]) -> list[str]:
    pieces, names = split(line, marks), []
    at = 0
    while pieces:
        spans, end = [], (start := line.index(pieces[0], at))
        for piece in pieces:
            end = line.index(piece, end) + len(piece)
            spans.append(line[start:end])
        count = max((n for n, span in enumerate(spans, 1) if is_known(span)), default=1)
        names.append(spans[count - 1])
        pieces, at = pieces[count:], start + len(names[-1])
    return names
