"""The answers of a `medtasks run` that has not finished, each on disk as soon as it arrives."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from medtasks.errors import MedtasksError
from medtasks.harness.bridge.keeping.store import Answer, as_plain, from_plain
from medtasks.harness.ranks import is_first_rank
from medtasks.log import logger

_FOLDER = ".unfinished"

# The harness passes nothing of ours from the command down to `evaluate`.
current_journal: ContextVar["Journal | None"] = ContextVar("journal", default=None)


class Journal:
    """Each process adds to a file of its own, and reads them all."""

    def __init__(self, output: Path, command: str) -> None:
        self._folder, self._command = output / _FOLDER, command
        self._path = self._folder / f"{command}-{os.getpid()}-{os.urandom(4).hex()}.jsonl"
        self._earlier: dict[str, dict[str, Any]] = {}  # by model and request

    def read(self) -> None:
        for path in self._files():
            for line in path.read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # cut short by a kill or a full disk
                    model, key, answer = json.loads(line)
                    self._earlier.setdefault(model, {})[key] = answer

    def of_model(self, model: str) -> "_ModelsPart":
        earlier = self._earlier.get(model, {})
        if earlier and is_first_rank():
            logger.warning(
                f"Resuming an unfinished run, with the {len(earlier):,} answer(s) kept in "
                f"{self._folder}. --fresh starts over."
            )
        return _ModelsPart(self, model, earlier)

    def add(self, model: str, key: str, answer: Answer) -> None:
        line = json.dumps([model, key, as_plain(answer)]) + "\n"
        try:
            if not self._path.exists():
                self._folder.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="ascii") as file:
                file.write(line)
        except OSError as error:
            raise MedtasksError(
                f"Replies cannot be kept in {self._folder} ({error.strerror}). Make room there."
            ) from None

    def discard(self) -> None:
        for path in self._files():
            path.unlink(missing_ok=True)
        with suppress(OSError):  # another command's run is unfinished too
            self._folder.rmdir()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        token = current_journal.set(self)
        try:
            yield
        except BaseException:
            if self._files() and is_first_rank():
                logger.warning(
                    f"The answers so far are kept in {self._folder}. The same command resumes."
                )
            raise
        finally:
            current_journal.reset(token)

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob(f"{self._command}-*.jsonl"))


@dataclass
class _ModelsPart:
    """The weights behind a command can change between two starts."""

    journal: Journal
    model: str
    earlier: dict[str, Any]
    keeps_samples: bool = True

    def get(self, key: str) -> Answer | None:
        return from_plain(self.earlier[key]) if key in self.earlier else None

    def put(self, key: str, answer: Answer) -> None:
        self.journal.add(self.model, key, answer)
