"""What a task's record says of its replies as a whole."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from medtasks.base.completion import Details, Usage, changed_fields
from medtasks.base.record import Record, TaskUsage


class Answered(NamedTuple):
    """One request."""

    item: str
    details: Details


def tally(answered: Sequence[Answered]) -> Record:
    """Kept replies count as new ones do, so that a resumed run has the record of a whole one."""
    replies = [details for _, details in answered if not details.is_unanswered]
    tokens = {
        name: _total(getattr(details.usage, name) for details in replies)
        for name in Usage.model_fields
    }
    served = {details.served_model for details in replies if details.served_model}
    return Record(
        items_scored=len({item for item, _ in answered}),
        rejected=0,  # until a task's losses are counted
        usage=TaskUsage(requests=len(replies), **tokens),
        served_model=", ".join(sorted(served)) or None,
        changed_fields=changed_fields(replies),
    )


def _total(counts: Iterable[int | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return sum(known) if known else None
