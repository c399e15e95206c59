"""Letting the harness's own API client go on past a prompt that alone never gets through."""

import asyncio
import json
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from typing import Any

import requests
from lm_eval.models.api_models import JsonChatStr

from medtasks.base.completion import Completion, Details
from medtasks.chat.client import GREETING
from medtasks.errors import ServiceError
from medtasks.harness.bridge.api_failures import status_of
from medtasks.harness.bridge.patching import replaced, required

_HARMLESS_START = 4  # characters or tokens of a prompt


class _Lost(list[Completion]):
    """In place of what the service would have sent."""


@contextmanager
def past_lost_prompts(lm: Any) -> Iterator[None]:
    call = required(lm, "model_call")
    call_async, parse = lm.amodel_call, lm.parse_generations
    failures: Counter[int] = Counter()  # the harness passes the same messages to each attempt

    def lost(error: Exception, request: Mapping[str, Any]) -> _Lost:
        messages, details = request["messages"], _as_loss(error)
        failures[id(messages)] += 1
        if details is None or failures[id(messages)] < lm.max_retries:
            raise error
        is_chat = isinstance(messages[0], JsonChatStr)
        greeting = JsonChatStr(json.dumps(GREETING)) if is_chat else messages[0][:_HARMLESS_START]
        call(messages=[greeting], generate=True, gen_kwargs=request["gen_kwargs"])  # or it stops
        return _Lost(Completion("", details) for _ in messages)

    def model_call(**request: Any) -> Any:
        try:
            outputs = call(**request)
        except Exception as error:
            outputs = lost(error, request)
        del failures[id(request["messages"])]
        return outputs

    @wraps(call_async)
    async def amodel_call(**request: Any) -> Any:
        try:
            replies = await call_async(**request)
        except Exception as error:
            replies = await asyncio.to_thread(lost, error, request)
            for key, reply in zip(request["cache_keys"], replies, strict=True):
                lm.cache_hook.add_partial("generate_until", key, reply)
        del failures[id(request["messages"])]
        return replies

    def parse_generations(outputs: Any, **rest: Any) -> Any:
        return outputs if isinstance(outputs, _Lost) else parse(outputs=outputs, **rest)

    with (
        replaced(lm, "model_call", model_call),
        replaced(lm, "amodel_call", amodel_call),
        replaced(lm, "parse_generations", parse_generations),
    ):
        yield


def _as_loss(error: Exception) -> Details | None:
    """None for what cannot be one prompt's doing."""
    status = status_of(error)
    if status in (400, 403, 413, 422):
        return Details(rejected="invalid", error=f"status {status}")
    if status and status >= 500:
        return Details(failed=True, error=f"status {status}")
    if isinstance(error, requests.Timeout | asyncio.TimeoutError):
        return Details(failed=True, error="no answer within the time-out")
    if isinstance(error, ServiceError):
        return Details(failed=True, error="an error in place of a response")
    return None
