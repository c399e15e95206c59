"""Giving a model that reasons the tokens to do so, beside a task's cap for the answer.

In the end every reply is the one that the larger cap would give, whichever item, task, rank or
cache first showed that the model reasons.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from lm_eval.api.instance import Instance

from medtasks.base.completion import Completion
from medtasks.harness.bridge.asking import EnoughError, Listener, Model
from medtasks.harness.bridge.backends.base import opens_reasoning
from medtasks.harness.bridge.backends.budgets import ALLOWANCE
from medtasks.harness.ranks import on_first_rank
from medtasks.log import warn_once
from medtasks.replies.reasoning import is_still_reasoning
from medtasks.scoring.thinking import has_reasoned


class Allowance:
    """For one run. `tokens` is each task's allowance: 0 where the user has set the whole budget.

    `on_reply` gets each new reply that, for all that is known so far, will be scored.
    """

    def __init__(self, model: Model, tokens: Mapping[str, int], on_reply: Listener) -> None:
        self.model_reasons = False
        self._model, self._tokens, self._on_reply = model, tokens, on_reply
        self._needs_probe = not model.backend.has_queue  # a queue can stop at any reply

    def ask(self, requests: list[Instance]) -> list[Completion]:
        """A few first, so that a model that reasons is not cut short on all."""
        self.model_reasons |= any(opens_reasoning(request.args[0]) for request in requests)
        first = 0
        if self._needs_probe and self._largest(requests) and not self.model_reasons:
            first, self._needs_probe = _whole_items(requests, self._model.backend.at_once), False
        return [*self._replies(requests[:first]), *self._replies(requests[first:])]

    def agree_with_other_ranks(self) -> None:
        self.model_reasons = on_first_rank(self._model.backend.lm, [self.model_reasons], any)

    def completed(self, requests: list[Instance], replies: Sequence[Any]) -> list[Completion]:
        """With those asked again that came before the model was known to reason."""
        if not (self.model_reasons and (tokens := self._largest(requests))):
            return list(replies)
        self._announce(tokens)
        known = [
            reply if reply is not None and self._is_final(request, reply) else None
            for request, reply in zip(requests, replies, strict=True)
        ]
        allowed = list(map(self._allowed, requests))
        if None in known:
            pairs = zip(known, self._model.kept(allowed), strict=True)
            known = [kept if reply is None else reply for reply, kept in pairs]
        return self._model.generate(allowed, known, self._on_reply)

    def _replies(self, requests: list[Instance]) -> list[Completion]:
        replies, has_allowance = self._model.kept(requests), bool(self._largest(requests))
        larger = self._model.kept(list(map(self._allowed, requests))) if has_allowance else []
        self._note([*replies, *larger])

        def heed(request: Instance, reply: Completion) -> None:
            self._note([reply])
            if not self.model_reasons or self._is_final(request, reply):
                self._on_reply(request, reply)
            if self.model_reasons and has_allowance and self._model.backend.has_queue:
                raise EnoughError

        if not (self.model_reasons and has_allowance):
            replies = self._model.generate(requests, replies, heed)
            self._note(replies)
        return self.completed(requests, replies)

    def _note(self, replies: Sequence[Completion | None]) -> None:
        self.model_reasons = self.model_reasons or any(
            has_reasoned(reply) for reply in replies if reply is not None
        )

    def _largest(self, requests: Sequence[Instance]) -> int:
        return max((self._tokens[request.task_name] for request in requests), default=0)

    def _allowed(self, request: Instance) -> Instance:
        if not (tokens := self._tokens[request.task_name]):
            return request
        prompt, settings, *rest = request.args
        return replace(request, arguments=(prompt, settings | {ALLOWANCE: tokens}, *rest))

    def _is_final(self, request: Instance, reply: Completion) -> bool:
        has_had_all = reply.details.reasoning_allowed or not self._tokens[request.task_name]
        return has_had_all or reply.details.is_unanswered or _stands(request, reply)

    def _announce(self, tokens: int) -> None:
        if self._model.backend.lm.rank == 0:
            warn_once(
                f"This model reasons before it answers, so it gets up to {tokens:,} tokens for "
                "that beside each task's cap, and responses that were cut off are asked again. "
                """--metadata '{"reasoning_tokens": N}' sets that allowance."""
            )


def _stands(request: Instance, reply: Completion) -> bool:
    """Whether a larger cap would have given this reply too.

    Of samples none stands: to draw again only for the long ones would favour short reasoning.
    """
    if request.args[1].get("do_sample") or request.args[1].get("temperature"):
        return False
    return reply.details.finish != "cut" and not is_still_reasoning(reply)


def _whole_items(requests: Sequence[Instance], at_least: int) -> int:
    """An item's samples are numbered as they are asked, so they must be asked together."""
    count = at_least
    while count < len(requests) and requests[count].doc_id == requests[count - 1].doc_id:
        count += 1
    return count
