"""Stopping a run whose prompts the service rejects: a score of rejections describes no model."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from medtasks.base.completion import details_of
from medtasks.errors import ServiceError

# A filter may stop every item of a small task. This many say that the service will not do.
_TOO_MANY_FOR_CHANCE = 20


class Rejections:
    """Over a run, for each task of which no prompt has got through yet."""

    def __init__(self) -> None:
        self._served: set[str] = set()
        self._unexplained: Counter[str] = Counter()
        self._rejected: dict[str, list[object]] = defaultdict(list)

    def note(self, task: str, answer: object, *, is_last: bool = False) -> None:
        """Rejections with a reason may end with the task's next prompt, so they get to its last."""
        reason = details_of(answer).rejected
        if not reason:
            self._served.add(task)
        if task in self._served:
            return
        self._rejected[task].append(answer)
        self._unexplained[task] += reason == "invalid"
        count = len(self._rejected[task])
        if count >= _TOO_MANY_FOR_CHANCE and (is_last or self._unexplained[task] == count):
            require_some_reply(self._rejected[task], task)


def require_some_reply(replies: Sequence[object], subject: str) -> None:
    if replies and all(details_of(reply).rejected for reply in replies):
        raise ServiceError(
            f"The service rejected every prompt of {subject} so far "
            f"({details_of(replies[0]).error}). Check that the model takes such prompts: their "
            "images, their length with the token cap, and a system message (`fold_system`)."
        )
