"""The pack's warnings."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

# Below the harness's logger, so that warnings share its handler and format.
logger = logging.getLogger("lm_eval.medtasks")


class _TaskWarning(str):
    task: str
    kind: str
    figure: str
    examples: str


_given: set[str] = set()
_held: dict[str, list[tuple[_TaskWarning, logging.LogRecord]]] = defaultdict(list)  # by kind


def about(task: str, kind: str, figure: str = "", *, more: str = "", examples: str = "") -> str:
    """A warning that other tasks may have too. `kind` has `{}` where this task's figure goes."""
    warning = _TaskWarning(f"{task}: {kind.replace('{}', figure, 1)}{more}{examples}")
    warning.task, warning.kind, warning.figure, warning.examples = task, kind, figure, examples
    return warning


def warn_once(message: str) -> None:
    """Warn of something that all tasks of a benchmark would otherwise repeat."""
    if message not in _given:
        _given.add(message)
        logger.warning(message)


def forget_warnings() -> None:
    """Let the next run in this process give its own warnings."""
    _given.clear()


@contextmanager
def grouping_warnings() -> Iterator[None]:
    """Hold the warnings that `about` made, and give those of one kind as one."""
    logger.addFilter(_hold)
    try:
        yield
    finally:
        release_warnings()
        logger.removeFilter(_hold)


@contextmanager
def muted(name: str) -> Iterator[None]:
    """For the warnings of another library's logger."""

    def is_worse(record: logging.LogRecord) -> bool:
        return record.levelno > logging.WARNING

    logging.getLogger(name).addFilter(is_worse)
    try:
        yield
    finally:
        logging.getLogger(name).removeFilter(is_worse)


def release_warnings() -> None:
    """Before a long wait, and before a command prints its answer."""
    for (first, record), *others in _held.values():
        also = dict.fromkeys(
            each.task if each.figure == first.figure else f"{each.task} ({each.figure})"
            for each, _ in others
        )
        likewise = f" Likewise: {', '.join(also)}." if also else ""
        record.msg = first.removesuffix(first.examples) + likewise + first.examples
        record.is_released = True
        logger.handle(record)
    _held.clear()


def _hold(record: logging.LogRecord) -> bool:
    if not isinstance(record.msg, _TaskWarning) or hasattr(record, "is_released"):
        return True
    _held[record.msg.kind].append((record.msg, record))
    return False
