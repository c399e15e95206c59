"""Stopping a run whose prompts do not get through: a score of those describes no model."""

from collections import defaultdict
from collections.abc import Sequence

from lm_eval.api.instance import Instance

from medtasks.base.completion import Details, details_of
from medtasks.chat.client import FAILURES_OF_AN_OUTAGE
from medtasks.errors import ServiceError

# A filter may stop every item of a small task. This many say that the service will not do.
_TOO_MANY_FOR_CHANCE = 20


class Rejections:
    """Over a run. It counts items, as one may have many requests."""

    def __init__(self) -> None:
        self._served: set[str] = set()
        self._rejected: dict[str, dict[int, Details]] = defaultdict(dict)  # until one is served
        self._failed: dict[str, set[int]] = defaultdict(set)

    def note(self, request: Instance, answer: object, *, is_last: bool = False) -> None:
        """Rejections with a reason may end with the task's next prompt, so they get to its last."""
        task, details = request.task_name, details_of(answer)
        if details.failed:
            self._require_no_outage(task, request.doc_id, details)
        elif not details.rejected:
            self._served.add(task)
        elif task not in self._served:
            rejected = self._rejected[task]
            rejected[request.doc_id] = details
            if len(rejected) >= _TOO_MANY_FOR_CHANCE and (
                is_last or all(each.rejected == "invalid" for each in rejected.values())
            ):
                raise _none_got_through(details, task)

    def _require_no_outage(self, task: str, item: int, details: Details) -> None:
        """Neighbours in the task, since a resumed run asks all its earlier failures in a row."""
        failed = self._failed[task]
        failed.add(item)
        for first in range(item - FAILURES_OF_AN_OUTAGE + 1, item + 1):
            if failed.issuperset(range(first, first + FAILURES_OF_AN_OUTAGE)):
                raise ServiceError(
                    f"The service answers a greeting, but failed {FAILURES_OF_AN_OUTAGE} items of "
                    f"{task} in a row ({details.error}). Check its log, that it takes their "
                    "images, and `timeout` in --model_args."
                )


def require_some_reply(replies: Sequence[object], subject: str) -> None:
    if replies and all(details_of(reply).is_unanswered for reply in replies):
        raise _none_got_through(details_of(replies[0]), subject)


def _none_got_through(details: Details, subject: str) -> ServiceError:
    return ServiceError(
        f"The service {'failed' if details.failed else 'rejected'} every prompt of {subject} so "
        f"far ({details.error}). Check that the model takes such prompts: their images, their "
        "length with the token cap, and a system message (`fold_system`)."
    )
