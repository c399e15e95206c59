"""Asking a back end only for what is not kept, and keeping each answer as it arrives."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from types import SimpleNamespace
from typing import Any, NamedTuple

from lm_eval.api.instance import Instance
from lm_eval.api.model import hash_args

from medtasks.base.completion import Completion, may_be_a_fault
from medtasks.data.images import ImageFile
from medtasks.harness.bridge.backends.base import Backend
from medtasks.harness.bridge.backends.budgets import whole_cap
from medtasks.harness.bridge.keeping.filing import Filed
from medtasks.harness.bridge.keeping.store import Answer, Store
from medtasks.harness.bridge.patching import replaced
from medtasks.harness.bridge.progress import current_progress
from medtasks.harness.bridge.rejections import Rejections
from medtasks.harness.continuations import Likelihood

Listener = Callable[[Instance, Any], None]  # gets a request and its answer, as that arrives


class EnoughError(Exception):
    """Raised by a listener: the requests that are not yet under way stay unanswered."""


class _Slot(NamedTuple):
    """Where one request's answer is kept."""

    request: str  # the harness's hash of it
    key: str
    stores: Sequence[Store]

    def get(self) -> Answer | None:
        found = (store.get(self.key) for store in self.stores)
        return next((answer for answer in found if answer is not None and _lasts(answer)), None)

    def put(self, answer: Answer) -> None:
        if _lasts(answer):
            for store in self.stores:
                store.put(self.key, answer)


def _lasts(answer: Answer) -> bool:
    return not (isinstance(answer, Completion) and may_be_a_fault(answer))


def _is_stub(request: Instance, kept: Answer | None) -> bool:
    """Version 0.2.0 kept these without the count that shows a model's thoughts to be the cause."""
    return isinstance(kept, Completion) and kept.details.stops_short(whole_cap(request.args[1]))


class Model:
    """The model under test, as the tasks see it. A kept reply has the details of a new one."""

    def __init__(
        self,
        backend: Backend,
        stores: Sequence[Store],
        images: Mapping[str, Mapping[str, ImageFile]],  # by task
    ) -> None:
        self.backend, self._stores, self._images = backend, stores, images
        self._rejections = Rejections()
        self._progress = current_progress.get()

    def generate(
        self, requests: list[Instance], known: Sequence[Completion | None], on_reply: Listener
    ) -> list[Any]:
        """`known` has the replies that need no asking, and None for the rest."""
        return self._completed(
            requests, known, lambda new: self.backend.all_replies(new, self._images), on_reply
        )

    def kept(self, requests: list[Instance]) -> list[Any]:
        """None for each that would have to be asked."""
        if not self._stores:
            return [None] * len(requests)
        found = zip(requests, (slot.get() for slot in self._slots(requests)), strict=True)
        return [None if _is_stub(request, kept) else kept for request, kept in found]

    def loglikelihood(self, requests: list[Instance]) -> list[Likelihood]:
        """Of one task's requests."""
        images = self._images[requests[0].task_name]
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
        on_answer: Listener = lambda _request, _answer: None,
    ) -> list[Any]:
        answers = list(known)
        missing = [place for place, answer in enumerate(answers) if answer is None]
        kept = (each for each, answer in zip(requests, known, strict=True) if answer is not None)
        self._progress.count(kept, were_kept=True)
        if not missing:
            return answers
        slots = self._slots(requests)
        awaited: dict[str, deque[int]] = defaultdict(deque)
        for place in missing:
            awaited[slots[place].request].append(place)
        left = Counter(requests[place].task_name for place in missing)
        for request, answer in zip(requests, known, strict=True):
            if answer is not None and _lasts(answer):
                self._rejections.note(request, answer)

        def add_partial(method: str, arguments: Any, answer: Answer) -> None:
            if places := awaited.get(hash_args(method, arguments)):
                place = places.popleft()
                answers[place], task = answer, requests[place].task_name
                slots[place].put(answer)
                left[task] -= 1
                self._progress.count([requests[place]])
                self._rejections.note(requests[place], answer, is_last=not left[task])
                on_answer(requests[place], answer)

        with (
            suppress(EnoughError),
            self._progress.asking(),
            replaced(self.backend.lm, "cache_hook", SimpleNamespace(add_partial=add_partial)),
        ):
            new = dict(zip(missing, ask([requests[place] for place in missing]), strict=True))
            for places in awaited.values():  # not every back end reports its answers as they come
                for place in places:
                    slots[place].put(new[place])
            self._progress.count(requests)
            return [new.get(place, answer) for place, answer in enumerate(answers)]
        return answers

    def _slots(self, requests: list[Instance]) -> list[_Slot]:
        return [
            _Slot(name, name, [Filed(store, request, self.backend) for store in self._stores])
            for request in requests
            for name in [hash_args(request.request_type, request.args)]
        ]
