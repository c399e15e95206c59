"""What must stand beside a task's name, wherever its score is shown."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from medtasks.base.record import Record

SAMPLE_MARK = "sample, not the benchmark"
TOLERATED_PERCENT = 2


class Mark(NamedTuple):
    label: str
    flaw: str = ""  # what keeps the score off cards and leaderboards, said of the task
    can_be_forced: bool = False
    remedy: str = ""  # where it has one of its own


class Loss(NamedTuple):
    """Items that count as wrong for a reason other than the model's answer."""

    key: str  # of their number in the record
    label: str
    cause: str
    unit: str = "items"


# A task gets these marks when, together, they pass the tolerated share of its items.
LOSSES = (
    Loss("rejected", "prompts rejected", "to prompts that the service rejected"),
    Loss("judge_failures", "judge failures", "to the judge"),
    Loss("cut_off", "cut off", "to the token cap, before their answer", "replies"),
)


def marks_of(records: Iterable[Record], *, limited: bool) -> list[Mark]:
    """Of a task, or of the tasks that a group or a table joins."""
    records = list(records)
    of_run = {
        mark.label: mark
        for record in records
        for mark in (*_of_losses(record), *marks_of_judge(record))
    }
    return [*_of_data(records, limited), *of_run.values()]


def marks_of_judge(record: Record) -> list[Mark]:
    exam = record.judge_exam
    if not exam or exam.passed:
        return []
    flaw = (
        f"was graded by a judge that failed its exam (it accepted {exam.right.agreed:,} of "
        f"{exam.right.cases:,} right answers, and rejected {exam.wrong.agreed:,} of "
        f"{exam.wrong.cases:,} wrong ones)"
    )
    remedy = "Set a more capable judge, and run `medtasks score RUN --judge -o FOLDER`."
    return [Mark("judge unreliable", flaw, remedy=remedy)]


def marked(name: str, records: Iterable[Record], *, limited: bool) -> str:
    labels = "; ".join(mark.label for mark in marks_of(records, limited=limited))
    return f"{name} ({labels})" if labels else name


def _of_data(records: Sequence[Record], limited: bool) -> list[Mark]:
    statuses = {record.data for record in records}
    if "sample" in statuses:
        return [Mark(SAMPLE_MARK, f"ran on the {SAMPLE_MARK}")]
    if "partial" in statuses:
        return [Mark("partial", "is partial (`subset` or `allow_missing`)")]
    if limited:
        return [Mark("partial", "was limited (--limit or --samples)")]
    return [Mark("custom data")] if "custom" in statuses else []


def _of_losses(record: Record) -> list[Mark]:
    counts = {loss: count for loss in LOSSES if (count := getattr(record, loss.key))}
    totals = {"items": record.items_scored or record.items, "replies": record.replies}
    share = sum(Fraction(count, totals[loss.unit] or 1) for loss, count in counts.items())
    if 100 * share <= TOLERATED_PERCENT:
        return []
    return [
        Mark(
            loss.label,
            f"lost {count:,} of {totals[loss.unit]:,} {loss.unit} {loss.cause}",
            can_be_forced=True,
        )
        for loss, count in counts.items()
    ]
