"""Giving a model that reasons the tokens to do so, beside a task's cap for the answer.

In the end every reply is the one that the larger cap would give, whichever item, task, rank or
cache first showed that the model reasons.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from lm_eval.api.instance import Instance

from medtasks.completion import Completion
from medtasks.data.images import ImageFile
from medtasks.harness.bridge.asking import Model
from medtasks.harness.bridge.backends.base import opens_reasoning
from medtasks.harness.bridge.backends.budgets import ALLOWANCE
from medtasks.harness.ranks import on_first_rank
from medtasks.log import warn_once
from medtasks.replies.reasoning import holds_reasoning, is_still_reasoning

Images = Mapping[str, ImageFile]


class Allowance:
    """For one run. `tokens` is a task's allowance: 0 where the user has set the whole budget."""

    def __init__(self, model: Model) -> None:
        self.model_reasons = False
        self._model, self._has_probed = model, False

    def ask(self, requests: list[Instance], images: Images, tokens: int) -> list[Completion]:
        """A few first, so that a model that reasons is not cut short on all."""
        self.model_reasons |= any(opens_reasoning(request.args[0]) for request in requests)
        first = 0
        if tokens and not (self.model_reasons or self._has_probed):
            first, self._has_probed = _whole_items(requests, self._model.backend.at_once), True
        return [
            reply
            for part in (requests[:first], requests[first:])
            for reply in self._replies(part, images, tokens)
        ]

    def agree_with_other_ranks(self) -> None:
        self.model_reasons = on_first_rank(self._model.backend.lm, [self.model_reasons], any)

    def completed(
        self, requests: list[Instance], replies: Sequence[Completion], images: Images, tokens: int
    ) -> list[Completion]:
        """Once all tasks are answered: with those asked again that came before it was known."""
        if not (tokens and self.model_reasons):
            return list(replies)
        self._announce(tokens)
        known = [
            reply if reply.details.reasoning_allowed or _stands(request, reply) else None
            for request, reply in zip(requests, replies, strict=True)
        ]
        allowed = _allowed(requests, tokens)
        if None in known:
            known = _either(known, self._model.kept(allowed))
        return self._model.generate(allowed, images, known)

    def _replies(self, requests: list[Instance], images: Images, tokens: int) -> list[Completion]:
        allowed = _allowed(requests, tokens) if tokens else []
        larger, smaller = self._model.kept(allowed), self._model.kept(requests)
        self.model_reasons |= any(map(_shows_reasoning, larger))
        if tokens and self.model_reasons:
            self._announce(tokens)
            pairs = zip(requests, smaller, strict=True)
            standing = [reply if _stands(request, reply) else None for request, reply in pairs]
            return self._model.generate(allowed, images, _either(larger, standing))
        replies = self._model.generate(requests, images, smaller)
        self.model_reasons |= any(map(_shows_reasoning, replies))
        return replies

    def _announce(self, tokens: int) -> None:
        if self._model.backend.lm.rank == 0:
            warn_once(
                f"This model reasons before it answers, so it gets up to {tokens:,} tokens for "
                "that beside each task's cap, and replies that were cut off are asked again. "
                """--metadata '{"reasoning_tokens": N}' sets that allowance."""
            )


def _allowed(requests: Sequence[Instance], tokens: int) -> list[Instance]:
    return [
        replace(each, arguments=(each.args[0], each.args[1] | {ALLOWANCE: tokens}, *each.args[2:]))
        for each in requests
    ]


def _either(
    first: Sequence[Completion | None], second: Sequence[Completion | None]
) -> list[Completion | None]:
    return [other if one is None else one for one, other in zip(first, second, strict=True)]


def _shows_reasoning(reply: Completion | None) -> bool:
    if reply is None:
        return False
    apart = (reply.details.reasoning or "").strip() or reply.details.usage.reasoning_tokens
    return bool(apart) or holds_reasoning(reply)


def _stands(request: Instance, reply: Completion | None) -> bool:
    """Whether a larger cap would have given this reply too.

    Of samples none stands: to draw again only for the long ones would favour short reasoning.
    """
    if reply is None or request.args[1].get("do_sample") or request.args[1].get("temperature"):
        return False
    return reply.details.finish_reason != "length" and not is_still_reasoning(reply)


def _whole_items(requests: Sequence[Instance], at_least: int) -> int:
    """An item's samples are numbered as they are asked, so they must be asked together."""
    count = at_least
    while count < len(requests) and requests[count].doc_id == requests[count - 1].doc_id:
        count += 1
    return count
