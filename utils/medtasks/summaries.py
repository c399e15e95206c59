"""What a benchmark's `summary.py` is given, and what it gives back."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from medtasks.base.record import Record
from medtasks.data.source import Item
from medtasks.marks import marked
from medtasks.task_spec import Points, TaskSpec

Cell = str | int | float | None

UNDECIDED = "undecided_rate"  # the responses that the primary metric's rule could not decide
_MOST_MODELS_NAMED = 3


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
    def record(self) -> Record: ...

    def scored_items(self) -> list[tuple[Item, Mapping[str, Any]]]:
        """Each item with its values by metric. Only a run with --log_samples has them."""


@dataclass(frozen=True)
class Table:
    title: str
    rows: Sequence[Mapping[str, Cell]]  # each with the same columns
    notes: Sequence[str] = field(default_factory=list)
    percent: Collection[str] = ()  # the columns of shares, which people get in percent
    shown_as: Sequence[Mapping[str, str]] = ()  # where `percent` cannot say how to show the rows

    def for_people(self) -> Sequence[Mapping[str, str]]:
        """As text, with shares in percent. JSON and CSV have `rows` as they are."""
        return self.shown_as or [
            {name: shown(cell, 100 if name in self.percent else 1) for name, cell in row.items()}
            for row in self.rows
        ]

    def as_document(self) -> dict[str, Any]:
        return {"title": self.title, "rows": self.rows, "notes": self.notes}


class ControlTable(Table):
    """Of variants and baselines, and so no table of a paper's."""


class Scorecard(Table):
    """A line for each task or group that a run was asked for, and for any second metric of it."""

    def by_task(self) -> list[dict[str, Any]]:
        """For programs, which find one entry for each task."""
        entries: dict[tuple[Cell, Cell], list[Mapping[str, Cell]]] = defaultdict(list)
        for row in self.rows:
            entries[row["task"], row["setting"]].append(row)
        return [{**first, "beside": others} for first, *others in entries.values()]


def as_document(tables: Sequence[Table]) -> dict[str, Any]:
    papers = [table for table in tables if not isinstance(table, ControlTable | Scorecard)]
    cards = [table.by_task() for table in tables if isinstance(table, Scorecard)]
    return {
        **({"scorecard": cards[0]} if cards else {}),
        "tables": [table.as_document() for table in papers],
        "controls": [table.as_document() for table in tables if isinstance(table, ControlTable)],
    }


def shown(cell: Cell, scale: int = 1) -> str:
    """Percentages, and scores out of 100 such as BLEU, get two decimals, as papers give them."""
    if not isinstance(cell, float):
        return "-" if cell is None else " ".join(str(cell).split())
    is_large = scale > 1 or abs(cell) > 1 or isinstance(scale, Points)
    return f"{cell * scale:.{2 if is_large else 4}f}"


def brief(value: float, scale: int) -> str:
    """For a crowded table: one decimal of a score out of 100, and three of any other."""
    is_large = scale > 1 or isinstance(scale, Points)
    decimals = 1 if is_large else 3
    return f"{round(value * scale, decimals) + 0:.{decimals}f}"


def brief_range(low: float | None, high: float | None, scale: int) -> str:
    if low is None or high is None:
        return ""
    return (" to " if low < 0 else "\N{EN DASH}").join(brief(end, scale) for end in (low, high))


def counted(counts: Iterable[int]) -> str:
    """Of several runs, which may differ."""
    ordered = sorted(counts)
    return " to ".join(dict.fromkeys(f"{count:,}" for count in (ordered[0], ordered[-1])))


def items_in(counts: Iterable[int]) -> str:
    number = counted(counts)
    return f"{number} item{'s' * (number != '1')}"


def as_published(results: Sequence[TaskResult]) -> list[TaskResult]:
    """Without the rotated variants, which no paper's table has."""
    return [result for result in results if not result.spec.is_rotated]


def titled(title: str, results: Sequence[TaskResult]) -> str:
    limited = any(result.items < result.total for result in results)
    return marked(title, [result.record for result in results], limited=limited)


class ShownScore(NamedTuple):
    """A score in a table: a task's or a group's, by one metric."""

    name: str
    metric: str
    tasks: Sequence[TaskResult]
    model: str = ""  # where the table has several

    @property
    def undecided(self) -> float | None:
        """The share of its responses that count as wrong for want of a judge, if that is known."""
        tasks = [task for task in self.tasks if self.metric in task.spec.metrics and task.items]
        counts = [
            rate * task.items
            for task in tasks
            if UNDECIDED in task.spec.metrics and self.metric == next(iter(task.spec.metrics))
            if (rate := task.values[UNDECIDED]) is not None
        ]
        return sum(counts) / sum(task.items for task in tasks) if counts else None


def undecided_notes(scores: Iterable[ShownScore]) -> list[str]:
    """One note for the table that shows these scores, or none if the rules decided everything."""
    by_name: dict[str, list[ShownScore]] = defaultdict(list)
    for score in scores:
        if score.undecided is not None:
            by_name[score.name].append(score)
    by_name = {name: own for name, own in by_name.items() if any(s.undecided for s in own)}
    if not (noted := [score for own in by_name.values() for score in own]):
        return []
    metrics = " and ".join(dict.fromkeys(f"`{score.metric}`" for score in noted))
    shares = "; ".join(f"{name}: {_shares(own)}" for name, own in by_name.items())
    is_judged = all(any(task.spec.is_judged for task in score.tasks) for score in noted)
    remedy = (
        f"`{noted[0].metric}_paper` has a judge's grades for those."
        if is_judged
        else "A judge would decide those: `medtasks score --judge RUN -o FOLDER`."
    )
    said = f"{metrics} counts as wrong the responses that its rule left undecided ({shares})."
    return [f"{said} {remedy}"]


def _shares(scores: Sequence[ShownScore]) -> str:
    shares = [score.undecided or 0 for score in scores]
    if len(scores) > _MOST_MODELS_NAMED or not scores[0].model:
        return " to ".join(dict.fromkeys(f"{share:.1%}" for share in (min(shares), max(shares))))
    return ", ".join(f"{n:.1%} for {each.model}" for n, each in zip(shares, scores, strict=True))
