"""Finding out whether a chat template has a system role."""

import logging
from collections.abc import Callable

from jinja2 import TemplateError

from medtasks.harness.task.conversation import ChatMessage

_PROBE = "medtasks system probe"


def has_system_role(render: Callable[[list[ChatMessage]], object], question: str) -> bool:
    """Templates without one raise, drop the message, garble it or take it for the model's turn."""

    def rendered(role: str) -> str:
        messages = [{"role": role, "content": _PROBE}, {"role": "user", "content": question}]
        try:
            return str(render(messages))
        except (TemplateError, TypeError, ValueError):
            return ""

    # The `hf` back end would warn that it removes the system message, which is only the probe's.
    logger, silence = logging.getLogger("lm_eval.models.huggingface"), logging.Filter("nobody")
    logger.addFilter(silence)
    try:
        as_system, as_assistant = rendered("system"), rendered("assistant")
    finally:
        logger.removeFilter(silence)
    printed_as_a_list = f"'text': '{_PROBE}'" in as_system
    return _PROBE in as_system and not printed_as_a_list and as_system != as_assistant
