"""What the readers of all data sets share."""

import csv
import io
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from medtasks.data.fields import OptionalIdentifier
from medtasks.data.rows import Row, read_rows
from medtasks.data.source import Item
from medtasks.data.text import read_text
from medtasks.errors import BadDataError


@dataclass(frozen=True)
class Reading:
    items: list[Item]
    record: Mapping[str, Any] = field(default_factory=dict)  # what the results must say of them


class ItemRow(Row):
    id: OptionalIdentifier = None

    def identity(self) -> str | None:
        return self.id and f"id {self.id}"

    @abstractmethod
    def fields(self) -> Item:
        """The item but for its id. No column that gives the answer away gets into it."""


R = TypeVar("R", bound=ItemRow)


def read_items(model: type[ItemRow], path: Path) -> Reading:
    return as_items(path, read_rows(path, model))


def as_items(path: Path, rows: Sequence[ItemRow]) -> Reading:
    """With the source's own ids, or else each row's number from 0."""
    unnamed = [number for number, row in enumerate(rows, 1) if row.id is None]
    if 0 < len(unnamed) < len(rows):
        raise BadDataError(
            [f"{path}, data row {number}: has no id, as others do. Add it." for number in unnamed]
        )
    items = [{"id": row.id or str(number), **row.fields()} for number, row in enumerate(rows)]
    for item in items:
        item |= {name: item[name].strip() for name in ("text", "question") if name in item}
    return Reading(items)


def headless_rows(path: Path, model: type[R], columns: Sequence[str]) -> list[R] | None:
    """The rows of a CSV or TSV without a header. None unless its first line is such a row."""
    if path.suffix.lower() not in (".csv", ".tsv"):
        return None
    text = read_text(path)
    for delimiter in ",\t;":
        rows: list[R] = []
        problems: list[str] = []
        try:
            grid = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
            for number, cells in enumerate(grid, 1):
                if not "".join(cells).strip():
                    continue
                row = _validated(model, columns, cells)
                if not isinstance(row, str):
                    rows.append(row)
                elif rows:
                    problems.append(f"{path}, row {number}{row}. Mend that row.")
                else:
                    break
        except csv.Error as error:
            problems.append(f"{path}, line {grid.line_num}: broken quoting ({error}). Mend it.")
        if rows and problems:
            raise BadDataError(problems)
        if rows:
            return rows
    return None


def _validated(model: type[R], columns: Sequence[str], cells: Sequence[str]) -> R | str:
    """The row, or else what is wrong with it."""
    if len(cells) < len(columns) or "".join(cells[len(columns) :]).strip():
        return f": has {len(cells)} cells, not {len(columns)} ({', '.join(columns)})"
    try:
        return model.model_validate(dict(zip(columns, cells, strict=False)))
    except ValidationError as error:
        fault = error.errors()[0]
        return f", field {fault['loc'][0]!r}: {fault['msg'].removeprefix('Value error, ')}"
