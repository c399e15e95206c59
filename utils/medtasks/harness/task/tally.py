"""What a task's record says of its replies as a whole."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from medtasks.base.completion import Details, Usage, changed_fields
from medtasks.base.record import Record, TaskUsage
from medtasks.errors import first_few
from medtasks.log import about


class Answered(NamedTuple):
    """One request."""

    item: str
    details: Details


def tally(answered: Sequence[Answered]) -> Record:
    """Kept replies count as new ones do, so that a resumed run has the record of a whole one."""
    rejected = {item: details.rejected for item, details in answered if details.rejected}
    replies = [details for _, details in answered if not details.rejected]
    tokens = {
        name: _total(getattr(details.usage, name) for details in replies)
        for name in Usage.model_fields
    }
    return Record(
        items_scored=len({item for item, _ in answered}),
        rejected=len(rejected),
        rejected_items=rejected,
        usage=TaskUsage(requests=len(replies), **tokens),
        served_model=", ".join(served_models(replies)) or None,
        changed_fields=changed_fields(replies),
    )


def served_models(replies: Iterable[Details]) -> list[str]:
    return sorted({details.served_model for details in replies if details.served_model})


def rejection_warnings(task: str, answered: Sequence[Answered]) -> list[str]:
    by_reason: dict[str, dict[str, str | None]] = {}
    for item, details in answered:
        if details.rejected:
            by_reason.setdefault(details.rejected, {})[item] = details.error
    items = len({item for item, _ in answered})
    return [
        about(
            task,
            f"the service rejected {{}} items as {reason}, and they count as wrong",
            f"{len(errors):,} of {items:,}",
            more=f": {first_few(list(errors), 10)}. It said: {next(iter(errors.values()))}",
        )
        for reason, errors in by_reason.items()
    ]


def _total(counts: Iterable[int | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return sum(known) if known else None
