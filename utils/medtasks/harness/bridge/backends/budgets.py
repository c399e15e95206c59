"""Turning a task's cap and an allowance for reasoning into the one cap that a back end takes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from lm_eval.api.instance import Instance
from lm_eval.api.model import hash_args

from medtasks.base.completion import Completion

# In a request's settings, beside `max_gen_toks`. Replies are kept under the two as they were asked.
ALLOWANCE = "reasoning_tokens"
_CAP_STEP = 64  # requests are batched by their cap, so caps that fill the window are rounded down


def whole_cap(settings: Mapping[str, Any]) -> int:
    return int(settings["max_gen_toks"] + settings.get(ALLOWANCE, 0))


def fitted(request: Instance, room: int | None) -> Instance:
    """With one cap, within the room that its prompt leaves, but never below the task's own."""
    prompt, settings, *rest = request.args
    cap = whole_cap(settings)
    if room is not None:
        cap = min(cap, max(room - room % _CAP_STEP, settings["max_gen_toks"]))
    own = {name: value for name, value in settings.items() if name != ALLOWANCE}
    return replace(request, arguments=(prompt, own | {"max_gen_toks": cap}, *rest))


class Budgets:
    """Requests with an allowance, and the same as they are sent."""

    def __init__(self, asked: Sequence[Instance], sent: list[Instance]) -> None:
        self.sent = sent
        self._asked = {
            hash_args("generate_until", each.args): request.args
            for each, request in zip(sent, asked, strict=True)
        }

    def as_asked(self, sent: Any, reply: Completion) -> tuple[Any, Completion]:
        asked = self._asked.get(hash_args("generate_until", sent), sent)
        cap = whole_cap(sent[1])
        lowered = cap if cap < whole_cap(asked[1]) else reply.details.lowered_cap
        return asked, reply.with_details(reasoning_allowed=True, lowered_cap=lowered)

    def noted_in(self, replies: Sequence[Completion]) -> list[Completion]:
        pairs = zip(self.sent, replies, strict=True)
        return [self.as_asked(request.args, reply)[1] for request, reply in pairs]
