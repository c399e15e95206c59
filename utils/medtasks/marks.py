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
    """Items whose score comes of something other than the model's answer to their prompt."""

    key: str  # of their number in the record
    label: str
    cause: str
    remedy: str = "Mend the cause and run it again."

    def count_in(self, record: Record) -> tuple[int, int, str]:
        """How many of how many, and of what: earlier versions counted cut replies, not items."""
        items = record.items_scored or record.items
        if self.key != "cut_off":
            return getattr(record, self.key), items, "items"
        if record.cut_off_items is None:
            return record.cut_off, record.replies, "replies"
        return record.cut_off_items, items, "items"

    def cause_in(self, record: Record) -> str:
        return self.cause.format(
            rejections=", ".join(sorted(set(record.rejected_items.values()))) or "reason unknown",
            models=record.served_model,
            reasons=", ".join(record.unknown_finish_reasons),
        )


FAILED = Loss("failed", "requests failed", "to requests that failed at every attempt")
# A task gets these marks when, together, they pass the tolerated share of its items.
LOSSES = (
    Loss("rejected", "prompts rejected", "to prompts that the service rejected ({rejections})"),
    FAILED,
    Loss("cut_off", "cut off", "to the token cap, before their answer was whole"),
    Loss("empty", "empty responses", "to empty responses"),
    Loss(
        "error_texts", "error text", "to a server's error, or another stock text, as the response"
    ),
    Loss(
        "other_model",
        "model changed",
        "to a change of the served model ({models})",
        "Name a fixed version, and run it again with --fresh and a new cache.",
    ),
    Loss(
        "unknown_finish",
        "unknown finish reason",
        "to finish reasons that may mean a fault ({reasons})",
        "Look up what the service means by them, and read those responses.",
    ),
    Loss(
        "prompts_cut",
        "prompts cut",
        "to prompts that were cut to fit the model's window",
        "Raise max_length in --model_args, or use fewer shots.",
    ),
    Loss("judge_failures", "judge failures", "to the judge"),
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
    counts = {loss: found for loss in LOSSES if (found := loss.count_in(record))[0]}
    share = sum(Fraction(count, total or 1) for count, total, _ in counts.values())
    if 100 * share <= TOLERATED_PERCENT:
        return []
    return [
        Mark(
            loss.label,
            f"lost {count:,} of {total:,} {unit} {loss.cause_in(record)}",
            can_be_forced=True,
            remedy=f"{loss.remedy} Or pass --force to publish it with that label.",
        )
        for loss, (count, total, unit) in counts.items()
    ]
