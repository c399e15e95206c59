"""Asking a back end only for what is not kept, and keeping each answer as it arrives."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from types import SimpleNamespace
from typing import Any, NamedTuple

from lm_eval.api.instance import Instance
from lm_eval.api.model import hash_args

from medtasks.completion import Completion, details_of
from medtasks.data.images import ImageFile
from medtasks.errors import ServiceError
from medtasks.harness.bridge.backends.base import Backend
from medtasks.harness.bridge.keeping.store import Answer, Store
from medtasks.harness.bridge.patching import replaced
from medtasks.harness.continuations import Likelihood

# A filter may stop every item of a small task. This many say that the service will not do.
_TOO_MANY_FOR_CHANCE = 20


class _Slot(NamedTuple):
    """Where one request's answer is kept."""

    request: str  # the harness's hash of it
    key: str
    stores: Sequence[Store]

    def get(self) -> Answer | None:
        found = (store.get(self.key) for store in self.stores)
        return next((answer for answer in found if answer is not None), None)

    def put(self, answer: Answer) -> None:
        if not details_of(answer).rejected:  # the server may take it next time
            for store in self.stores:
                store.put(self.key, answer)


class Model:
    """The model under test, as a task sees it. A kept reply has the details of a new one."""

    def __init__(self, backend: Backend, stores: Sequence[Store]) -> None:
        self.backend, self._stores = backend, stores
        # By task, while nothing of it has got through: the rejections that give no reason.
        self._unexplained: dict[str, list[Answer] | None] = {}

    def generate(
        self,
        requests: list[Instance],
        images: Mapping[str, ImageFile],
        known: Sequence[Completion | None],
    ) -> list[Completion]:
        """`known` has the replies that need no asking, and None for the rest."""
        return self._completed(requests, known, lambda new: self.backend.replies(new, images))

    def kept(self, requests: list[Instance]) -> list[Any]:
        """None for each that would have to be asked."""
        if not self._stores:
            return [None] * len(requests)
        return [slot.get() for slot in self._slots(requests)]

    def loglikelihood(
        self, requests: list[Instance], images: Mapping[str, ImageFile]
    ) -> list[Likelihood]:
        # The stock back ends refuse it, but the pack's prompts have their reasoning closed.
        thinks = getattr(self.backend.lm, "enable_thinking", None)
        with replaced(self.backend.lm, "enable_thinking", False) if thinks else nullcontext():
            return self._completed(
                requests, self.kept(requests), lambda new: self.backend.loglikelihood(new, images)
            )

    def _completed(
        self,
        requests: list[Instance],
        known: Sequence[Answer | None],
        ask: Callable[[list[Instance]], Sequence[Answer]],
    ) -> list[Any]:
        answers = list(known)
        missing = [place for place, answer in enumerate(answers) if answer is None]
        if not missing:
            return answers
        slots = self._slots(requests)
        awaited: dict[str, deque[int]] = defaultdict(deque)
        for place in missing:
            awaited[slots[place].request].append(place)
        task = requests[0].task_name
        if len(missing) < len(requests):
            self._unexplained[task] = None

        def add_partial(method: str, arguments: Any, answer: Answer) -> None:
            if self._stores and (places := awaited.get(hash_args(method, arguments))):
                slots[places.popleft()].put(answer)
            self._stop_if_hopeless(task, answer)

        with replaced(self.backend.lm, "cache_hook", SimpleNamespace(add_partial=add_partial)):
            new = ask([requests[place] for place in missing])
        for place, answer in zip(missing, new, strict=True):
            answers[place] = answer
        for places in awaited.values():  # not every back end reports its answers as they come
            for place in places:
                slots[place].put(answers[place])  # type: ignore[arg-type]
        return answers

    def _stop_if_hopeless(self, task: str, answer: Answer) -> None:
        unexplained = self._unexplained.setdefault(task, [])
        if unexplained is None or details_of(answer).rejected != "invalid":
            self._unexplained[task] = None
            return
        unexplained.append(answer)
        require_some_reply_of_many(unexplained, task)

    def _slots(self, requests: list[Instance]) -> list[_Slot]:
        """Samples of one prompt have the same arguments, so they are numbered."""
        for_samples = [store for store in self._stores if store.keeps_samples]
        drawn: Counter[str] = Counter()
        slots = []
        for request in requests:
            name = hash_args(request.request_type, request.args)
            if request.request_type == "generate_until" and request.args[1].get("do_sample"):
                drawn[name] += 1
                slots.append(_Slot(name, f"{request.task_name}-{name}-{drawn[name]}", for_samples))
            else:
                slots.append(_Slot(name, name, self._stores))
        return slots


def require_some_reply_of_many(replies: Sequence[object], task: str) -> None:
    if len(replies) >= _TOO_MANY_FOR_CHANCE:
        require_some_reply(replies, task)


def require_some_reply(replies: Sequence[object], subject: str) -> None:
    """A score of rejections alone would describe no model."""
    if replies and all(details_of(reply).rejected for reply in replies):
        raise ServiceError(
            f"The service rejected every prompt of {subject} so far "
            f"({details_of(replies[0]).error}). Check that the model takes such prompts: their "
            "images, their length with the token cap, and a system message (`fold_system`)."
        )
