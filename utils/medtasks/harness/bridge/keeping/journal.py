"""The answers of a run that has not finished, each on disk as soon as it arrives."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from medtasks.base.saving import make_private
from medtasks.errors import MedtasksError
from medtasks.harness.bridge.keeping.store import Answer, as_plain, from_plain
from medtasks.harness.ranks import is_first_rank
from medtasks.log import logger, warn_once

_FOLDER = ".unfinished"

_Key = tuple[str, str]  # the model, and the request

# The harness passes nothing of ours from the command down to `evaluate`.
current_journal: ContextVar["Journal | None"] = ContextVar("journal", default=None)


class Journal:
    """Each process adds to a file of its own, and reads those of every command."""

    def __init__(self, output: Path, command: str) -> None:
        self._folder = (output.parent if output.suffix == ".json" else output) / _FOLDER
        self._command = command
        self._path = self._folder / f"{command}-{os.getpid()}-{os.urandom(4).hex()}.jsonl"
        self._closing = json.dumps({"closed to": command}).encode()
        self._earlier: dict[_Key, Any] = {}
        self._wanted: set[_Key] = set()
        self._has_resumed = False

    def read(self) -> None:
        for path in sorted(self._files(), key=self._is_own):
            if self._closing not in (lines := _lines(path)):
                self._earlier |= _answers(lines)

    def of_model(self, model: str) -> "_ModelsPart":
        return _ModelsPart(self, model)

    def get(self, model: str, key: str) -> Answer | None:
        self._wanted.add((model, key))
        if (model, key) not in self._earlier:
            return None
        if not self._has_resumed and is_first_rank():
            count = sum(model == each for each, _ in self._earlier)
            warn_once(
                f"Resuming an unfinished run, with the {count:,} answer(s) kept in "
                f"{self._folder}. --fresh starts over."
            )
        self._has_resumed = True
        return from_plain(self._earlier[model, key])

    def add(self, model: str, key: str, answer: Answer) -> None:
        line = json.dumps([model, key, as_plain(answer)]) + "\n"
        try:
            if not self._path.exists():
                make_private(self._path)
            with self._path.open("a", encoding="ascii") as file:
                file.write(line)
        except OSError as error:
            raise MedtasksError(
                f"Responses cannot be kept in {self._folder} ({error.strerror}). Make room there."
            ) from None

    def discard(self, *, for_good: bool = True) -> None:
        """The model behind a name may change, so nothing kept so far serves this command again.

        Another command's file stays for as long as it holds an answer that this run had no use for.
        """
        for path in self._files():
            with suppress(OSError):  # another user's
                lines = _lines(path)
                kept = _answers(lines).keys()
                if self._is_own(path) or (kept and kept <= self._wanted):
                    path.unlink()
                elif for_good and self._closing not in lines:
                    with path.open("ab") as file:
                        file.write(b"\n%b\n" % self._closing)
        with suppress(OSError):
            self._folder.rmdir()

    @contextmanager
    def in_use(self, way_on: str = "The same command resumes.") -> Iterator[None]:
        token = current_journal.set(self)
        try:
            yield
        except BaseException:
            if (self._has_resumed or any(map(self._is_own, self._files()))) and is_first_rank():
                logger.warning(f"The answers so far are kept in {self._folder}. {way_on}")
            raise
        finally:
            current_journal.reset(token)

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob("*.jsonl"))

    def _is_own(self, path: Path) -> bool:
        return path.name.startswith(f"{self._command}-")


@contextmanager
def keeping_for_a_resume(output: Path) -> Iterator[None]:
    """Under plain `lm_eval`, which reads none of them, as it has no flag to start over."""
    journal = Journal(output, f"lm_eval{os.urandom(4).hex()}")
    with journal.in_use("`medtasks run`, with the same flags, resumes."):
        yield
    journal.discard(for_good=False)


def _lines(path: Path) -> list[bytes]:
    try:
        return path.read_bytes().splitlines()
    except (PermissionError, FileNotFoundError):  # another user's, or its run has just finished
        return []


def _answers(lines: list[bytes]) -> dict[_Key, Any]:
    answers = {}
    for line in lines:
        with suppress(ValueError, TypeError):  # cut short by a kill or a full disk
            model, key, answer = json.loads(line)
            answers[model, key] = answer
    return answers


@dataclass
class _ModelsPart:
    """The weights behind a command can change between two starts."""

    journal: Journal
    model: str

    def get(self, key: str) -> Answer | None:
        return self.journal.get(self.model, key)

    def put(self, key: str, answer: Answer) -> None:
        self.journal.add(self.model, key, answer)
