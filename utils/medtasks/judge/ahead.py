"""Letting the judge work while the model still answers."""

from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from queue import SimpleQueue
from threading import Event, Thread
from typing import Any

from medtasks.errors import JudgeDownError

# Takes replies, and a function to call after each verdict, which raises once the run has failed.
Grader = Callable[[list[Any], Callable[[], None]], None]


class Ahead:
    """One thread for all tasks, so that the judge gets no more calls at a time than it should.

    It ends at a failure of the judge, which scoring then meets, and reports with the replies saved.
    """

    def __init__(self) -> None:
        self._waiting: SimpleQueue[tuple[Grader, Any] | None] = SimpleQueue()
        self._has_failed = Event()
        self._thread = Thread(target=self._work, daemon=True)

    def add(self, grader: Grader, reply: Any) -> None:
        self._waiting.put((grader, reply))

    def __enter__(self) -> "Ahead":
        self._thread.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_rest: object) -> None:
        if kind:
            self._has_failed.set()
        self._waiting.put(None)
        if kind is not KeyboardInterrupt:
            self._thread.join()

    def _work(self) -> None:
        with suppress(JudgeDownError, CancelledError):
            while lots := self._next_lots():
                for grader, replies in lots.items():
                    self._require_run()
                    grader(replies, self._require_run)

    def _next_lots(self) -> dict[Grader, list[Any]]:
        """All that has come meanwhile. Nothing once the model is done: scoring takes the rest."""
        lots: dict[Grader, list[Any]] = defaultdict(list)
        while not (lots and self._waiting.empty()):
            if (entry := self._waiting.get()) is None:
                return {}
            lots[entry[0]].append(entry[1])
        return lots

    def _require_run(self) -> None:
        if self._has_failed.is_set():
            raise CancelledError
