"""Errors that a user can mend. Each message names the cause and the remedy."""

from collections.abc import Sequence


class MedtasksError(Exception):
    """The run cannot give a correct score."""


class MissingDataError(MedtasksError):
    """A data file is not there."""


class DownloadError(MedtasksError):
    """A file cannot be downloaded. The message gives the cause; the caller adds the remedy."""


class ServiceError(MedtasksError):
    """An API cannot be reached, or turns every request away."""


class JudgeDownError(MedtasksError):
    """The judge cannot be reached, or turns every request away."""


class UnfitBackendError(MedtasksError):
    """A task needs what the back end does not give."""

    def __init__(self, task: str, cause: str) -> None:
        super().__init__(task, cause)
        self.task, self.cause = task, cause

    def __str__(self) -> str:
        return f"{self.task} {self.cause}"


class BadDataError(MedtasksError):
    """Input has faults. The message gives the first; `problems` has them all."""

    def __init__(self, problems: Sequence[str]) -> None:
        super().__init__(problems)
        self.problems = list(problems)

    def __str__(self) -> str:
        first, *others = self.problems
        return f"{first} (Further problems: {len(others):,}.)" if others else first


def first_few(names: Sequence[str], most: int = 3) -> str:
    """List the start of `names` for a message."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
