"""The entries of a list, from bullets, numbers, a table or JSON, each with what stands under it."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from medtasks.replies.line import Kind, Line
from medtasks.replies.markup import pattern

_NAME_COLUMN = pattern(r"\b(?:names?|entity|entities|mention|term|text)$|名|表現|用語|エンティティ")
_OTHER_COLUMN = pattern(
    r"""\b(?:type|category|class|rank|id|number|reason\w*|description|code|symptoms|evidence|why
    |likelihood|probability|brand)\b|^(?:no\.?|\#)$|分類|種[類別]|カテゴリ|理由|説明|番号|部位|依据|序号"""
)
_LEFT_OUT = pattern(r"(?:excluded|ruled\ out|除外|対象外|排除|[×✗❌])$")


@dataclass
class Entry:
    line: Line
    children: list["Entry"] = field(default_factory=list)


def outermost_entries(lines: Sequence[Line]) -> list[Entry]:
    """A bullet after a number belongs to it, indented or not."""
    entries: list[Entry] = []
    above: list[Entry] = []
    for line in lines:
        if line.kind is Kind.ENTRY:
            while above and not _belongs_to(line, above[-1].line):
                above.pop()
            (above[-1].children if above else entries).append(entry := Entry(line))
            above = [*above[:9], entry]
        elif line.level and above and line.level <= (above[0].line.level or line.level):
            above = []
    return entries


def below_categories(
    entries: Sequence[Entry], is_category: Callable[[Entry], bool], levels: float = math.inf
) -> Iterator[Line]:
    """The entries' lines, where a category such as "Infections:" gives way to those below it."""
    for entry in entries:
        if levels and entry.children and is_category(entry):
            yield from below_categories(entry.children, is_category, levels - 1)
        else:
            yield entry.line


def _belongs_to(line: Line, above: Line) -> bool:
    if above.level and not line.level:
        return True
    follows_number = above.number is not None and line.number is None
    return line.depth > above.depth or (follows_number and line.depth == above.depth)


def named_cells(
    lines: Sequence[Line], asked_for: re.Pattern[str], is_name: Callable[[str], bool] = bool
) -> Iterator[str]:
    """Of each table, the column that its title, or else its contents, show to hold the names."""
    tables: dict[tuple[str, ...], list[dict[str, str]]] = {}
    for line in lines:
        if line.kind is Kind.ROW and not any(_LEFT_OUT.match(cell) for _, cell in line.cells):
            tables.setdefault(tuple(title for title, _ in line.cells[:2]), []).append(
                dict(line.cells)
            )
    for rows in tables.values():

        def merit(title: str, rows: list[dict[str, str]] = rows) -> tuple[bool, ...]:
            cells = [row.get(title, "") for row in rows]
            return (
                any(re.search(r"[^\W\d]", cell) for cell in cells),
                not _OTHER_COLUMN.search(title),
                bool(asked_for.search(title) or _NAME_COLUMN.search(title)),
                any(map(is_name, cells)),
            )

        column = max(rows[0], key=merit, default="")
        yield from (cell for row in rows for cell in row.get(column, "").split("\n") if cell)


def named_fields(lines: Sequence[Line], asked_for: re.Pattern[str]) -> list[str]:
    """The values of the JSON fields that are named for what was asked."""
    return [
        line.text
        for line in lines
        if line.kind is Kind.FIELD
        and (asked_for.search(line.lead) or _NAME_COLUMN.search(line.lead))
        and not _OTHER_COLUMN.search(line.lead)
    ]


def joined_at_commas(
    pieces: Sequence[str], is_one_name: Callable[[Sequence[str]], bool], most_commas: int
) -> Iterator[Sequence[str]]:
    """Each piece alone, but for the longest runs that make one name, as "diabetes, type 2" does."""
    start = 0
    while start < len(pieces):
        ends = range(min(start + most_commas + 1, len(pieces)), start + 1, -1)
        end = next((end for end in ends if is_one_name(pieces[start:end])), start + 1)
        yield pieces[start:end]
        start = end
