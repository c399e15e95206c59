"""A place that keeps one model's answers, and the form in which it keeps them."""

from pathlib import Path
from typing import Any, Protocol

from medtasks.base.completion import Completion, Details, restored
from medtasks.base.saving import make_private
from medtasks.errors import MedtasksError
from medtasks.harness.continuations import Likelihood

Answer = Completion | Likelihood


class Store(Protocol):
    def get(self, key: str) -> Answer | None: ...

    def put(self, key: str, answer: Answer) -> None: ...


def keep_private(cache: str) -> None:
    """Before a confidential response goes in. SQLite gives its side files the same mode."""
    try:
        make_private(Path(cache))
    except OSError as error:
        raise MedtasksError(
            f"{cache} would hold confidential text, and cannot be closed to other users "
            f"({error.strerror}). Name a file of your own in --use_cache."
        ) from None


def as_plain(answer: Answer) -> Any:
    """Fit for JSON, so that what is stored outlives the classes here."""
    if isinstance(answer, Completion):
        return {"text": str(answer), **answer.details.model_dump(exclude_defaults=True)}
    return [float(answer[0]), bool(answer[1])]


def from_plain(stored: Any) -> Answer:
    if isinstance(stored, dict):
        return restored(stored["text"], Details.model_validate(stored))
    return Completion(stored) if isinstance(stored, str) else (stored[0], stored[1])
