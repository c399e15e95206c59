"""What a benchmark's `summary.py` is given, and what it gives back."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from medtasks.data.source import Item
from medtasks.marks import marked
from medtasks.task_spec import TaskSpec

Cell = str | int | float | None


@dataclass(frozen=True)
class TaskResult:
    """One task of a finished run, with the scores that the run reported."""

    spec: TaskSpec
    shots: int | None  # unknown for replies made elsewhere
    items: int
    total: int  # the items that the task had, before --limit
    values: Mapping[str, float | None]  # None where undefined
    record: Mapping[str, Any]
    # Each item with its values by metric. Only a run with --log_samples has them.
    scored_items: Callable[[], list[tuple[Item, Mapping[str, Any]]]]


@dataclass(frozen=True)
class Table:
    title: str
    rows: Sequence[Mapping[str, Cell]]  # each with the same columns
    notes: Sequence[str] = field(default_factory=list)
    percent: Collection[str] = ()  # the columns of shares that the paper gives in percent

    def for_people(self) -> Sequence[Mapping[str, str]]:
        """As text in the paper's scale. JSON and CSV have `rows` as they are."""
        return [
            {
                column: shown(cell, 100 if column in self.percent else 1)
                for column, cell in row.items()
            }
            for row in self.rows
        ]

    def as_document(self) -> dict[str, Any]:
        return {"title": self.title, "rows": self.rows, "notes": self.notes}


class ControlTable(Table):
    """Of twins and baselines, and so no table of a paper's."""


def as_document(tables: Sequence[Table]) -> dict[str, Any]:
    return {
        "tables": [table.as_document() for table in tables if not isinstance(table, ControlTable)],
        "controls": [table.as_document() for table in tables if isinstance(table, ControlTable)],
    }


def shown(cell: Cell, scale: int = 1) -> str:
    """Percentages, and scores out of 100 such as BLEU, get two decimals, as papers give them."""
    if not isinstance(cell, float):
        return "-" if cell is None else " ".join(str(cell).split())
    return f"{cell * scale:.2f}" if scale > 1 or abs(cell) > 1 else f"{cell:.4f}"


def as_published(results: Sequence[TaskResult]) -> list[TaskResult]:
    """Without the rotated twins, which no paper's table has."""
    return [result for result in results if not result.spec.is_rotated]


def titled(title: str, results: Sequence[TaskResult]) -> str:
    limited = any(result.items < result.total for result in results)
    return marked(title, [result.record for result in results], limited=limited)
