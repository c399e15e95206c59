"""The pack's warnings."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

# Below the harness's logger, so that warnings share its handler and format.
logger = logging.getLogger("lm_eval.medtasks")

_ABOUT_A_TASK = re.compile(r"(?P<task>[a-z0-9]+(?:_[a-z0-9]+)+):? (?P<text>.*)", re.DOTALL)
_FIGURE = re.compile(r"(?<![\w.])\d(?:[\d,.]*\d)?%?(?: of \d[\d,]*)?")

_given: set[str] = set()
_held: dict[str, list[tuple[str, logging.LogRecord]]] = defaultdict(list)  # by kind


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
    """Hold the warnings that open with a task's name, and give those of one kind as one."""
    logger.addFilter(_hold)
    try:
        yield
    finally:
        release_warnings()
        logger.removeFilter(_hold)


def release_warnings() -> None:
    """Before a long wait, and before a command prints its answer."""
    for (_, record), *others in _held.values():
        if others:
            first, _, examples = record.getMessage().partition("\n")
            also = ", ".join(dict.fromkeys(task for task, _ in others))
            record.msg, record.args = f"{first} Likewise: {also}.\n{examples}".rstrip(), None
        record.is_released = True
        logger.handle(record)
    _held.clear()


def _hold(record: logging.LogRecord) -> bool:
    about = _ABOUT_A_TASK.fullmatch(record.getMessage())
    if not about or hasattr(record, "is_released"):
        return True
    sentence = about["text"].partition("\n")[0]
    kind = _FIGURE.sub("N", sentence)
    figures = "; ".join(_FIGURE.findall(sentence)[:2])
    is_same = any(sentence in first.getMessage() for _, first in _held[kind][:1])
    _held[kind].append((about["task"] if is_same else f"{about['task']} ({figures})", record))
    return False
