"""One bar for all of a run's requests, in place of the back ends' bars for each task."""

import io
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any

from lm_eval.api.instance import Instance
from tqdm.auto import tqdm
from tqdm.std import tqdm as any_bar

from medtasks.harness.bridge.patching import replaced
from medtasks.harness.ranks import is_first_rank
from medtasks.log import logger

_LAYOUT = "{percentage:3.0f}%|{bar}| {n:,}/{total:,} requests, {elapsed} gone, {remaining} left"
_SMOOTHING = 0.01  # the pace of about the last hundred updates, as tasks differ in theirs


class _Nowhere(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


class Progress:
    """Shows nothing: plain `lm_eval` keeps its own bars."""

    def asking(self) -> AbstractContextManager[None]:
        return nullcontext()

    def count(self, requests: Iterable[Instance], *, were_kept: bool = False) -> None:
        """These have their answers."""


class _Bar(Progress):
    def __init__(self, tasks: Iterable[Any]) -> None:
        self._tasks = tasks
        self._answered: set[tuple[Any, ...]] = set()  # a model that reasons is asked some again
        self._bar: Any = None

    def asking(self) -> AbstractContextManager[None]:
        """Other bars write to nowhere. Were they disabled, vLLM's would divide by zero."""
        stock: Any = any_bar.__init__

        def unseen(bar: Any, *given: Any, **options: Any) -> None:
            stock(bar, *given, **options | {"file": _Nowhere()})

        return replaced(any_bar, "__init__", unseen)

    def count(self, requests: Iterable[Instance], *, were_kept: bool = False) -> None:
        if self._bar is None:  # by now every task has built its requests
            total = sum(len(task.instances) for task in self._tasks)
            self._bar = tqdm(
                total=total, bar_format=_LAYOUT, smoothing=_SMOOTHING, miniters=1, mininterval=1
            )
        before = len(self._answered)
        self._answered.update((each.task_name, each.doc_id, each.idx) for each in requests)
        new = len(self._answered) - before
        if were_kept:  # they took no time, and so say nothing of the pace
            self._bar.n = self._bar.last_print_n = len(self._answered)
        elif new:
            self._bar.update(new)
        if len(self._answered) == self._bar.total:
            self.close()

    def make_way(self, _record: object) -> bool:
        """For a warning."""
        if self._bar is not None:
            self._bar.clear()
        return True

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


# The harness passes nothing of ours from the command down to `evaluate`.
current_progress: ContextVar[Progress] = ContextVar("progress", default=Progress())  # noqa: B039


@contextmanager
def one_bar(tasks: Iterable[Any]) -> Iterator[None]:
    """With several processes, it follows the first one's share."""
    if not is_first_rank():
        yield
        return
    bar = _Bar(list(tasks))
    token = current_progress.set(bar)
    logger.addFilter(bar.make_way)
    try:
        yield
    finally:
        logger.removeFilter(bar.make_way)
        current_progress.reset(token)
        bar.close()
