"""A benchmark's `published.json`, and which runs may stand among its figures."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, TypeAdapter

from medtasks.marks import marks_of
from medtasks.summaries import Cell, TaskResult
from medtasks.task_spec import TaskSpec


class Beside(BaseModel, frozen=True, extra="forbid"):
    """Which scores the report sets the highlighted rows beside."""

    metrics: dict[str, str] = {}  # by the name of a task or a group
    column: str = ""
    caution: str = ""  # after each row's name
    note: str = ""  # how far the figures can be trusted, and compared


class Reference(NamedTuple):
    name: str
    metric: str
    value: float
    note: str


class PublishedTable(BaseModel, frozen=True, extra="forbid"):
    source: str  # the paper and its table
    copied_from: str
    scale: int  # 100 where the figures are in percent
    columns: list[str]
    rows: dict[str, list[float]]  # by model or person, as printed there
    highlighted: list[str]  # the few rows to set beside a single score
    beside: Beside = Beside()

    def column(self, name: str) -> dict[str, float]:
        """By model or person, on our metrics' scale of 0 to 1."""
        position = self.columns.index(name)
        return {who: round(row[position] / self.scale, 6) for who, row in self.rows.items()}

    @property
    def credit(self) -> str:
        return f"Published figures: {self.source}."

    def ranked(self, own: Mapping[str, Mapping[str, Cell]]) -> list[dict[str, Cell]]:
        """Its rows and these, by their first column, the best first."""
        columns = {name: self.column(name) for name in self.columns}
        theirs = {who: {name: columns[name][who] for name in columns} for who in self.rows}
        rows: list[dict[str, Cell]] = [
            {"model": who, **cells} for who, cells in {**theirs, **own}.items()
        ]
        return sorted(rows, key=lambda row: -float(row[self.columns[0]] or 0))


@cache
def published_tables(folder: Path) -> Mapping[str, PublishedTable]:
    text = (folder / "published.json").read_bytes()
    return TypeAdapter(dict[str, PublishedTable]).validate_json(text)


def references(spec: TaskSpec, name: str) -> list[Reference]:
    """For a task, or the group of that name which it opens, in a run without marks."""
    has_figures = (spec.folder / "published.json").is_file()
    return [
        Reference(who + own.caution, metric, table.column(own.column)[who], own.note)
        for table in (published_tables(spec.folder).values() if has_figures else ())
        if (metric := (own := table.beside).metrics.get(name, "")) in spec.metrics
        for who in table.highlighted
    ]


def is_comparable(results: Sequence[TaskResult]) -> bool:
    """A run with any mark is never ranked among published figures."""
    limited = any(result.items < result.total for result in results)
    return not marks_of([result.record for result in results], limited=limited)


def left_out_note(label: str) -> str:
    """`label` is a name with its marks."""
    return f"{label} is not ranked among the published models, which took the whole benchmark."
