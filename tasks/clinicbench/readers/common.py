"""What the readers of all data sets share."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from medtasks.data.fields import OptionalIdentifier
from medtasks.data.rows import Row, read_rows
from medtasks.data.source import Item


class ItemRow(Row):
    optional_id_column: ClassVar[str] = "id"

    id: OptionalIdentifier = None

    @abstractmethod
    def fields(self) -> Item:
        """The item but for its id. No column that gives the answer away gets into it."""


def read_items(model: type[ItemRow], path: Path) -> list[Item]:
    return as_items(read_rows(path, model))


def as_items(rows: Sequence[ItemRow]) -> list[Item]:
    """With the source's own ids, or else each row's number from 0."""
    items = [{"id": row.id or str(number), **row.fields()} for number, row in enumerate(rows)]
    for item in items:
        item |= {name: item[name].strip() for name in ("text", "question") if name in item}
    return items
