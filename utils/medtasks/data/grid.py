"""Turning the cells of a CSV file or a sheet into rows of named values."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from medtasks.errors import first_few
from medtasks.log import logger

ROWS_SEARCHED_FOR_HEADER = 30


class RawRow(NamedTuple):
    place: str  # "line 7" or "row 7", as the user's editor counts
    values: dict[str, Any]


def column_key(name: object) -> str:
    """A column's name without the differences of case and spacing that editing brings."""
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", str(name)).casefold()


def known_columns(cells: Iterable[object], keys: set[str]) -> int:
    return len(keys & {column_key(cell) for cell in cells})


def find_header(top: Sequence[Sequence[Any]], keys: set[str]) -> tuple[int, int]:
    """The index of the header, which may stand below a title, and how many columns it knows."""
    fits = [known_columns(cells, keys) for cells in top] or [0]
    return fits.index(max(fits)), max(fits)


def rows_below_header(
    path: Path,
    grid: Iterator[Sequence[Any]],
    keys: set[str],
    problems: list[str],
    *,
    ragged: bool = False,
) -> Iterator[RawRow]:
    """`ragged` is for sheets, whose rows end at their last filled cell."""
    top = list(islice(grid, ROWS_SEARCHED_FOR_HEADER))
    if not top:
        return
    index, _ = find_header(top, keys)
    header = [str(cell).strip() for cell in top[index]]
    problems += [
        f"{path}, row {index + 1}: the column {name!r} stands twice. Remove one."
        for name in dict.fromkeys(header)
        if header.count(name) > 1 and column_key(name) in keys
    ]
    below = enumerate(chain(top[index + 1 :], grid), index + 2)
    yield from named_rows(path, header, below, problems, ragged=ragged)


def named_rows(
    path: Path,
    header: Sequence[str],
    numbered: Iterable[tuple[int, Sequence[Any]]],
    problems: list[str],
    *,
    ragged: bool = False,
) -> Iterator[RawRow]:
    named = max((place for place, name in enumerate(header, 1) if name), default=0)
    rows, spilling = 0, []
    for number, cells in numbered:
        if is_blank(cells):
            continue
        spills = not is_blank(cells[named:])
        if ragged:
            cells = [*cells, *[""] * (named - len(cells))]
        elif len(cells) < named or (spills and len(cells) > len(header)):
            problems.append(
                f"{path}, row {number}: has {len(cells)} cells for {named} columns. "
                "Complete the row, and quote any cell that holds the separator."
            )
            continue
        rows += 1
        if spills:
            spilling.append(number)
        yield RawRow(f"row {number}", dict(zip(header[:named], cells, strict=False)))
    if 0 < len(spilling) < rows:  # a column that every row fills is merely unnamed
        logger.warning(
            f"{path}, row {first_few(list(map(str, spilling)))}: a value after the last named "
            "column is ignored. If it belongs to the cell before it, move it there."
        )


def is_blank(cells: Iterable[object]) -> bool:
    return not any(str(cell).strip() for cell in cells)
