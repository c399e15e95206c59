"""A table for people, with the emphasis that Markdown and LaTeX can give it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from medtasks.summaries import Table

_NUMBER = re.compile(r"[-+]?[\d.,]+|-?")


class Entry(NamedTuple):
    text: str
    bold: bool = False
    small: str = ""  # such as an interval
    footnotes: str = ""  # their letters


@dataclass(frozen=True)
class Grid:
    caption: str
    head: Sequence[Sequence[Entry]]
    body: Sequence[Sequence[Entry]]
    notes: Sequence[str] = ()
    footnotes: Sequence[tuple[str, str]] = ()  # a letter, and what it says
    # For each column, or each row of the body, the name that it stands under with its neighbours.
    column_groups: Sequence[str] = ()
    row_groups: Sequence[str] = ()

    @classmethod
    def of(cls, table: "Table | Grid") -> "Grid":
        if isinstance(table, Grid):
            return table
        rows = table.for_people()
        body = [[*map(Entry, row.values())] for row in rows]
        return cls(table.title, [[*map(Entry, rows[0])]], body, table.notes)

    @property
    def sides(self) -> list[str]:
        """How each column is aligned."""

        def side(column: Sequence[Entry]) -> str:
            if any(entry.small for entry in column):
                return "center"
            return "right" if all(_NUMBER.fullmatch(entry.text) for entry in column) else "left"

        return [side(column) for column in zip(*self.body, strict=True)]


def one_line(text: str) -> str:
    """Without anything that a terminal would obey."""
    return "".join(filter(str.isprintable, " ".join(text.split())))
