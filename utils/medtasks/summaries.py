"""What a benchmark's `summary.py` is given, and what it gives back."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from medtasks.data.source import Item
from medtasks.marks import marked
from medtasks.task_spec import TaskSpec

Cell = str | int | float | None

OUT_OF_100 = ("bleu", "chrf")  # how the names of such metrics start


class TaskResult(Protocol):
    """One task of a finished run, as a benchmark's own tables and plots see it."""

    @property
    def spec(self) -> TaskSpec: ...

    @property
    def shots(self) -> int | None:
        """Unknown for replies made elsewhere."""

    @property
    def items(self) -> int: ...

    @property
    def total(self) -> int:
        """The items that the task had, before --limit."""

    @property
    def values(self) -> Mapping[str, float | None]:
        """By metric; None where undefined."""

    @property
    def record(self) -> Mapping[str, Any]: ...

    def scored_items(self) -> list[tuple[Item, Mapping[str, Any]]]:
        """Each item with its values by metric. Only a run with --log_samples has them."""


@dataclass(frozen=True)
class Table:
    title: str
    rows: Sequence[Mapping[str, Cell]]  # each with the same columns
    notes: Sequence[str] = field(default_factory=list)
    percent: Collection[str] = ()  # the columns of shares that the paper gives in percent
    shown_as: Sequence[Mapping[str, str]] = ()  # where `percent` cannot say how to show the rows

    def for_people(self) -> Sequence[Mapping[str, str]]:
        """As text in the paper's scale. JSON and CSV have `rows` as they are."""
        return self.shown_as or [
            {name: shown(cell, 100 if name in self.percent else 1) for name, cell in row.items()}
            for row in self.rows
        ]

    def as_document(self) -> dict[str, Any]:
        return {"title": self.title, "rows": self.rows, "notes": self.notes}


class ControlTable(Table):
    """Of variants and baselines, and so no table of a paper's."""


class Scorecard(Table):
    """A line for each task or group that a run was asked for."""


def as_document(tables: Sequence[Table]) -> dict[str, Any]:
    papers = [table for table in tables if not isinstance(table, ControlTable | Scorecard)]
    cards = [table.rows for table in tables if isinstance(table, Scorecard)]
    return {
        **({"scorecard": cards[0]} if cards else {}),
        "tables": [table.as_document() for table in papers],
        "controls": [table.as_document() for table in tables if isinstance(table, ControlTable)],
    }


def shown(cell: Cell, scale: int = 1, metric: str = "") -> str:
    """Percentages, and scores out of 100 such as BLEU, get two decimals, as papers give them."""
    if not isinstance(cell, float):
        return "-" if cell is None else " ".join(str(cell).split())
    is_large = scale > 1 or abs(cell) > 1 or metric.startswith(OUT_OF_100)
    return f"{cell * scale:.{2 if is_large else 4}f}"


def as_published(results: Sequence[TaskResult]) -> list[TaskResult]:
    """Without the rotated variants, which no paper's table has."""
    return [result for result in results if not result.spec.is_rotated]


def titled(title: str, results: Sequence[TaskResult]) -> str:
    limited = any(result.items < result.total for result in results)
    return marked(title, [result.record for result in results], limited=limited)
